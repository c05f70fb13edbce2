//! Seeing a one-shot worker to its end. One that a usage limit or a passing trouble cut off waits, and then runs
//! again in its own pane, so that whatever hangs on that pane stays.

use std::rc::Rc;

use hive_agents::findings::{self, FailedTurn, Findings, Run};
use hive_core::Millis;
use hive_core::event::Failure;
use hive_core::going_on::{self, RUN_CUT_OFF};
use hive_protocol::methods::{AccessLevel, Cause, Origin};
use hive_protocol::{Error, PaneId};
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::{CLOSED, new_pane, outcome, plan};
use crate::base::{Environment, now, off_the_loop, own_environment, record};
use crate::fleet::{Fleet, restore};
use crate::pane::{Pane, PaneRecord};

/// What a worker was asked, and how it has fared. It is stored until the work has ended.
#[derive(Clone, Serialize, Deserialize)]
pub struct Shift {
    pane: PaneId,
    level: AccessLevel,
    prompt: String,
    /// Of the last run.
    failure: Option<Failure>,
    /// How often the work was continued in vain.
    retries: usize,
    /// Taken out before the next run starts, so that no daemon starts a second.
    pause: Option<Pause>,
    is_called_off: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Pause {
    /// Of the run that was cut off.
    terminal: String,
    pub until: Millis,
    /// For a person.
    pub why: String,
}

pub enum Progress {
    Done,
    /// The next run has started, in the pane's successor.
    GoesOn(Rc<Pane>),
}

record!(Shift, "shift", |it| it.pane);

impl Shift {
    fn of(fleet: &Fleet, pane: PaneId) -> Option<Shift> {
        fleet.store.get(&pane.to_string())
    }

