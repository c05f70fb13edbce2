use std::time::Duration;

use hive_protocol::methods::{
    AgentDeliver, AgentExplain, AgentReply, AgentStatus, AgentUntil, Explanation, Receipt, TurnReply, Waited,
};
use hive_protocol::{Code, Error};
use tokio::time::Instant;

use super::Serve;
use crate::pane::prompts::{Offer, reply, submit};
use crate::pane::{PaneState, Resident};
use crate::server::connection::Call;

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
        let offer = Offer {
            text: self.text,
            key: self.idempotency_key,
            patience: self.timeout_ms.map(patience),
            force: self.force,
            is_for_any_program: !self.agent_only,
        };
        let ticket = call.while_connected(submit(&pane, offer)).await?;
        let delivery = call.while_connected(ticket.delivery(&pane)).await?;
        Ok(Receipt { pane: pane.id, delivery, prompt_id: ticket.id })
    }
}

impl Serve for AgentReply {
    async fn serve(self, call: &Call<'_>) -> Result<TurnReply, Error> {
        let pane = call.daemon.find(&self.pane)?;
        let deadline = Instant::now() + patience(self.timeout_ms);
        call.while_connected(reply::await_reply(&pane, self.prompt_id.as_deref(), deadline)).await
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
                other => wants(other),
            };
            matches.then_some(Ok(()))
        });
        let matched =
            call.while_connected(pane.unless_hopeless(&self.statuses, wait)).await?.transpose()?.is_some();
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
        // An agent may say that it waits before it has drawn what for.
        let is_drawing = |it: &Resident| {
            it.verdict().settling && it.verdict().dialog.as_ref().is_some_and(|dialog| dialog.text.is_empty())
        };
        pane.within(FIRST_BOND, |state| has_spoken(state) && !state.running().is_some_and(is_drawing))
            .await?;
        Ok(pane.state().explanation())
    }
}
