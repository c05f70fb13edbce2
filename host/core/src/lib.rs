//! What hive decides: who runs in a pane, what state it is in and what was said.
//!
//! Everything here is pure. It does no I/O, reads no clock and knows no agent.

pub mod authority;
pub mod conversation;
pub mod event;
pub mod gauges;
pub mod going_on;
pub mod grants;
pub mod identity;
pub mod plain;
pub mod process;
pub mod rules;
pub mod screen;
mod status;
mod time;

pub use status::{Cause, Outcome, Status, WaitKind};
pub use time::Millis;
