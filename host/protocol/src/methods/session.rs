use super::{Exit, Tree};
use crate::PaneId;

wire! {
    /// Gives every workspace, tab and pane as of `event_sequence`. The `state.*` events that follow it keep
    /// it current.
    ///
    /// It does not page.
    #[serde(deny_unknown_fields)]
    pub struct SessionSnapshot {}

    pub struct Snapshot {
        pub protocol: ProtocolVersion,
        pub session: String,
        pub server_generation: String,
        pub event_sequence: u64,
        pub workspaces: Vec<WorkspaceSnapshot>,
    }

    pub struct ProtocolVersion {
        pub name: String,
        pub major: u32,
        pub minor: u32,
    }

    pub struct WorkspaceSnapshot {
        /// Counted from 1.
        pub index: usize,
        pub workspace_id: String,
        pub name: String,
        pub cwd: String,
        pub branch: Option<String>,
        pub pinned: bool,
        pub active: bool,
        pub tabs: Vec<TabSnapshot>,
    }

    pub struct TabSnapshot {
        /// Counted from 1.
        pub index: usize,
        pub tab_id: String,
        pub name: Option<String>,
        pub kind: String,
        pub active: bool,
        pub tree: Tree,
        pub zoomed: bool,
        pub panes: Vec<PaneSnapshot>,
    }

    pub struct PaneSnapshot {
        #[serde(flatten)]
        pub facts: PaneFacts,
        pub kind: String,
        /// Whether it has the focus within its tab.
        pub focused: bool,
        pub content_revision: u64,
    }

    /// The data of a `state.pane` event.
    pub struct PaneFacts {
        pub pane_id: PaneId,
        pub name: Option<String>,
        pub cwd: String,
        pub terminal_id: String,
        pub root_process: Option<RootProcess>,
        /// For a pane without an agent, the name of its command.
        pub agent: String,
        /// `unknown` for a pane without a running agent.
        pub agent_status: String,
        pub agent_authority: String,
        pub agent_session: Option<String>,
        pub exit: Option<Exit>,
        /// Whether it comes back after a reboot.
        #[serde(default)]
        pub restore: bool,
    }

    pub struct RootProcess {
        pub pid: u32,
        /// Tells this process from a later one with the same pid.
        pub start_marker: Option<String>,
    }
}

impl Default for ProtocolVersion {
    fn default() -> ProtocolVersion {
        ProtocolVersion { name: "luvus-uhp".to_owned(), major: 1, minor: 0 }
    }
}
