//! The fields of a journal's records that the provider reads.

use hive_sdk::{
    Millis, Tokens,
    jsonl::{self, Raw, Text},
    one_line,
};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    #[serde(rename = "type")]
    pub kind: Text<'a>,
    pub id: Text<'a>,
    pub parent_id: Option<Text<'a>>,
    pub timestamp: Text<'a>,
    pub version: Option<&'a Raw>,
    pub cwd: Text<'a>,
    pub parent_session: Text<'a>,
    #[serde(alias = "modelId")]
    pub model: Text<'a>,
    pub name: Text<'a>,
    pub usage: Option<Usage>,
    pub message: Message<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub role: Text<'a>,
    /// A string, or a list of blocks.
    content: Option<&'a Raw>,
    /// For a prompt, when it was typed.
    pub timestamp: Millis,
    pub model: Text<'a>,
    pub usage: Option<Usage>,
    pub stop_reason: Text<'a>,
    pub error_message: Text<'a>,
    pub tool_call_id: Text<'a>,
    pub is_error: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Block<'a> {
    #[serde(rename = "type")]
    pub kind: Text<'a>,
    #[serde(alias = "thinking")]
    pub text: Text<'a>,
    pub id: Text<'a>,
    pub name: Text<'a>,
    arguments: Option<&'a Raw>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    input: u64,
    output: u64,
    cache_read: u64,
    cache_write: u64,
    pub cache_write_1h: Option<u64>,
    pub cost: Cost,
}

#[derive(Default, Deserialize)]
pub struct Cost {
    pub total: Option<f64>,
}

#[derive(Default, Deserialize)]
struct Arguments {
    command: Option<String>,
    pattern: Option<String>,
    path: Option<String>,
    question: Option<String>,
}

impl<'a> Message<'a> {
    pub fn blocks(&self) -> Vec<Block<'a>> {
        jsonl::or_default(self.content)
    }

    pub fn text(&self) -> String {
        match self.content.map(Raw::get) {
            Some(json) if json.starts_with('"') => jsonl::parse(json).unwrap_or_default(),
            _ => {
                let blocks = self.blocks();
                let texts = blocks.iter().filter(|block| &*block.kind == "text").map(|block| &*block.text);
                texts.collect::<Vec<_>>().join("\n")
            }
        }
    }
}

impl Block<'_> {
    pub fn input(&self) -> &str {
        jsonl::object(self.arguments)
    }

    pub fn summary(&self) -> String {
        let Arguments { command, pattern, path, question } = jsonl::or_default(self.arguments);
        one_line(&command.or(pattern).or(path).or(question).unwrap_or_default())
    }
}

impl Usage {
    pub fn tokens(&self) -> Tokens {
        Tokens {
            input: self.input,
            cached: self.cache_read,
            cache_write: self.cache_write,
            output: self.output,
        }
    }
}
