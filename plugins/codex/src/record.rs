//! The parts of a rollout record that matter, borrowed from its line.

use hive_sdk::{
    Question, Spelling,
    jsonl::{self, Raw, Text},
};
use serde::Deserialize;

use crate::usage::Counters;

pub const EDITS: Spelling = Spelling { patches: true, ..Spelling::PLAIN };

#[derive(Deserialize)]
pub struct Record<'a, P = Payload<'a>> {
    #[serde(borrow, rename = "type")]
    pub kind: Text<'a>,
    #[serde(borrow, default)]
    pub timestamp: Text<'a>,
    pub ordinal: Option<u64>,
    pub payload: P,
}

impl Record<'_> {
    pub fn bears_on_usage(&self) -> bool {
        matches!(&*self.kind, "session_meta" | "turn_context" | "token_usage_record")
            || &*self.payload.kind == "token_count"
    }
}

/// The payload of `session_meta`.
#[derive(Deserialize)]
pub struct Header {
    pub id: String,
    pub cwd: Option<String>,
    pub cli_version: Option<String>,
    pub forked_from_id: Option<String>,
    pub history_base: Option<Base>,
    pub subagent_history_start_ordinal: Option<u64>,
    parent_thread_id: Option<String>,
    source: Option<Box<Raw>>,
}

/// Where the history of a fork or of a rewound session is, as neither copies any.
#[derive(Deserialize)]
pub struct Base {
    pub thread_id: String,
    pub end_ordinal_exclusive: u64,
}

impl Header {
    pub fn parent(&self) -> Option<&str> {
        self.parent_thread_id.as_deref().or_else(|| parent_in(self.source.as_ref()?.get()))
    }

    pub fn is_subagent(&self) -> bool {
        self.parent().is_some()
            || self.source.as_ref().is_some_and(|source| source.get().contains("\"subagent\""))
    }
}

/// The parent named in a piece of a header, which need not be whole.
pub fn parent_in(json: &str) -> Option<&str> {
    let value = json.split_once("\"parent_thread_id\":")?.1.trim_start().strip_prefix('"')?;
    Some(value.split_once('"')?.0)
}

/// The payload of an event, a response item, a turn's context or a request's usage.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    #[serde(rename = "type")]
    pub kind: Text<'a>,
    pub id: Text<'a>,
    pub turn_id: Text<'a>,
    pub call_id: Text<'a>,
    pub response_id: Text<'a>,
    pub name: Text<'a>,
    pub model: Text<'a>,
    pub message: Text<'a>,
    pub input: Text<'a>,
    pub exit_code: Option<i64>,
    pub arguments: Option<&'a Raw>,
    pub output: Option<&'a Raw>,
    pub content: Option<&'a Raw>,
    pub command: Option<&'a Raw>,
    pub error: Option<&'a Raw>,
    pub item: Option<Item<'a>>,
    pub usage: Option<Counters>,
    pub info: Option<Totals>,
    pub rate_limits: Option<&'a Raw>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Item<'a> {
    #[serde(rename = "type")]
    pub kind: Text<'a>,
    pub id: Text<'a>,
    pub delivery: Text<'a>,
    #[serde(rename = "kind")]
    pub activity: Text<'a>,
    pub agent_thread_id: Text<'a>,
    pub agent_path: Text<'a>,
    pub content: Option<&'a Raw>,
    pub summary_text: Vec<Text<'a>>,
    pub fragments: Vec<Fragment<'a>>,
}

/// What one stop hook said.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Fragment<'a> {
    pub text: Text<'a>,
}

#[derive(Deserialize)]
pub struct Totals {
    pub total_token_usage: Counters,
    pub last_token_usage: Option<Counters>,
    pub model_context_window: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Part<'a> {
    text: Text<'a>,
    /// A sub-agent's task. It is plain where the model's server does not seal it.
    encrypted_content: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Arguments<'a> {
    cmd: Text<'a>,
    command: Option<&'a Raw>,
    task_name: Text<'a>,
    pub questions: Vec<Question>,
}

impl Arguments<'_> {
    pub fn subject(&self) -> String {
        let question = self.questions.first().map(|first| &*first.text);
        let named = self.cmd.filled().or(self.task_name.filled()).or(question);
        named.map_or_else(|| command_line(self.command), str::to_owned)
    }

    /// The arguments of the first call in the JavaScript that `exec` runs, if they are written as JSON.
    pub fn in_script(script: &str) -> Option<Arguments<'_>> {
        jsonl::parse_start(script.split_once("tools.")?.1.split_once('(')?.1).ok()
    }
}

/// A command is a string or a list of words.
pub fn command_line(command: Option<&Raw>) -> String {
    let json = command.map_or("", Raw::get);
    jsonl::parse(json)
        .map(|words: Vec<String>| words.join(" "))
        .or_else(|_| jsonl::parse(json))
        .unwrap_or_default()
}

/// Content is a list of parts, or a string.
pub fn text_of(content: Option<&Raw>) -> String {
    let json = content.map_or("[]", Raw::get);
    if json.starts_with('"') {
        return jsonl::parse(json).unwrap_or_default();
    }
    let parts: Vec<Part> = jsonl::parse(json).unwrap_or_default();
    parts.iter().filter_map(|part| part.text.filled().or(part.encrypted_content.filled())).collect()
}

/// A script prints the result of each command that it runs as JSON. Older releases wrap every output so.
pub fn as_text(output: String) -> String {
    #[derive(Deserialize)]
    struct Ran {
        output: String,
        exit_code: Option<i64>,
    }
    let printed = output.split_once("\nOutput:\n").filter(|(head, _)| head.starts_with("Script "));
    let results = serde_json::Deserializer::from_str(printed.map_or(&output, |(_, rest)| rest)).into_iter();
    let words = |Ran { output, exit_code }| match exit_code.filter(|code| *code != 0) {
        Some(code) => format!("{}\nExit code {code}\n", output.trim_end()),
        None => output,
    };
    match results.collect::<Result<Vec<Ran>, _>>() {
        Ok(results) if !results.is_empty() => results.into_iter().map(words).collect(),
        _ => output,
    }
}

/// An error's message can itself be the JSON of the server's error.
pub fn error_text(json: &str) -> String {
    #[derive(Deserialize)]
    struct Failure<'a> {
        #[serde(borrow)]
        error: Option<&'a Raw>,
        message: Option<String>,
    }
    let mut text = json.to_owned();
    for _ in 0..4 {
        text = match jsonl::parse(&text) {
            Ok(Failure { message: Some(message), .. }) => message,
            Ok(Failure { error: Some(inner), .. }) => inner.get().to_owned(),
            _ => break,
        };
    }
    text
}
