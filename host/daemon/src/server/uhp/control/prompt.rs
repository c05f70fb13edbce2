//! Prompting an agent, and waiting for its status.

use std::rc::Rc;

use hive_protocol::methods::{
    AgentPrompt, AgentSend, AgentStatus, AgentWait, AwaitedStatus, Delivery, Prompted, Sent,
};
use hive_protocol::{Code, Error};
use serde_json::json;
use tokio::time::Instant;

use super::{LONGEST_WAIT_S, find_agent, invalid, patience};
use crate::pane::prompts::{Offer, Ticket, check_text, submit};
use crate::pane::{Pane, PaneState};
use crate::server::connection::Call;
use crate::server::methods::Serve;

const DEFAULT_TURN_S: f64 = 300.0;
const MAX_WAITS_IN_PANE: usize = 64;
const MAX_WAITS: usize = 1024;
const AT_TURN_END: [AgentStatus; 3] = [AgentStatus::Idle, AgentStatus::Done, AgentStatus::Blocked];

impl Serve for AgentSend {
    async fn serve(self, call: &Call<'_>) -> Result<Sent, Error> {
        let pane = find_agent(call.daemon, &self.target)?;
        let ticket = send(call, &pane, self.text, self.force).await?;
        let agent = pane.state().agent_detail();
        Ok(Sent {
            pane: pane.id,
            prompt_id: ticket.id,
            agent: agent.agent,
            status: agent.status,
            name: agent.name,
        })
    }
}

impl Serve for AgentPrompt {
    async fn serve(self, call: &Call<'_>) -> Result<Prompted, Error> {
        if !self.wait && (self.until.is_some() || self.timeout_s.is_some()) {
            return Err(invalid("`until` and `timeout_s` need `wait`"));
        }
        let until = self.until.unwrap_or(AT_TURN_END.into());
        if until.is_empty() {
            return Err(invalid("`until` is empty"));
        }
        let deadline = Instant::now() + patience(self.timeout_s, DEFAULT_TURN_S)?;
        let pane = find_agent(call.daemon, &self.target)?;
        if pane.waits.prompts.count() > 0 {
            return Err(
                Code::AgentPromptBusy.error("nothing was sent: an earlier prompt is being waited for")
            );
        }
        let _place = self.wait.then(|| pane.waits.prompts.join());
        let baseline_revision = pane.state().screen_revision;
        let last = pane.state().status();
        if self.wait && self.force && !pane.can_come_to(&until).await? {
            let why = "nothing was sent: the wait would never end, since the agent's status is unknown";
            return Err(Code::UnsupportedCapability.error(why));
        }
        let ticket = send(call, &pane, self.text, self.force).await?;
        let mut turn = Turn { key: ticket.key, last, observed: None };

        let mut evidence = "queued";
        if self.wait {
            let ended = pane.until(Some(deadline), |state| match turn.follow(state) {
                Ok(has_started) => (has_started && is_among(&pane, state, &until)).then_some(Ok(())),
                Err(error) => Some(Err(error)),
            });
            evidence = match call
                .while_connected(pane.unless_hopeless(&until, ended))
                .await
                .and_then(Option::transpose)
            {
                Ok(Some(())) => "state_transition",
                Ok(None) => "timeout",
                Err(error) if matches!(error.code, Code::NotFound | Code::AgentNotRunning) => {
                    let data = json!({
                        "pane": pane.id,
                        "queued": true,
                        "submitted": true,
                        "observed_state": turn.observed,
                        "reason": "pane_closed",
                        "baseline_revision": baseline_revision,
                        "content_revision": pane.state().screen_revision,
                    });
                    return Err(Code::AgentNotRunning.error(error.message).with("data", data));
                }
                Err(error) => return Err(error),
            };
        }
        let state = pane.state();
        Ok(Prompted {
            pane: pane.id,
            prompt_id: ticket.id,
            submitted: true,
            matched: evidence == "state_transition",
            status: state.status_word().to_owned(),
            baseline_revision,
            content_revision: state.screen_revision,
            evidence: evidence.to_owned(),
            observed_state: turn.observed,
        })
    }
}

/// Tells the turn of one prompt from the one that it is queued behind.
struct Turn {
    key: String,
    last: Option<AgentStatus>,
    observed: Option<AgentStatus>,
}

impl Turn {
    /// Whether it has started.
    fn follow(&mut self, state: &PaneState) -> Result<bool, Error> {
        let status = state.status().ok_or_else(|| state.not_running())?;
        let busy = matches!(status, AgentStatus::Working | AgentStatus::Blocked).then_some(status);
        let seen = match state.prompts.get(&self.key).map(|prompt| &prompt.result) {
            Some(None) => return Ok(false),
            Some(Some(Ok(Delivery::Started))) => busy.or(Some(AgentStatus::Working)),
            Some(Some(Err(error))) if error.code != Code::Timeout => return Err(error.clone()),
            _ => busy.filter(|_| self.last != Some(status)),
        };
        (self.last, self.observed) = (Some(status), self.observed.or(seen));
        Ok(self.observed.is_some())
    }
}

async fn send(call: &Call<'_>, pane: &Rc<Pane>, text: String, force: bool) -> Result<Ticket, Error> {
    check_text(&text).map_err(|error| invalid(error.message))?;
    call.while_authorized(submit(pane, Offer { text, force, ..Offer::default() })).await
}

impl Serve for AgentWait {
    async fn serve(self, call: &Call<'_>) -> Result<AwaitedStatus, Error> {
        let wanted = match (self.status, self.statuses) {
            (Some(status), None) => vec![status],
            (None, Some(statuses)) if !statuses.is_empty() => statuses,
            _ => return Err(invalid("give one of `status` and `statuses`")),
        };
        let deadline = Instant::now() + patience(self.timeout_s, LONGEST_WAIT_S)?;
        let pane = call.daemon.find(&self.pane)?;
        let all: usize = call.daemon.panes().iter().map(|pane| pane.waits.statuses.count()).sum();
        if pane.waits.statuses.count() >= MAX_WAITS_IN_PANE || all >= MAX_WAITS {
            let limits = format!("{MAX_WAITS_IN_PANE} waits in a pane and {MAX_WAITS} in all are the most");
            return Err(Code::Unavailable.error(limits));
        }
        let _place = pane.waits.statuses.join();
        let found = pane.until(Some(deadline), |state| {
            let is_busy = matches!(state.status(), Some(AgentStatus::Working | AgentStatus::Blocked));
            let matched = is_among(&pane, state, &wanted) && (is_busy || state.is_at_rest());
            (matched || state.exit.is_some()).then_some(matched)
        });
        let found = pane.unless_hopeless(&wanted, async { Ok(found.await == Ok(Some(true))) });
        let matched = call.while_connected(found).await?;
        Ok(AwaitedStatus { matched, pane: pane.id, status: pane.state().status_word().to_owned() })
    }
}

/// UHP clients expect the focused pane to end a turn as `idle`. Here it is `done` until a person looks.
fn is_among(pane: &Pane, state: &PaneState, wanted: &[AgentStatus]) -> bool {
    state.status().is_some_and(|status| {
        wanted.contains(&status)
            || (status == AgentStatus::Done && wanted.contains(&AgentStatus::Idle) && pane.is_focused())
    })
}
