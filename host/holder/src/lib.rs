//! A holder keeps one child, its PTY and its screen alive, whether or not anyone is connected.
//!
//! It knows no agent, rule or provider, and has no threads, async runtime or idle timers.

mod child;
mod connection;
mod holder;
mod launch;
mod long_lines;
mod pace;
mod process;
mod queue;
mod session;
mod socket;
mod state;
pub mod wire;

pub use child::Pty;
pub use hive_term::{Capture, CaptureRange, CaptureRequest, Palette, Size, Snapshot, StatusReport};
pub use launch::{Launch, LaunchError, Started, launch};
pub use process::{OPEN_FILES_VARIABLE, run};
