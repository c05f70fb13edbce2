//! `terminal.backend.*`. Workspaces and tabs are integers from 1 here, and pane ids are strings only.

use super::RootProcess;
use crate::PaneId;

/// Parameters that begin with a locator's fields. `serde(flatten)` would let unknown fields through.
macro_rules! located {
    ($($(#[$doc:meta])* pub struct $name:ident { $($fields:tt)* })*) => {$(
        wire! {
            $(#[$doc])*
            #[serde(deny_unknown_fields)]
            pub struct $name {
                pub server_generation: String,
                pub terminal_id: String,
                pub pane_id: String,
                pub expected_root: Option<ExpectedRoot>,
                $($fields)*
            }
        }

        impl $name {
            pub fn locator(&self) -> Locator {
                Locator {
                    server_generation: self.server_generation.clone(),
                    terminal_id: self.terminal_id.clone(),
                    pane_id: self.pane_id.clone(),
                    expected_root: self.expected_root.clone(),
                }
            }
        }
    )*};
}

located! {
    /// Names one terminal for as long as it lives, and never a later one.
    pub struct Locator {}

    /// Says whether a terminal's program still runs.
    pub struct BackendValidate {}

    /// Names the programs that run in a terminal, without their arguments.
    pub struct BackendProcesses {}

    /// Reads the last 1 to 300 lines of a terminal.
    pub struct BackendCapture {
        pub mode: CaptureMode,
        pub lines: u32,
        /// Keeps colours and styles.
        pub ansi: bool,
    }

    /// Streams a whole capture whenever the terminal's content changes.
    pub struct BackendObserve {
        pub mode: Option<CaptureMode>,
        pub lines: Option<u32>,
        pub ansi: Option<bool>,
    }

    /// Streams as `terminal.backend.observe` does, and takes input frames. A terminal has one at a time.
    pub struct BackendControl {
        pub mode: Option<CaptureMode>,
        pub lines: Option<u32>,
        pub ansi: Option<bool>,
    }

    /// Types text as it is, without Enter.
    pub struct BackendTypeLiteral {
        pub text: String,
    }

    /// Pastes text and presses Enter, as one write. Where an agent runs, it is a prompt, as for `agent.send`.
    pub struct BackendSubmitText {
        pub text: String,
    }

    /// Presses one named key.
    pub struct BackendSendKey {
        pub key: String,
    }

    /// Sets a terminal's label. An empty title clears it.
    pub struct BackendSetTitle {
        pub title: String,
    }

    /// Publishes `pane.notified`, for clients to show.
    pub struct BackendNotify {
        pub title: String,
        pub body: String,
    }

    /// Ends a terminal and every process in it.
    pub struct BackendClose {}

    /// Waits until the terminal's content is newer than `after_revision`.
    ///
    /// `content_revision` follows the screen's text, cursor, title and modes. A change of colour alone may
    /// not move it.
    pub struct BackendWaitChange {
        pub after_revision: u64,
        pub timeout_ms: u64,
    }

    /// Waits until a screen newer than `after_revision` shows the text.
    pub struct BackendWaitOutput {
        pub after_revision: u64,
        pub timeout_ms: u64,
        pub r#match: String,
    }
}

wire! {
    #[serde(deny_unknown_fields)]
    pub struct ExpectedRoot {
        pub pid: u32,
        pub start_marker: Option<String>,
    }

    /// Lists the terminals whose programs run.
    ///
    /// A pane stays after its program ends, so that its last screen can be read, but it leaves this list and
    /// answers `terminal_gone`.
    #[serde(deny_unknown_fields)]
    pub struct BackendInventory {}

    /// Lists the terminals whose programs run, as of `event_sequence`.
    #[serde(deny_unknown_fields)]
    pub struct BackendSnapshot {}

    /// Streams the `terminal.*` events.
    #[serde(deny_unknown_fields)]
    pub struct BackendSubscribe {
        pub after_sequence: Option<u64>,
    }

    /// Starts a command, or a shell, in a new terminal of 80 by 24.
    ///
    /// It closes a second after its program exits, unless that was an agent or a signal ended it.
    #[serde(deny_unknown_fields)]
    pub struct BackendCreate {
        pub cwd: String,
        pub placement: TerminalPlacement,
        pub focus: bool,
        pub command: Option<Vec<String>>,
        pub label: Option<String>,
        /// Whether it comes back after a reboot, as it does by default.
        pub restore: Option<bool>,
    }

    #[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
    pub enum TerminalPlacement {
        Workspace {},
        Sibling { of_terminal: Locator },
    }

    pub struct CreatedTerminal {
        #[serde(flatten)]
        pub action: TerminalAction,
        #[serde(flatten)]
        pub identity: TerminalIdentity,
        pub placement: PlacedTerminal,
        pub cwd: String,
        pub root_process: RootProcess,
        #[serde(default)]
        pub restore: bool,
    }

    pub struct PlacedTerminal {
        pub kind: String,
        pub workspace: usize,
        pub tab: usize,
    }

    pub struct TerminalIdentity {
        pub server_generation: String,
        pub terminal_id: String,
        pub pane_id: PaneId,
    }

    pub struct TerminalInventory {
        pub server_generation: String,
        pub terminals: Vec<TerminalRow>,
        pub truncated: bool,
    }

    pub struct TerminalSnapshot {
        #[serde(flatten)]
        pub inventory: TerminalInventory,
        pub event_sequence: u64,
    }

    pub struct TerminalRow {
        pub terminal_id: String,
        pub pane_id: PaneId,
        pub workspace: TerminalWorkspace,
        pub tab: TerminalTab,
        pub cwd: String,
        pub root_process: RootProcess,
        pub content_revision: u64,
        pub terminal_title: Option<String>,
        pub label: Option<String>,
        #[serde(default)]
        pub restore: bool,
    }

    pub struct TerminalWorkspace {
        pub index: usize,
        pub name: String,
        pub root: String,
    }

    pub struct TerminalTab {
        pub index: usize,
        pub name: Option<String>,
    }

    pub struct TerminalValidation {
        /// `alive`, `gone` or `unknown`.
        pub state: String,
    }

    pub struct TerminalProcesses {
        #[serde(flatten)]
        pub identity: TerminalIdentity,
        #[serde(flatten)]
        pub scan: ProcessScan,
    }

    pub struct ProcessScan {
        pub root_process: Option<RootProcess>,
        /// `observed` or `unavailable`.
        pub scan: String,
        pub executables: Vec<String>,
        pub arguments_exposed: bool,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum CaptureMode {
        Visible,
        /// Reaches into the scrollback, and joins soft wraps.
        RecentUnwrapped,
        /// The plain screen, as rules read it.
        Detection,
    }

    pub struct TerminalCapture {
        pub mode: CaptureMode,
        pub ansi: bool,
        pub text: String,
        pub lines: usize,
        pub bytes: usize,
        pub truncated: bool,
        pub content_revision: u64,
    }

    pub struct TerminalAction {
        pub state: String,
        /// `queued` for input, otherwise `executed`.
        pub dispatch: String,
    }

    pub struct ContentRevision {
        pub content_revision: u64,
    }

    pub struct TerminalStream {
        /// `observe` or `control`.
        pub mode: String,
        #[serde(flatten)]
        pub identity: TerminalIdentity,
        pub sequence: u64,
        pub content_revision: u64,
        pub ansi: bool,
        pub capture_mode: CaptureMode,
        pub lines: u32,
        pub frame_bytes: usize,
        pub queue_capacity: usize,
        pub loss_behavior: String,
    }

    /// The data of a `terminal.frame` event.
    pub struct TerminalFrame {
        #[serde(flatten)]
        pub identity: TerminalIdentity,
        #[serde(flatten)]
        pub capture: TerminalCapture,
    }

    /// A frame of a control stream, less its `id`.
    #[serde(tag = "action", content = "params", rename_all = "snake_case", deny_unknown_fields)]
    pub enum TerminalInput {
        TypeLiteral { text: String },
        SubmitText { text: String },
        SendKey { key: String },
    }
}

impl TerminalAction {
    pub fn queued() -> TerminalAction {
        TerminalAction { state: "succeeded".to_owned(), dispatch: "queued".to_owned() }
    }

    pub fn executed() -> TerminalAction {
        TerminalAction { dispatch: "executed".to_owned(), ..TerminalAction::queued() }
    }
}
