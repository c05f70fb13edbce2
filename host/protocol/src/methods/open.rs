//! Methods that open a view in the clients with a screen. Each checks its request and publishes an event.

use super::{DiffLayer, WhichWorkspace};
use crate::{PaneId, PaneRef};

wire! {
    /// Focuses and zooms a pane.
    pub struct AttachPane {
        pub pane: Option<PaneRef>,
    }

    /// Shows a file of a workspace.
    pub struct FilesOpen {
        #[serde(flatten)]
        pub which: WhichWorkspace,
        /// Absolute, or from the workspace's folder.
        pub path: String,
        /// Accepted for other hosts' clients. A view always lies over the panes.
        pub target: Option<ViewPlacement>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum ViewPlacement {
        Preview,
        Pane,
        Tab,
    }

    /// Shows the tree of a workspace's files, with one selected.
    pub struct FilesReveal {
        #[serde(flatten)]
        pub which: WhichWorkspace,
        pub path: String,
    }

    /// Shows a workspace's branches and commits.
    pub struct GitOpen {
        #[serde(flatten)]
        pub which: WhichWorkspace,
    }

    /// Shows the running agents, with their tokens and cost.
    pub struct MissionOpen {
        #[serde(flatten)]
        pub which: WhichWorkspace,
    }

    /// Shows a workspace's changes, at one file or at the first.
    ///
    /// It publishes `ui.open`, and succeeds with no client attached, as the other methods that show a view
    /// do.
    pub struct DiffOpen {
        #[serde(flatten)]
        pub which: WhichWorkspace,
        pub path: Option<String>,
        pub layer: Option<DiffLayer>,
        pub view: Option<DiffView>,
        /// Accepted for other hosts' clients. A view always lies over the panes.
        pub placement: Option<ViewPlacement>,
    }

    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "lowercase")]
    pub enum DiffView {
        /// Side by side in a wide terminal.
        #[default]
        Auto,
        Split,
        Stack,
    }

    pub struct DiffOpened {
        /// The pane that the view lies over.
        pub pane: PaneId,
        /// Null if nothing has changed.
        pub path: Option<String>,
        pub layer: Option<DiffLayer>,
    }

    /// Moves the cursor in every open view of changes.
    pub struct DiffNavigate {
        pub pane: Option<PaneRef>,
        pub action: DiffMove,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum DiffMove {
        Next,
        Previous,
        NextLine,
        PreviousLine,
        NextFile,
        PreviousFile,
        NextHunk,
        PreviousHunk,
        NextNote,
        PreviousNote,
        Top,
        Bottom,
    }

    /// The data of a `ui.open` event.
    pub struct ViewRequest {
        pub view: View,
        pub workspace_id: String,
        /// For `files` from the workspace's folder, for `diff` from the repository's.
        pub path: Option<String>,
        pub layer: Option<DiffLayer>,
        /// The file is only to be selected in the tree.
        pub reveal: bool,
        pub diff_view: DiffView,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum View {
        Files,
        Git,
        Diff,
        Mission,
    }
}
