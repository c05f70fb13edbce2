//! What clients have said of a pane. It is kept apart from the resident, since a pane may have none.

use hive_core::authority::{Evidence, Lease};
use hive_core::{Millis, Status};
use hive_protocol::methods::{AgentStatus, ReportedUsage, SessionRef};
use hive_protocol::{Code, Error, PaneId};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Pane, PaneRecord, PaneState};
use crate::base::store::{Record, Store};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Reported {
    pane: PaneId,
    /// What was said of a terminal does not hold for its successor in the pane.
    terminal_id: String,
    /// The agent that was detected meanwhile. When it leaves, all that was said ends with it.
    detected: Option<String>,
    pub hold: Option<Hold>,
    pub session: Option<SessionRef>,
    pub usage: Option<ReportedUsage>,
}

/// A pane's lease.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    pub source: String,
    pub agent: String,
    pub status: AgentStatus,
    pub message: Option<String>,
    pub session: Option<String>,
    pub sequence: u64,
    pub expires: Millis,
}

impl Record for Reported {
    const KIND: &'static str = "reported";

    fn key(&self) -> String {
        self.pane.to_string()
    }
}

impl Reported {
    pub(super) fn load(store: &Store, record: &PaneRecord) -> Reported {
        let stored = store.get::<Reported>(&record.id.to_string());
        stored.filter(|it| it.terminal_id == record.terminal_id).unwrap_or_else(|| Reported {
            pane: record.id,
            terminal_id: record.terminal_id.clone(),
            detected: None,
            hold: None,
            session: None,
            usage: None,
        })
    }
}

impl Hold {
    fn lease(&self) -> Lease {
        let status = match self.status {
            AgentStatus::Idle | AgentStatus::Done | AgentStatus::Unknown => Status::Idle,
            AgentStatus::Working => Status::Working,
            AgentStatus::Blocked => Status::Blocked,
        };
        Lease { source: self.source.clone(), status, message: self.message.clone(), expires: self.expires }
    }
}

impl Pane {
    pub fn end_hold(&self, state: &mut PaneState, reason: &str) {
        if let Some(hold) = state.reported.hold.take() {
            self.daemon.store.note(&state.reported);
            let data = json!({"pane": self.id, "source": hold.source, "reason": reason});
            self.daemon.events.publish("agent.authority_released", data);
        }
    }

    /// Ends what has run out, and gives the rest to the detector, whose verdict holds prompts back.
    pub(super) fn review_reports(&self, state: &mut PaneState, now: Millis) {
        let detected = state.resident.as_ref().map(|resident| resident.entry.id());
        let has_changed = state.reported.detected.as_deref() != detected;
        let has_left = state.exit.is_some() || (has_changed && state.reported.detected.is_some());
        if has_changed {
            state.reported.detected = detected.map(str::to_owned);
        }
        if state.hold().is_some_and(|hold| has_left || hold.expires <= now) {
            self.end_hold(state, "expired");
        }
        let reported = &mut state.reported;
        if has_left && reported.session.take().is_some() {
            reported.usage = None;
            self.daemon.store.note(reported);
        } else if has_changed && (reported.hold.is_some() || reported.session.is_some()) {
            self.daemon.store.note(reported);
        }
        let lease = reported.hold.as_ref().map(Hold::lease);
        if let Some(resident) =
            state.resident.as_mut().filter(|it| it.detector.state().lease() != lease.as_ref())
        {
            resident.detector.evidence(lease.map_or(Evidence::Release, Evidence::Report), now);
        }
    }
}

impl PaneState {
    pub fn hold(&self) -> Option<&Hold> {
        self.reported.hold.as_ref()
    }

    pub fn check_is_not_held_blocked(&self) -> Result<(), Error> {
        match self.hold().filter(|hold| hold.status == AgentStatus::Blocked) {
            Some(hold) => Err(Code::AgentNotReady
                .error(format!("nothing was sent: {} reports the agent as blocked", hold.source))),
            None => Ok(()),
        }
    }

    /// Whether an agent runs in it, by detection or by a client's word.
    pub fn has_agent(&self) -> bool {
        self.exit.is_none() && self.agent_id().is_some()
    }
}
