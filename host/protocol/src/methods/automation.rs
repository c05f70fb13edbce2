//! Times are whole seconds since 1970, in UTC.

use super::WorkerMode;
use crate::{PaneId, PaneRef};

wire! {
    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "snake_case")]
    pub enum AccessLevel {
        ReadOnly,
        #[default]
        Workspace,
        FullAccess,
    }

    #[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
    pub enum Trigger {
        Once { at_utc: i64 },
        /// Counted from `anchor_utc`, or else from when it is stored.
        Interval { every_seconds: u32, anchor_utc: Option<i64> },
        Daily { timezone: String, second_of_day: u32 },
        /// Monday is 1.
        Weekly { timezone: String, weekdays: Vec<u8>, second_of_day: u32 },
    }

    #[derive(Default)]
    #[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
    pub enum AutomationTarget {
        #[default]
        NewWorker,
        ActiveAgent {
            pane_id: PaneId,
            terminal_id: Option<String>,
            #[serde(default)]
            if_busy: IfBusy,
        },
    }

    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "snake_case")]
    pub enum IfBusy {
        #[default]
        Wait,
        Skip,
    }

    /// A live agent gets only the prompt, and keeps the permissions that it has.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct AutomationTask {
        pub title: String,
        pub prompt: String,
        pub agent_id: Option<String>,
        pub workspace_id: Option<String>,
        /// The project's folder. Without it, that of the workspace when the automation is stored.
        pub cwd: Option<String>,
        #[serde(default)]
        pub mode: WorkerMode,
        #[serde(default)]
        pub access: AccessLevel,
        /// A shell command that must succeed after the worker.
        pub gate: Option<String>,
    }

    #[derive(Copy)]
    #[serde(default, deny_unknown_fields)]
    pub struct AutomationPolicy {
        pub misfire: Misfire,
        pub overlap: Overlap,
        /// How late `run_latest` still runs.
        pub misfire_grace_seconds: u32,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Misfire {
        RunLatest,
        Skip,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Overlap {
        Skip,
        QueueOne,
    }

    pub struct Automation {
        pub id: String,
        pub name: String,
        pub enabled: bool,
        pub trigger: Trigger,
        pub target: AutomationTarget,
        pub task: AutomationTask,
        pub policy: AutomationPolicy,
        pub next_run_at: Option<i64>,
        pub created_at: i64,
        pub updated_at: i64,
    }

    /// Stores a prompt that runs on a schedule.
    ///
    /// A time that daylight saving skips moves on by the length of the gap, and one that it repeats runs the
    /// first time. Setting the clock back by up to a day repeats nothing; after a larger step the times are
    /// planned anew. A run is stored before it starts, so no crash repeats it. One that a reboot cuts off has
    /// failed.
    ///
    /// A new worker is a one-shot run in a pane, which stays until the next run. It succeeds if the agent
    /// exits with 0, its turn has not failed and its gate passes. In the mode `worktree`, the default here,
    /// the next run removes the last one's worktree only if it holds no work.
    ///
    /// A worker that waits for a reset or a retry stays `running`, with `resumes_at` in seconds since 1970.
    /// It then starts a new session in the same pane and folder, and is told that an earlier run was cut off.
    /// Disabling, deleting or closing the pane calls that off.
    ///
    /// A live agent gets the prompt with the permissions that it has, so `task.access` does not apply. Once
    /// its process is gone, only the same agent in the same session and folder is followed; otherwise runs
    /// fail until `automation.rebind`.
    #[serde(deny_unknown_fields)]
    pub struct AutomationCreate {
        pub name: String,
        pub enabled: Option<bool>,
        pub trigger: Trigger,
        #[serde(default)]
        pub target: AutomationTarget,
        pub task: AutomationTask,
        #[serde(default)]
        pub policy: AutomationPolicy,
        /// A repeat with the same key gives the first result.
        pub idempotency_key: Option<String>,
    }

    pub struct TheAutomation {
        pub automation: Automation,
    }

    /// Lists the automations.
    pub struct AutomationList {}

    pub struct Automations {
        pub automations: Vec<Automation>,
        pub truncated: bool,
    }

    /// Gives one automation.
    #[serde(deny_unknown_fields)]
    pub struct AutomationGet {
        pub id: String,
    }

    /// Replaces an automation's definition. Its history stays.
    #[serde(deny_unknown_fields)]
    pub struct AutomationUpdate {
        pub id: String,
        pub name: String,
        /// Without it, as it was.
        pub enabled: Option<bool>,
        pub trigger: Trigger,
        #[serde(default)]
        pub target: AutomationTarget,
        pub task: AutomationTask,
        #[serde(default)]
        pub policy: AutomationPolicy,
        /// Its runs get the daemon's present environment, or a hive command's own, in place of the one that it was made in.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub new_env: bool,
    }

    /// Switches an automation on. What fell due while it was off does not run.
    #[serde(deny_unknown_fields)]
    pub struct AutomationEnable {
        pub id: String,
    }

    /// Switches an automation off. A run that has begun goes on.
    #[serde(deny_unknown_fields)]
    pub struct AutomationDisable {
        pub id: String,
    }

    /// Aims an automation at the agent in another pane.
    #[serde(deny_unknown_fields)]
    pub struct AutomationRebind {
        pub id: String,
        pub pane: PaneRef,
        pub terminal_id: Option<String>,
    }

    /// Deletes an automation and its history, unless a run is under way.
    #[serde(deny_unknown_fields)]
    pub struct AutomationDelete {
        pub id: String,
    }

    /// Runs an automation now, under its overlap policy, even if it is off.
    #[serde(deny_unknown_fields)]
    pub struct AutomationRun {
        pub id: String,
        pub idempotency_key: Option<String>,
    }

    pub struct ScheduledRun {
        pub id: String,
        pub automation_id: String,
        pub scheduled_at: i64,
        pub manual: bool,
        pub status: RunStatus,
        pub started_at: Option<i64>,
        pub finished_at: Option<i64>,
        /// When it goes on by itself, after a usage limit or a passing trouble. It is `running` meanwhile.
        pub resumes_at: Option<i64>,
        pub pane: Option<PaneId>,
        pub cwd: Option<String>,
        pub branch: Option<String>,
        /// Why it failed, waits or was skipped.
        pub error: Option<String>,
        /// The end of what its worker printed.
        pub output: Option<String>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum RunStatus {
        Queued,
        Running,
        Succeeded,
        /// A live agent took the prompt.
        Delivered,
        Failed,
        Skipped,
    }

    pub struct TheRun {
        pub run: ScheduledRun,
    }

    /// Lists runs, newest first.
    #[serde(deny_unknown_fields)]
    pub struct AutomationHistory {
        pub id: Option<String>,
        /// 50 by default, and 200 at most.
        pub limit: Option<usize>,
    }

    pub struct ScheduledRuns {
        pub runs: Vec<ScheduledRun>,
    }

    /// Gives a trigger's next five times.
    #[serde(deny_unknown_fields)]
    pub struct AutomationPreview {
        pub trigger: Trigger,
        pub from_utc: Option<i64>,
    }

    pub struct Occurrences {
        pub occurrences_utc: Vec<i64>,
    }

    /// Tells which automations could not run now, and how each one's last run went.
    pub struct AutomationHealth {}

    pub struct AutomationsHealth {
        pub summary: AutomationSummary,
        pub automations: Vec<AutomationState>,
    }

    pub struct AutomationSummary {
        pub total: usize,
        pub enabled: usize,
        pub running: usize,
        /// Those with a problem, or whose last run failed.
        pub failing: usize,
        pub next_run_at: Option<i64>,
    }

    pub struct AutomationState {
        pub id: String,
        pub name: String,
        pub enabled: bool,
        pub next_run_at: Option<i64>,
        pub last_status: Option<RunStatus>,
        /// The start of that run's error, or else the end of its output.
        pub last_result: Option<String>,
        /// Its start.
        pub prompt: String,
        /// Of its run that waits.
        pub resumes_at: Option<i64>,
        pub problem: Option<String>,
    }
}

impl Default for AutomationPolicy {
    fn default() -> AutomationPolicy {
        AutomationPolicy { misfire: Misfire::RunLatest, overlap: Overlap::Skip, misfire_grace_seconds: 3600 }
    }
}

impl AccessLevel {
    pub fn as_str(self) -> &'static str {
        match self {
            AccessLevel::ReadOnly => "read_only",
            AccessLevel::Workspace => "workspace",
            AccessLevel::FullAccess => "full_access",
        }
    }
}

impl RunStatus {
    pub fn has_ended(self) -> bool {
        !matches!(self, RunStatus::Queued | RunStatus::Running)
    }
}
