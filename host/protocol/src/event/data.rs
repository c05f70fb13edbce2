//! What events carry, where no method has a type for it.

use crate::methods::{AgentStatus, RunStatus, TerminalIdentity, WorkerMode};
use crate::tree::Tree;
use crate::{PaneId, Position};

wire! {
    pub struct AgentStatusChange {
        pub pane: PaneId,
        /// `unknown` too where no agent runs.
        pub status: AgentStatus,
        /// The agent's id, or else the pane's command.
        pub agent: String,
        pub cwd: String,
        /// The workspace's name.
        pub project: Option<String>,
        pub branch: Option<String>,
        /// Where `agent` comes from.
        pub authority: String,
        /// Where `status` comes from.
        pub state_source: String,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum ReleaseReason {
        Released,
        Expired,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum TabMoveMode {
        Swap,
    }

    pub struct SessionState {
        pub workspace_ids: Vec<String>,
        pub active_workspace_id: Option<String>,
    }

    pub struct WorkspaceState {
        pub workspace_id: String,
        pub name: String,
        pub cwd: String,
        pub branch: Option<String>,
        pub pinned: bool,
        pub tab_ids: Vec<String>,
        pub active_tab_id: Option<String>,
    }

    pub struct TabState {
        pub tab_id: String,
        pub name: Option<String>,
        pub tree: Tree,
        pub focus: PaneId,
        pub zoomed: bool,
    }

    pub struct TabMovement {
        pub workspace: Position,
        pub from: Position,
        pub to: Position,
        pub active: Position,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub mode: Option<TabMoveMode>,
    }

    pub struct TerminalEvent<Detail = NoDetail> {
        #[serde(flatten)]
        pub identity: TerminalIdentity,
        pub content_revision: u64,
        /// Counted from 1.
        pub workspace: Option<usize>,
        /// Counted from 1.
        pub tab: Option<usize>,
        pub detail: Detail,
    }

    pub struct NoDetail {}

    pub struct TerminalLabel {
        pub label: Option<String>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum ResyncReason {
        SubscriberOverflow,
    }

    pub struct StartedTask {
        pub id: String,
        pub pane: PaneId,
        pub mode: WorkerMode,
        pub cwd: String,
        pub worktree: Option<String>,
        pub branch: Option<String>,
        pub workspace_id: Option<String>,
        pub tab_id: Option<String>,
    }

    #[serde(untagged)]
    pub enum ReleasedLeases {
        One { id: String },
        OfPane { pane: PaneId, leases: Vec<String> },
    }

    pub struct RunProgress {
        pub automation_id: String,
        pub run_id: String,
        /// Whole seconds since 1970.
        pub scheduled_at: i64,
        pub status: RunStatus,
    }
}
