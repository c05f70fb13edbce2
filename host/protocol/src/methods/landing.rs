//! Bringing an agent's branch into its base.

use std::collections::BTreeMap;

use crate::PaneRef;

wire! {
    /// Commits what is left in a pane's worktree, merges the base in, runs the gate on the result, and advances the base.
    /// An error that the agent could mend has `follow_up`, a prompt for it.
    ///
    /// The base is the branch that hive started this one from, else that of the caller's checkout, else the
    /// repository's usual one. A task's own gate runs first. A gate sees ignored files, which do not land,
    /// and nor do the files that it makes. Where the base is checked out its files follow, and the landing is
    /// refused if it would overwrite uncommitted or ignored ones.
    ///
    /// A repository's landings go one at a time, and outlive a crash of the daemon. One is refused while an
    /// agent works in the worktree, and prompts wait until it has ended. In the main checkout it is refused
    /// while files are uncommitted that none of the agent's turns changed. A pull request merges in the
    /// remote's base as last fetched.
    ///
    /// The hooks `pre-commit`, `pre-merge-commit`, `prepare-commit-msg`, `commit-msg`, `post-commit` and
    /// `pre-push` run as for any commit, and moving the base runs none. Once a confined agent has worked in
    /// the worktree, they and the gate run under its confinement. Git itself stays outside, where it can
    /// reach the signing keys.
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
