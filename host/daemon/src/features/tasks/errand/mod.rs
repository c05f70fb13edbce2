//! One task in a run: to its agent, through its landing, and back to the agent while that can mend what stopped it.
//!
//! Each stage is stored before it begins and can be repeated, so the next daemon goes on from there.

mod ending;
mod starting;
mod working;

use std::rc::Rc;

use hive_core::{Millis, plain};
use hive_protocol::methods::{Task, TaskStatus};
use hive_protocol::{Error, PaneId};
use serde::{Deserialize, Serialize};

use super::{Board, Run, change, merge};
use crate::base::{Environment, now, random, record};
use crate::fleet::landing;
use crate::pane::Pane;

const LONGEST_REASON: usize = 500;

#[derive(Clone, Serialize, Deserialize)]
pub struct Errand {
    pub(super) task: String,
    pub(super) run: String,
    pub(super) agent: String,
    /// Makes the keys of its launches and prompts its own.
    salt: String,
    stage: Stage,
    /// How often it has gone back to its agent, and with what words last.
    returns: u32,
    follow_up: Option<String>,
    /// Its last worker, and that one's terminal.
    pub(super) pane: Option<PaneId>,
    terminal: Option<String>,
    pub(super) began: Millis,
    /// When its agent last ended its work.
    pub(super) ended: Option<Millis>,
    /// It is over, and nothing stood in its way.
    pub(super) has_passed: bool,
    /// Its task's gate is a run's, not its own.
    pub(super) has_lent_gate: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    Starting,
    Working,
    Landing,
    Over,
}

/// What keeps a task from its next stage.
enum Setback {
    /// With a prompt for the agent, which may be able to mend it.
    Mendable { why: String, follow_up: String },
    /// With the status that it is left in, unless it keeps its own.
    Final(Option<TaskStatus>, String),
}

record!(Errand, "errand", |it| it.task);

impl From<Error> for Setback {
    fn from(error: Error) -> Setback {
        match error.follow_up() {
            Some(follow_up) => Setback::Mendable { follow_up: follow_up.to_owned(), why: error.message },
            None => Setback::Final(None, error.message),
        }
    }
}

impl Errand {
    pub(super) fn new(board: &Board, run: &Run, task: &Task) -> Errand {
        let (earlier, agents) = (board.errands.get(&task.id).ok(), &run.terms.agents);
        let taken = board.errands.rows().iter().filter(|it| it.run == run.id).count();
        let agent = earlier.as_ref().map(|it| &it.agent).filter(|agent| agents.contains(agent));
        let has_work = task.branch.is_some() && matches!(task.status, TaskStatus::Review | TaskStatus::Done)
            || earlier.as_ref().is_some_and(|it| it.ended.is_some() && task.status == TaskStatus::Blocked);
        Errand {
            task: task.id.clone(),
            run: run.id.clone(),
            agent: agent.unwrap_or(&agents[taken % agents.len()]).clone(),
            salt: random::hex(),
            stage: if has_work { Stage::Landing } else { Stage::Starting },
            returns: 0,
            follow_up: None,
            pane: task.assignee.map(PaneId).or(earlier.as_ref().and_then(|it| it.pane)),
            terminal: None,
            began: now(),
            ended: has_work.then(now),
            has_passed: false,
            has_lent_gate: task.gate.is_none() || earlier.is_some_and(|it| it.has_lent_gate),
        }
    }

    pub(super) fn is_over(&self) -> bool {
        self.stage == Stage::Over
    }

    fn key(&self) -> String {
        format!("hive-task-{}-{}", self.salt, self.returns)
    }
}

/// What a worker that knows nothing of the task is told.
pub fn prompt_of(board: &Board, task: &Task) -> String {
    let request = task.prompt.as_ref().unwrap_or(&task.title);
    match board.errands.get(&task.id).ok().filter(|it| !it.is_over()).and_then(|it| it.follow_up) {
        Some(follow_up) => {
            format!("[hive] Work on this request has begun in your folder:\n\n{request}\n\n{follow_up}")
        }
        None => request.clone(),
    }
}

pub async fn drive(board: Rc<Board>, errand: Errand) {
    let mut driver = Driver { board, errand };
    let setback = loop {
        let Ok(run) = driver.board.runs.get(&driver.errand.run) else { break None };
        let env = driver.variables(&run).await;
        let next = match driver.errand.stage {
            Stage::Starting => driver.start(&run, env).await.map(|()| Stage::Working),
            Stage::Working => match driver.await_work().await {
                Ok(()) if !run.is_race => driver.check_has_changes(env).await.map(|()| Stage::Landing),
                ended => ended.map(|()| Stage::Landing),
            },
            Stage::Landing if run.is_race => break driver.judge(env).await.err(),
            Stage::Landing => driver.land(&run, env).await.map(|()| Stage::Over),
            Stage::Over => break None,
        };
        let errand = &mut driver.errand;
        match next {
            Ok(Stage::Over) => break None,
            Ok(stage) => errand.stage = stage,
            Err(Setback::Mendable { follow_up, .. }) if errand.returns < run.terms.retries => {
                (errand.stage, errand.follow_up, errand.ended) = (Stage::Starting, Some(follow_up), None);
                errand.returns += 1;
            }
            Err(setback) => break Some(setback),
        }
        if let Err(error) = driver.store() {
            break Some(error.into());
        }
    };
    driver.conclude(setback).await;
}

struct Driver {
    board: Rc<Board>,
    errand: Errand,
}

impl Driver {
    fn task(&self) -> Result<Task, Error> {
        self.board.tasks.get(&self.errand.task)
    }

    fn pane(&self) -> Option<Rc<Pane>> {
        self.board.fleet.pane(self.errand.pane?)
    }

    fn store(&self) -> Result<(), Error> {
        self.task()?;
        self.board.errands.put(&self.errand)?;
        if self.errand.stage != Stage::Landing {
            landing::forget(&self.board.fleet, &merge::key(&self.errand.task));
        }
        Ok(())
    }

    fn show_wait(&self, why: Option<String>) {
        let why = why.map(|why| plain::line(&why, LONGEST_REASON));
        if self.task().is_ok_and(|task| task.waits_for != why) {
            let _ = change(&self.board, &self.errand.task, |task| task.waits_for = why);
        }
    }

    async fn variables(&self, run: &Run) -> Environment {
        let vault = &self.board.fleet.vault;
        self.show_wait(vault.open(&run.surroundings).err().map(|missing| missing.to_string()));
        let env = vault.until_open(&run.surroundings).await;
        self.show_wait(None);
        env
    }

    /// The task, once nothing else is being done with it.
    async fn at_rest(&self) -> Result<Task, Error> {
        self.board.until(|| !self.board.busy.borrow().contains_key(&self.errand.task)).await;
        self.task()
    }
}
