use std::time::Duration;

use hive_protocol::methods::{
    AgentCollect, AgentConnect, AgentDisconnect, AgentReply, AgentTellParent, Connections, OutputText,
    PaneOutput, ParentTold, TurnReply,
};
use hive_protocol::{Code, Error};
use tokio::time::Instant;

use super::{output, relay};
use crate::pane::{PaneState, approvals};
use crate::server::connection::Call;
use crate::server::methods::Serve;

/// Which turns are old is known only once the journal has been read.
const CATCH_UP: Duration = Duration::from_secs(30);
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 3600);

impl Serve for AgentConnect {
    async fn serve(self, call: &Call<'_>) -> Result<Connections, Error> {
        let pane = call.daemon.find(&self.pane)?;
        let is_read = |state: &PaneState| {
            state.running().is_none_or(|it| !it.is_observed() || it.observed.is_current())
        };
        call.while_connected(pane.within(CATCH_UP, is_read)).await?;
        let to = call.daemon.find(&self.to)?;
        if let Some(agent) = pane.state().running().filter(|it| !it.entry.agent.caps.turn_signal) {
            let why = format!("{} gives no replies: no provider reads its journal", agent.entry.id());
            return Err(Code::UnsupportedCapability.error(why));
        }
        relay::connect(&pane, to.id)?;
        let vacant = [&pane, &to].into_iter().find(|it| it.state().agent_id().is_none());
        let note = vacant.map(|it| format!("nothing is passed on until an agent runs in pane {}", it.id));
        Ok(Connections { pane: pane.id, to: relay::receivers(call.daemon, pane.id), note })
    }
}

impl Serve for AgentDisconnect {
    async fn serve(self, call: &Call<'_>) -> Result<Connections, Error> {
        let pane = call.daemon.find(&self.pane)?.id;
        let to = self.to.map(|to| call.daemon.find(&to)).transpose()?;
        relay::disconnect(call.daemon, pane, to.map(|to| to.id));
        Ok(Connections { pane, to: relay::receivers(call.daemon, pane), note: None })
    }
}

impl Serve for AgentCollect {
    async fn serve(self, call: &Call<'_>) -> Result<TurnReply, Error> {
        let pane = call.daemon.find(&self.pane)?;
        let within = |timeout_ms: u64| {
            AgentReply { pane: pane.id.into(), timeout_ms, prompt_id: self.prompt_id.clone() }.serve(call)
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
            Some(_) => relay::note_collected(&pane, self.prompt_id.as_deref(), self.reader),
            None => reply.note = question(&pane.state()).or(reply.note.take()),
        }
        Ok(reply)
    }
}

impl Serve for AgentTellParent {
    async fn serve(self, call: &Call<'_>) -> Result<ParentTold, Error> {
        let pane = call.daemon.find(&self.pane)?;
        Ok(ParentTold { parent: relay::tell_parent(&pane, &self.text)? })
    }
}

impl Serve for PaneOutput {
    async fn serve(self, call: &Call<'_>) -> Result<OutputText, Error> {
        let pane = call.daemon.find(&self.pane)?;
        if self.since.is_some() && self.lines.is_some() {
            return Err(Code::InvalidRequest.error("give `since` or `lines`, not both"));
        }
        let deadline = Instant::now() + Duration::from_millis(self.timeout_ms).min(LONGEST_WAIT);
        call.while_connected(output::read(&pane, &self, deadline)).await
    }
}
