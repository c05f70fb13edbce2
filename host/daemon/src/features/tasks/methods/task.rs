use std::rc::Rc;

use hive_protocol::methods::{
    FinishedTask, MergedTask, ReleasedTask, Task, TaskAdd, TaskClaim, TaskDelete, TaskDone, TaskGet,
    TaskHeartbeat, TaskList, TaskMerge, TaskPulse, TaskRelease, TaskStatus, TaskUpdate, Tasks, TheTask,
};
use hive_protocol::{Code, Error, PaneRef};
use serde_json::json;

use crate::base::fit::Room;
use crate::features::tasks::{self, MAX_TASKS, leases, merge, paths, wrong_status};
use crate::fleet::worker::{
    MAX_GATE_BYTES, MAX_PROMPT_BYTES, MAX_TITLE_BYTES, check_text, project_folder, seconds_now,
};
use crate::pane::Pane;
use crate::server::connection::Call;
use crate::server::methods::Serve;

const MAX_REMARK_BYTES: usize = 2048;
const CONTEXT_THRESHOLD: f64 = 0.85;

pub fn live_pane(call: &Call<'_>, wanted: Option<&PaneRef>) -> Result<Rc<Pane>, Error> {
    let pane = call.daemon.find_or_focused(wanted)?;
    if pane.state().exit.is_some() {
        return Err(pane.state().not_running());
    }
    Ok(pane)
}

impl Serve for TaskAdd {
    async fn serve(mut self, call: &Call<'_>) -> Result<TheTask, Error> {
        let (daemon, table) = (call.daemon, &call.daemon.tasks.tasks);
        check_text("a title", &self.title, MAX_TITLE_BYTES)?;
        self.prompt.iter().try_for_each(|prompt| check_text("a prompt", prompt, MAX_PROMPT_BYTES))?;
        self.gate.iter().try_for_each(|gate| check_text("a gate", gate, MAX_GATE_BYTES))?;
        paths::check(&self.paths)?;
        self.deps.sort();
        self.deps.dedup();
        for dep in &self.deps {
            table.get(dep).map_err(|error| Code::UnknownDep.error(error.message))?;
        }
        table.check_room(MAX_TASKS)?;
        let cwd = match project_folder(daemon, self.cwd.as_deref(), None) {
            Err(_) if self.cwd.is_none() => None,
            found => Some(found?),
        };
        let task = Task {
            id: format!("t{}", daemon.store.next("task", 0)?),
            title: self.title,
            prompt: self.prompt,
            status: TaskStatus::Queued,
            assignee: None,
            deps: self.deps,
            paths: self.paths,
            gate: self.gate,
            outputs: Vec::new(),
            notes: Vec::new(),
            cwd,
            worktree: None,
            branch: None,
            into: None,
            gate_run: None,
            gated_commit: None,
            access: None,
            context: None,
            created: seconds_now(),
            updated: seconds_now(),
        };
        table.put(&daemon.store, &task)?;
        tasks::environment::take(daemon, &task.id, &call.environment(None), None);
        daemon.events.publish("task.added", json!(task));
        Ok(TheTask { task })
    }
}

impl Serve for TaskList {
    async fn serve(self, call: &Call<'_>) -> Result<Tasks, Error> {
        let mut room = Room::of_frame();
        let tasks = room.keep(call.daemon.tasks.tasks.rows().iter().cloned());
        Ok(Tasks { tasks, truncated: room.is_exceeded })
    }
}

impl Serve for TaskGet {
    async fn serve(self, call: &Call<'_>) -> Result<TheTask, Error> {
        Ok(TheTask { task: call.daemon.tasks.tasks.get(&self.id)? })
    }
}

impl Serve for TaskClaim {
    async fn serve(self, call: &Call<'_>) -> Result<TheTask, Error> {
        tasks::check_ready(call.daemon, &call.daemon.tasks.at_rest(&self.id)?)?;
        let pane = live_pane(call, self.pane.as_ref())?;
        let task = tasks::assign(&pane, &self.id, |task| task.status = TaskStatus::Claimed)?;
        tasks::environment::take(call.daemon, &self.id, &call.environment(None), Some(&pane));
        Ok(TheTask { task })
    }
}

