//! Agents at work, with or without a daemon: their providers, and the sessions that those read.
//!
//! It knows no pane and no terminal, and decides no status.

pub mod auto_add;
pub mod confine;
pub mod findings;
pub mod history;
pub mod hooks;
pub mod log;
mod observation;
pub mod observe;
mod prices;
pub mod probe;
mod providers;
mod reader;
pub mod running;
mod sieve;
pub mod skill;
mod tally;
pub mod trial;
pub mod usage;

pub use providers::{ProviderError, Providers};
