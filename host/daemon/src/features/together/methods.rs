use std::rc::Rc;
use std::time::Duration;

use hive_protocol::methods::*;
use hive_protocol::{Code, Error};
use tokio::time::Instant;

use super::{Together, output, relay};
use crate::base::{after_millis, invalid};
use crate::features::Handle;
use crate::fleet::Caller;
use crate::pane::{CATCH_UP, PaneState, approvals};

const LONGEST_WAIT: Duration = Duration::from_secs(24 * 3600);

impl Handle<Together> for AgentConnect {
    async fn handle(self, together: &Rc<Together>, call: &impl Caller) -> Result<Connections, Error> {
        let pane = together.fleet.find(&self.pane)?;
        // Which turns are old is known only once the journal has been read.
        call.while_connected(pane.within(CATCH_UP, |state| !state.is_catching_up())).await?;
        let to = together.fleet.find(&self.to)?;
        if let Some(agent) = pane.state().running().filter(|it| !it.entry.agent.caps.turn_signal) {
            let why = format!("{} gives no replies: no provider reads its journal", agent.entry.id());
            return Err(Code::UnsupportedCapability.error(why));
        }
        relay::connect(together, &pane, to.id)?;
        let vacant = [&pane, &to].into_iter().find(|it| it.state().agent_id().is_none());
        let note = vacant.map(|it| format!("nothing is passed on until an agent runs in pane {}", it.id));
        Ok(Connections { pane: pane.id, to: relay::receivers(together, pane.id), note })
    }
}

impl Handle<Together> for AgentDisconnect {
    async fn handle(self, together: &Rc<Together>, _: &impl Caller) -> Result<Connections, Error> {
        let pane = together.fleet.find(&self.pane)?.id;
        let to = self.to.map(|to| together.fleet.find(&to)).transpose()?;
        relay::disconnect(together, pane, to.map(|to| to.id));
        Ok(Connections { pane, to: relay::receivers(together, pane), note: None })
    }
}

impl Handle<Together> for AgentCollect {
    async fn handle(self, together: &Rc<Together>, call: &impl Caller) -> Result<TurnReply, Error> {
        let pane = together.fleet.find(&self.pane)?;
        let within = |timeout_ms: u64| {
            call.while_connected(pane.await_reply(
                self.prompt_id.as_deref(),
                after_millis(timeout_ms),
                self.through_reset,
            ))
        };
        let question = |state: &PaneState| approvals::question_for(state, self.reader);
        // A supervisor and its worker would otherwise wait for each other.
        let waited = tokio::select! {
            reply = within(self.timeout_ms) => Some(reply?),
            Ok(Some(_)) = pane.until(None, question) => None,
        };
        let mut reply = match waited {
            Some(reply) => reply,
            None => within(0).await?,
        };
        match reply.outcome {
            Some(outcome) => {
                let is_finished = outcome == TurnOutcome::Finished;
                relay::note_collected(together, &pane, self.prompt_id.as_deref(), is_finished, self.reader);
            }
            None => reply.note = question(&pane.state()).or(reply.note.take()),
        }
        Ok(reply)
    }
}

impl Handle<Together> for AgentTellParent {
    async fn handle(self, together: &Rc<Together>, _: &impl Caller) -> Result<ParentTold, Error> {
        let pane = together.fleet.find(&self.pane)?;
        Ok(ParentTold { parent: relay::tell_parent(together, &pane, &self.text).await? })
    }
}

impl Handle<Together> for PaneOutput {
    async fn handle(self, together: &Rc<Together>, call: &impl Caller) -> Result<OutputText, Error> {
        let pane = together.fleet.find(&self.pane)?;
        if self.since.is_some() && self.lines.is_some() {
            return Err(invalid("give `since` or `lines`, not both"));
        }
        let deadline = Instant::now() + Duration::from_millis(self.timeout_ms).min(LONGEST_WAIT);
        call.while_connected(output::read(together, &pane, &self, deadline)).await
    }
}
