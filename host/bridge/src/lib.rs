//! The bridge: the process of an ACP tab. It is a holder's child, and the agent's ACP client.
//!
//! The connection lives here because an agent's requests need answers while no daemon runs. To its terminal
//! the bridge is an ordinary agent, which takes prompts and reports its state. To the daemon it tells the
//! conversation, from the start on each new connection. It knows no manifest and no provider.

mod backlog;
mod client;
mod console;
mod editor;
mod inputs;
mod models;
mod plan;
mod process;
mod prompt;
mod questions;
mod sessions;
#[cfg(test)]
mod tests;
mod updates;
pub mod wire;

pub use plan::Plan;
pub use process::run;
pub use sessions::{Listed, list_sessions};

/// The first argument that makes the binary a bridge. The second is a [`Plan`], as JSON.
pub const BRIDGE_ARGUMENT: &str = "acp-bridge";
