//! The JSON in the rows of `message` and `part`.

use hive_sdk::{
    Cause, Millis, Outcome, Question, Spelling, Tokens,
    jsonl::{self, Raw, Text},
    one_line,
};
use serde::Deserialize;

pub const EDITS: Spelling = Spelling {
    path: &["filePath"],
    old: &["oldString"],
    new: &["newString"],
    patches: true,
    ..Spelling::PLAIN
};

#[derive(Deserialize)]
pub struct Message {
    pub role: Speaker,
    #[serde(default)]
    pub time: Time,
    #[serde(rename = "modelID")]
    pub model: Option<String>,
    pub finish: Option<String>,
    pub error: Option<Failure>,
    pub tokens: Option<Counts>,
    pub cost: Option<f64>,
    /// `true` on the request that compacts. A user's message has an object here.
    summary: Option<Box<Raw>>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    User,
    Assistant,
}

#[derive(Default, Deserialize)]
pub struct Time {
    #[serde(alias = "end")]
    pub completed: Option<Millis>,
}

#[derive(Deserialize)]
pub struct Failure {
    pub name: String,
    #[serde(default)]
    pub data: FailureData,
}

#[derive(Default, Deserialize)]
pub struct FailureData {
    pub message: Option<String>,
    #[serde(rename = "statusCode")]
    status: Option<u16>,
}

#[derive(Deserialize)]
pub struct Counts {
    input: u64,
    output: u64,
    #[serde(default)]
    reasoning: u64,
    #[serde(default)]
    cache: Cache,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Cache {
    read: u64,
    write: u64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Part<'a> {
    #[serde(borrow, rename = "type")]
    pub kind: Text<'a>,
    #[serde(borrow)]
    pub text: Text<'a>,
    /// Written by OpenCode, not typed.
    pub synthetic: bool,
    pub time: Time,
    pub tool: String,
    #[serde(rename = "callID")]
    pub call: String,
    #[serde(borrow)]
    pub state: Call<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Call<'a> {
    pub status: String,
    #[serde(borrow)]
    input: Option<&'a Raw>,
    #[serde(borrow, alias = "error")]
    pub output: Text<'a>,
    #[serde(borrow)]
    pub metadata: Metadata<'a>,
    pub time: Time,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Metadata<'a> {
    #[serde(borrow, rename = "sessionId")]
    pub session: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Input {
    command: Option<String>,
    pattern: Option<String>,
    file_path: Option<String>,
    url: Option<String>,
    pub description: Option<String>,
    pub questions: Vec<Question>,
}

impl Message {
    pub fn is_summary(&self) -> bool {
        self.summary.as_ref().is_some_and(|summary| summary.get() == "true")
    }

    pub fn is_aborted(&self) -> bool {
        self.error.as_ref().is_some_and(|error| error.name == "MessageAbortedError")
    }
}

impl Failure {
    pub fn words(&self) -> &str {
        self.data.message.as_deref().unwrap_or(&self.name)
    }

    pub fn cause(&self) -> Cause {
        match &*self.name {
            "ContextOverflowError" => Cause::ContextFull,
            "ProviderAuthError" => Cause::Auth,
            _ => Cause::of(self.data.status, self.words()),
        }
    }
}

impl Counts {
    pub fn tokens(&self) -> Tokens {
        let output = self.output.saturating_add(self.reasoning);
        Tokens { input: self.input, cached: self.cache.read, cache_write: self.cache.write, output }
    }
}

impl Call<'_> {
    pub fn input_json(&self) -> &str {
        jsonl::object(self.input)
    }

    pub fn input(&self) -> Input {
        jsonl::or_default(self.input)
    }

    /// Whether a person said no and nothing more, which stops the turn.
    pub fn is_refused(&self) -> bool {
        let rejected = &*self.output == "The user rejected permission to use this specific tool call.";
        self.status == "error" && (rejected || self.output.starts_with("The user dismissed"))
    }

    pub fn outcome(&self) -> Option<Outcome> {
        // A command that was stopped is stored as completed.
        let stopped =
            self.output.contains("User aborted the command") || &*self.output == "Tool execution aborted";
        match &*self.status {
            "completed" | "error" if stopped => Some(Outcome::Interrupted),
            "completed" => Some(Outcome::Finished),
            "error" if self.output.starts_with("The user ") => Some(Outcome::Interrupted),
            "error" => Some(Outcome::Failed),
            _ => None,
        }
    }
}

impl Input {
    pub fn summary(&self) -> String {
        let named = [&self.command, &self.pattern, &self.file_path, &self.url, &self.description];
        let question = self.questions.first().map(|first| &first.text);
        named.into_iter().flatten().chain(question).next().map(|text| one_line(text)).unwrap_or_default()
    }
}
