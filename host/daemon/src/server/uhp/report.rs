//! Taking in what clients say of a pane's agent.

use std::rc::Rc;
use std::time::Duration;

use hive_core::plain;
use hive_protocol::methods::*;
use hive_protocol::{Code, Error, Event, PaneRef};

use crate::base::{invalid, now};
use crate::fleet::Caller;
use crate::pane::{Hold, Pane, name};
use crate::server::connection::Call;
use crate::server::dispatch::Serve;

const DEFAULT_TTL_S: u64 = 3600;
/// Limit on UHP: seconds of a report's `ttl_s`. More are refused.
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
        let expires = now() + Duration::from_secs(ttl_s);
        let hold = Hold {
            source: source.clone(),
            agent: agent.clone(),
            status,
            message,
            session,
            sequence: 0,
            expires,
        };
        let accepted = |sequence| AcceptedReport { pane: pane.id, agent, status, source, sequence, ttl_s };
        pane.report(hold, self.sequence, accepted)
    }
}

impl Serve for AgentRelease {
    async fn serve(self, call: &Call<'_>) -> Result<ThePane, Error> {
        check_source(&self.source)?;
        let pane = call.fleet.find_or_focused(self.pane.as_ref())?;
        pane.release(&self.source).map(|()| ThePane { pane: pane.id })
    }
}

impl Serve for PaneReportSession {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        check_length("session_id", &self.session_id, 256)?;
        // It may become an argument of the agent's command.
        if self.session_id.is_empty()
            || self.session_id.starts_with('-')
            || self.session_id.contains(plain::steers)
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
        let registry = call.fleet.agents.at(&pane.state().record().cwd);
        let agent = registry.find(&self.agent).map_err(|error| invalid(error.to_string()))?.id().to_owned();
        let session = Some(SessionRef { agent, id: self.session_id });
        let has_it = |other: &Rc<Pane>| {
            other.id != pane.id && other.state().has_agent() && other.state().session() == session
        };
        if let Some(other) = call.fleet.panes().into_iter().find(has_it) {
            return Err(Code::Conflict.error(format!("that session is open in pane {}", other.id)));
        }
        pane.report_session(session, self.usage).map(|()| Done {})
    }
}

impl Serve for PaneReportEvent {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let pane = call.fleet.find_or_focused(self.pane.as_ref())?.id;
        // The event waits in every subscriber's queue.
        let [agent, kind, message, tool] = [self.agent, self.kind, self.message, self.tool]
            .map(|text| text.chars().take(LONGEST_MESSAGE).collect::<String>());
        call.fleet.events.publish(Event::AgentHook { pane, agent, kind, message, tool });
        Ok(Done {})
    }
}

async fn running_pane(call: &Call<'_>, wanted: Option<&PaneRef>) -> Result<Rc<Pane>, Error> {
    let pane = call.fleet.find_or_focused(wanted)?;
    call.while_connected(pane.until(None, |_| Some(()))).await?;
    pane.state().check_is_live()?;
    Ok(pane)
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
