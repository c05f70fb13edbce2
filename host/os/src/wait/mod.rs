//! Waiting until one of several descriptors is ready, terminals among them.

#[cfg(any(target_os = "macos", test))]
mod select;

#[cfg(target_os = "linux")]
pub use rustix::event::{PollFd, poll};
pub use rustix::event::{PollFlags, Timespec};
#[cfg(target_os = "macos")]
pub use select::{PollFd, poll};
