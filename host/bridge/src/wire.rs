//! What a bridge and the daemon say to each other, as JSON lines.
//!
//! A new daemon meets old bridges, so released messages only gain optional fields, and unknown ones are skipped.

use hive_core::event::{Edit, Role};
use hive_core::{Millis, Outcome};
use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 1;
/// The name of a call for which the agent gives neither a name nor a kind.
pub const UNNAMED_TOOL: &str = "tool";
/// Limit on ACP: bytes of a message, or of a tool's input or output. The rest is cut.
pub const MAX_TEXT_BYTES: usize = 1024 * 1024;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub at: Millis,
    #[serde(flatten)]
    pub record: Record,
}

/// From the bridge: `Hello`, all that it still knows, `CaughtUp`, and then news.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Record {
    Hello {
        version: u32,
    },
    CaughtUp,
    /// Replaces the one before.
    Session(Session),
    TurnStarted {
        id: String,
    },
    TurnEnded {
        outcome: Outcome,
        detail: Option<String>,
    },
    /// Adds to the message with this id.
    Text {
        id: String,
        role: Role,
        text: String,
    },
    /// Replaces the call with this id.
    Tool(Tool),
    /// The request that is next to be answered, if any.
    Asking {
        request: Option<Request>,
    },
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Session {
    /// None until it is open.
    pub id: Option<String>,
    pub title: Option<String>,
    pub model: Option<String>,
    pub models: Vec<Named>,
    /// Their ids are the commands' names, and their names the descriptions.
    pub commands: Vec<Named>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Named {
    pub id: String,
    pub name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub id: String,
    pub name: String,
    pub summary: String,
    /// JSON.
    pub input: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
    pub output: String,
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// Never used twice by one bridge.
    pub number: u64,
    pub tool: Tool,
    pub choices: Vec<Choice>,
    /// None if it asks for permission.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<Question>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub text: String,
    pub multiple: bool,
    pub free_text: bool,
}

/// To a question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// By their ids.
    Choices(Vec<String>),
    Words(String),
    Declined,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub id: String,
    pub label: String,
    pub allows: bool,
    /// The agent remembers it.
    pub lasts: bool,
}

/// From the daemon.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Command {
    /// Does nothing unless that request is still open.
    Answer { request: u64, choice: String },
    /// Likewise.
    Reply { request: u64, reply: Reply },
    #[serde(other)]
    Unknown,
}

impl Request {
    /// What is asked for, in a line. An agent's own title may not name the command.
    pub fn text(&self) -> String {
        if let Some(question) = &self.question {
            return question.text.clone();
        }
        let input: serde_json::Value = serde_json::from_str(&self.tool.input).unwrap_or_default();
        input["command"].as_str().unwrap_or(&self.tool.summary).to_owned()
    }
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(message).expect("its keys are strings");
    line.push(b'\n');
    line
}
