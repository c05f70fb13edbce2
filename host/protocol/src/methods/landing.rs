//! Bringing an agent's branch into its base.

use std::collections::BTreeMap;

use crate::PaneRef;

wire! {
    /// Commits what is left in a pane's worktree, merges the base in, runs the gate on the result, and advances the base.
    /// An error that the agent could mend has `follow_up`, a prompt for it.
    #[serde(deny_unknown_fields)]
    pub struct PaneLand {
        pub pane: PaneRef,
        /// For the commit of what is left, and for a squashed one.
        pub message: Option<String>,
        /// A shell command. Without it, that of the Git setting `hive.gate`.
        pub gate: Option<String>,
        /// The base. Without it, the branch that the pane's started from.
        pub into: Option<String>,
        #[serde(default)]
        pub squash: bool,
        /// Pushes and opens a pull request, in place of advancing the base.
        #[serde(default)]
        pub pr: bool,
        /// The whole environment of Git, its hooks and the gate. Without it, the caller's or the daemon's.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub env: Option<BTreeMap<String, String>>,
        /// A request that repeats the key of the pane's last landing gets that one's result.
        pub idempotency_key: Option<String>,
    }

    pub struct Landed {
        /// What the base is at now, or what was pushed.
        pub commit: String,
        /// Of the pull request.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub url: Option<String>,
        pub branch: String,
        pub into: String,
        /// Null for the main one, which cannot be removed.
        pub worktree: Option<String>,
    }

    /// A pane's last landing.
    pub struct LandingState {
        pub stage: LandingStage,
        /// For a person, such as "checks: 1 failed, 2 passed".
        pub words: String,
        pub url: Option<String>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum LandingStage {
        /// Also while the checks of its pull request run.
        UnderWay,
        Succeeded,
        Failed,
    }
}
