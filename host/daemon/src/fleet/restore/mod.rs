//! Starting a pane again under its own id and name: its shell, or its agent in the same session.

mod options;
mod plan;
pub mod upgrade;

use std::rc::Rc;

use hive_catalog::Wish;
use hive_core::Millis;
use hive_os::process;
use hive_protocol::methods::{AgentStatus, PaneMode};
use hive_protocol::{Code, Error};

pub use self::options::{Sequel, present_argv};
pub use self::plan::{Brought, as_it_runs};
use self::plan::{choose, fresh_start, repetition, resumption, start_as};
use super::launch::{acp, refusal};
use super::worker::shift;
use super::{Fleet, NewPane};
use crate::base::{Environment, invalid, own_environment};
use crate::pane::{Memory, Moved, Pane, PaneState, Resident, Revival, Stored, prompts};

/// For a pane whose holder is gone. A command is never run again unasked, and an agent only in its session.
pub async fn after_reboot(fleet: Rc<Fleet>, mut stored: Stored, shutdown: Option<Millis>) {
    if stored.record.is_transient {
        return fleet.reopen(stored).close().await;
    }
    let brought = Brought { env: own_environment(), ..Brought::default() };
    let is_cut_off = stored.revival.as_ref().is_some_and(|revival| revival.was_cut_off(shutdown))
        && !shift::was_cut_off(&fleet, stored.record.id);
    let mut is_on = fleet.agents.common().settings().restore != Some(false);
    let mut plan = None;
    if is_on && is_cut_off {
        stored.record.note = None;
        match resumption(&fleet, &stored, &brought).await {
            Ok(pane) => plan = Some(pane),
            Err(error) => {
                stored.record.note = Some(not_restored(&stored, &error));
                // A new shell would take the place that the agent waits in.
                is_on = error.code != Code::Conflict;
                stored.awaits_restore = !is_on;
            }
        }
    }
    let shell = || repetition(&fleet, &stored, &brought).ok();
    match plan.or_else(|| (is_on && stored.record.is_shell).then(shell)?) {
        Some(pane) => drop(relaunch(&fleet, pane, stored).await),
        None => fleet.reopen(stored).until_greeted().await,
    }
}

/// For a daemon that starts. Its own variables, and those of the panes that ran on, may be what others wait for.
pub fn recall_variables(fleet: &Fleet) {
    fleet.vault.offer(&own_environment());
    let running = fleet.panes().into_iter().filter_map(|pane| pane.state().pid());
    for pid in running.take_while(|_| fleet.vault.lacks_anything()) {
        fleet.vault.offer(&process::environment(pid));
    }
}

/// What waited for a caller's variables goes on.
pub async fn take_what_is_brought(fleet: &Rc<Fleet>, env: Environment) {
    if !fleet.vault.offer(&env) {
        return;
    }
    fleet.attendants().for_each(|attendant| attendant.variables_arrived());
    let can_go_on = |state: &PaneState| {
        state.awaits_restore() && state.revival().is_some_and(|it| fleet.vault.open(&it.surroundings).is_ok())
    };
    for pane in fleet.panes().iter().filter(|pane| can_go_on(&pane.state())) {
        let stored = pane.state().stored();
        let _ =
            start_again(fleet, pane, stored, Brought { env: env.clone(), ..Brought::default() }, false).await;
    }
}

/// For a pane whose program has ended: its agent's session, or with `fresh` a new one, or else its command.
pub async fn restart(fleet: &Rc<Fleet>, pane: &Rc<Pane>, brought: Brought, fresh: bool) -> Result<(), Error> {
    let mut stored = pane.state().stored();
    if let Some(revival) = &mut stored.revival {
        let registry = fleet.agents.at(&revival.cwd);
        if fresh {
            revival.options.clear();
        }
        if let Ok(chosen) = choose(&registry, stored.record.profile.as_deref(), revival) {
            options::make_way_for(&brought.args, &chosen, revival);
        }
    }
    start_again(fleet, pane, stored, brought, fresh).await
}

async fn start_again(
    fleet: &Rc<Fleet>,
    pane: &Rc<Pane>,
    mut stored: Stored,
    brought: Brought,
    fresh: bool,
) -> Result<(), Error> {
    let has_ended = || match pane.state() {
        state if state.exit().is_some() && !state.is_closed() => Ok(()),
        _ => Err(invalid(format!("pane {} still runs", pane.id))),
    };
    has_ended()?;
    fleet.vault.take_login(&brought.env);
    stored.record.note = None;
    let plan = match stored.revival.as_ref().filter(|revival| revival.argv.is_some()) {
        Some(revival) if fresh => fresh_start(fleet, &stored, revival, &brought),
        Some(_) => resumption(fleet, &stored, &brought).await,
        None => repetition(fleet, &stored, &brought),
    };
    has_ended()?;
    let plan = plan.map_err(|mut error| {
        if pane.state().awaits_restore() {
            pane.set_note(not_restored(&stored, &error));
        }
        error.message.push_str(&cure(&stored, &error));
        error
    })?;
    if let Some((revival, session)) = stored.revival.as_ref().zip(plan.launch_session.as_ref()) {
        super::spawn::check_is_free(fleet, &revival.agent, session)?;
    }
    pane.retire().await;

    relaunch(fleet, plan, stored).await
}

