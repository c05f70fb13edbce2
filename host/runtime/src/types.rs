//! What goes into a call and what comes out. `wit/agent.wit` says what each field means.

use hive_broker::Place;
use hive_core::event::Event;
use serde::{Deserialize, Serialize};

use crate::{Capability, Millis};

/// A call's result, with what the provider emitted and asked to watch on the way.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer<T> {
    pub value: T,
    pub events: Vec<Event>,
    /// Each is a root's name and a pattern that the grants cover.
    pub watches: Vec<(String, String)>,
}

/// Why a call gave no answer. Its events and watches are dropped, and the sandbox stays usable.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("the provider crashed: {0}")]
    Trapped(String),
    #[error("the provider ran out of time")]
    OutOfTime,
    #[error("the provider ran out of memory")]
    OutOfMemory,
    #[error("the provider went past a limit: {0}")]
    OverLimit(String),
    /// The provider's own error.
    #[error("the provider declined: {0}")]
    Declined(String),
    #[error("the provider has no {} capability", .0.as_str())]
    Unsupported(Capability),
}

/// The running agent that a provider is asked to bind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Subject {
    pub pid: u32,
    pub launch_session: Option<String>,
    pub announced_session: Option<String>,
    pub bound_session: Option<String>,
    pub last_prompt: Option<SentPrompt>,
}

/// What went into an agent's input box, and was sent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SentPrompt {
    pub text: String,
    pub at: Millis,
    /// The sessions of other panes that were last sent the same words.
    pub taken: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Source {
    pub session: String,
    pub subagent: Option<String>,
    pub place: Place,
    pub format: Format,
    pub inherited: bool,
    pub note: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Format {
    Lines,
    Database,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Progress {
    pub state: Vec<u8>,
    /// Asks for another call at once.
    pub more: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Need {
    pub holds: String,
    pub lacks: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stored {
    pub key: String,
    pub updated: Millis,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    pub id: String,
    pub cwd: Option<String>,
    pub title: Option<String>,
    pub parent: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hook {
    pub event: String,
    pub payload: Vec<u8>,
    pub session: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heard {
    pub session: Option<String>,
    pub moment: Moment,
    pub state: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Moment {
    FreshContext,
    Prompt,
    Asking { wait: String, holds_dialog: bool },
    Stopping,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HookAnswer {
    Context(String),
    ContinueWith(String),
    Allow,
    Deny(String),
    Choose(Vec<String>),
}
