use std::time::Duration;

use hive_catalog::{Launch, manifest::PromptDelivery};
use hive_protocol::methods::{
    AgentDeliver, AgentExplain, AgentReply, AgentSpawn, AgentStatus, AgentUntil, Delivery, Explanation,
    Launched, Receipt, TurnReply, Waited,
};
use hive_protocol::{Code, Error};
use serde_json::json;
use tokio::time::Instant;

use super::Serve;
use crate::connection::Call;
use crate::launch::NewPane;
use crate::pane::PaneState;
use crate::prompts::{self, Prompt, reply, send};
use crate::random;

/// An agent that dies this soon fails its launch.
const STILLBIRTH: Duration = Duration::from_millis(1000);
/// How long an explanation waits for a provider's first word.
const FIRST_BOND: Duration = Duration::from_secs(2);
/// Far beyond any real wait, and within what a timer takes.
const LONGEST_WAIT: Duration = Duration::from_secs(365 * 24 * 3600);

fn patience(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds).min(LONGEST_WAIT)
}

impl Serve for AgentSpawn {
    async fn serve(self, call: &Call<'_>) -> Result<Launched, Error> {
        let registry = call.daemon.reload_registry();
        let wanted = self.agent.as_ref().or(registry.settings().default_agent.as_ref());
        let wanted =
            wanted.ok_or_else(|| Code::UnsupportedAgent.error("name an agent; no default is set"))?;
        let entry =
            registry.spawnable(wanted).map_err(|error| Code::UnsupportedAgent.error(error.to_string()))?;
        let agent = &entry.agent;
        self.prompt.as_deref().map(prompts::check_text).transpose()?;
        let choices = registry.settings().options.get(&agent.id).cloned().unwrap_or_default();
        let ordinal =
            1 + call.daemon.panes().iter().filter(|pane| pane.state().agent_id() == Some(&agent.id)).count();
        let label = agent.pane_label(ordinal, choices.get("mode").map(String::as_str));
        let launch = Launch {
            choices,
            args: self.args,
            new_session: Some(random::uuid()),
            prompt: self.prompt,
            ..Launch::default()
        };
        let invocation =
            agent.launch(&launch).map_err(|error| Code::InvalidRequest.error(error.to_string()))?;
        let pane = NewPane {
            argv: invocation.argv,
            env: invocation.env,
            name: self.name,
            label: Some(label),
            agent: Some(agent.id.clone()),
            launch_session: invocation.session,
            prompt: launch.prompt.filter(|_| agent.caps.prompt_delivery == PromptDelivery::Typed),
            origin: self.origin,
        };
        let pane = pane.launch(call.daemon).await.map_err(|mut error| {
            let hint = agent.install.as_ref().filter(|_| error.code == Code::UnsupportedCapability);
            error.message.extend(hint.map(|hint| format!("; to install {}, see {}", agent.label, hint.url)));
            error
        })?;

        let is_up = |state: &PaneState| {
            state.screen.modes.bracketed_paste || state.running().is_some_and(|it| !it.starting)
        };
        pane.within(STILLBIRTH, |state| state.exit.is_some() || is_up(state)).await?;
        let state = pane.state();
        match state.exit {
            Some(exit) if exit.code != Some(0) => Err(Code::SpawnFailed
                .error(state.not_running().message)
                .with("pane", json!(pane.id))
                .with("exit", json!(exit))),
            _ => Ok(Launched { pane: pane.id }),
        }
    }
}

impl Serve for AgentDeliver {
    async fn serve(self, call: &Call<'_>) -> Result<Receipt, Error> {
        let pane = call.daemon.find(&self.pane)?;
        pane.update(|state| state.recognise(&pane));
        let is_repeat =
            self.idempotency_key.as_ref().is_some_and(|key| pane.state().prompts.get(key).is_some());
        if !is_repeat && pane.state().agent_id().is_none() {
            if pane.state().prompts.expects_agent {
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
            let resident = state.running()?;
            let is_at_rest = !resident.starting && state.prompts.pending().next().is_none();
            let matches = match resident.status() {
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
