//! What clients have said of a pane. It is kept apart from the resident, since a pane may have none.

use std::rc::Rc;

use hive_core::authority::{Evidence, Lease};
use hive_core::{Millis, Status};
use hive_protocol::event::ReleaseReason;
use hive_protocol::methods::{AcceptedReport, AgentStatus, ReportedUsage, SessionRef};
use hive_protocol::{Code, Error, Event, PaneId};
use serde::{Deserialize, Serialize};

use super::{Pane, PaneRecord, PaneState};
use crate::base::{Store, record};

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

record!(Reported, "reported", |it| it.pane);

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
    /// Gives the lease to a client. Without a `sequence`, the report follows that client's last one.
    pub fn report(
        self: &Rc<Self>,
        mut hold: Hold,
        sequence: Option<u64>,
        receipt: impl FnOnce(u64) -> AcceptedReport,
    ) -> Result<AcceptedReport, Error> {
        self.update(|state| {
            let last = held_by(state, &hold.source)?;
            hold.sequence = sequence.unwrap_or(last.map_or(1, |last| last.sequence.saturating_add(1)));
            if let Some(last) = last.filter(|last| hold.sequence <= last.sequence) {
                return Err(Code::StaleReport.error(format!("report {} has come already", last.sequence)));
            }
            let earlier = || last.filter(|last| last.agent == hold.agent)?.session.clone();
            hold.session = hold.session.take().or_else(earlier).filter(|session| !session.is_empty());
            let accepted = receipt(hold.sequence);
            let reported = Reported { hold: Some(hold), ..state.reported.clone() };
            self.context.store.put(&reported)?;
            state.reported = reported;
            self.context.events.publish(Event::AgentAuthorityReported(accepted.clone()));
            Ok(accepted)
        })
    }

    pub fn release(self: &Rc<Self>, source: &str) -> Result<(), Error> {
        held_by(&self.state(), source)?.ok_or_else(|| Code::NotFound.error("no report holds the pane"))?;
        self.update(|state| self.end_hold(state, ReleaseReason::Released));
        Ok(())
    }

    pub fn report_session(
        self: &Rc<Self>,
        session: Option<SessionRef>,
        usage: Option<ReportedUsage>,
    ) -> Result<(), Error> {
        let mut reported = self.state().reported.clone();
        let last = reported.usage.take().filter(|_| reported.session == session);
        if last.as_ref().zip(usage.as_ref()).is_some_and(|(last, new)| new.updated_at < last.updated_at) {
            return Err(Code::StaleReport.error("newer usage has come already"));
        }
        (reported.session, reported.usage) = (session, usage.or(last));
        self.context.store.put(&reported)?;
        self.update(|state| state.reported = reported);
        Ok(())
    }

    fn end_hold(&self, state: &mut PaneState, reason: ReleaseReason) {
        if let Some(hold) = state.reported.hold.take() {
            self.context.store.note(&state.reported);
            self.context.events.publish(Event::AgentAuthorityReleased {
                pane: self.id,
                source: hold.source,
                reason,
            });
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
            self.end_hold(state, ReleaseReason::Expired);
        }
        let reported = &mut state.reported;
        if has_left && reported.session.take().is_some() {
            reported.usage = None;
            self.context.store.note(reported);
        } else if has_changed && (reported.hold.is_some() || reported.session.is_some()) {
            self.context.store.note(reported);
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

/// Fails if another source holds the pane.
fn held_by<'a>(state: &'a PaneState, source: &str) -> Result<Option<&'a Hold>, Error> {
    match state.hold() {
        Some(hold) if hold.source != source => {
            Err(Code::AuthorityConflict.error(format!("{} holds the pane", hold.source)))
        }
        hold => Ok(hold),
    }
}
