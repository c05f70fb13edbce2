use super::WhichTab;
pub use crate::tree::{Axis, Branch, Direction, Rect, Tree};
use crate::{PaneId, PaneRef, Position};

wire! {
    /// Opens a shell beside a pane, in that pane's folder.
    pub struct PaneSplit {
        pub pane: Option<PaneRef>,
        #[serde(default)]
        pub direction: SplitDirection,
        /// True unless given.
        pub focus: Option<bool>,
    }

    #[derive(Copy, Default)]
    #[serde(rename_all = "lowercase")]
    pub enum SplitDirection {
        /// Across the longer side.
        #[default]
        Auto,
        Right,
        Down,
        /// The same as `down`.
        Stack,
    }

    pub struct PanePlace {
        pub pane: PaneId,
        pub workspace: Position,
        pub tab: Position,
    }

    /// Focuses a pane, with its tab and workspace. Its result counts as seen.
    pub struct PaneFocus {
        pub pane: Option<PaneRef>,
    }

    /// Focuses the neighbour of a pane.
    pub struct PaneFocusDirection {
        pub pane: Option<PaneRef>,
        pub direction: Direction,
    }

    pub struct ThePane {
        pub pane: PaneId,
    }

    /// Names the pane that lies next to one.
    pub struct PaneNeighbor {
        pub pane: Option<PaneRef>,
        pub direction: Direction,
    }

    pub struct Neighbor {
        pub pane: PaneId,
        pub neighbor: Option<PaneId>,
    }

    /// Says which edges of its tab a pane touches.
    pub struct PaneEdges {
        pub pane: Option<PaneRef>,
    }

    pub struct TouchedEdges {
        pub pane: PaneId,
        pub edges: Edges,
    }

    pub struct Edges {
        pub left: bool,
        pub right: bool,
        pub top: bool,
        pub bottom: bool,
    }

    /// Gives a pane's rectangle and its tab's tree.
    pub struct PaneLayout {
        pub pane: Option<PaneRef>,
    }

    pub struct PaneGeometry {
        #[serde(flatten)]
        pub place: PanePlace,
        pub logical_size: LogicalSize,
        pub rect: Rect,
        pub tree: Tree,
    }

    pub struct LogicalSize {
        pub width: u32,
        pub height: u32,
    }

    /// Pushes one border of a pane outwards, by 1 to 1000 cells of a 120x40 tab.
    pub struct PaneResize {
        pub pane: Option<PaneRef>,
        pub direction: Direction,
        pub cells: Option<u32>,
    }

    /// Moves a pane into another tab of its workspace, into a new one, or beside another pane.
    pub struct PaneMove {
        pub pane: Option<PaneRef>,
        pub tab: Option<Position>,
        #[serde(default)]
        pub new_tab: bool,
        /// A pane in another tab, of any workspace.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub beside: Option<PaneRef>,
    }

    /// Lets two panes of one tab change places.
    pub struct PaneSwap {
        pub pane: Option<PaneRef>,
        pub with: PaneRef,
    }

    pub struct PanesSwapped {
        pub pane: PaneId,
        pub with: PaneId,
    }

    /// Lets a pane fill its tab. Without `enabled`, it toggles.
    pub struct PaneZoom {
        pub pane: Option<PaneRef>,
        pub enabled: Option<bool>,
    }

    pub struct Zoom {
        pub pane: PaneId,
        pub enabled: bool,
    }

    /// Names a pane. An empty name clears it.
    pub struct PaneRename {
        pub pane: Option<PaneRef>,
        pub name: String,
    }

    pub struct PaneName {
        pub pane: PaneId,
        pub name: Option<String>,
    }

    /// Gives a tab's tree.
    pub struct LayoutExport {
        #[serde(flatten)]
        pub which: WhichTab,
    }

    pub struct TabPlace {
        pub workspace: Position,
        pub tab: Position,
    }

    pub struct TabLayout {
        #[serde(flatten)]
        pub place: TabPlace,
        pub focus: PaneId,
        pub tree: Tree,
    }

    /// Replaces a tab's tree by one that names each of its panes once.
    pub struct LayoutApply {
        #[serde(flatten)]
        pub which: WhichTab,
        pub tree: Tree,
        pub focus: Option<PaneId>,
    }

    /// Sets the share of the first half of the split at `path`.
    pub struct LayoutSetSplitRatio {
        #[serde(flatten)]
        pub which: WhichTab,
        #[serde(default)]
        pub path: Vec<Branch>,
        pub ratio: f64,
    }

    pub struct SplitRatio {
        #[serde(flatten)]
        pub place: TabPlace,
        pub ratio: f64,
    }
}
