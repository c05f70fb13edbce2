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

pub struct Exit {
    pub status: u8,
    #[cfg_attr(not(test), expect(dead_code, reason = "a test writes it into the manual"))]
    pub meaning: &'static str,
    pub codes: &'static [&'static str],
}

pub const EXITS: [Exit; 8] = [
    Exit { status: 0, meaning: "Success", codes: &[] },
    Exit {
        status: 1,
        meaning: "Any other failure, such as these, or a turn that failed or was interrupted",
        codes: &[
            "AGENT_NOT_READY",
            "AGENT_NOT_RUNNING",
            "SEND_FAILED",
            "SPAWN_FAILED",
            "SESSION_UNKNOWN",
            "QUEUE_HELD",
            "UNANSWERED",
        ],
    },
    Exit {
        status: 2,
        meaning: "The command line or the request is wrong, or the daemon is older than the command",
        codes: &["USAGE", "BAD_REQUEST", "UNKNOWN_METHOD"],
    },
    Exit { status: 3, meaning: "The daemon or the host cannot be reached", codes: &["UNAVAILABLE"] },
    Exit { status: TIMEOUT_EXIT, meaning: "The time ran out", codes: &["TIMEOUT"] },
    Exit {
        status: 5,
        meaning: "No pane, or nothing else, has that name",
        codes: &["TILE_NOT_FOUND", "NOT_FOUND"],
    },
    Exit { status: 6, meaning: "The token does not allow it", codes: &["UNAUTHORIZED"] },
    Exit {
        status: 7,
        meaning: "The program is missing, the agent has no provider, a restriction cannot be kept, or a limit of hive's is reached",
        codes: &["UNSUPPORTED", "DEPTH_EXCEEDED", "RATE_LIMITED"],
    },
];

impl Failure {
    pub fn new(code: impl Into<Cow<'static, str>>, message: impl ToString) -> Failure {
        Failure { code: code.into(), message: message.to_string() }
    }

    pub fn exit_code(&self) -> u8 {
        EXITS.iter().find(|exit| exit.codes.contains(&&*self.code)).map_or(1, |exit| exit.status)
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
