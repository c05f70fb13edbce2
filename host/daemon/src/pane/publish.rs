//! The events that tell of a pane's changes.

use hive_protocol::Event;
use hive_protocol::event::AgentStatusChange;
use hive_protocol::methods::{AgentStatus, PaneFacts};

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
            self.context.events.publish(Event::StatePane(facts.clone()));
            state.published.facts = Some(facts);
        }
    }

    pub(super) fn publish_status(&self, state: &mut PaneState) {
        let current = state.agent_id().zip(state.status());
        if current == state.published.status.as_ref().map(|(agent, status)| (agent.as_str(), *status)) {
            return;
        }
        let (project, branch) = self.host.project(self.id).unzip();
        self.context.events.publish(Event::PaneAgentStatusChanged(AgentStatusChange {
            pane: self.id,
            status: state.status().unwrap_or(AgentStatus::Unknown),
            agent: state.agent_or_command().to_owned(),
            cwd: state.cwd.clone(),
            project,
            branch: branch.flatten(),
            authority: state.authority().to_owned(),
            state_source: state.state_source().to_owned(),
        }));
        state.published.status = current.map(|(agent, status)| (agent.to_owned(), status));
        state.note_change();
        // Whatever moved the status has usually been written down too.
        if let Some(resident) = &state.resident {
            resident.nudge();
        }
    }
}
