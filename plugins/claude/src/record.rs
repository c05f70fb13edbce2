//! The parts of a journal record that matter, borrowed from its line.

use hive_sdk::{
    Cause, Failure, Question, Result, Spelling,
    jsonl::{self, Raw, Text},
};
use serde::Deserialize;

pub const EDITS: Spelling = Spelling {
    path: &["file_path", "notebook_path"],
    old: &["old_string"],
    new: &["new_string"],
    whole: &["content", "new_source"],
    patches: false,
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    #[serde(rename = "type")]
    pub kind: Text<'a>,
    pub subtype: Text<'a>,
    pub operation: Text<'a>,
    pub uuid: Text<'a>,
    pub timestamp: Text<'a>,
    pub cwd: Text<'a>,
    pub version: Text<'a>,
    pub session_id: Text<'a>,
    /// The session that the writing process had. A fork rewrites `sessionId` but not this.
    #[serde(rename = "session_id")]
    pub author: Text<'a>,
    request_session_id: Text<'a>,
    forked_from: Option<Origin<'a>>,
    pub prompt_id: Text<'a>,
    pub turn_prompt_id: Text<'a>,
    pub prompt_source: Text<'a>,
    pub agent_id: Text<'a>,
    pub ai_title: Text<'a>,
    pub custom_title: Text<'a>,
    pub tool_denial_kind: Text<'a>,
    turn_origin: Text<'a>,
    api_error: Text<'a>,
    /// A name in a reply, and an object in the record of a retry.
    error: Option<&'a Raw>,
    api_error_status: Option<u16>,
    quota_limits: Option<&'a Raw>,
    pub is_sidechain: bool,
    pub is_meta: bool,
    pub is_compact_summary: bool,
    pub is_api_error_message: bool,
    pub is_aborted_mid_stream: bool,
    pub pending_background_agent_count: u32,
    pub message: Option<&'a Raw>,
    pub content: Option<&'a Raw>,
    pub attachment: Option<&'a Raw>,
    pub tool_use_result: Option<&'a Raw>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Origin<'a> {
    session_id: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub id: Text<'a>,
    pub model: Text<'a>,
    pub stop_reason: Text<'a>,
    pub content: Option<&'a Raw>,
    pub usage: Option<Usage>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Limit {
    /// In seconds.
    resets_at: Option<u64>,
}

#[derive(Deserialize)]
pub struct Usage {
    pub input_tokens: Option<u64>,
    pub cache_read_input_tokens: Option<u64>,
    pub cache_creation_input_tokens: Option<u64>,
    pub output_tokens: u64,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Block<'a> {
    #[serde(rename = "type")]
    pub kind: Text<'a>,
    pub text: Text<'a>,
    pub thinking: Text<'a>,
    pub id: Text<'a>,
    pub name: Text<'a>,
    pub input: Option<&'a Raw>,
    pub tool_use_id: Text<'a>,
    pub content: Option<&'a Raw>,
    pub is_error: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ToolInput<'a> {
    command: Text<'a>,
    file_path: Text<'a>,
    pattern: Text<'a>,
    url: Text<'a>,
    query: Text<'a>,
    description: Text<'a>,
    pub questions: Vec<Question>,
}

/// What the tool that starts a sub-agent returns.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Launch<'a> {
    pub agent_id: Text<'a>,
    pub description: Text<'a>,
    pub prompt: Text<'a>,
    pub is_async: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Attachment<'a> {
    #[serde(rename = "type")]
    pub kind: Text<'a>,
    pub prompt: Option<&'a Raw>,
}

/// What the text of a `user` record is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Speech {
    Prompt,
    Interruption,
    Notification,
    /// What Claude Code tells the model when a usage limit has reset.
    Continuation,
    Injected,
}

impl<'a> Record<'a> {
    pub fn message(&self) -> Result<Message<'a>> {
        jsonl::parse(self.message.ok_or("it has no message")?.get())
    }

    /// The session that it was copied from, where it says so itself.
    pub fn copied_from(&self) -> Option<&str> {
        let origin = self.forked_from.as_ref().map_or(&self.request_session_id, |origin| &origin.session_id);
        origin.filled().filter(|&session| session != &*self.session_id)
    }

    /// Older releases give a prompt no turn, so only its reply can show that it is a copy.
    pub fn is_unstamped_prompt(&self) -> bool {
        self.turn_prompt_id.is_empty() && self.prompt().is_some()
    }

    /// What was typed, if this is a prompt.
    pub fn prompt(&self) -> Option<String> {
        let message = (&*self.kind == "user").then(|| self.message().ok())??;
        Some(text_of(&blocks(message.content).ok()?)).filter(|text| self.speech(text) == Speech::Prompt)
    }

    /// For the record of an API error, whose words are `text`.
    pub fn failure(&self, text: &str) -> Failure {
        let cause = match &*self.api_error {
            "usage_limit_reached" => Cause::UsageLimit,
            "connection_failed" => Cause::Network,
            _ => crate::limits::cause(&jsonl::or_default::<String>(self.error), self.api_error_status, text),
        };
        let seconds =
            jsonl::or_default::<Limit>(self.quota_limits).resets_at.filter(|_| cause == Cause::UsageLimit);
        Failure { cause, resets_at: seconds.map(|it| it.saturating_mul(1000)), goes_on: false }
    }

    pub fn speech(&self, text: &str) -> Speech {
        const LOCAL: [&str; 4] = ["<command-", "<local-command-", "<bash-", "<system-reminder>"];
        match &*self.prompt_source {
            _ if &*self.turn_origin == "auto_continuation" => Speech::Continuation,
            _ if self.is_meta || self.is_compact_summary => Speech::Injected,
            "typed" | "queued" | "sdk" => Speech::Prompt,
            _ if text.starts_with("[Request interrupted by user") => Speech::Interruption,
            _ if text.starts_with("<task-notification>") => Speech::Notification,
            "system" => Speech::Injected,
            _ if text.is_empty() || LOCAL.iter().any(|tag| text.starts_with(tag)) => Speech::Injected,
            _ => Speech::Prompt,
        }
    }
}

impl ToolInput<'_> {
    pub fn subject(&self) -> &str {
        let fields =
            [&self.command, &self.file_path, &self.pattern, &self.url, &self.query, &self.description];
        let question = self.questions.first().map(|first| &*first.text);
        fields.into_iter().find_map(Text::filled).or(question).unwrap_or_default()
    }
}

/// Content is a list of blocks, or a string that stands for one block of text.
pub fn blocks(content: Option<&Raw>) -> Result<Vec<Block<'_>>> {
    match content.map(Raw::get) {
        None => Ok(Vec::new()),
        Some(json) if json.starts_with('"') => {
            Ok(vec![Block { text: jsonl::parse(json)?, ..Block::default() }])
        }
        Some(json) => jsonl::parse(json),
    }
}

pub fn text_of(blocks: &[Block]) -> String {
    blocks.iter().filter_map(|block| block.text.filled()).collect::<Vec<_>>().join("\n")
}
