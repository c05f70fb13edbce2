//! Prompting an agent, and waiting for its status.

use std::rc::Rc;

use hive_protocol::methods::*;
use hive_protocol::{Code, Error};
use serde_json::json;
use tokio::time::Instant;

use super::{LONGEST_WAIT_S, find_agent, patience};
use crate::base::invalid;
use crate::fleet::Caller;
use crate::pane::prompts::{Offer, Ticket};
use crate::pane::{Pane, TurnWatch, Wait, check_prompt};
use crate::server::connection::Call;
use crate::server::dispatch::Serve;
use crate::server::seats::MAX_WAITS;

const DEFAULT_TURN_S: f64 = 300.0;
/// Limit on UHP: waits on one pane's agent. More are refused.
const MAX_WAITS_IN_PANE: usize = 64;
const AT_TURN_END: [AgentStatus; 3] = [AgentStatus::Idle, AgentStatus::Done, AgentStatus::Blocked];

impl Serve for AgentSend {
    async fn serve(self, call: &Call<'_>) -> Result<Sent, Error> {
        let pane = find_agent(call.fleet, &self.target)?;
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
        let pane = find_agent(call.fleet, &self.target)?;
        if pane.waits.prompts.count() > 0 {
            return Err(
                Code::AgentPromptBusy.error("nothing was sent: an earlier prompt is being waited for")
            );
        }
        let _place = self.wait.then(|| pane.waits.prompts.join());
        let baseline_revision = pane.state().screen_revision();
        let last = pane.state().status();
        if self.wait && self.force && !pane.can_come_to(&until).await? {
            let why = "nothing was sent: the wait would never end, since the agent's status is unknown";
            return Err(Code::UnsupportedCapability.error(why));
        }
        let ticket = send(call, &pane, self.text, self.force).await?;
        let mut turn = TurnWatch::new(&ticket, last);

        let mut evidence = "queued";
        if self.wait {
            evidence = match await_status(call, &pane, &until, deadline, Some(&mut turn)).await {
                Ok(true) => "state_transition",
                Ok(false) => "timeout",
                Err(error) if has_ended(&error) => {
                    let data = json!({
                        "pane": pane.id,
                        "queued": true,
                        "submitted": true,
                        "observed_state": turn.observed,
                        "reason": "pane_closed",
                        "baseline_revision": baseline_revision,
                        "content_revision": pane.state().screen_revision(),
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
            content_revision: state.screen_revision(),
            evidence: evidence.to_owned(),
            observed_state: turn.observed,
        })
    }
}

async fn send(call: &Call<'_>, pane: &Rc<Pane>, text: String, force: bool) -> Result<Ticket, Error> {
    check_prompt(&text).map_err(|error| invalid(error.message))?;
    call.while_authorized(pane.submit(Offer { force, ..Offer::of(text) })).await
}

impl Serve for AgentWait {
    async fn serve(self, call: &Call<'_>) -> Result<AwaitedStatus, Error> {
        let wanted = match (self.status, self.statuses) {
            (Some(status), None) => vec![status],
            (None, Some(statuses)) if !statuses.is_empty() => statuses,
            _ => return Err(invalid("give one of `status` and `statuses`")),
        };
        let deadline = Instant::now() + patience(self.timeout_s, LONGEST_WAIT_S)?;
        let pane = call.fleet.find(&self.pane)?;
        let all: usize = call.fleet.panes().iter().map(|pane| pane.waits.statuses.count()).sum();
        if pane.waits.statuses.count() >= MAX_WAITS_IN_PANE || all >= MAX_WAITS {
            let limits = format!("{MAX_WAITS_IN_PANE} waits in a pane and {MAX_WAITS} in all are the most");
            return Err(Code::Unavailable.error(limits));
        }
        let _place = pane.waits.statuses.join();
        let matched = match await_status(call, &pane, &wanted, deadline, None).await {
            Err(error) if has_ended(&error) => false,
            matched => matched?,
        };
        Ok(AwaitedStatus { matched, pane: pane.id, status: pane.state().status_word().to_owned() })
    }
}

/// UHP clients expect the focused pane to end a turn as `idle`. Here it is `done` until a person looks.
async fn await_status(
    call: &Call<'_>,
    pane: &Pane,
    statuses: &[AgentStatus],
    deadline: Instant,
    turn: Option<&mut TurnWatch>,
) -> Result<bool, Error> {
    let takes_done_for_idle = &|| call.fleet.is_focused(pane.id);
    call.while_connected(pane.await_status(Wait {
        statuses,
        deadline,
        takes_done_for_idle,
        through_reset: false,
        turn,
    }))
    .await
}

fn has_ended(error: &Error) -> bool {
    matches!(error.code, Code::NotFound | Code::AgentNotRunning)
}
