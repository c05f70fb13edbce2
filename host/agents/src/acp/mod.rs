//! The bridge: the process of an ACP tab. It is a holder's child, and the agent's ACP client.
//!
//! The connection lives here because an agent's requests need answers while no daemon runs. To its terminal
//! the bridge is an ordinary agent, which takes prompts and reports its state. To the daemon it tells the
//! conversation, from the start on each new connection.

mod backlog;
mod client;
mod console;
mod editor;
mod inputs;
mod models;
mod process;
mod prompt;
#[cfg(test)]
mod tests;
mod updates;
pub mod wire;

use std::path::PathBuf;

pub use process::run;
use serde::{Deserialize, Serialize};

/// The first argument that makes the binary a bridge. The second is a [`Plan`], as JSON.
pub const BRIDGE_ARGUMENT: &str = "acp-bridge";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    pub socket: PathBuf,
    pub label: String,
    /// Speaks ACP on its standard input and output.
    pub argv: Vec<String>,
    pub cwd: PathBuf,
    /// A stored session to go on with.
    pub session: Option<String>,
    /// Chosen once the session is open.
    pub model: Option<String>,
    /// Told to the user at the start.
    pub notice: Option<String>,
    /// How the messages start that the agent replays as the user's, though it added them itself.
    #[serde(default)]
    pub injected: Vec<String>,
}
