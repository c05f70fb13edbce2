//! What a program says of its own state in `OSC 7501`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde::{Deserialize, Serialize};

use crate::lexer::printable;

/// Limit on terminals: the length of a status report's name. The rest is cut.
const MAX_NAME: usize = 128;
/// Limit on terminals: the length of a status report's text. The rest is cut.
const MAX_TEXT: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ReportedState {
    Idle,
    Working,
    Blocked,
    Done,
    Error,
    /// Withdraws the report with the same id.
    Clear,
}

/// No field holds a control character.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StatusReport {
    pub state: ReportedState,
    /// What blocks it, such as `permission` or `question`.
    pub kind: Option<String>,
    /// A part of the program, such as a sub-agent or a start-up dialog; `None` for the program itself.
    pub id: Option<String>,
    pub app: Option<String>,
    pub title: Option<String>,
    pub msg: Option<String>,
}

impl StatusReport {
    pub(crate) fn parse(body: &str) -> Option<Self> {
        let field = |key: &str| {
            body.split(':')
                .find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='))
                .filter(|v| !v.is_empty())
        };
        let name = |key| field(key).map(|value| printable(value.as_bytes(), MAX_NAME));
        let text = |key| {
            let decoded = STANDARD_NO_PAD.decode(field(key)?.trim_end_matches('=')).ok()?;
            let one_line: Vec<u8> = decoded
                .into_iter()
                .map(|byte| if byte.is_ascii_whitespace() { b' ' } else { byte })
                .collect();
            Some(printable(&one_line, MAX_TEXT))
        };
        let state = match field("state")? {
            "idle" => ReportedState::Idle,
            "working" => ReportedState::Working,
            "blocked" => ReportedState::Blocked,
            "done" => ReportedState::Done,
            "error" => ReportedState::Error,
            "clear" => ReportedState::Clear,
            _ => return None,
        };
        let (title, msg) = (text("title"), text("msg"));
        Some(Self { state, kind: name("kind"), id: name("id"), app: name("app"), title, msg })
    }
}
