//! Taking in what clients say of a pane's agent.

use std::rc::Rc;
use std::time::Duration;

use hive_protocol::methods::{
    AcceptedReport, AgentRelease, AgentReport, AgentStatus, Done, PaneReportEvent, PaneReportSession,
    SessionRef, ThePane,
};
use hive_protocol::{Code, Error, PaneRef};
use serde_json::json;

use crate::now;
use crate::pane::{Hold, Pane, PaneState, name};
use crate::server::connection::Call;
use crate::server::methods::Serve;

const DEFAULT_TTL_S: u64 = 3600;
const LONGEST_TTL_S: u64 = 86_400;
const LONGEST_MESSAGE: usize = 4096;

impl Serve for AgentReport {
    async fn serve(self, call: &Call<'_>) -> Result<AcceptedReport, Error> {
        let AgentReport { source, agent, status, message, session_id: session, .. } = self;
        check_source(&source)?;
        if !AgentStatus::ALL.contains(&status) {
            return Err(invalid("`status` is idle, working, blocked or done"));
        }
        name::check_word("agent", &agent)?;
        check_length("message", message.as_deref().unwrap_or_default(), LONGEST_MESSAGE)?;
        check_length("session_id", session.as_deref().unwrap_or_default(), 512)?;
        let ttl_s = self.ttl_s.unwrap_or(DEFAULT_TTL_S);
        if !(1..=LONGEST_TTL_S).contains(&ttl_s) {
            return Err(invalid(format!("`ttl_s` is from 1 to {LONGEST_TTL_S}")));
        }
        let pane = running_pane(call, self.pane.as_ref()).await?;
        pane.update(|state| {
            let last = held_by(state, &source)?;
            let next = last.map_or(1, |last| last.sequence.saturating_add(1));
            let sequence = self.sequence.unwrap_or(next);
            if let Some(last) = last.filter(|last| sequence <= last.sequence) {
                return Err(Code::StaleReport.error(format!("report {} has come already", last.sequence)));
            }
            let session = session.or_else(|| last.filter(|last| last.agent == agent)?.session.clone());
            let accepted = AcceptedReport { pane: pane.id, agent, status, source, sequence, ttl_s };
            let mut reported = state.reported.clone();
            reported.hold = Some(Hold {
                source: accepted.source.clone(),
                agent: accepted.agent.clone(),
                status,
                message,
                session: session.filter(|session| !session.is_empty()),
                sequence,
                expires: now() + Duration::from_secs(ttl_s),
            });
            call.daemon.store.put(&reported)?;
            state.reported = reported;
            call.daemon.events.publish("agent.authority_reported", json!(accepted));
            Ok(accepted)
        })
    }
}

impl Serve for AgentRelease {
    async fn serve(self, call: &Call<'_>) -> Result<ThePane, Error> {
        check_source(&self.source)?;
        let pane = call.daemon.find_or_focused(self.pane.as_ref())?;
        pane.update(|state| {
            held_by(state, &self.source)?.ok_or_else(|| Code::NotFound.error("no report holds the pane"))?;
            pane.end_hold(state, "released");
            Ok(ThePane { pane: pane.id })
        })
    }
}

impl Serve for PaneReportSession {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        check_length("session_id", &self.session_id, 256)?;
        // It may become an argument of the agent's command.
        if self.session_id.is_empty()
            || self.session_id.starts_with('-')
            || self.session_id.contains(crate::plain::steers)
        {
            return Err(invalid("`session_id` is empty, begins with `-` or holds a control character"));
        }
        if let Some(usage) = &self.usage {
            check_length("usage.model", usage.model.as_deref().unwrap_or_default(), 256)?;
            if usage.cost.is_some_and(|cost| cost < 0.0) {
                return Err(invalid("`usage.cost` is below 0"));
            }
        }
        let pane = running_pane(call, self.pane.as_ref()).await?;
        let registry = call.daemon.registry_in(&pane.state().record.cwd);
        let agent = registry.find(&self.agent).map_err(|error| invalid(error.to_string()))?.id().to_owned();
        let session = Some(SessionRef { agent, id: self.session_id });
        let has_it = |other: &Rc<Pane>| {
            other.id != pane.id && other.state().has_agent() && other.state().session() == session
        };
        if let Some(other) = call.daemon.panes().into_iter().find(has_it) {
            return Err(Code::Conflict.error(format!("that session is open in pane {}", other.id)));
        }
        let mut reported = pane.state().reported.clone();
        let last = reported.usage.take().filter(|_| reported.session == session);
        if last.as_ref().zip(self.usage.as_ref()).is_some_and(|(last, new)| new.updated_at < last.updated_at)
        {
            return Err(Code::StaleReport.error("newer usage has come already"));
        }
        (reported.session, reported.usage) = (session, self.usage.or(last));
        call.daemon.store.put(&reported)?;
        pane.update(|state| state.reported = reported);
        Ok(Done {})
    }
}

impl Serve for PaneReportEvent {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let pane = call.daemon.find_or_focused(self.pane.as_ref())?.id;
        // The event waits in every subscriber's queue.
        let [agent, kind, message, tool] = [self.agent, self.kind, self.message, self.tool]
            .map(|text| text.chars().take(LONGEST_MESSAGE).collect::<String>());
        let data = json!({"pane": pane, "agent": agent, "kind": kind, "message": message, "tool": tool});
        call.daemon.events.publish("agent.hook", data);
        Ok(Done {})
    }
}

async fn running_pane(call: &Call<'_>, wanted: Option<&PaneRef>) -> Result<Rc<Pane>, Error> {
    let pane = call.daemon.find_or_focused(wanted)?;
    call.while_connected(pane.until(None, |_| Some(()))).await?;
    if pane.state().exit.is_some() {
        return Err(pane.state().not_running());
    }
    Ok(pane)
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

fn check_source(source: &str) -> Result<(), Error> {
    let is_valid = source.len() <= 64
        && source.starts_with(|first: char| first.is_ascii_alphabetic())
        && source.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._:/-".contains(&byte));
    is_valid
        .then_some(())
        .ok_or_else(|| invalid("`source` is a letter and up to 63 of A-Z a-z 0-9 . _ : / -"))
}

fn check_length(field: &str, text: &str, longest: usize) -> Result<(), Error> {
    let fits = text.chars().nth(longest).is_none();
    fits.then_some(()).ok_or_else(|| invalid(format!("`{field}` has {longest} characters at most")))
}

fn invalid(message: impl Into<String>) -> Error {
    Code::InvalidRequest.error(message)
}
