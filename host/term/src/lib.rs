//! A terminal emulator: bytes in; screen, title, status reports, replies and scrollback out.
//!
//! It knows no PTY, process, agent or clock. Times are arguments, in milliseconds on any one scale.

pub mod attach;
mod capture;
mod dispatch;
mod flood;
mod grid;
pub mod keys;
pub mod lexer;
mod links;
pub mod marks;
pub mod mask;
mod modes;
mod palette;
mod pen;
mod report;
mod restore;
mod scrollback;
mod size;
mod snapshot;
mod terminal;
mod view;

pub use capture::{Capture, CaptureRange, CaptureRequest};
pub use modes::InputModes;
pub use palette::{Palette, Rgb};
pub use pen::Pen;
pub use report::{ReportedState, StatusReport};
pub use restore::restored_size;
pub use scrollback::HistorySize;
pub use size::Size;
pub use snapshot::{Cursor, Row, Snapshot};
pub use terminal::{FRAME_TIMEOUT_MS, Terminal, split_after_last_frame};
pub use view::Look;
pub use vt100::Color as Colour;
