//! Starting an agent in a new pane: choosing it, its flags and its folder.

use std::rc::Rc;
use std::time::Duration;

use hive_catalog::manifest::PromptDelivery;
use hive_catalog::{ChooseError, Launch, LookupError, Wish};
use hive_protocol::methods::{AgentSpawn, Continuation, Launched};
use hive_protocol::{Code, Error};
use serde_json::json;

use super::launch::{acp, advise, install_advice, refusal};
use super::worktrees::Site;
use super::{Caller, Fleet, Label, NewPane, Placement, limits};
use crate::base::{check_text, invalid, random};
use crate::pane::{Confined, MAX_KEY_BYTES, Pane, PaneState, approvals, check_prompt, name};

/// An agent that dies this soon fails its launch.
const STILLBIRTH: Duration = Duration::from_millis(1000);

impl Fleet {
    pub async fn spawn(
        self: &Rc<Self>,
        mut request: AgentSpawn,
        call: &impl Caller,
        placement: Placement,
        focus: bool,
    ) -> Result<Launched, Error> {
        request.origin = call.complete(request.origin);
        let key = request.idempotency_key.as_deref();
        key.map(|key| check_text("an idempotency key", key, MAX_KEY_BYTES)).transpose()?;
        let pane = match key.and_then(|key| self.pane_launched_as(key)) {
            Some(pane) => pane,
            None => start(self, request.clone(), call, placement, focus).await?,
        };
        let launched = if request.prompt.is_some() { pane.receipt() } else { pane.id.into() };
        self.attendants().try_for_each(|attendant| attendant.spawned(&pane, &request))?;
        pane.supervise(request.supervise)?;

        let is_up = |state: &PaneState| {
            state.screen().modes.bracketed_paste || state.running().is_some_and(|it| !it.starting)
        };
        pane.within(STILLBIRTH, |state| state.exit().is_some() || is_up(state)).await?;
        let state = pane.state();
        match state.exit() {
            Some(exit) if exit.code != Some(0) => Err(Code::SpawnFailed
                .error(state.not_running().message)
                .with("pane", json!(pane.id))
                .with("exit", json!(exit))),
            _ => Ok(launched),
        }
    }
}

async fn start(
    fleet: &Rc<Fleet>,
    request: AgentSpawn,
    call: &impl Caller,
    placement: Placement,
    focus: bool,
) -> Result<Rc<Pane>, Error> {
    limits::check_start(fleet, request.origin.parent)?;
    let mut registry = fleet.fresh_registry_in(&request.origin.cwd);
    let env = request.origin.env.clone().unwrap_or_default();
    let wish = Wish {
        agent: request.agent.as_deref(),
        profile: request.profile.as_deref(),
        path: env.get("PATH").map_or("", String::as_str).as_ref(),
    };
    if let Some(
        ChooseError::Lookup(LookupError::NotInstalled(id))
        | ChooseError::Default(LookupError::NotInstalled(id)),
    ) = registry.choose(&wish).err()
    {
        fleet.auto_add(Some(id), wish.path.to_owned()).await;
        registry = fleet.fresh_registry_in(&request.origin.cwd);
    }
    let chosen = registry.choose(&wish).map_err(refusal)?;
    let agent = &chosen.entry.agent;
    approvals::check_supervision(agent, &request.supervise)?;
    request.prompt.as_deref().map(check_prompt).transpose()?;
    let is_acp = !request.mode.is_terminal();
    if is_acp && request.continues.as_ref().is_some_and(|it| it.fork) {
        return Err(Code::UnsupportedCapability.error("a session is forked in a terminal, not over ACP"));
    }
    let launch = Launch {
        choices: request.options.clone(),
        unattended: request.unattended,
        args: request.args.clone(),
        new_session: (!is_acp).then(random::uuid),
        prompt: request.prompt.clone(),
    };
    let launch = chosen.complete(launch).map_err(|error| invalid(error.to_string()))?;
    let all_args = [agent.option_args(&launch), launch.args.clone()].concat();
    let invocation = match &request.continues {
        None if is_acp => chosen.invocation(&Launch { prompt: None, ..launch.clone() }),
        None => chosen.invocation(&launch),
        Some(Continuation { session, fork: true }) => chosen.fork_with(session, &all_args),
        Some(Continuation { session, fork: false }) => {
            check_is_free(fleet, &agent.id, session)?;
            if is_acp { chosen.load_with(session, &all_args) } else { chosen.resume_with(session, &all_args) }
        }
    };
    let invocation = invocation.map_err(|error| invalid(error.to_string()))?;
    fleet
        .attendants()
        .try_for_each(|attendant| attendant.check_spawn(&request, &chosen, &invocation.argv))?;
    if is_acp {
        acp::check_flags(&chosen, &invocation.argv)?;
        acp::prepare(fleet, agent, &env, request.fetch_adapter).await?;
    }
    // A name that would be refused must not cost a checkout and a setup.
    if let (Some(name), Some(_)) = (&request.name, &request.worktree) {
        fleet.check_name_is_free(&name::checked(name)?)?;
    }
    let site = Site::enter(fleet, request.origin, request.worktree.as_ref()).await?;
    if let Some(worktree) = &request.worktree {
        site.or_undo(call.while_connected(site.set_up(worktree.setup.as_deref())).await).await?;
    }
    let origin = site.origin.clone();
    let mode = agent.option("mode").ok().and_then(|mode| mode.value(&launch)).map(str::to_owned);
    let is_typed =
        is_acp || agent.caps.prompt_delivery == PromptDelivery::Typed || request.continues.is_some();
    let pane = NewPane {
        argv: invocation.argv,
        env: invocation.env,
        name: request.name,
        label: Label::OfAgent { mode },
        agent: Some(agent.id.clone()),
        mode: request.mode,
        profile: request.profile,
        launch_session: invocation.session,
        is_fork: request.continues.as_ref().is_some_and(|continuation| continuation.fork),
        prompt_argument: launch.prompt.clone().filter(|_| !is_typed),
        prompt: launch.prompt.filter(|_| is_typed),
        confined: Confined::at(request.access, &agent.id, &origin.cwd),
        key: request.idempotency_key,
        origin,
        placement,
        focus,
        ..NewPane::default()
    };
    site.or_undo(fleet.launch(pane).await.map_err(|error| advise(error, &install_advice(agent)))).await
}

/// Two processes in one session would write over each other's turns.
pub(super) fn check_is_free(fleet: &Fleet, agent: &str, session: &str) -> Result<(), Error> {
    let holds_it = |state: &PaneState| {
        let held = state.session().map(|it| it.id).or(state.record().launch_session.clone());
        state.running().is_some_and(|it| it.entry.id() == agent) && held.as_deref() == Some(session)
    };
    match fleet.panes().iter().find(|pane| holds_it(&pane.state())) {
        Some(pane) => Err(Code::Conflict.error(format!("that session is open in pane {}", pane.id))),
        None => Ok(()),
    }
}
