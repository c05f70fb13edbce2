//! Looking at panes, typing into them, and waiting for their output.

use super::ProcessScan;
use crate::{PaneId, PaneRef, Position};

wire! {
    /// Lists the panes of the active tab.
    pub struct PaneList {}

    pub struct Panes {
        pub panes: Vec<PaneRow>,
    }

    pub struct PaneRow {
        #[serde(flatten)]
        pub status: PaneCondition,
        pub focused: bool,
        pub cwd: String,
        pub module: Option<String>,
    }

    /// Gives a pane's place, command and status.
    pub struct PaneGet {
        pub pane: Option<PaneRef>,
    }

    /// Gives the focused pane.
    pub struct PaneCurrent {}

    pub struct PaneDetail {
        #[serde(flatten)]
        pub row: PaneRow,
        pub workspace: Position,
        pub workspace_id: String,
        pub tab: Position,
        pub tab_id: String,
        pub terminal_id: String,
        pub name: Option<String>,
        pub command: String,
    }

    /// Gives a pane's status and the size of its scrollback.
    pub struct PaneStatus {
        pub pane: Option<PaneRef>,
    }

    pub struct PaneCondition {
        pub pane: PaneId,
        pub agent: String,
        pub status: String,
        pub authority: String,
        pub state_source: String,
        /// Always 0: each client scrolls by itself.
        pub scroll_offset: u64,
        pub history_rows: u64,
        pub history_budget_bytes: u64,
        pub history_bytes: u64,
        /// False if the pane's holder could not tell.
        pub history_exact: bool,
    }

    /// Names the programs that run in a pane, without their arguments.
    pub struct PaneProcesses {
        pub pane: Option<PaneRef>,
    }

    pub struct ProcessesOfPane {
        pub pane: PaneId,
        pub terminal_id: String,
        #[serde(flatten)]
        pub scan: ProcessScan,
    }

    /// Types a command and Enter.
    ///
    /// Where an agent runs, it is a prompt, as for `agent.send`.
    pub struct PaneRun {
        pub pane: Option<PaneRef>,
        pub command: String,
    }

    /// Types text as it is, or pastes it.
    pub struct PaneSendInput {
        pub pane: Option<PaneRef>,
        pub text: String,
        #[serde(default)]
        pub paste: bool,
    }

    /// Waits until the screen shows some text, which may be there already.
    pub struct WaitOutput {
        pub pane: String,
        pub r#match: String,
        pub timeout_s: Option<f64>,
    }

    pub struct AwaitedOutput {
        pub matched: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub pane: Option<PaneId>,
    }
}
