//! `hive agents mask`: an agent's records with their shape and without their words.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use clap::Args;
use hive_term::mask;
use jiff::Timestamp;
use serde_json::{Deserializer, Value, json};

use crate::failure::Failure;
use crate::output::{Outcome, Output};

/// How the names end of the fields that tell one kind of record from another.
const TAGS: [&str; 7] = ["type", "kind", "role", "status", "reason", "version", "event"];
const LONGEST_NAME: usize = 40;

#[derive(Args)]
pub struct Arguments {
    /// A journal in JSON or JSON lines
    file: PathBuf,
}

impl Arguments {
    pub fn run(self, output: Output) -> Outcome {
        let failed = |why: String| Failure::new("UNREADABLE", format!("{}: {why}", self.file.display()));
        let text = fs::read_to_string(&self.file).map_err(|error| failed(error.to_string()))?;
        let (mut ids, mut records) = (Ids::new(), Vec::new());
        for record in Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter() {
            records.push(masked("", record.map_err(|error| failed(error.to_string()))?, &mut ids));
        }
        output.data(json!(records), || records.iter().map(Value::to_string).collect::<Vec<_>>().join("\n"))
    }
}

/// Ids are numbered, so that records still point at each other.
type Ids = HashMap<String, usize>;

fn masked(field: &str, value: Value, ids: &mut Ids) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(|item| masked(field, item, ids)).collect(),
        Value::Object(fields) => {
            let masked_field = |(name, value): (String, Value)| {
                let value = masked(&name.to_lowercase(), value, ids);
                // Some tables go by a path or a question.
                (if is_name(&name, "_$") { name } else { numbered(name, ids) }, value)
            };
            fields.into_iter().map(masked_field).collect()
        }
        Value::String(id) if field.ends_with("id") => numbered(id, ids).into(),
        Value::String(text) => {
            let is_tag = TAGS.iter().any(|tag| field.ends_with(tag)) && is_name(&text, "_.-");
            if is_tag || text.parse::<Timestamp>().is_ok() { text } else { mask::words(&text) }.into()
        }
        other => other,
    }
}

fn is_name(text: &str, signs: &str) -> bool {
    text.len() <= LONGEST_NAME && text.chars().all(|it| it.is_ascii_alphanumeric() || signs.contains(it))
}

fn numbered(id: String, ids: &mut Ids) -> String {
    let next = ids.len() + 1;
    format!("id{}", ids.entry(id).or_insert(next))
}