/// For a pane whose agent is at rest: the same session in another mode.
pub async fn switch(
    fleet: &Rc<Fleet>,
    pane: &Rc<Pane>,
    mode: PaneMode,
    may_fetch: bool,
) -> Result<(), Error> {
    pane.until_greeted().await;
    let resting = || {
        let state = pane.state();
        let resident = state.running().ok_or_else(|| state.not_running())?;
        if !state.is_at_rest() || !state.status().is_some_and(AgentStatus::is_resting) {
            return Err(Code::AgentNotReady.error(format!("nothing was switched: {}", state.situation())));
        }
        Ok((resident.entry.clone(), resident.has_spoken()))
    };
    if pane.state().record().mode == mode {
        return Ok(());
    }
    let (entry, has_spoken) = resting()?;
    let mut stored = pane.state().stored();
    (stored.record.mode, stored.record.is_shell) = (mode, false);
    let brought = stored.revival.as_ref().map(|it| Brought::by_running(fleet, it)).unwrap_or_default();
    // An agent stores no session until its first prompt.
    let plan = match stored.revival.as_ref().filter(|it| !has_spoken && it.argv.is_some()) {
        Some(revival) => fresh_start(fleet, &stored, revival, &brought)?,
        None => resumption(fleet, &stored, &brought).await?,
    };
    if mode == PaneMode::Acp {
        let registry = fleet.agents.at(&plan.origin.cwd);
        let wish = Wish { agent: Some(entry.id()), profile: plan.profile.as_deref(), ..Wish::default() };
        acp::check_flags(&registry.choose(&wish).map_err(refusal)?, &plan.argv)?;
        acp::prepare(fleet, &entry.agent, &plan.origin.env.clone().unwrap_or_default(), may_fetch).await?;
    }
    resting()?;
    if mode.is_terminal() {
        fleet.attendants().for_each(|attendant| attendant.leaves_acp(pane.id));
    }
    let shown = pane.state().resident().and_then(Moved::of);
    pane.retire().await;
    relaunch(fleet, plan, stored).await?;
    fleet.pane(pane.id).inspect(|successor| successor.inherit(shown));
    Ok(())
}

/// Ends the processes of an agent at rest, once it is known how to bring its session back.
pub async fn sleep(fleet: &Rc<Fleet>, pane: &Rc<Pane>) -> Result<(), Error> {
    pane.until_greeted().await;
    pane.recognise();
    if pane.state().is_asleep() {
        return Ok(());
    }
    let rest = pane.come_to_rest().await?;
    let (stored, has_spoken) =
        (pane.state().stored(), pane.state().running().is_some_and(Resident::has_spoken));
    let brought = stored.revival.as_ref().map(|it| Brought::by_running(fleet, it)).unwrap_or_default();
    // An agent stores no session until its first prompt, and is then given the same id again.
    let unspoken = |error: Error| {
        let revival = stored.revival.as_ref().filter(|it| !has_spoken && it.argv.is_some());
        let plan = revival.and_then(|it| start_as(it.session.clone()?, fleet, &stored, it, &brought).ok());
        plan.filter(|plan| error.code == Code::SessionUnknown && plan.launch_session.is_some()).ok_or(error)
    };
    let plan = resumption(fleet, &stored, &brought).await.or_else(unspoken).map_err(|mut error| {
        error.message.insert_str(0, "it stays awake: ");
        error
    })?;
    let (record, launch) = plan.prepare(fleet, pane.id, Some(&stored.record)).await?;
    pane.fall_asleep(rest, record, launch, stored.revival).await
}

/// For a pane that was retired, or whose holder is gone.
pub(super) async fn relaunch(fleet: &Rc<Fleet>, pane: NewPane, mut stored: Stored) -> Result<(), Error> {
    let mut successor = Stored { memory: None, revival: None, ..stored.clone() };
    match (&stored.revival, &pane.launch_session) {
        (Some(revival), Some(session)) if revival.session.as_ref() == Some(session) => {
            // Should the machine go down again before the agent is bound, its session is still known.
            successor.revival = Some(Revival { left: None, ..revival.clone() });
            successor.memory = Some(Memory::of_session(revival.pane, &revival.agent, session))
                .filter(|_| pane.agent.is_some());
            prompts::carry_over(&fleet.store, &mut successor, true);
        }
        _ => prompts::carry_over(&fleet.store, &mut successor, false),
    }
    let kept: Vec<String> = successor.prompts.iter().map(|prompt| prompt.key.clone()).collect();
    let stale_revival = stored.revival.as_ref().filter(|_| successor.revival.is_none());
    match fleet.launch(NewPane { replaces: Some(successor), ..pane }).await {
        Ok(pane) => {
            fleet.attendants().for_each(|attendant| attendant.succeeded(&pane));
            let dropped = stored.prompts.iter().filter(|prompt| !kept.contains(&prompt.key));
            dropped.for_each(|prompt| fleet.store.forget(prompt));
            if pane.state().running().is_none() {
                stale_revival.iter().for_each(|revival| fleet.store.forget(*revival));
                stored.memory.iter().for_each(|memory| fleet.store.forget(memory));
            }
            Ok(())
        }
        Err(error) => {
            stored.record.note = Some(not_restored(&stored, &error));
            let pane = fleet.reopen(stored);
            fleet.attendants().for_each(|attendant| attendant.succeeded(&pane));
            pane.until_greeted().await;
            Err(error)
        }
    }
}

fn not_restored(stored: &Stored, error: &Error) -> String {
    format!("not restored: {error}{}", cure(stored, error))
}

fn cure(stored: &Stored, error: &Error) -> String {
    let restart = format!("hive ctl restart {}", stored.record.id);
    match error.details.keys().next().map(String::as_str) {
        Some("variables") => format!("; `{restart} --new-env` gives it your present ones"),
        Some("arguments") => format!("; `{restart} -- ARGUMENTS` brings that"),
        Some("options") => ", and without arguments goes by its earlier flags".to_owned(),
        _ if stored.record.is_shell || stored.revival.is_none() => String::new(),
        _ => format!("; `{restart} --fresh` starts anew"),
    }
}
