//! Why a command failed, in the codes that scripts depend on.

use std::borrow::Cow;

use hive_protocol::Code;
use hive_protocol::client::ClientError;

#[derive(Debug)]
pub struct Failure {
    pub code: Cow<'static, str>,
    pub message: String,
}

pub const TIMEOUT_EXIT: u8 = 4;

impl Failure {
    pub fn new(code: impl Into<Cow<'static, str>>, message: impl ToString) -> Failure {
        Failure { code: code.into(), message: message.to_string() }
    }

    pub fn exit_code(&self) -> u8 {
        match &*self.code {
            "USAGE" | "BAD_REQUEST" | "UNKNOWN_METHOD" => 2,
            "UNAVAILABLE" => 3,
            "TIMEOUT" => TIMEOUT_EXIT,
            "TILE_NOT_FOUND" | "NOT_FOUND" => 5,
            "UNAUTHORIZED" => 6,
            "RATE_LIMITED" | "DEPTH_EXCEEDED" | "UNSUPPORTED" => 7,
            _ => 1,
        }
    }
}

impl From<ClientError> for Failure {
    fn from(error: ClientError) -> Failure {
        match error {
            ClientError::Refused(error) => error.into(),
            ClientError::NotRunning { .. } | ClientError::Lost(_) => Failure::new("UNAVAILABLE", error),
            ClientError::OlderDaemon { .. } => Failure::new("UNKNOWN_METHOD", error),
            ClientError::Malformed(_) => Failure::new("INTERNAL", error),
        }
    }
}

impl From<hive_protocol::Error> for Failure {
    fn from(error: hive_protocol::Error) -> Failure {
        let code = match error.code {
            Code::NotFound if error.details.contains_key("pane") => "TILE_NOT_FOUND",
            Code::InvalidRequest
            | Code::InvalidParams
            | Code::NameInUse
            | Code::UnsupportedAgent
            | Code::InputTooLarge
            | Code::FrameTooLarge => "BAD_REQUEST",
            Code::UnsupportedCapability => "UNSUPPORTED",
            Code::Forbidden => "UNAUTHORIZED",
            Code::ServerBusy => "UNAVAILABLE",
            other => {
                let name = serde_json::json!(other).as_str().unwrap_or_default().to_uppercase();
                return Failure::new(name, error.message);
            }
        };
        Failure::new(code, error.message)
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Failure {
        Failure::new("INTERNAL", format!("{error:#}"))
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Failure {
        Failure::new("INTERNAL", error)
    }
}
