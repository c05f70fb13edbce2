use std::collections::BTreeMap;

use super::WhichWorkspace;

wire! {
    /// The repository of a workspace, or the one around the folder `cwd`.
    #[derive(Default)]
    pub struct WhichRepository {
        #[serde(flatten)]
        pub workspace: WhichWorkspace,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub cwd: Option<String>,
        /// Git's whole environment. Without it, the calling process's. A token must be one that may launch a pane.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub env: Option<BTreeMap<String, String>>,
    }

    /// Lists a repository's worktrees, the main one first.
    pub struct WorktreeList {
        #[serde(flatten)]
        pub which: WhichRepository,
    }

    pub struct Worktrees {
        pub worktrees: Vec<WorktreeRow>,
        pub truncated: bool,
    }

    pub struct WorktreeRow {
        pub path: String,
        pub branch: Option<String>,
        /// Null before the first commit.
        pub head: Option<String>,
        pub main: bool,
    }

    /// Gives a new or existing branch a worktree, unless it has one.
    ///
    /// A new branch starts from `base`, read in the caller's folder; else from the remote branch of that
    /// name, where `checkout.defaultRemote` chooses among several; else from the main worktree's head. A
    /// branch that exists must hold `base`. The main worktree's branch is refused. A checkout or a setup
    /// outlives the daemon, and if it fails, what this request made goes again.
    pub struct WorktreeCreate {
        #[serde(flatten)]
        pub which: WhichRepository,
        pub branch: String,
        /// Where a new branch starts. Without it, at the remote branch of its name, or else the main worktree's head.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub base: Option<String>,
        /// Opens it as a workspace. True unless given.
        pub open: Option<bool>,
    }

    pub struct WorktreePath {
        pub path: String,
        /// False if the branch had this worktree already.
        pub created: bool,
    }

    /// Opens a worktree as a workspace.
    pub struct WorktreeOpen {
        pub path: String,
    }

    /// Removes a linked worktree and closes its workspace. The branch stays.
    ///
    /// Without `force` it refuses while an agent, even an idle one, a pane's program, a gate or a setup runs
    /// there; while it has uncommitted, untracked or ignored files, nested repositories, or files marked
    /// assume-unchanged or skip-worktree, in submodules too; while a detached head, or a submodule's commit
    /// or stash, would be lost; and during a rebase, merge, cherry-pick, revert or bisection.
    ///
    /// `node_modules`, `__pycache__`, folders with a valid `CACHEDIR.TAG` and unchanged files that the setup
    /// made do not count. The main worktree is never removed, and a locked one only after `git worktree
    /// unlock`.
    pub struct WorktreeRemove {
        pub path: String,
        /// Removes it even if that discards work or ends an agent.
        #[serde(default)]
        pub force: bool,
        /// A pane that is closed for it, if nothing else would keep the worktree.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub closing: Option<crate::PaneRef>,
        /// Needed only when the worktree's folder is gone.
        #[serde(flatten)]
        pub which: WhichRepository,
    }

    /// The worktree in which an agent starts.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct OwnWorktree {
        pub branch: String,
        /// As for `worktree.create`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub base: Option<String>,
        /// A shell command that runs there first, in place of the `worktree-setup` setting.
        pub setup: Option<String>,
    }
}
