use std::collections::BTreeMap;
use std::sync::Arc;

use super::AccessLevel;
use crate::PaneRef;

wire! {
    #[derive(Default)]
    pub struct Task {
        pub id: String,
        pub title: String,
        pub prompt: Option<String>,
        pub status: TaskStatus,
        /// The pane that works on it.
        pub assignee: Option<u32>,
        pub deps: Vec<String>,
        /// Leased to the pane that takes it.
        pub paths: Vec<String>,
        pub gate: Option<String>,
        pub outputs: Vec<String>,
        pub notes: Vec<String>,
        /// The project's folder.
        pub cwd: Option<String>,
        pub worktree: Option<String>,
        pub branch: Option<String>,
        /// The branch that it was started from, and merges into.
        pub into: Option<String>,
        /// Names the run of its gate that is under way.
        pub gate_run: Option<String>,
        /// The commit that its gate runs or passed on. Null if the worktree had uncommitted changes then.
        pub gated_commit: Option<String>,
        /// Set if its worker is a one-shot run.
        pub access: Option<AccessLevel>,
        /// How full its worker's context is, from 0 to 1.
        pub context: Option<f64>,
        /// When its worker goes on by itself, after a usage limit or a passing trouble.
        pub resumes_at: Option<i64>,
        /// Why a run has left it to a person, or what its agent asks.
        pub waits_for: Option<String>,
        /// The race in which it is one try. No run lands it.
        pub race: Option<String>,
        /// In seconds since 1970, as are `updated` and `resumes_at`.
        pub created: i64,
        pub updated: i64,
    }

    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "snake_case")]
    pub enum TaskStatus {
        #[default]
        Queued,
        Claimed,
        Running,
        Blocked,
        Review,
        Done,
        Merging,
        Merged,
        Failed,
    }

    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "snake_case")]
    pub enum WorkerMode {
        /// In a Git worktree of its own.
        #[default]
        Worktree,
        /// In the project's folder.
        Workspace,
    }

    /// Adds a task. It can depend only on tasks that exist, so no cycle can form.
    #[serde(deny_unknown_fields)]
    pub struct TaskAdd {
        pub title: String,
        pub prompt: Option<String>,
        #[serde(default)]
        pub paths: Vec<String>,
        #[serde(default)]
        pub deps: Vec<String>,
        /// A shell command that must succeed before the task is done.
        pub gate: Option<String>,
        /// The project's folder. Without it, the active workspace's.
        pub cwd: Option<String>,
    }

    pub struct TheTask {
        pub task: Task,
    }

    /// Lists the tasks, oldest first.
    #[derive(Default)]
    pub struct TaskList {
        /// Only those that were added after this one. That gives the rest of a list that was `truncated`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub after: Option<String>,
    }

    pub struct Tasks {
        pub tasks: Vec<Arc<Task>>,
        pub truncated: bool,
    }

    /// Gives one task.
    #[serde(deny_unknown_fields)]
    pub struct TaskGet {
        pub id: String,
    }

    /// Gives a ready task to a pane, with a lease on its paths.
    #[serde(deny_unknown_fields)]
    pub struct TaskClaim {
        pub id: String,
        pub pane: Option<PaneRef>,
    }

    /// Gives the oldest task that is ready and whose paths are free, or a result of type `none`.
    #[serde(deny_unknown_fields)]
    pub struct TaskNext {
        /// Also start it, which takes the right to call `task.start`.
        #[serde(default)]
        pub start: bool,
        pub agent: Option<String>,
        pub mode: Option<WorkerMode>,
        pub access: Option<AccessLevel>,
        /// The worker's whole environment. Without it, the daemon's.
        pub env: Option<BTreeMap<String, String>>,
    }

    pub struct NextTask {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub task: Option<Task>,
    }

    /// Opens a pane for a ready task: an agent that gets its prompt, or else a shell.
    ///
    /// The pane has `HIVE_TASK_ID`. With `access` the agent runs once, and its exit finishes or fails the
    /// task. A new worktree starts from the project's head with the commits of dependencies that are done and
    /// not merged; if those conflict, the start is refused. A start that fails leaves no worktree, branch or
    /// lease.
    #[serde(deny_unknown_fields)]
    pub struct TaskStart {
        pub id: String,
        pub mode: Option<WorkerMode>,
        pub agent: Option<String>,
        pub branch: Option<String>,
        pub workspace_id: Option<String>,
        /// Makes the worker a one-shot run, whose success finishes the task.
        pub access: Option<AccessLevel>,
        /// The worker's whole environment. Without it, the daemon's.
        pub env: Option<BTreeMap<String, String>>,
    }

    /// Reports how full a worker's context is, from 0 to 1.
    #[serde(deny_unknown_fields)]
    pub struct TaskHeartbeat {
        pub id: String,
        pub context: f64,
    }

    pub struct TaskPulse {
        pub over_threshold: bool,
    }

    /// Adds an output or a note, or sets the status to `running`, `blocked`, `review` or `failed`.
    /// `done` acts as `task.done`, and `queued` as `task.release`.
    #[serde(deny_unknown_fields)]
    pub struct TaskUpdate {
        pub id: String,
        pub status: Option<TaskStatus>,
        pub output: Option<String>,
        pub note: Option<String>,
    }

    /// Finishes a task. One with a gate is in `review` until that has passed.
    ///
    /// A gate runs in `/bin/sh` with `HIVE_TASK_ID`, outlives the daemon, and a second call waits for the
    /// same run. It has the caller's variables. Without a caller, or with one of another account, it has
    /// those of the command that last added, claimed or started the task, and waits if they are not known.
    #[serde(deny_unknown_fields)]
    pub struct TaskDone {
        pub id: String,
        /// Reply when the gate has ended.
        #[serde(default)]
        pub wait: bool,
        /// Finish nothing, and only wait for a gate that runs.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub only_wait: bool,
        /// The gate's whole environment. Without it, that of the task's start.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub env: Option<BTreeMap<String, String>>,
    }

    pub struct FinishedTask {
        pub task: Task,
        pub gate_running: bool,
    }

    /// Lands a finished task's branch, as `pane.land` does, with a merge commit.
    ///
    /// Unless the result has the same files as `gated_commit`, the gate runs again on it, and a failure puts
    /// the task back in `review`. On a conflict the task is `blocked`: resolve it in the worktree, then
    /// finish and merge again.
    #[serde(deny_unknown_fields)]
    pub struct TaskMerge {
        pub id: String,
        /// The whole environment of Git and the gate. Without it, that of the task's start.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub env: Option<BTreeMap<String, String>>,
    }

    pub struct MergedTask {
        pub task: Task,
        pub commit: String,
    }

    /// Puts a task back in the queue and frees its paths. Its pane and worktree stay.
    ///
    /// The end of its pane does the same to a task that is `claimed` or `running`.
    #[serde(deny_unknown_fields)]
    pub struct TaskRelease {
        pub id: String,
    }

    pub struct ReleasedTask {
        pub task: Task,
        pub released_leases: Vec<String>,
    }

    /// Deletes a task that no pane works on and no task waits for. Its worktree and branch stay.
    #[serde(deny_unknown_fields)]
    pub struct TaskDelete {
        pub id: String,
    }

    pub struct PathLease {
        pub id: String,
        pub pane: u32,
        pub task: String,
        pub paths: Vec<String>,
        /// In seconds since 1970.
        pub acquired: i64,
    }

    /// Reserves paths or globs of a task's project, until the task or the pane ends.
    ///
    /// One that could overlap another task's is refused. Leases bind only those who ask: they stop no write.
    #[serde(deny_unknown_fields)]
    pub struct LeaseAcquire {
        pub task: String,
        pub paths: Vec<String>,
        pub pane: Option<PaneRef>,
    }

    pub struct TheLease {
        pub lease: PathLease,
    }

    /// Lists the leases on paths.
    pub struct LeaseList {}

    pub struct PathLeases {
        pub leases: Vec<Arc<PathLease>>,
        pub truncated: bool,
    }

    /// Frees a lease's paths.
    #[serde(deny_unknown_fields)]
    pub struct LeaseRelease {
        pub id: String,
    }
}

impl TaskStatus {
    pub fn is_finished(self) -> bool {
        matches!(self, TaskStatus::Done | TaskStatus::Merging | TaskStatus::Merged)
    }
}
