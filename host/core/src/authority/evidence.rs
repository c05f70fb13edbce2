//! What can be learnt about an agent.

use serde::{Deserialize, Serialize};

use crate::event::{Event, EventKind};
use crate::rules::{Dialog, Reading};
use crate::{Millis, Outcome, Status, WaitKind};

#[derive(Clone, Debug, PartialEq)]
pub enum Evidence {
    /// The agent's process runs. Whatever dates from before `started` is another process's, and is dropped.
    /// Telling of the same `pid` again changes nothing.
    ProcessAppeared {
        pid: u32,
        started: Millis,
    },
    ProcessGone,
    /// What the screen shows now.
    Screen(Reading),
    /// The agent's own `OSC 7501`, and when the terminal got it.
    Terminal {
        at: Millis,
        report: TerminalReport,
    },
    /// From a provider. Without a time at its source, it counts as of now.
    Provider {
        channel: Channel,
        at: Option<Millis>,
        signal: Signal,
    },
    /// A UHP report. It replaces any other: conflicts and sequence numbers are the caller's to check.
    Report(Lease),
    Release,
    /// A person has looked at the pane.
    Seen,
    /// Time has passed, as when a deadline is due.
    Tick,
}

/// Where a provider learnt something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Channel {
    Journal,
    StateFile,
    Hook,
}

/// The part of a provider's event that bears on status.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Signal {
    TurnStarted { id: String },
    TurnEnded(Outcome),
    ToolStarted,
    ToolEnded,
    WaitStarted(Dialog),
    WaitEnded,
    SubagentStarted { id: String },
    SubagentEnded { id: String },
    Background { tasks: u32 },
    Idle,
    Working,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TerminalReport {
    pub state: Reported,
    /// A sub-agent, or with `startup/` a dialog before the session. `None` for the agent itself.
    pub id: Option<String>,
    /// Decoded; empty if there is none.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reported {
    Idle,
    Working,
    Blocked(WaitKind),
    Done,
    Error,
    /// Withdraws the reports with this id or below it, or with no id, all.
    Clear,
}

/// A UHP client's word, which overrides detection.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lease {
    pub source: String,
    pub status: Status,
    pub message: Option<String>,
    pub expires: Millis,
}

impl Evidence {
    /// `None` for an event that says nothing of the session's own status.
    pub fn from_event(channel: Channel, event: &Event) -> Option<Evidence> {
        if event.inherited || event.subagent.is_some() {
            return None;
        }
        let wait = |kind: &WaitKind, text: &String, choices: &[String]| {
            Signal::WaitStarted(Dialog { kind: *kind, text: text.clone(), choices: choices.to_vec() })
        };
        let signal = match &event.kind {
            EventKind::TurnStarted { id } => Signal::TurnStarted { id: id.clone() },
            EventKind::TurnEnded { outcome, .. } => Signal::TurnEnded(*outcome),
            EventKind::ToolStarted { .. } => Signal::ToolStarted,
            EventKind::ToolEnded { .. } => Signal::ToolEnded,
            EventKind::WaitStarted { kind, text, choices, .. } => wait(kind, text, choices),
            EventKind::Blocked { kind, text } => wait(kind, text, &[]),
            EventKind::WaitEnded { .. } => Signal::WaitEnded,
            EventKind::SubagentStarted { id, .. } => Signal::SubagentStarted { id: id.clone() },
            EventKind::SubagentEnded { id, .. } => Signal::SubagentEnded { id: id.clone() },
            EventKind::Background { tasks } => Signal::Background { tasks: *tasks },
            EventKind::Idle => Signal::Idle,
            EventKind::Working => Signal::Working,
            _ => return None,
        };
        Some(Evidence::Provider { channel, at: event.at, signal })
    }
}
