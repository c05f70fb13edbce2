//! The fields of a journal's records that the provider reads.

use std::collections::BTreeMap;

use hive_sdk::{
    Result, Spelling, Tokens,
    jsonl::{self, Raw, Text},
    one_line,
};
use serde::Deserialize;

pub const EDITS: Spelling = Spelling {
    old: &["old_str"],
    new: &["new_str"],
    whole: &["file_text"],
    patches: true,
    ..Spelling::PLAIN
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    #[serde(rename = "type")]
    pub kind: Text<'a>,
    pub id: Text<'a>,
    pub timestamp: Text<'a>,
    /// The sub-agent whose record this is.
    pub agent_id: Text<'a>,
    data: Option<&'a Raw>,
}

/// The payloads of all types that are read. Each has a few of these fields.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Data<'a> {
    pub version: Option<&'a Raw>,
    pub copilot_version: Text<'a>,
    pub start_time: Text<'a>,
    pub context: Context,
    pub model: Text<'a>,
    pub selected_model: Text<'a>,
    pub new_model: Text<'a>,
    pub content: Text<'a>,
    pub reasoning_text: Text<'a>,
    pub source: Text<'a>,
    pub delivery: Text<'a>,
    pub tool_requests: Option<Vec<Call<'a>>>,
    pub tool_call_id: Text<'a>,
    pub tool_name: Text<'a>,
    pub arguments: Option<&'a Raw>,
    pub success: bool,
    pub result: Option<&'a Raw>,
    pub error: Option<&'a Raw>,
    pub request_id: Text<'a>,
    pub permission_request: Option<&'a Raw>,
    pub agent_description: Text<'a>,
    pub info_type: Text<'a>,
    pub message: Text<'a>,
    pub error_type: Text<'a>,
    pub error_code: Option<String>,
    pub status_code: Option<u16>,
    #[serde(alias = "compactionTokensUsed")]
    pub usage: Option<Usage>,
    pub output_tokens: Option<u64>,
    pub model_metrics: BTreeMap<String, Metrics>,
}

/// One model's totals.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Metrics {
    pub requests: Requests,
    pub usage: Usage,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Requests {
    pub count: u64,
}

#[derive(Default, Deserialize)]
pub struct Context {
    pub cwd: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Call<'a> {
    pub tool_call_id: Text<'a>,
    pub name: Text<'a>,
    pub arguments: Option<&'a Raw>,
}

/// Its `cost` is left out, since it is no sum of dollars.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    pub model: Option<String>,
    pub accounting: Option<Accounting>,
    interaction_type: Option<String>,
    max_prompt_tokens: Option<u64>,
    #[serde(alias = "input")]
    input_tokens: u64,
    #[serde(alias = "output")]
    output_tokens: u64,
    #[serde(alias = "cachedInput")]
    cache_read_tokens: u64,
    cache_write_tokens: u64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Accounting {
    pub usage_id: Option<String>,
}

/// What a person would want to see of a tool's arguments, its result or a request for permission.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Details {
    #[serde(alias = "fullCommandText")]
    command: Option<String>,
    pattern: Option<String>,
    #[serde(alias = "fileName")]
    path: Option<String>,
    url: Option<String>,
    #[serde(alias = "intention")]
    description: Option<String>,
    pub message: Option<String>,
    pub content: Option<String>,
    pub code: Option<String>,
    requested_schema: Form,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Form {
    properties: BTreeMap<String, Field>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Field {
    r#enum: Vec<String>,
}

impl<'a> Record<'a> {
    pub fn data(&self) -> Result<Data<'a>> {
        jsonl::parse(self.data.ok_or("a record has no data")?.get())
    }
}

impl Usage {
    /// The tokens used and the size, if this is a request of the conversation itself.
    pub fn context(&self) -> Option<(u64, u64)> {
        let size =
            self.max_prompt_tokens.filter(|_| self.interaction_type.as_deref() == Some("conversation-agent"));
        Some((self.input_tokens, size?))
    }

    pub fn tokens(&self) -> Tokens {
        let (cached, cache_write) = (self.cache_read_tokens, self.cache_write_tokens);
        let input = self.input_tokens.saturating_sub(cached).saturating_sub(cache_write);
        Tokens { input, cached, cache_write, output: self.output_tokens }
    }
}

impl Details {
    pub fn subject(&self) -> &str {
        let named = [&self.command, &self.pattern, &self.path, &self.url, &self.message, &self.description];
        named.into_iter().flatten().next().map_or("", String::as_str)
    }

    pub fn summary(&self) -> String {
        one_line(self.subject())
    }

    /// The answers on offer, if the form has a single field.
    pub fn choices(&self) -> &[String] {
        let fields = &self.requested_schema.properties;
        fields.values().next().filter(|_| fields.len() == 1).map_or(&[], |field| &field.r#enum)
    }
}
