//! Working through tasks with nobody there.

use std::collections::BTreeMap;

use super::{AccessLevel, TaskStatus, WorkTally};
use crate::PaneId;

wire! {
    /// Has the daemon give each task of a repository a worktree, an agent, its gate and a landing. Tasks that wait for a
    /// person since an earlier run are tried again. If a run is under way there, it goes on with these terms.
    ///
    /// An interactive agent that waits for an answer keeps its place among the jobs, and its pane closes when
    /// its task has landed. A task whose agent changed nothing has failed, and `task.done` accepts it. Tasks
    /// that are added meanwhile are taken too.
    #[serde(deny_unknown_fields)]
    pub struct TaskRun {
        /// A folder in the repository.
        pub cwd: String,
        /// They get the tasks in turn.
        pub agents: Vec<String>,
        /// How many tasks at a time. 2 unless given.
        pub jobs: Option<usize>,
        /// Makes each worker a one-shot run. Without it they are interactive, and ask what they always ask.
        pub access: Option<AccessLevel>,
        /// How often a task goes back to its agent. 2 unless given.
        pub retries: Option<u32>,
        /// For the tasks that have none.
        pub gate: Option<String>,
        /// Removes the worktree of each task that has landed, unless that would lose something.
        #[serde(default)]
        pub remove: bool,
        /// The workers' whole environment. Without it, the caller's or the daemon's.
        pub env: Option<BTreeMap<String, String>>,
    }

    /// Tells how a run or a race stands.
    #[serde(deny_unknown_fields)]
    pub struct TaskProgress {
        pub run: String,
        /// Reply when it is over.
        #[serde(default)]
        pub wait: bool,
    }

    /// The run in this repository starts no more tasks. Those under way go on to their end.
    #[serde(deny_unknown_fields)]
    pub struct TaskStop {
        pub cwd: String,
    }

    pub struct RunReport {
        pub run: String,
        pub over: bool,
        pub merged: Vec<String>,
        /// Their workers failed.
        pub failed: Vec<String>,
        /// The others: for a person, for another task, or for their turn.
        pub waiting: Vec<String>,
    }

    /// Gives one job to several agents, each as a task in its own worktree, and runs the gate on each. `task.merge` lands one.
    #[serde(deny_unknown_fields)]
    pub struct RaceStart {
        pub cwd: String,
        /// One may be named several times.
        pub agents: Vec<String>,
        pub prompt: String,
        pub gate: Option<String>,
        /// As for `task.run`.
        pub access: Option<AccessLevel>,
        pub env: Option<BTreeMap<String, String>>,
    }

    /// Compares the tries of a race.
    #[serde(deny_unknown_fields)]
    pub struct RaceGet {
        /// Without it, the latest.
        pub run: Option<String>,
    }

    pub struct Race {
        pub run: String,
        pub over: bool,
        pub tries: Vec<RaceTry>,
    }

    pub struct RaceTry {
        pub task: String,
        pub agent: String,
        pub pane: Option<PaneId>,
        pub status: TaskStatus,
        /// Null if no gate has judged it.
        pub gate_passed: Option<bool>,
        pub changes: Option<WorkTally>,
        /// For which the agent has worked. Null if it failed.
        pub duration_ms: Option<u64>,
        /// Null where unknown.
        pub cost_usd: Option<f64>,
        pub tokens: Option<u64>,
        /// What went wrong.
        pub note: Option<String>,
    }
}
