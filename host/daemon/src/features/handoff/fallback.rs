//! The agent that takes over by itself at a usage limit. It inherits no fallback, so work never goes to and fro.

use std::rc::Rc;

use hive_catalog::Chosen;
use hive_protocol::methods::AgentSpawn;
use hive_protocol::{Code, Error, PaneId};
use serde::{Deserialize, Serialize};

use super::permissions::{self, Giver};
use super::{Handoffs, Target, transfer};
use crate::base::{invalid, record};
use crate::fleet::Fleet;
use crate::git::leave_repository;
use crate::pane::{Pane, PaneState, approvals};

#[derive(Clone, Serialize, Deserialize)]
pub struct Fallback {
    pub pane: PaneId,
    pub target: Target,
}

record!(Fallback, "on-limit", |it| it.pane);

fn target_of(fleet: &Fleet, request: &AgentSpawn) -> Result<Option<Target>, Error> {
    let Some(text) = &request.on_limit else { return Ok(None) };
    let whom = text.strip_prefix("handoff:").filter(|whom| !whom.is_empty());
    let whom =
        whom.ok_or_else(|| invalid(format!("{text:?} is neither handoff:ID nor handoff:ID@PROFILE")))?;
    let (agent, profile) =
        whom.split_once('@').map_or((whom, None), |(agent, it)| (agent, Some(it.to_owned())));
    let mut env = request.origin.env.clone().unwrap_or_default();
    if request.worktree.is_some() {
        leave_repository(&mut env);
    }
    Target::new(fleet, &request.origin.cwd, Some(agent), profile, &env).map(Some)
}

/// Refuses at the spawn what would be refused at the limit, when nobody may be there.
pub fn check(fleet: &Fleet, request: &AgentSpawn, chosen: &Chosen<'_>, argv: &[String]) -> Result<(), Error> {
    let Some(target) = target_of(fleet, request)? else { return Ok(()) };
    if target.is_account(Some(chosen.entry.id()), request.profile.as_deref()) {
        return Err(invalid("the same agent and profile would be at the same limit; name another"));
    }
    if !chosen.entry.agent.caps.turn_signal {
        let why =
            format!("no provider reads the journal of {}, so its limit would go unseen", chosen.entry.id());
        return Err(Code::UnsupportedCapability.error(why));
    }
    let registry = fleet.agents.at(&request.origin.cwd);
    let heir = target.chosen(&registry)?;
    approvals::check_supervision(&heir.entry.agent, &request.supervise)?;
    let env = request.origin.env.clone().unwrap_or_default();
    let site = permissions::site_of(chosen, &request.origin.cwd, &env, argv)?;
    permissions::terms(&Giver { chosen, argv, access: request.access, site }, &heir, &env).map(drop)
}

pub fn arrange(handoffs: &Handoffs, pane: &Rc<Pane>, request: &AgentSpawn) -> Result<(), Error> {
    let Some(target) = target_of(&handoffs.fleet, request)? else { return Ok(()) };
    handoffs.fallbacks.put(&Fallback { pane: pane.id, target })?;
    pane.touch();
    Ok(())
}

/// Runs for as long as the pane is open. A handoff that fails is tried again only when variables have arrived.
pub async fn watch(handoffs: &Handoffs, pane: &Rc<Pane>) {
    let mut tried = None;
    loop {
        let is_due = |state: &PaneState| {
            let since =
                state.at_limit_since().filter(|since| Some(*since) != tried && !state.is_catching_up())?;
            Some((since, handoffs.fallbacks.get(&pane.id.to_string()).ok()?.target))
        };
        let due = tokio::select! {
            due = pane.until(None, is_due) => due,
            () = handoffs.variables_arrived.notified(), if tried.is_some() => Ok(None),
        };
        let Ok(due) = due else { return };
        tried = due.as_ref().map(|(since, _)| *since);
        if let Some((_, target)) = due
            && let Err(error) = hand_over(handoffs, pane, target.clone()).await
        {
            transfer::tell_of_failure(pane, &target, &error);
        }
    }
}

async fn hand_over(handoffs: &Handoffs, pane: &Rc<Pane>, target: Target) -> Result<(), Error> {
    let is_stuck_too = |other: &Rc<Pane>| {
        let state = other.state();
        target.is_account(state.agent_id(), state.record().profile.as_deref())
            && state.at_limit_since().and(state.resumes_at()).is_some()
    };
    if let Some(other) = handoffs.fleet.panes().into_iter().find(is_stuck_too) {
        return Err(Code::Conflict.error(format!("that account is at its limit too, in pane {}", other.id)));
    }
    transfer::begin(handoffs, pane, target, None, None).await.map(drop)
}
