//! A pane's recent changes of status, with the evidence that decided each.

use std::collections::VecDeque;

use hive_protocol::methods::{AgentStatus, StatusChange, Timeline};

use super::PaneState;
use crate::base::now;

/// Limit on panes: remembered changes of a pane's status. The oldest go.
const KEPT: usize = 100;
const LONGEST_REASON: usize = 1024;

pub(super) type Changes = VecDeque<StatusChange>;

impl PaneState {
    pub fn timeline(&self) -> Timeline {
        Timeline { pane: self.record.id, changes: self.published.changes.iter().cloned().collect() }
    }

    pub(super) fn note_change(&mut self) {
        let (agent, status) = (self.agent_id().map(str::to_owned), self.status());
        let last = self.published.changes.back().and_then(|change| change.status);
        let mut why = match (self.hold(), self.running()) {
            _ if (last, status) == (Some(AgentStatus::Done), Some(AgentStatus::Idle)) => {
                "a person has seen its result".to_owned()
            }
            (Some(hold), _) => format!("report: {} (reported by {})", hold.status.as_str(), hold.source),
            (None, Some(resident)) => resident.verdict().why(),
            (None, None) => {
                self.exit.map_or_else(|| "the agent left the pane".to_owned(), |exit| format!("it {exit}"))
            }
        };
        why.truncate(why.floor_char_boundary(LONGEST_REASON));
        let changes = &mut self.published.changes;
        changes.drain(..changes.len().saturating_sub(KEPT - 1));
        changes.push_back(StatusChange { at_ms: now().0, agent, status, why });
    }
}
