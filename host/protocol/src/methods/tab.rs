use super::WhichWorkspace;
use crate::{PaneId, Position};

wire! {
    /// A tab by its position in a workspace or by its id, never both. With neither, the active one.
    #[derive(Default)]
    pub struct WhichTab {
        #[serde(flatten)]
        pub workspace: WhichWorkspace,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub tab: Option<Position>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub tab_id: Option<String>,
    }

    /// Lists the tabs of a workspace.
    pub struct TabList {
        #[serde(flatten)]
        pub which: WhichWorkspace,
    }

    pub struct Tabs {
        pub tabs: Vec<TabRow>,
    }

    pub struct TabRow {
        pub tab: Position,
        pub tab_id: String,
        pub active: bool,
        pub name: Option<String>,
        pub kind: String,
    }

    /// Describes a tab.
    pub struct TabGet {
        #[serde(flatten)]
        pub which: WhichTab,
    }

    pub struct TabDetail {
        #[serde(flatten)]
        pub row: TabRow,
        pub workspace: Position,
        pub workspace_id: String,
        pub focus: PaneId,
        pub panes: Vec<PaneId>,
    }

    /// Adds a tab with a shell to a workspace, and focuses it.
    pub struct TabNew {
        #[serde(flatten)]
        pub which: WhichWorkspace,
    }

    pub struct NewTab {
        pub tab: Position,
    }

    /// Makes a tab the active one.
    pub struct TabFocus {
        #[serde(flatten)]
        pub which: WhichTab,
    }

    /// Closes a tab and its panes.
    pub struct TabClose {
        #[serde(flatten)]
        pub which: WhichTab,
    }

    /// Gives a tab a name of up to 40 characters. An empty one clears it.
    pub struct TabRename {
        #[serde(flatten)]
        pub which: WhichTab,
        pub name: String,
    }

    /// Moves a tab to the position `to`, or one place in `direction`.
    pub struct TabMove {
        #[serde(flatten)]
        pub which: WhichTab,
        pub to: Option<Position>,
        pub direction: Option<Sideways>,
    }

    #[derive(Copy)]
    #[serde(rename_all = "lowercase")]
    pub enum Sideways {
        Left,
        Right,
    }

    pub struct TabMoved {
        pub from: Position,
        pub to: Position,
        /// The position of the active tab afterwards.
        pub active: Position,
    }

    /// Lets two tabs of one workspace change places.
    pub struct TabSwap {
        #[serde(flatten)]
        pub which: WhichTab,
        pub with: Option<Position>,
        pub with_id: Option<String>,
    }

    pub struct TabsSwapped {
        pub tab: Position,
        pub with: Position,
        pub active: Position,
    }
}
