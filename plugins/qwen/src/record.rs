//! The shapes of a journal's lines.

use hive_sdk::{
    Question, Spelling, Tokens,
    jsonl::{self, Raw, Text},
    one_line,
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
    pub uuid: Text<'a>,
    pub parent_uuid: Text<'a>,
    pub session_id: Text<'a>,
    pub timestamp: Text<'a>,
    #[serde(rename = "type")]
    pub kind: Text<'a>,
    pub subtype: Text<'a>,
    provenance: Text<'a>,
    pub cwd: Text<'a>,
    pub version: Text<'a>,
    pub model: Text<'a>,
    pub is_sidechain: bool,
    pub forked_from: Option<Origin<'a>>,
    pub message: Message<'a>,
    pub usage_metadata: Option<Counters>,
    pub tool_call_result: CallResult<'a>,
    system_payload: Option<&'a Raw>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Origin<'a> {
    pub session_id: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub parts: Vec<Part<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Part<'a> {
    text: Text<'a>,
    thought: bool,
    pub function_call: Option<Call<'a>>,
    pub function_response: Option<Response<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Call<'a> {
    pub id: Text<'a>,
    pub name: Text<'a>,
    args: Option<&'a Raw>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Arguments<'a> {
    command: Text<'a>,
    file_path: Text<'a>,
    pattern: Text<'a>,
    path: Text<'a>,
    url: Text<'a>,
    description: Text<'a>,
    pub questions: Vec<Question>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Response<'a> {
    pub id: Text<'a>,
    response: Output<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Output<'a> {
    output: Option<&'a Raw>,
    error: Option<&'a Raw>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct CallResult<'a> {
    pub status: Text<'a>,
    result_display: Option<&'a Raw>,
}

/// How the call that started a sub-agent is shown.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    pub subagent_name: String,
    #[serde(default)]
    pub task_description: String,
    pub status: String,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Counters {
    prompt_token_count: Option<u64>,
    cached_content_token_count: u64,
    candidates_token_count: u64,
    thoughts_token_count: u64,
    total_token_count: u64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    pub display_text: Text<'a>,
    pub custom_title: Text<'a>,
    pub ui_event: Telemetry<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Telemetry<'a> {
    #[serde(rename = "event.name")]
    pub name: Text<'a>,
    pub prompt_id: Text<'a>,
    pub error_message: Text<'a>,
    pub status_code: Option<u16>,
}

impl Record<'_> {
    pub fn payload(&self) -> Payload<'_> {
        jsonl::or_default(self.system_payload)
    }

    pub fn text(&self) -> String {
        self.joined(false)
    }

    pub fn thoughts(&self) -> String {
        self.joined(true)
    }

    fn joined(&self, thought: bool) -> String {
        self.message.parts.iter().filter(|part| part.thought == thought).map(|part| &*part.text).collect()
    }

    /// What a person typed, if that is what this is. Records without a provenance are told by their subtype.
    pub fn prompt(&self) -> Option<String> {
        let is_typed = match self.provenance.filled() {
            Some(provenance) => provenance == "real_user",
            None => matches!(&*self.subtype, "" | "mid_turn_user_message"),
        };
        (&*self.kind == "user" && is_typed)
            .then(|| self.payload().display_text.filled().map_or_else(|| self.text(), str::to_owned))
    }
}

impl Call<'_> {
    pub fn input(&self) -> &str {
        jsonl::object(self.args)
    }

    pub fn arguments(&self) -> Arguments<'_> {
        jsonl::or_default(self.args)
    }
}

impl Arguments<'_> {
    pub fn summary(&self) -> String {
        let named = [&self.command, &self.file_path, &self.pattern, &self.path, &self.url, &self.description];
        let question = self.questions.first().map(|first| &*first.text);
        named.into_iter().find_map(Text::filled).or(question).map(one_line).unwrap_or_default()
    }
}

impl Response<'_> {
    pub fn is_error(&self) -> bool {
        self.response.error.is_some()
    }

    pub fn output(&self) -> String {
        self.response.error.or(self.response.output).map(jsonl::shown).unwrap_or_default()
    }
}

impl CallResult<'_> {
    pub fn task(&self) -> Option<Task> {
        jsonl::parse(self.result_display?.get()).ok()
    }
}

impl Counters {
    pub fn tokens(self) -> Option<Tokens> {
        let prompt = self.prompt_token_count?;
        // Some wires count thoughts among the candidates and some beside them. The total tells which.
        let apart = self.candidates_token_count.saturating_add(self.thoughts_token_count);
        let output = self.total_token_count.saturating_sub(prompt).clamp(self.candidates_token_count, apart);
        let cached = self.cached_content_token_count;
        Some(Tokens { input: prompt.saturating_sub(cached), cached, cache_write: 0, output })
    }
}
