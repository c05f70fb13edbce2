use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The `error` of a reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    #[serde(flatten)]
    pub details: Box<Map<String, Value>>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Error {
        Error { code, message: message.into(), details: Box::default() }
    }

    #[must_use]
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Error {
        self.details.insert(key.to_owned(), value.into());
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidRequest,
    InvalidParams,
    NotFound,
    Forbidden,
    RevisionConflict,
    LimitExceeded,
    RateLimited,
    DepthExceeded,
    Unavailable,
    Timeout,
    Internal,
    FrameTooLarge,
    ServerBusy,
    ResyncRequired,
    NoSession,
    GitError,
    DiffError,
    ModuleError,
    UnknownDep,
    DepsUnmet,
    LeaseConflict,
    MergeUnavailable,
    MergeConflict,
    GateFailed,
    HookFailed,
    IdempotencyConflict,
    SpawnFailed,
    SendFailed,
    AmbiguousTarget,
    AgentNotReady,
    AgentNotRunning,
    AgentPromptBusy,
    AgentPaneBusy,
    AuthorityConflict,
    StaleReport,
    StaleServer,
    StaleTerminal,
    StaleRoute,
    TerminalNotReady,
    TerminalGone,
    ProcessMismatch,
    CreateFailed,
    ControlConflict,
    NameInUse,
    Conflict,
    UnsupportedAgent,
    UnsupportedCapability,
    SessionUnknown,
    InputTooLarge,
    ConsentRequired,
    PersistenceFailed,
    /// A code from a newer daemon.
    #[serde(other)]
    Unknown,
}

impl Code {
    pub fn error(self, message: impl Into<String>) -> Error {
        Error::new(self, message)
    }
}

impl Error {
    pub const FOLLOW_UP: &str = "follow_up";

    /// What to tell the agent, if it could mend what stopped a landing.
    pub fn follow_up(&self) -> Option<&str> {
        self.details.get(Error::FOLLOW_UP)?.as_str()
    }
}
