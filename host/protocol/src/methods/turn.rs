//! What an agent did to the files, turn by turn.

use super::TurnOutcome;
use crate::{PaneId, PaneRef};

wire! {
    /// Lists a pane's turns, oldest first. The last may still run.
    ///
    /// A checkpoint is a Git tree of the worktree as it is on the disk, taken before and after each turn. It
    /// has untracked files, and neither ignored ones nor nested repositories. Changes to a file marked
    /// assume-unchanged are not seen.
    #[serde(deny_unknown_fields)]
    pub struct TurnList {
        pub pane: PaneRef,
        /// Only those with a higher number.
        pub after: Option<u32>,
    }

    pub struct Turns {
        pub turns: Vec<TurnRow>,
        pub truncated: bool,
    }

    pub struct TurnRow {
        /// From 1.
        pub turn: u32,
        pub prompt: Option<String>,
        /// Null while it runs, and where nothing says how it ended.
        pub outcome: Option<TurnOutcome>,
        /// From the top of the worktree.
        pub files: Vec<String>,
        /// What its checkpoints leave out, such as large files.
        pub skipped: Vec<String>,
        /// Why it has no checkpoints.
        pub problem: Option<String>,
        pub undone: bool,
        pub started_ms: u64,
        pub ended_ms: Option<u64>,
    }

    /// Gives what one turn changed, or else all since the pane's branch left its base, committed or not.
    ///
    /// For an agent that works on the base itself, it counts from its first turn.
    #[serde(deny_unknown_fields)]
    pub struct TurnChanges {
        pub pane: PaneRef,
        pub turn: Option<u32>,
        /// The `next` of an earlier reply. Only the patch goes on.
        pub next: Option<String>,
    }

    pub struct ChangeSet {
        pub files: Vec<ChangedFile>,
        pub patch: String,
        /// The branch that it is compared with.
        pub base: Option<String>,
        pub skipped: Vec<String>,
        /// Not all files are listed, or the patch has ended early.
        pub truncated: bool,
        /// Set if more of the patch is to be had.
        pub next: Option<String>,
    }

    pub struct ChangedFile {
        pub path: String,
        pub change: FileChange,
        /// Of one that was renamed.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub from: Option<String>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum FileChange {
        Added,
        Modified,
        Deleted,
        Renamed,
    }

    /// Puts the files back as before a turn, and keeps what others changed since. If any file cannot have both, none changes.
    ///
    /// It also keeps what the turn merged in from the base, and what Git's filters drop from a file. A file
    /// also stands in the way if it changed while two agents worked there at once, or was moved in from where
    /// no checkpoint looks and may be the only copy. An ignored file that the turn deleted is named, and does
    /// not come back. The agent is told with the next prompt that hive sends, or through its hooks.
    #[serde(deny_unknown_fields)]
    pub struct TurnUndo {
        pub pane: PaneRef,
        /// It and the later ones. Without it, the last that is not undone.
        pub turn: Option<u32>,
        /// Leaves such files as they are, and changes the rest.
        #[serde(default)]
        pub partial: bool,
    }

    /// Takes back the last undo, by the same rules.
    #[serde(deny_unknown_fields)]
    pub struct TurnRedo {
        pub pane: PaneRef,
        #[serde(default)]
        pub partial: bool,
    }

    pub struct Rewound {
        pub turns: Vec<u32>,
        pub files: Vec<String>,
        /// Left as they are.
        pub skipped: Vec<String>,
    }

    /// An agent's work since its branch left its base.
    #[derive(Default)]
    pub struct WorkTally {
        pub files: usize,
        pub added: u64,
        pub removed: u64,
        /// The agents in other worktrees whose work would not merge with it.
        pub conflicts: Vec<WorkConflict>,
    }

    pub struct WorkConflict {
        pub pane: PaneId,
        /// The first of them.
        pub files: Vec<String>,
    }
}

impl TurnRow {
    /// In a word, for a person.
    pub fn standing(&self) -> &'static str {
        match self.outcome {
            _ if self.undone => "undone",
            Some(outcome) => outcome.as_str(),
            None if self.ended_ms.is_some() => "ended",
            None => "runs",
        }
    }
}
