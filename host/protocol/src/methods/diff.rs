use super::WhichWorkspace;
use crate::PaneRef;

wire! {
    #[derive(Copy, Eq, Hash)]
    #[serde(rename_all = "lowercase")]
    pub enum DiffLayer {
        Staged,
        Worktree,
        Untracked,
        Conflict,
        /// The one layer of a pane's changes.
        Work,
    }

    /// What a workspace has not committed, or else a pane's changes as `turn.changes` has them.
    #[derive(Default)]
    pub struct WhichDiff {
        #[serde(flatten)]
        pub workspace: WhichWorkspace,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub pane: Option<PaneRef>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub turn: Option<u32>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum DiffStatus {
        Added,
        Modified,
        Deleted,
        Renamed,
        Copied,
        TypeChanged,
        Untracked,
        Conflict,
    }

    /// Reads a workspace's changes, and moves its review notes with them.
    pub struct DiffRefresh {
        #[serde(flatten)]
        pub which: WhichDiff,
    }

    pub struct DiffRefreshed {
        /// Always `complete`.
        pub refresh: String,
        /// Grows with each refresh.
        pub generation: u32,
    }

    /// Lists the changed files.
    pub struct DiffList {
        #[serde(flatten)]
        pub which: WhichDiff,
        pub layer: Option<DiffLayer>,
    }

    pub struct DiffFiles {
        pub files: Vec<DiffFile>,
        /// False, since the reply waits for Git.
        pub refreshing: bool,
        pub truncated: bool,
    }

    pub struct DiffFile {
        /// From the repository's root.
        pub path: String,
        pub old_path: Option<String>,
        pub layer: DiffLayer,
        pub status: DiffStatus,
        /// Null for a file that is binary or too large to count.
        pub additions: Option<u64>,
        pub deletions: Option<u64>,
        pub binary: bool,
        /// How many of its notes are not resolved.
        pub notes: usize,
        /// False, since no method marks a file as viewed.
        pub viewed: bool,
        /// Changes when the file does.
        pub fingerprint: String,
    }

    /// Gives the hunks of one changed file.
    pub struct DiffGet {
        #[serde(flatten)]
        pub which: WhichDiff,
        pub path: String,
        /// Needed when the path is in several layers.
        pub layer: Option<DiffLayer>,
        #[serde(default)]
        pub include_patch: bool,
    }

    pub struct FileDiff {
        #[serde(flatten)]
        pub file: DiffFile,
        pub hunks: Vec<Hunk>,
        pub truncated: bool,
    }

    pub struct Hunk {
        pub header: String,
        pub old_start: u32,
        pub new_start: u32,
        /// Null without `include_patch`.
        pub lines: Option<Vec<HunkLine>>,
    }

    pub struct HunkLine {
        pub kind: HunkLineKind,
        pub old_line: Option<u32>,
        pub new_line: Option<u32>,
        pub text: String,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum HunkLineKind {
        Context,
        Addition,
        Deletion,
    }
}
