use std::time::Duration;

use hive_protocol::methods::{
    AgentDeliver, AgentExplain, AgentReply, AgentStatus, AgentUntil, Delivery, Explanation, Receipt,
    TurnReply, Waited,
};
use hive_protocol::{Code, Error};
use tokio::time::Instant;

use super::Serve;
use crate::connection::Call;
use crate::pane::PaneState;
use crate::prompts::{Prompt, reply, send};

/// How long an explanation waits for a provider's first word.
const FIRST_BOND: Duration = Duration::from_secs(2);
/// Far beyond any real wait, and within what a timer takes.
const LONGEST_WAIT: Duration = Duration::from_secs(365 * 24 * 3600);

fn patience(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds).min(LONGEST_WAIT)
}

impl Serve for AgentDeliver {
    async fn serve(self, call: &Call<'_>) -> Result<Receipt, Error> {
        let pane = call.daemon.find(&self.pane)?;
        pane.update(|state| state.recognise(&pane));
        let is_repeat =
            self.idempotency_key.as_ref().is_some_and(|key| pane.state().prompts.get(key).is_some());
        if !is_repeat && pane.state().detected_agent().is_none() {
            pane.state().check_is_not_held_blocked()?;
            if pane.state().prompts.expects_agent && pane.state().hold().is_none() {
                let id = pane.id;
                return Err(Code::AgentNotRunning.error(format!(
                    "nothing was sent: the agent in pane {id} has left, and a shell would run the text; \
                     `hive ctl keys` types there"
                )));
            }
            send::enter_line(&pane, &self.text, self.idempotency_key).await?;
            return Ok(Receipt { pane: pane.id, delivery: Delivery::Entered });
        }
        let mut prompt = Prompt::new(pane.id, self.text, self.idempotency_key)?;
        prompt.patience = self.timeout_ms.map_or(prompt.patience, patience);
        let key = prompt.key.clone();
        if !is_repeat {
            call.while_connected(send::accept(&pane, prompt)).await?;
        }
        Ok(Receipt { pane: pane.id, delivery: call.while_connected(send::receipt(&pane, &key)).await? })
    }
}

impl Serve for AgentReply {
    async fn serve(self, call: &Call<'_>) -> Result<TurnReply, Error> {
        let pane = call.daemon.find(&self.pane)?;
        call.while_connected(reply::await_reply(&pane, Instant::now() + patience(self.timeout_ms))).await
    }
}

impl Serve for AgentUntil {
    async fn serve(self, call: &Call<'_>) -> Result<Waited, Error> {
        let pane = call.daemon.find(&self.pane)?;
        if self.statuses.is_empty() {
            return Err(Code::InvalidRequest.error("`statuses` is empty"));
        }
        let wants = |status| self.statuses.contains(&status);
        let wait = pane.until(Some(Instant::now() + patience(self.timeout_ms)), |state| {
            if state.exit.is_some() {
                return Some(Err(state.not_running()));
            }
            let is_at_rest = state.is_at_rest();
            let matches = match state.status()? {
                AgentStatus::Idle => is_at_rest && wants(AgentStatus::Idle),
                AgentStatus::Done => is_at_rest && (wants(AgentStatus::Done) || wants(AgentStatus::Idle)),
                busy => wants(busy),
            };
            matches.then_some(Ok(()))
        });
        let matched = call.while_connected(wait).await?.transpose()?.is_some();
        let state = pane.state();
        Ok(Waited {
            matched,
            pane: pane.id,
            status: state.status(),
            note: (!matched).then(|| state.situation()),
        })
    }
}

impl Serve for AgentExplain {
    async fn serve(self, call: &Call<'_>) -> Result<Explanation, Error> {
        let pane = match (&self.target, &self.pane) {
            (Some(pane), None) | (None, Some(pane)) => call.daemon.find(pane)?,
            _ => return Err(Code::InvalidRequest.error("give exactly one of `target` and `pane`")),
        };
        let has_spoken = |state: &PaneState| {
            state.running().is_none_or(|it| !it.is_observed() || it.observed.is_current())
        };
        pane.within(FIRST_BOND, has_spoken).await?;
        Ok(pane.state().explanation())
    }
}
