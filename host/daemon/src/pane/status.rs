//! The one place that decides a pane's status.

use std::time::Duration;

use hive_core::Status;
use hive_protocol::methods::AgentStatus;

use super::PaneState;

/// How long a provider gets to read a journal to its end, where the whole of it matters.
pub const CATCH_UP: Duration = Duration::from_secs(30);

impl PaneState {
    /// None without an agent.
    pub fn status(&self) -> Option<AgentStatus> {
        if let Some(hold) = self.hold() {
            return Some(hold.status);
        }
        let verdict = self.running()?.verdict();
        Some(match verdict.status {
            _ if verdict.unknown => AgentStatus::Unknown,
            Status::Idle if verdict.unseen => AgentStatus::Done,
            Status::Idle => AgentStatus::Idle,
            Status::Working => AgentStatus::Working,
            Status::Blocked => AgentStatus::Blocked,
        })
    }

    pub fn status_word(&self) -> &'static str {
        self.status().map_or("unknown", AgentStatus::as_str)
    }

    /// Its agent is in a turn.
    pub fn is_busy(&self) -> bool {
        matches!(self.status(), Some(AgentStatus::Working | AgentStatus::Blocked))
    }

    /// Its agent is up, and no prompt has yet to start.
    pub fn is_at_rest(&self) -> bool {
        let is_up = self.hold().is_some() || self.running().is_some_and(|resident| !resident.starting);
        is_up && self.prompts.pending().next().is_none()
    }

    /// Whether a provider has yet to read its journal to the end.
    pub fn is_catching_up(&self) -> bool {
        self.running().is_some_and(|resident| resident.is_observed() && !resident.observed.is_current())
    }

    /// Its agent exited with an error before any turn.
    pub fn failed_to_start(&self) -> bool {
        let has_failed = self.exit.and_then(|exit| exit.code).is_some_and(|code| code != 0);
        let has_worked = match &self.resident {
            Some(resident) => resident.verdict().turns_started > 0,
            // It went before it was recognised, or under an earlier daemon.
            None => self.memory.is_some() || self.revival.is_some(),
        };
        has_failed && self.record.agent.is_some() && !has_worked
    }
}
