//! The shapes of a journal's lines: a header, messages, and edits of either.

use hive_sdk::{
    Question, Result, Spelling, Tokens,
    jsonl::{self, Raw, Text},
    one_line,
};
use serde::Deserialize;

pub const EDITS: Spelling =
    Spelling { path: &["file_path"], old: &["old_string"], new: &["new_string"], ..Spelling::PLAIN };

/// How the parts start that the CLI itself adds in the user's name.
const INJECTED: [&str; 3] = ["<session_context>", "<hook_context>", "System: Please continue."];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    pub session_id: Text<'a>,
    pub start_time: Text<'a>,
    pub summary: Text<'a>,
    /// Only where a session is one document.
    pub messages: Option<Vec<Record<'a>>>,

    pub id: Text<'a>,
    pub timestamp: Text<'a>,
    #[serde(rename = "type")]
    pub kind: Text<'a>,
    content: Option<&'a Raw>,
    /// What was typed, where `content` is an expansion of it.
    display_content: Option<&'a Raw>,
    pub thoughts: Option<Vec<Thought<'a>>>,
    pub tokens: Option<Counters>,
    pub model: Text<'a>,
    pub tool_calls: Vec<Call<'a>>,

    #[serde(rename = "$set")]
    pub set: Option<Set<'a>>,
    #[serde(rename = "$patch")]
    pub patch: Option<&'a Raw>,
    #[serde(rename = "$rewindTo")]
    pub rewind_to: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Set<'a> {
    pub session_id: Text<'a>,
    pub last_updated: Text<'a>,
    pub summary: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Thought<'a> {
    pub subject: Text<'a>,
    pub description: Text<'a>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Counters {
    input: u64,
    output: u64,
    #[serde(default)]
    cached: u64,
    #[serde(default)]
    thoughts: u64,
    #[serde(default)]
    tool: u64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Call<'a> {
    pub id: Text<'a>,
    pub name: Text<'a>,
    pub status: Text<'a>,
    pub timestamp: Text<'a>,
    pub agent_id: Text<'a>,
    args: Option<&'a Raw>,
    result: Option<&'a Raw>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Arguments<'a> {
    command: Text<'a>,
    file_path: Text<'a>,
    pattern: Text<'a>,
    dir_path: Text<'a>,
    query: Text<'a>,
    prompt: Text<'a>,
    pub questions: Vec<Question>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Part<'a> {
    text: Text<'a>,
    thought: bool,
    function_call: Option<&'a Raw>,
    function_response: Option<Response<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Response<'a> {
    response: Output<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Output<'a> {
    output: Option<&'a Raw>,
    error: Option<&'a Raw>,
}

/// Content is a string, a part, or a list of either.
fn parts(content: Option<&Raw>) -> Result<Vec<Part<'_>>> {
    let Some(json) = content.map(Raw::get) else { return Ok(Vec::new()) };
    let items = if json.starts_with('[') { jsonl::parse(json)? } else { Vec::from_iter(content) };
    let parts = items.into_iter().map(Raw::get).map(|json| match json.starts_with('"') {
        true => Ok(Part { text: jsonl::parse(json)?, ..Part::default() }),
        false => jsonl::parse(json),
    });
    parts.collect()
}

impl Record<'_> {
    pub fn text(&self) -> Result<String> {
        Ok(parts(self.content)?.iter().filter(|part| !part.thought).map(|part| &*part.text).collect())
    }

    /// What a person typed, if that is what this is.
    pub fn prompt(&self) -> Option<String> {
        if &*self.kind != "user" {
            return None;
        }
        let parts = parts(self.display_content.or(self.content)).ok()?;
        if parts.iter().any(|part| part.function_response.is_some()) {
            return None;
        }
        let texts = parts.iter().map(|part| &*part.text);
        let typed: String = texts.filter(|text| !INJECTED.iter().any(|it| text.starts_with(it))).collect();
        (!typed.is_empty()).then_some(typed)
    }

    pub fn calls_tools(&self) -> bool {
        !self.tool_calls.is_empty()
            || parts(self.content).is_ok_and(|parts| parts.iter().any(|part| part.function_call.is_some()))
    }

    /// The journal that this session was copied from by `--session-file`.
    pub fn imported_from(&self) -> Option<String> {
        let text = self.id.starts_with("import-").then(|| self.text())?.ok()?;
        text.strip_prefix("Imported session from ").map(str::to_owned)
    }
}

impl From<Counters> for Tokens {
    fn from(counters: Counters) -> Self {
        Self {
            input: counters.input.saturating_sub(counters.cached).saturating_add(counters.tool),
            cached: counters.cached,
            cache_write: 0,
            output: counters.output.saturating_add(counters.thoughts),
        }
    }
}

impl Call<'_> {
    pub fn input(&self) -> &str {
        jsonl::object(self.args)
    }

    pub fn arguments(&self) -> Arguments<'_> {
        jsonl::or_default(self.args)
    }

    pub fn output(&self) -> String {
        let texts = parts(self.result).unwrap_or_default().into_iter().map(|part| {
            match part.function_response.and_then(|it| it.response.error.or(it.response.output)) {
                Some(json) => jsonl::shown(json),
                None => part.text.to_string(),
            }
        });
        texts.collect()
    }
}

impl Arguments<'_> {
    pub fn summary(&self) -> String {
        let named =
            [&self.command, &self.file_path, &self.pattern, &self.dir_path, &self.query, &self.prompt];
        let question = self.questions.first().map(|first| &*first.text);
        named.into_iter().find_map(Text::filled).or(question).map(one_line).unwrap_or_default()
    }
}