impl Serve for TaskHeartbeat {
    async fn serve(self, call: &Call<'_>) -> Result<TaskPulse, Error> {
        if !(0.0..=1.0).contains(&self.context) {
            return Err(Code::InvalidRequest.error("`context` is from 0 to 1"));
        }
        tasks::change(call.daemon, &self.id, "task.updated", |task| task.context = Some(self.context))?;
        let over_threshold = self.context > CONTEXT_THRESHOLD;
        if over_threshold {
            call.daemon
                .events
                .publish("task.needs_compaction", json!({"id": self.id, "context": self.context}));
        }
        Ok(TaskPulse { over_threshold })
    }
}

impl Serve for TaskUpdate {
    async fn serve(self, call: &Call<'_>) -> Result<TheTask, Error> {
        let (daemon, id) = (call.daemon, &self.id);
        let mut remarks = self.output.iter().chain(&self.note);
        remarks.try_for_each(|text| check_text("a note or an output", text, MAX_REMARK_BYTES))?;
        let mut status = None;
        match self.status {
            None => {}
            Some(TaskStatus::Done) => tasks::finish(daemon, id, None)?,
            Some(TaskStatus::Queued) => drop(tasks::release(daemon, id, None)?),
            Some(TaskStatus::Claimed | TaskStatus::Merging | TaskStatus::Merged) => {
                return Err(Code::InvalidRequest.error("only a claim or a merge sets that status"));
            }
            Some(wanted) => {
                let task = daemon.tasks.at_rest(id)?;
                if task.status == TaskStatus::Merged {
                    return Err(wrong_status(&task, "add a new one"));
                }
                status = Some(wanted);
            }
        }
        let task = tasks::change(daemon, id, "task.updated", |task| {
            task.status = status.unwrap_or(task.status);
            task.outputs.extend(self.output);
            task.notes.extend(self.note);
        })?;
        Ok(TheTask { task })
    }
}

impl Serve for TaskDone {
    async fn serve(self, call: &Call<'_>) -> Result<FinishedTask, Error> {
        let (board, id) = (&call.daemon.tasks, &self.id);
        if !self.only_wait {
            tasks::finish(call.daemon, id, self.env)?;
        }
        if self.wait || self.only_wait {
            call.while_connected(board.until_gated(id)).await?;
        }
        Ok(FinishedTask { task: board.tasks.get(id)?, gate_running: board.is_gating(id) })
    }
}

impl Serve for TaskMerge {
    async fn serve(self, call: &Call<'_>) -> Result<MergedTask, Error> {
        merge::merge(call.daemon, &self.id, self.env).await
    }
}

impl Serve for TaskRelease {
    async fn serve(self, call: &Call<'_>) -> Result<ReleasedTask, Error> {
        let (task, released_leases) = tasks::release(call.daemon, &self.id, None)?;
        Ok(ReleasedTask { task, released_leases })
    }
}

impl Serve for TaskDelete {
    async fn serve(self, call: &Call<'_>) -> Result<TheTask, Error> {
        let (daemon, id) = (call.daemon, &self.id);
        let task = daemon.tasks.at_rest(id)?;
        if !task.status.is_finished() {
            if task.assignee.is_some() {
                return Err(wrong_status(&task, "release it first"));
            }
            if let Some(other) = daemon.tasks.tasks.select(|other| other.deps.contains(id)).first() {
                return Err(
                    Code::Conflict.error(format!("task {} waits for {id}; delete it first", other.id))
                );
            }
        }
        leases::release(daemon, |lease| lease.task == *id);
        daemon.tasks.tasks.remove(&daemon.store, |task| task.id == *id);
        daemon.tasks.environments.remove(&daemon.store, |it| it.task == *id);
        daemon.events.publish("task.deleted", json!({"id": id}));
        Ok(TheTask { task })
    }
}
