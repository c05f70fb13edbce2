use super::{Exit, TerminalSize};
use crate::{PaneId, PaneRef};

wire! {
    /// Turns the connection into a raw terminal: the daemon sends `AttachOutput` frames, first those that
    /// restore the screen and its modes, and takes `AttachInput` frames.
    #[serde(deny_unknown_fields)]
    pub struct TerminalAttach {
        pub pane: PaneRef,
        pub size: Option<TerminalSize>,
        /// For a client that keeps a copy of the screen. The pane counts as watched only after `watching`, and
        /// in place of a flood comes the screen, 30 times a second.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub mirror: bool,
    }

    pub struct Attached {
        pub pane: PaneId,
    }

    #[serde(rename_all = "snake_case")]
    pub enum AttachOutput {
        /// Bytes for the terminal, in base64.
        Output(String),
        /// A part of the scrollback and the screen: lines with SGR sequences, soft wraps joined.
        History { text: String, more: bool },
        Exited(Exit),
        Closed {},
    }

    #[serde(rename_all = "snake_case")]
    pub enum AttachInput {
        /// Bytes for the program, in base64.
        Input(String),
        Resize(TerminalSize),
        /// Whether a person is looking.
        Watching(bool),
        /// Asks for `history` frames.
        History {},
        /// The client's colours as red, green and blue, by which programs choose a light or a dark theme.
        Palette { foreground: [u8; 3], background: [u8; 3], ansi: [[u8; 3]; 16] },
    }
}
