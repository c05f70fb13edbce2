//! What a bridge is told at its start.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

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
