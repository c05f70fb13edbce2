use std::time::Duration;

use hive_protocol::Error;
use hive_protocol::methods::*;

use crate::base::{after_millis, invalid, patience_of};
use crate::fleet::{Caller, Placement, restore};
use crate::pane::prompts::Offer;
use crate::pane::{Policy, Resident, Wait};
use crate::server::connection::Call;
use crate::server::dispatch::Serve;

/// How long an explanation waits for a provider's first word.
const FIRST_BOND: Duration = Duration::from_secs(2);

impl Serve for AgentDeliver {
    async fn serve(self, call: &Call<'_>) -> Result<Receipt, Error> {
        let pane = call.fleet.find(&self.pane)?;
        let offer = Offer {
            text: self.text,
            key: self.idempotency_key,
            patience: self.timeout_ms.map(patience_of),
            force: self.force,
            policy: if self.agent_only { Policy::WhenReady } else { Policy::AnyProgram },
        };
        let ticket = call.while_connected(pane.submit(offer)).await?;
        let delivery = call.while_connected(ticket.delivery(&pane)).await?;
        Ok(Receipt { pane: pane.id, delivery, prompt_id: ticket.id })
    }
}

impl Serve for AgentReply {
    async fn serve(self, call: &Call<'_>) -> Result<TurnReply, Error> {
        let pane = call.fleet.find(&self.pane)?;
        let deadline = after_millis(self.timeout_ms);
        call.while_connected(pane.await_reply(self.prompt_id.as_deref(), deadline, self.through_reset)).await
    }
}

impl Serve for AgentUntil {
    async fn serve(self, call: &Call<'_>) -> Result<Waited, Error> {
        let pane = call.fleet.find(&self.pane)?;
        if self.statuses.is_empty() {
            return Err(invalid("`statuses` is empty"));
        }
        let deadline = after_millis(self.timeout_ms);
        let wait = Wait {
            statuses: &self.statuses,
            deadline,
            takes_done_for_idle: &|| true,
            through_reset: self.through_reset,
            turn: None,
        };
        let matched = call.while_connected(pane.await_status(wait)).await?;
        let state = pane.state();
        Ok(Waited {
            matched,
            pane: pane.id,
            status: state.status(),
            note: (!matched).then(|| state.situation()),
            trouble: state.trouble(),
        })
    }
}

impl Serve for AgentExplain {
    async fn serve(self, call: &Call<'_>) -> Result<Explanation, Error> {
        let pane = match (&self.target, &self.pane) {
            (Some(pane), None) | (None, Some(pane)) => call.fleet.find(pane)?,
            _ => return Err(invalid("give exactly one of `target` and `pane`")),
        };
        // An agent may say that it waits before it has drawn what for.
        let is_drawing = |it: &Resident| {
            it.verdict().settling && it.verdict().dialog.as_ref().is_some_and(|dialog| dialog.text.is_empty())
        };
        pane.within(FIRST_BOND, |state| !state.is_catching_up() && !state.running().is_some_and(is_drawing))
            .await?;
        Ok(pane.state().explanation())
    }
}

impl Serve for AgentSpawn {
    async fn serve(self, call: &Call<'_>) -> Result<Launched, Error> {
        let placement = self.workspace.clone().map_or(Placement::OwnTab, Placement::TabIn);
        call.fleet.spawn(self, call, placement, false).await
    }
}

impl Serve for AgentSwitch {
    async fn serve(self, call: &Call<'_>) -> Result<Launched, Error> {
        let pane = call.fleet.find(&self.pane)?;
        restore::switch(call.fleet, &pane, self.mode, self.fetch_adapter).await?;
        Ok(pane.id.into())
    }
}
