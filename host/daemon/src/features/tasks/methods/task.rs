use std::rc::Rc;

use hive_protocol::methods::*;
use hive_protocol::{Code, Error, Event, PaneRef};

use crate::base::{check_text, invalid};
use crate::features::Handle;
use crate::features::tasks::{self, Board, leases, merge, paths, wrong_status};
use crate::fleet::worker::{MAX_GATE_BYTES, MAX_PROMPT_BYTES, MAX_TITLE_BYTES, project_folder};
use crate::fleet::{Caller, Fleet};
use crate::pane::Pane;

/// Limit on tasks and schedules: bytes of a task's note or output. A longer one is refused.
const MAX_REMARK_BYTES: usize = 2048;
const CONTEXT_THRESHOLD: f64 = 0.85;

pub fn live_pane(fleet: &Fleet, wanted: Option<&PaneRef>) -> Result<Rc<Pane>, Error> {
    let pane = fleet.find_or_focused(wanted)?;
    pane.state().check_is_live().map(|()| pane.clone())
}

impl Handle<Board> for TaskAdd {
    async fn handle(mut self, board: &Rc<Board>, call: &impl Caller) -> Result<TheTask, Error> {
        let table = &board.tasks;
        check_text("a title", &self.title, MAX_TITLE_BYTES)?;
        self.prompt.iter().try_for_each(|prompt| check_text("a prompt", prompt, MAX_PROMPT_BYTES))?;
        self.gate.iter().try_for_each(|gate| check_text("a gate", gate, MAX_GATE_BYTES))?;
        paths::check(&self.paths)?;
        self.deps.sort();
        self.deps.dedup();
        for dep in &self.deps {
            table.get(dep).map_err(|error| Code::UnknownDep.error(error.message))?;
        }
        let cwd = match project_folder(&board.fleet, self.cwd.as_deref(), None) {
            Err(_) if self.cwd.is_none() => None,
            found => Some(found?),
        };
        let TaskAdd { title, prompt, paths, deps, gate, .. } = self;
        let task = Task { title, prompt, paths, deps, gate, cwd, ..Task::default() };
        Ok(TheTask { task: board.add(task, &call.environment(None))? })
    }
}

impl Handle<Board> for TaskList {
    async fn handle(self, board: &Rc<Board>, _: &impl Caller) -> Result<Tasks, Error> {
        let number = |id: &str| id.strip_prefix('t').and_then(|number| number.parse::<u32>().ok());
        let after =
            self.after.map(|id| number(&id).ok_or_else(|| invalid("`after` is a task's id"))).transpose()?;
        let tasks = board.tasks.rows().iter().filter(|task| number(&task.id) > after).cloned().collect();
        Ok(Tasks { tasks, truncated: false })
    }
}

impl Handle<Board> for TaskGet {
    async fn handle(self, board: &Rc<Board>, _: &impl Caller) -> Result<TheTask, Error> {
        Ok(TheTask { task: board.tasks.get(&self.id)? })
    }
}

impl Handle<Board> for TaskClaim {
    async fn handle(self, board: &Rc<Board>, call: &impl Caller) -> Result<TheTask, Error> {
        tasks::check_ready(board, &self.id, None).await?;
        let pane = live_pane(&board.fleet, self.pane.as_ref())?;
        let task = tasks::assign(board, &pane, &self.id, |task| task.status = TaskStatus::Claimed)?;
        tasks::environment::take(board, &self.id, &call.environment(None), Some(&pane));
        Ok(TheTask { task })
    }
}

impl Handle<Board> for TaskHeartbeat {
    async fn handle(self, board: &Rc<Board>, _: &impl Caller) -> Result<TaskPulse, Error> {
        if !(0.0..=1.0).contains(&self.context) {
            return Err(invalid("`context` is from 0 to 1"));
        }
        tasks::change(board, &self.id, |task| task.context = Some(self.context))?;
        let over_threshold = self.context > CONTEXT_THRESHOLD;
        if over_threshold {
            board.fleet.events.publish(Event::TaskNeedsCompaction { id: self.id, context: self.context });
        }
        Ok(TaskPulse { over_threshold })
    }
}

impl Handle<Board> for TaskUpdate {
    async fn handle(self, board: &Rc<Board>, _: &impl Caller) -> Result<TheTask, Error> {
        let id = &self.id;
        let mut remarks = self.output.iter().chain(&self.note);
        remarks.try_for_each(|text| check_text("a note or an output", text, MAX_REMARK_BYTES))?;
        let mut status = None;
        match self.status {
            None => {}
            Some(TaskStatus::Done) => tasks::finish(board, id, None)?,
            Some(TaskStatus::Queued) => drop(tasks::release(board, id, None)?),
            Some(TaskStatus::Claimed | TaskStatus::Merging | TaskStatus::Merged) => {
                return Err(invalid("only a claim or a merge sets that status"));
            }
            Some(wanted) => {
                let task = board.at_rest(id)?;
                if task.status == TaskStatus::Merged {
                    return Err(wrong_status(&task, "add a new one"));
                }
                status = Some(wanted);
            }
        }
        let task = tasks::change(board, id, |task| {
            task.status = status.unwrap_or(task.status);
            task.outputs.extend(self.output);
            task.notes.extend(self.note);
        })?;
        Ok(TheTask { task })
    }
}

impl Handle<Board> for TaskDone {
    async fn handle(self, board: &Rc<Board>, call: &impl Caller) -> Result<FinishedTask, Error> {
        let id = &self.id;
        if !self.only_wait {
            tasks::finish(board, id, self.env)?;
        }
        if self.wait || self.only_wait {
            call.while_connected(board.until_gated(id)).await?;
        }
        Ok(FinishedTask { task: board.tasks.get(id)?, gate_running: board.is_gating(id) })
    }
}

impl Handle<Board> for TaskMerge {
    async fn handle(self, board: &Rc<Board>, _: &impl Caller) -> Result<MergedTask, Error> {
        if board.is_run(&self.id) {
            return Err(Code::Conflict.error(format!("task {} is in the hands of a run or a race", self.id)));
        }
        merge::merge(board, &self.id, self.env).await
    }
}

impl Handle<Board> for TaskRelease {
    async fn handle(self, board: &Rc<Board>, _: &impl Caller) -> Result<ReleasedTask, Error> {
        let (task, released_leases) = tasks::release(board, &self.id, None)?;
        Ok(ReleasedTask { task, released_leases })
    }
}

impl Handle<Board> for TaskDelete {
    async fn handle(self, board: &Rc<Board>, _: &impl Caller) -> Result<TheTask, Error> {
        let id = &self.id;
        let task = board.at_rest(id)?;
        if !task.status.is_finished() {
            if task.assignee.is_some() && !tasks::has_paused_worker(&task) {
                return Err(wrong_status(&task, "release it first"));
            }
            if let Some(other) = board.tasks.select(|other| other.deps.contains(id)).first() {
                return Err(
                    Code::Conflict.error(format!("task {} waits for {id}; delete it first", other.id))
                );
            }
        }
        leases::release(board, |lease| lease.task == *id);
        board.tasks.remove(|task| task.id == *id);
        tasks::call_pause_off(board, &task);
        board.environments.remove(|it| it.task == *id);
        board.errands.remove(|it| it.task == *id);
        board.note_change();
        board.fleet.events.publish(Event::TaskDeleted { id: self.id });
        Ok(TheTask { task })
    }
}
