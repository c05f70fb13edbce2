use super::{Delivery, DiffLayer, WhichDiff};
use crate::{PaneId, PaneRef};

wire! {
    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "lowercase")]
    pub enum NoteKind {
        Question,
        #[default]
        Issue,
        Suggestion,
        Praise,
    }

    /// An `outdated` note's lines have changed; an `orphaned` one's file has left the diff.
    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum NoteState {
        Open,
        Resolved,
        Outdated,
        Orphaned,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum DiffSide {
        Old,
        New,
    }

    pub struct ReviewNote {
        pub id: String,
        /// The same for all notes of one worktree.
        pub review: String,
        pub author: String,
        pub kind: NoteKind,
        pub body: String,
        pub state: NoteState,
        pub path: String,
        pub layer: DiffLayer,
        pub side: DiffSide,
        pub start_line: u32,
        pub end_line: u32,
        /// From 1; grows when it is edited, resolved or reopened.
        pub revision: u64,
        pub deliveries: Vec<NoteDelivery>,
        pub created_at_ms: u64,
        pub updated_at_ms: u64,
    }

    pub struct NoteDelivery {
        pub pane: PaneId,
        pub revision: u64,
        pub at_ms: u64,
    }

    /// A note on lines that the diff shows, from exactly one of `old_line` and `new_line`.
    pub struct NoteDraft {
        pub file: String,
        pub layer: Option<DiffLayer>,
        pub old_line: Option<u32>,
        pub new_line: Option<u32>,
        pub end_line: Option<u32>,
        /// Up to 8 KiB.
        pub body: String,
        pub kind: Option<NoteKind>,
        /// `user` unless given.
        pub author: Option<String>,
    }

    /// Adds a review note.
    pub struct DiffNoteAdd {
        #[serde(flatten)]
        pub which: WhichDiff,
        #[serde(flatten)]
        pub draft: NoteDraft,
    }

    pub struct OneNote {
        pub note: ReviewNote,
    }

    /// Adds several notes, all or none.
    pub struct DiffNoteApply {
        #[serde(flatten)]
        pub which: WhichDiff,
        pub notes: Vec<NoteDraft>,
    }

    pub struct ReviewNotes {
        pub notes: Vec<ReviewNote>,
        pub truncated: bool,
    }

    /// Lists a workspace's notes, oldest first.
    ///
    /// A note follows its lines when they move, are staged, or their file is renamed. It is `outdated` when
    /// the diff has its file but not its lines, and `orphaned` while its file has left the diff.
    pub struct DiffNoteList {
        #[serde(flatten)]
        pub which: WhichDiff,
        pub file: Option<String>,
        pub state: Option<NoteState>,
    }

    /// Replaces a note's text.
    pub struct DiffNoteEdit {
        pub id: String,
        pub body: String,
    }

    /// Marks a note as dealt with.
    pub struct DiffNoteResolve {
        pub id: String,
    }

    /// Takes back a note's resolution.
    pub struct DiffNoteReopen {
        pub id: String,
    }

    /// Deletes a note.
    pub struct DiffNoteRemove {
        pub id: String,
    }

    /// Sends notes to an agent as one prompt: those in `ids`, or all the open ones of a workspace.
    pub struct DiffNoteSend {
        #[serde(flatten)]
        pub which: WhichDiff,
        pub to: PaneRef,
        pub ids: Option<Vec<String>>,
        #[serde(default)]
        pub all_open: bool,
    }

    pub struct NotesSent {
        pub pane: PaneId,
        pub ids: Vec<String>,
        pub delivery: Delivery,
    }
}
