//! The events that tell of a pane's changes.

use hive_protocol::methods::{AgentStatus, PaneFacts};
use serde_json::json;

use super::{Pane, PaneState};

/// What subscribers last heard.
#[derive(Default)]
pub struct Published {
    status: Option<(String, AgentStatus)>,
    facts: Option<PaneFacts>,
    pub(super) changes: super::timeline::Changes,
}

impl Pane {
    pub(super) fn publish_facts(&self, state: &mut PaneState) {
        let facts = state.facts();
        if state.published.facts.as_ref() != Some(&facts) {
            self.context.events.publish("state.pane", json!(facts));
            state.published.facts = Some(facts);
        }
    }

    pub(super) fn publish_status(&self, state: &mut PaneState) {
        let current = state.agent_id().zip(state.status());
        if current == state.published.status.as_ref().map(|(agent, status)| (agent.as_str(), *status)) {
            return;
        }
        let (project, branch) = self.host.project(self.id).unzip();
        let data = json!({
            "pane": self.id,
            "status": state.status_word(),
            "agent": state.agent_or_command(),
            "cwd": state.cwd,
            "project": project,
            "branch": branch.flatten(),
            "authority": state.authority(),
            "state_source": state.state_source(),
        });
        self.context.events.publish("pane.agent_status_changed", data);
        state.published.status = current.map(|(agent, status)| (agent.to_owned(), status));
        state.note_change();
        // Whatever moved the status has usually been written down too.
        if let Some(resident) = &state.resident {
            resident.nudge();
        }
    }
}