    /// The error is for a failure that needs a person.
    fn pause_after(&mut self, failed: &FailedTurn, terminal: &str) -> Result<Pause, String> {
        let why = Cause::from(failed.failure.cause).with_detail(failed.short_detail().as_deref());
        let was_in_vain = self.failure.replace(failed.failure).is_some_and(|it| failed.failure.repeats(&it));
        self.retries = if was_in_vain { self.retries + 1 } else { 0 };
        let until = failed.failure.resumes_at(failed.at.min(now()), self.retries);
        let until = until.ok_or_else(|| format!("the worker failed: {why}"))?;
        Ok(self.pause.insert(Pause { terminal: terminal.to_owned(), until, why }).clone())
    }
}

/// Follows the run in `pane`, or takes its pause up again after a crash. `show` hears of each pause and of its end,
/// and may hear the same twice. The error says how the work failed.
pub async fn attend(
    fleet: &Rc<Fleet>,
    pane: &Rc<Pane>,
    level: AccessLevel,
    prompt: &str,
    show: impl FnMut(Option<&Pause>),
) -> Result<Progress, String> {
    let shift = Shift::of(fleet, pane.id).unwrap_or_else(|| {
        let (failure, retries, pause, is_called_off) = Default::default();
        Shift { pane: pane.id, level, prompt: prompt.to_owned(), failure, retries, pause, is_called_off }
    });
    fleet.store.note(&shift);
    let progress = see_through(fleet, pane, shift, show).await;
    if !matches!(progress, Ok(Progress::GoesOn(_))) {
        forget(fleet, pane.id);
    }
    progress
}

/// The worker in this pane does not run again. A run that is under way is left to end.
pub fn call_off(fleet: &Fleet, pane: PaneId) {
    if let Some(shift) = Shift::of(fleet, pane) {
        fleet.store.note(&Shift { is_called_off: true, ..shift });
        fleet.pane(pane).inspect(|pane| pane.touch());
    }
}

/// Whether the pane's work was cut off by a failure, so that it is [`attend`] that brings it back.
pub fn was_cut_off(fleet: &Fleet, pane: PaneId) -> bool {
    Shift::of(fleet, pane).is_some_and(|shift| shift.failure.is_some())
}

pub fn forget(fleet: &Fleet, pane: PaneId) {
    Shift::of(fleet, pane).inspect(|shift| fleet.store.forget(shift));
}

fn is_called_off(fleet: &Fleet, pane: PaneId) -> bool {
    Shift::of(fleet, pane).is_none_or(|shift| shift.is_called_off)
}

async fn see_through(
    fleet: &Rc<Fleet>,
    pane: &Rc<Pane>,
    mut shift: Shift,
    mut show: impl FnMut(Option<&Pause>),
) -> Result<Progress, String> {
    let record = pane.state().record().clone();
    fleet.vault.expect(&record.surroundings);
    fleet.vault.offer(&own_environment());
    let pause = match shift.pause.clone().filter(|pause| pause.terminal == record.terminal_id) {
        Some(pause) => pause,
        None => {
            show(None);
            let Some(failed) = verdict(fleet, pane, &shift.prompt).await? else { return Ok(Progress::Done) };
            let pause = shift.pause_after(&failed, &record.terminal_id)?;
            fleet.store.note(&Shift { is_called_off: is_called_off(fleet, pane.id), ..shift.clone() });
            pause
        }
    };
    let env = sit_out(fleet, pane, &pause, &mut show).await?;
    show(None);
    let successor = run_again(fleet, pane, Shift { pause: None, ..shift }, env).await;
    successor.map(Progress::GoesOn).map_err(|error| {
        format!("the worker failed: {}; it could not be started again: {}", pause.why, error.message)
    })
}

/// Once the run has ended: its turn if that failed, whatever the exit code. The error tells of any other failure.
async fn verdict(fleet: &Fleet, pane: &Pane, prompt: &str) -> Result<Option<FailedTurn>, String> {
    let exit = outcome(pane).await;
    let (record, prompt) = (pane.state().record().clone(), prompt.to_owned());
    let entry = fleet.agents.at(&record.cwd).get(&record.label).cloned();
    let Some(entry) = entry.filter(|_| !pane.state().is_closed()) else { return exit.map(|()| None) };
    let mut env = fleet.vault.known_of(&record.surroundings);
    env.insert("PWD".to_owned(), record.cwd.clone());
    let history = fleet.history(env);
    let (folder, session) = (record.cwd.into(), record.launch_session);
    let run = Run { folder, prompt, session, began: record.created, exited_well: exit.is_ok() };
    let found = off_the_loop(move || findings::read(&history, &entry, &run));
    match found.await.map_err(|error| error.message)? {
        Findings { failed: Some(failed), .. } => Ok(Some(failed)),
        Findings { denied, .. } => {
            exit.and(denied.map_or(Ok(None), |why| Err(format!("the worker failed: {why}"))))
        }
    }
}

/// Ends when it is the worker's turn, and gives the variables that it ran with.
async fn sit_out(
    fleet: &Fleet,
    pane: &Pane,
    pause: &Pause,
    show: &mut impl FnMut(Option<&Pause>),
) -> Result<Environment, String> {
    let surroundings = pane.state().record().surroundings.clone();
    let ends = || pane.until(None, |_| is_called_off(fleet, pane.id).then_some(()));
    while !is_called_off(fleet, pane.id) && !pane.state().is_closed() {
        show(Some(pause));
        if pause.until <= now() {
            match fleet.vault.open(&surroundings) {
                Ok(env) if !is_called_off(fleet, pane.id) && pane.takes_accounts_turn() => return Ok(env),
                Ok(_) => {}
                Err(missing) => {
                    show(Some(&Pause { why: missing.to_string(), ..pause.clone() }));
                    tokio::select! {
                        _ = fleet.vault.until_open(&surroundings) => continue,
                        _ = ends() => continue,
                    }
                }
            }
        }
        let nap = going_on::next_look(pause.until, now()).since(now());
        let _ = tokio::time::timeout_at(Instant::now() + nap, ends()).await;
    }
    let end = if pane.state().is_closed() { CLOSED } else { "going on was called off" };
    Err(format!("the worker failed: {}; {end}", pause.why))
}

async fn run_again(
    fleet: &Rc<Fleet>,
    pane: &Rc<Pane>,
    shift: Shift,
    env: Environment,
) -> Result<Rc<Pane>, Error> {
    let stored = pane.state().stored();
    let PaneRecord { cwd, label: agent, .. } = &stored.record;
    let prompt = going_on::continuation(RUN_CUT_OFF, Some(&shift.prompt));
    let run = plan(fleet, cwd, agent, shift.level, &prompt)?;
    let new = new_pane(run, Origin { cwd: cwd.clone(), env: Some(env), ..Origin::default() });
    fleet.store.put(&shift)?;
    pane.retire().await;
    restore::relaunch(fleet, new, stored).await?;
    fleet.find(&pane.id.into())
}
