use super::WhichWorkspace;

wire! {
    /// What has changed in a workspace's repository.
    ///
    /// Nothing is cached: each request of `git.*`, `diff.*` and `files.*` asks Git again, with the caller's
    /// environment less variables such as `GIT_DIR`. Hooks, `fsmonitor`, external diff programs and text
    /// conversions are off, and Git never asks for a password. Bytes of a name that are not UTF-8 are written
    /// as `\xNN`.
    ///
    /// An agent can write its worktree's Git data, so no program that is named there runs. A rewritten `.git`
    /// or `commondir` file is not followed, and submodules are read without their own config. A setting that
    /// can run a program fails the request if it stands in a linked worktree's own config, or in that of a
    /// repository inside a worktree that hive made.
    pub struct GitStatus {
        #[serde(flatten)]
        pub which: WhichWorkspace,
    }

    #[derive(Default)]
    pub struct RepositoryStatus {
        /// Null on a detached head.
        pub branch: Option<String>,
        pub upstream: Option<String>,
        pub ahead: u32,
        pub behind: u32,
        pub staged: Vec<ChangedPath>,
        /// A path in conflict is here, with the code `U`.
        pub unstaged: Vec<ChangedPath>,
        pub untracked: Vec<String>,
        pub stashes: Vec<String>,
        pub truncated: bool,
    }

    pub struct ChangedPath {
        /// Git's letter, such as `M`, `A`, `D` or `R`.
        pub code: String,
        pub path: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub old_path: Option<String>,
    }

    /// Lists the local branches, the latest commit first.
    pub struct GitBranches {
        #[serde(flatten)]
        pub which: WhichWorkspace,
    }

    pub struct Branches {
        pub branches: Vec<BranchRow>,
        pub truncated: bool,
    }

    pub struct BranchRow {
        pub name: String,
        /// Whether it is checked out here.
        pub head: bool,
        pub ahead: u32,
        pub behind: u32,
        pub subject: String,
    }

    /// Lists the latest commits.
    pub struct GitLog {
        #[serde(flatten)]
        pub which: WhichWorkspace,
        /// 30 unless given.
        pub n: Option<u32>,
    }

    pub struct Commits {
        pub commits: Vec<CommitRow>,
        pub truncated: bool,
    }

    pub struct CommitRow {
        pub sha: String,
        pub subject: String,
        pub author: String,
        /// As in "2 hours ago".
        pub when: String,
        pub refs: String,
    }
}
