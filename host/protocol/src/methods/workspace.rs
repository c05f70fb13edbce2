use crate::Position;

wire! {
    /// A workspace by its position or its id, never both. With neither, the active one.
    #[derive(Default)]
    pub struct WhichWorkspace {
        #[serde(alias = "node", skip_serializing_if = "Option::is_none")]
        pub workspace: Option<Position>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub workspace_id: Option<String>,
    }

    /// Lists the workspaces.
    pub struct WorkspaceList {}

    pub struct Workspaces {
        pub workspaces: Vec<WorkspaceRow>,
    }

    pub struct WorkspaceRow {
        pub workspace: Position,
        pub workspace_id: String,
        pub name: String,
        pub cwd: String,
        /// The folder of its focused pane.
        pub terminal_cwd: String,
        pub pinned: bool,
        /// Its place in a list that shows pinned workspaces first.
        pub display_position: Position,
        pub active: bool,
        pub tabs: usize,
    }

    /// Describes a workspace.
    pub struct WorkspaceGet {
        #[serde(flatten)]
        pub which: WhichWorkspace,
    }

    pub struct WorkspaceDetail {
        #[serde(flatten)]
        pub row: WorkspaceRow,
        #[serde(flatten)]
        pub metadata: WorkspaceMetadata,
        pub active_tab: Position,
    }

    #[derive(Default)]
    pub struct WorkspaceMetadata {
        pub branch: Option<String>,
        pub ahead: Option<u32>,
        pub behind: Option<u32>,
    }

    /// Says what a workspace's branch is, in place of what its folder shows.
    pub struct WorkspaceReportMetadata {
        #[serde(flatten)]
        pub which: WhichWorkspace,
        #[serde(flatten)]
        pub metadata: WorkspaceMetadata,
    }

    /// Opens a folder as a workspace with a shell. One that is open already is only focused.
    pub struct WorkspaceOpen {
        pub path: String,
        /// True unless given.
        pub focus: Option<bool>,
    }

    /// Adds a workspace with a shell, in `path` or else in the focused pane's folder.
    pub struct WorkspaceNew {
        pub path: Option<String>,
        /// True unless given.
        pub focus: Option<bool>,
    }

    pub struct ActiveWorkspace {
        pub workspace: Position,
    }

    /// Makes a workspace the active one.
    pub struct WorkspaceFocus {
        #[serde(flatten)]
        pub which: WhichWorkspace,
    }

    /// Closes a workspace and its panes. In place of the last one, a shell opens in the home folder.
    pub struct WorkspaceClose {
        #[serde(flatten)]
        pub which: WhichWorkspace,
    }

    /// Gives a workspace a name of 1 to 40 characters.
    pub struct WorkspaceRename {
        #[serde(flatten)]
        pub which: WhichWorkspace,
        pub name: String,
    }

    /// Pins a workspace to the top of the list, or unpins it.
    pub struct WorkspacePin {
        #[serde(flatten)]
        pub which: WhichWorkspace,
        pub pinned: bool,
    }

    /// Moves a workspace to another position.
    pub struct WorkspaceMove {
        #[serde(flatten)]
        pub which: WhichWorkspace,
        pub to: Position,
    }

    pub struct WorkspaceMoved {
        pub workspace: Position,
        pub to: Position,
    }

    /// Moves several workspaces together, so that the first of them is at `to`.
    pub struct WorkspaceMoveBlock {
        pub workspaces: Option<Vec<Position>>,
        pub workspace_ids: Option<Vec<String>>,
        pub to: Position,
    }

    pub struct BlockMoved {
        pub workspaces: Vec<usize>,
        pub positions: Vec<usize>,
    }

    /// The older name of `workspace.list`.
    pub struct NodeList(pub WorkspaceList);
    /// The older name of `workspace.new`.
    pub struct NodeNew(pub WorkspaceNew);
    /// The older name of `workspace.open`.
    pub struct NodeOpen(pub WorkspaceOpen);
    /// The older name of `workspace.focus`.
    pub struct NodeFocus(pub WorkspaceFocus);
    /// The older name of `workspace.rename`.
    pub struct NodeRename(pub WorkspaceRename);
    /// The older name of `workspace.pin`.
    pub struct NodePin(pub WorkspacePin);
    /// The older name of `workspace.close`.
    pub struct NodeClose(pub WorkspaceClose);
}
