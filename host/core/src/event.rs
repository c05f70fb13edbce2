//! What providers report. `wit/agent.wit` says what each event means.

use serde::{Deserialize, Serialize};

use crate::gauges::{Fill, Window};
use crate::{Cause, Millis, Outcome, WaitKind};

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// The time at its source, if the source has one.
    pub at: Option<Millis>,
    /// Whose event it is, if not the session's own.
    pub subagent: Option<String>,
    /// Copied from another session, as in a fork.
    pub inherited: bool,
    pub kind: EventKind,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum EventKind {
    Cwd(String),
    Title(String),
    Model(String),
    Release(String),
    ForkedFrom(String),
    TurnStarted {
        id: String,
    },
    TurnEnded {
        outcome: Outcome,
        detail: Option<String>,
    },
    /// Follows the `TurnEnded` of a turn that failed.
    Failure(Failure),
    Quota(Window),
    Context(Fill),
    PromptQueued {
        text: String,
    },
    PromptDequeued {
        text: String,
    },
    Message {
        id: String,
        role: Role,
        text: String,
    },
    MessageCut {
        id: String,
    },
    Remove {
        id: String,
    },
    Rewind {
        id: String,
    },
    Compacted,
    ToolStarted {
        id: String,
        name: String,
        summary: String,
        input: String,
    },
    ToolEdits {
        id: String,
        edits: Vec<Edit>,
    },
    ToolEnded {
        id: String,
        outcome: Outcome,
        output: String,
    },
    WaitStarted {
        id: String,
        kind: WaitKind,
        text: String,
        choices: Vec<String>,
    },
    WaitEnded {
        id: String,
    },
    Usage {
        request: String,
        model: Option<String>,
        tokens: Tokens,
        cost: Option<f64>,
        /// The part of `tokens.cache_write` that is kept for an hour.
        #[serde(skip_serializing_if = "Option::is_none")]
        cached_for_an_hour: Option<u64>,
    },
    SubagentStarted {
        id: String,
        title: String,
    },
    SubagentEnded {
        id: String,
        outcome: Outcome,
    },
    Background {
        tasks: u32,
    },
    Idle,
    Working,
    Blocked {
        kind: WaitKind,
        text: String,
    },
    Unreadable {
        reason: String,
    },
    Incomplete {
        reason: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
    Reasoning,
    Notice,
}

/// A passage of one file, before and after.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    pub path: String,
    pub old: String,
    pub new: String,
}

impl Edit {
    /// Limit on providers: bytes of a tool call's edits. The rest is cut.
    ///
    /// Above what a reader is shown of one call, so that the reader can tell that there was more.
    const KEPT_BYTES: usize = 128 << 10;

    /// About how much memory these take.
    pub fn bytes(edits: &[Edit]) -> usize {
        edits.iter().map(|it| size_of::<Edit>() + it.path.len() + it.old.len() + it.new.len()).sum()
    }

    /// As much as is kept of one call's edits.
    pub fn kept(edits: impl IntoIterator<Item = Edit>) -> Vec<Edit> {
        let cut = |text: String| text[..text.floor_char_boundary(Edit::KEPT_BYTES)].to_owned();
        let (mut kept, mut bytes) = (Vec::new(), 0);
        for Edit { path, old, new } in edits {
            kept.push(Edit { path: cut(path), old: cut(old), new: cut(new) });
            bytes += Edit::bytes(&kept[kept.len() - 1..]);
            if bytes >= Edit::KEPT_BYTES {
                break;
            }
        }
        kept
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub cause: Cause,
    /// When a usage limit ends.
    pub resets_at: Option<Millis>,
    /// The agent will then continue the turn by itself.
    pub goes_on: bool,
}

impl Failure {
    /// An agent's own words on a failure, as hive passes them on.
    pub fn detail(words: &str) -> String {
        crate::plain::line(words, 1000)
    }
}

/// `input` leaves out `cached` and `cache_write`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    pub input: u64,
    pub cached: u64,
    pub cache_write: u64,
    pub output: u64,
}

/// How a running agent is tied to a session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Bond {
    Exact(Tie),
    Guess(Tie),
    NotBound { reason: String },
    Unavailable { obstacle: Obstacle, reason: String },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tie {
    pub session: String,
    /// What proves it, for a person.
    pub evidence: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Obstacle {
    CapabilityMissing,
    ProcessNotRecognized,
    SessionNotFound,
    SessionNotBound,
    UnsupportedVersion,
    Malformed,
    LimitExceeded,
    Cancelled,
}
