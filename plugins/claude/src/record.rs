//! The parts of a journal record that matter, borrowed from its line.

use hive_sdk::{
    Cause, Edit, Failure, Question, Result, Spelling, Tokens, by_release,
    jsonl::{self, Raw, Text},
    tagged,
};
use serde::{Deserialize, Deserializer};

const CONTEXT_LINES: usize = 3;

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
    /// Missing in a record that is no part of the tree, and `null` at its root.
    #[serde(deserialize_with = "present")]
    parent_uuid: Option<Text<'a>>,
    pub timestamp: Text<'a>,
    entrypoint: Text<'a>,
    origin: Option<&'a Raw>,
    row_source: Text<'a>,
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

fn present<'de: 'a, 'a, D: Deserializer<'de>>(field: D) -> Result<Option<Text<'a>>, D::Error> {
    Text::deserialize(field).map(Some)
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
    output_tokens: u64,
    cache_creation: Option<Lifetimes>,
    /// The requests that the service made for this one response. The fields below are theirs.
    iterations: Option<Vec<Usage>>,
    #[serde(rename = "type")]
    kind: Option<String>,
    pub model: Option<String>,
}

#[derive(Deserialize)]
struct Lifetimes {
    ephemeral_1h_input_tokens: Option<u64>,
}

impl Usage {
    pub fn tokens(&self) -> Tokens {
        Tokens {
            input: self.input_tokens.unwrap_or(0),
            cached: self.cache_read_input_tokens.unwrap_or(0),
            cache_write: self.cache_creation_input_tokens.unwrap_or(0),
            output: self.output_tokens,
        }
    }

    pub fn cached_for_an_hour(&self) -> Option<u64> {
        self.cache_creation.as_ref()?.ephemeral_1h_input_tokens.filter(|tokens| *tokens > 0)
    }

    /// The iterations that its own figures leave out.
    pub fn extras(&self) -> impl Iterator<Item = &Usage> {
        let is_extra = |it: &&Usage| matches!(it.kind.as_deref(), Some("advisor_message" | "compaction"));
        self.iterations.iter().flatten().filter(is_extra)
    }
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

/// What the tool that writes a whole file returns, if the file was there. Its input lacks the old text.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Overwrite {
    file_path: String,
    original_file: String,
    content: String,
}

impl Overwrite {
    pub fn edit_in(json: &str) -> Option<Edit> {
        let written: Overwrite =
            json.starts_with(r#"{"type":"update""#).then(|| jsonl::parse(json).ok())??;
        // Whole files may be too long to keep, so only the lines around the change are told.
        let [old, new] =
            [&written.original_file, &written.content].map(|it| Vec::from_iter(it.split_inclusive('\n')));
        let head = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
        let tail = old[head..]
            .iter()
            .rev()
            .zip(new[head..].iter().rev())
            .take_while(|(old, new)| old == new)
            .count();
        let [old, new] = [old, new].map(|lines| {
            lines[head.saturating_sub(CONTEXT_LINES)..lines.len() - tail.saturating_sub(CONTEXT_LINES)]
                .concat()
        });
        Some(Edit { path: written.file_path, old, new })
    }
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
    /// What a user's stop hook tells the model, which then goes on.
    Feedback,
    Injected,
}

impl<'a> Record<'a> {
    pub fn message(&self) -> Result<Message<'a>> {
        jsonl::parse(self.message.ok_or("it has no message")?.get())
    }

    pub fn parent(&self) -> Option<&str> {
        self.parent_uuid.as_ref()?.filled()
    }

    pub fn is_root(&self) -> bool {
        self.parent_uuid.as_ref().is_some_and(|parent| parent.is_empty())
    }

    /// Whether a later record will say that its turn is over. One-shot runs and sub-agents write none, and older
    /// releases only for long turns.
    pub fn awaits_end_of_turn(&self) -> bool {
        &*self.entrypoint == "cli"
            && !self.is_sidechain
            && *by_release(&self.version, &[([0, 0, 0], false), ([2, 1, 263], true)])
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
        let text = text_of(&blocks(message.content).ok()?);
        (self.speech(&text) == Speech::Prompt).then(|| as_typed(text))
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
            _ if self.is_meta && text.starts_with("Stop hook feedback:") => Speech::Feedback,
            _ if self.is_meta || self.is_compact_summary => Speech::Injected,
            _ if is_command(text) && self.reaches_model(text) => Speech::Prompt,
            _ if is_command(text) => Speech::Injected,
            "typed" | "queued" | "sdk" => Speech::Prompt,
            _ if text.starts_with("[Request interrupted by user") => Speech::Interruption,
            _ if text.starts_with("<task-notification>") => Speech::Notification,
            "system" => Speech::Injected,
            _ if text.is_empty() || LOCAL.iter().any(|tag| text.starts_with(tag)) => Speech::Injected,
            _ => Speech::Prompt,
        }
    }

    /// Older releases name no origin. There, only the order of a command's tags tells.
    fn reaches_model(&self, command: &str) -> bool {
        &*self.row_source != "local" && (self.origin.is_some() || command.starts_with("<command-message>"))
    }
}

fn is_command(text: &str) -> bool {
    text.starts_with("<command-") && tagged(text, "command-name").is_some()
}

/// A slash command or a skill is stored as tags.
pub fn as_typed(prompt: String) -> String {
    let Some(name) = tagged(&prompt, "command-name").filter(|_| is_command(&prompt)) else { return prompt };
    let arguments = prompt.split_once("<command-args>").and_then(|(_, it)| it.rsplit_once("</command-args>"));
    let typed = format!("/{} {}", name.trim_start_matches('/'), arguments.map_or("", |(it, _)| it));
    typed.trim_end().to_owned()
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
