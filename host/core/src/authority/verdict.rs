//! What is published about an agent, and why.

use serde::{Deserialize, Serialize};

use super::Channel;
use crate::rules::Dialog;
use crate::{Millis, Outcome, Status};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    pub status: Status,
    /// What it waits for. Present exactly when the status is blocked.
    pub dialog: Option<Dialog>,
    /// No evidence bears the status out.
    pub guess: bool,
    /// Nothing says what the agent does, so an idle `status` must not be shown or acted on.
    pub unknown: bool,
    /// A menu that the user opened would take whatever is typed.
    pub menu: bool,
    /// The agent's interface has yet to catch up with the status, and would lose or misread keys.
    pub settling: bool,
    /// How the last turn ended, if any source has said. It can arrive after the end itself.
    pub outcome: Option<Outcome>,
    /// The last turn has ended and no person has looked since.
    pub unseen: bool,
    /// Sub-agents and other tasks that are running.
    pub background: u32,
    /// When the status began.
    pub since: Millis,
    /// These never fall, and differ by one while a turn is open.
    pub turns_started: u64,
    pub turns_ended: u64,
    /// Exactly one has won, and it comes first.
    pub evidence: Vec<Weighed>,
}

impl Verdict {
    /// The status as people see it: idle with an unseen result is `done`.
    pub fn label(&self) -> &'static str {
        match self.status {
            _ if self.unknown => "unknown",
            Status::Idle if self.unseen => "done",
            status => status.as_str(),
        }
    }

    /// The source that decided.
    pub fn source(&self) -> Source {
        self.evidence.first().map_or(Source::Default, |winner| winner.source)
    }

    /// The evidence that won, in one line.
    pub fn why(&self) -> String {
        let line = |winner: &Weighed| format!("{}: {}", winner.source.as_str(), winner.says);
        self.evidence.first().map(line).unwrap_or_default()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Weighed {
    pub source: Source,
    /// For a person. It starts with the status that the source stands for.
    pub says: String,
    pub won: bool,
}

/// Between exact sources that speak in the same millisecond, the later one here wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    Default,
    Process,
    Screen,
    Title,
    Journal,
    Hook,
    StateFile,
    Terminal,
    Report,
}

impl Source {
    pub fn as_str(self) -> &'static str {
        match self {
            Source::Default => "default",
            Source::Process => "process",
            Source::Screen => "screen",
            Source::Title => "title",
            Source::Journal => "journal",
            Source::Hook => "hook",
            Source::StateFile => "state-file",
            Source::Terminal => "terminal",
            Source::Report => "report",
        }
    }

    /// Journals and hooks tell of moments, and may miss a dialog or its answer. The others follow the state.
    pub(super) fn misses_dialogs(self) -> bool {
        matches!(self, Source::Journal | Source::Hook)
    }
}

impl From<Channel> for Source {
    fn from(channel: Channel) -> Source {
        match channel {
            Channel::Journal => Source::Journal,
            Channel::StateFile => Source::StateFile,
            Channel::Hook => Source::Hook,
        }
    }
}
