//! The methods of runs and races.

use std::rc::Rc;

use hive_core::plain;
use hive_protocol::methods::*;
use hive_protocol::{Code, Error};

use crate::base::{Environment, check_text, invalid};
use crate::features::Handle;
use crate::features::tasks::run::{self, Terms};
use crate::features::tasks::{Board, MAX_TASKS, Run, race, start};
use crate::fleet::worker::{MAX_GATE_BYTES, MAX_PROMPT_BYTES, project_folder};
use crate::fleet::{Caller, landing, limits};
use crate::git::{Git, shown};

const DEFAULT_JOBS: usize = 2;
const DEFAULT_RETRIES: u32 = 2;
/// Limit on tasks and schedules: tasks that a run works on at once. More are refused.
const MOST_JOBS: usize = 32;
/// Limit on tasks and schedules: retries of a run. More are refused.
const MOST_RETRIES: u32 = 20;
const LONGEST_TITLE: usize = 60;

async fn project(board: &Board, cwd: &str, env: Environment) -> Result<Git, Error> {
    Git::in_folder(project_folder(&board.fleet, Some(cwd), None)?, Code::GitError, env).at_root().await
}

fn under_way(board: &Board, folder: &str) -> Option<Run> {
    board.runs.select(|run| !run.is_over && !run.is_race && run.folder == folder).pop()
}

/// It is not stored, and has no id yet.
async fn plan(
    board: &Board,
    call: &impl Caller,
    cwd: &str,
    mut terms: Terms,
    env: Option<Environment>,
) -> Result<Run, Error> {
    if !(1..=MOST_JOBS).contains(&terms.agents.len()) || !(1..=MOST_JOBS).contains(&terms.jobs) {
        return Err(invalid(format!("give 1 to {MOST_JOBS} agents, and 1 to {MOST_JOBS} jobs")));
    }
    if terms.retries > MOST_RETRIES {
        return Err(invalid(format!("give {MOST_RETRIES} retries at most")));
    }
    terms.gate.iter().try_for_each(|gate| check_text("a gate", gate, MAX_GATE_BYTES))?;
    let parent = env.as_ref().and_then(|env| board.fleet.pane_of(env));
    let Origin { parent, env, .. } = call.complete(Origin { parent, env, ..Origin::default() });
    limits::check_start(&board.fleet, parent)?;
    let env = call.environment(env);
    let git = project(board, cwd, env.clone()).await?;
    let (folder, into) = (shown(&git.folder), git.current_branch().await?);
    if into.is_none() || git.commit("HEAD").await?.is_none() {
        return Err(git.failure("work needs a branch with a commit to start from and land on"));
    }
    terms.gate = terms.gate.or(landing::usual_gate(&git).await?);
    for agent in &terms.agents {
        start::plan(&board.fleet, &folder, agent, terms.access, "a prompt")?;
    }
    let (id, tasks, is_race, is_stopped, is_over) = Default::default();
    Ok(Run {
        id,
        folder,
        into,
        terms,
        is_race,
        parent,
        surroundings: board.fleet.seal_for_any(&env),
        tasks,
        is_stopped,
        is_over,
    })
}

fn next_id(board: &Board) -> Result<String, Error> {
    Ok(format!("r{}", board.fleet.store.next("task run", 0)?))
}

impl Handle<Board> for TaskRun {
    async fn handle(self, board: &Rc<Board>, call: &impl Caller) -> Result<RunReport, Error> {
        let TaskRun { cwd, agents, jobs, access, retries, gate, remove, env } = self;
        let (jobs, retries) = (jobs.unwrap_or(DEFAULT_JOBS), retries.unwrap_or(DEFAULT_RETRIES));
        let terms = Terms { agents, jobs, access, retries, gate, removes_worktrees: remove };
        let wanted = plan(board, call, &cwd, terms, env).await?;
        let Some(Run { id, tasks, .. }) = under_way(board, &wanted.folder) else {
            return run::begin(board, Run { id: next_id(board)?, ..wanted }).await;
        };
        let run = Run { id, tasks, ..wanted };
        board.runs.put(&run)?;
        board.note_change();
        Ok(run::report(board, &run))
    }
}

impl Handle<Board> for TaskProgress {
    async fn handle(self, board: &Rc<Board>, call: &impl Caller) -> Result<RunReport, Error> {
        let end = async {
            board.until(|| !self.wait || board.runs.get(&self.run).ok().is_none_or(|run| run.is_over)).await;
            board.runs.get(&self.run)
        };
        Ok(run::report(board, &call.while_connected(end).await?))
    }
}

impl Handle<Board> for TaskStop {
    async fn handle(self, board: &Rc<Board>, call: &impl Caller) -> Result<RunReport, Error> {
        let folder = shown(&project(board, &self.cwd, call.git_environment(None)).await?.folder);
        let run = under_way(board, &folder)
            .ok_or_else(|| Code::NotFound.error(format!("no run is under way in {folder}")))?;
        let run = Run { is_stopped: true, ..run };
        board.runs.put(&run).map(|()| run::report(board, &run))
    }
}

impl Handle<Board> for RaceStart {
    async fn handle(self, board: &Rc<Board>, call: &impl Caller) -> Result<RunReport, Error> {
        let RaceStart { cwd, agents, prompt, gate, access, env } = self;
        check_text("a prompt", &prompt, MAX_PROMPT_BYTES)?;
        let terms = Terms { jobs: agents.len(), agents, access, retries: 0, gate, removes_worktrees: false };
        let run = Run { is_race: true, ..plan(board, call, &cwd, terms, env).await? };
        board.tasks.check_room((MAX_TASKS + 1).saturating_sub(run.terms.jobs))?;
        let (id, env) = (next_id(board)?, board.fleet.vault.known_of(&run.surroundings));
        let title = plain::line(prompt.trim().lines().next().unwrap_or_default(), LONGEST_TITLE);
        let (prompt, cwd, race) = (Some(prompt), Some(run.folder.clone()), Some(id.clone()));
        let task = Task { title, prompt, cwd, race, ..Task::default() };
        run.terms.agents.iter().try_for_each(|_| board.add(task.clone(), &env).map(drop))?;
        run::begin(board, Run { id, ..run }).await
    }
}

impl Handle<Board> for RaceGet {
    async fn handle(self, board: &Rc<Board>, _: &impl Caller) -> Result<Race, Error> {
        let is_wanted = |run: &Run| run.is_race && self.run.as_ref().is_none_or(|id| *id == run.id);
        let run = board
            .runs
            .select(is_wanted)
            .pop()
            .ok_or_else(|| Code::NotFound.error("there is no such race"))?;
        let mut tries = Vec::new();
        for errand in board.errands.select(|errand| errand.run == run.id) {
            tries.push(race::describe(board, &run, errand).await?);
        }
        Ok(Race { run: run.id, over: run.is_over, tries })
    }
}
