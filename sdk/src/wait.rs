//! An agent's questions, and its waits for a person.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Sink, WaitKind};

/// A question as agents' tools put it: a `question` or `title`, and `options` that are texts or have a `label`.
/// What is missing or of another type reads as empty.
///
/// ```
/// let json = r#"{"question": "Which?", "options": [{"label": "Red"}, "Blue", 3]}"#;
/// let question: hive_sdk::Question = hive_sdk::jsonl::parse(json).unwrap();
/// assert_eq!((&*question.text, question.choices.join("|")), ("Which?", "Red|Blue".into()));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "Value")]
pub struct Question {
    /// What is asked.
    pub text: String,
    /// The answers on offer.
    pub choices: Vec<String>,
}

impl From<Value> for Question {
    fn from(json: Value) -> Self {
        let label = |option: &Value| option.get("label").unwrap_or(option).as_str().map(str::to_owned);
        Self {
            text: json["question"].as_str().or(json["title"].as_str()).unwrap_or_default().to_owned(),
            choices: json["options"].as_array().into_iter().flatten().filter_map(label).collect(),
        }
    }
}

impl Question {
    /// Starts the wait `id` for its answer.
    pub fn ask(&self, id: &str, sink: &mut dyn Sink) {
        sink.wait_started(id, WaitKind::Question, &self.text, &self.choices);
    }
}

/// The wait of an agent that has one at a time, for a [`Journal`](crate::Journal) to remember.
///
/// ```
/// use hive_sdk::{OpenWait, WaitKind, testing::Transcript};
///
/// let (mut wait, mut told) = (OpenWait::default(), Transcript::default());
/// wait.start("a", WaitKind::Permission, "Run it?", &[], &mut told);
/// wait.start("b", WaitKind::Permission, "And this?", &[], &mut told);
/// wait.end_if("a", &mut told);
/// assert!(wait.is_open() && told.waits[0].ended && !told.waits[1].ended);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct OpenWait(Option<String>);

impl OpenWait {
    /// Whether the agent waits.
    pub fn is_open(&self) -> bool {
        self.0.is_some()
    }

    /// Starts a wait, and ends the one before.
    pub fn start(&mut self, id: &str, kind: WaitKind, text: &str, choices: &[String], sink: &mut dyn Sink) {
        self.end(sink);
        sink.wait_started(self.0.insert(id.to_owned()), kind, text, choices);
    }

    /// As [`start`](Self::start), for a question.
    pub fn ask(&mut self, id: &str, question: &Question, sink: &mut dyn Sink) {
        self.start(id, WaitKind::Question, &question.text, &question.choices, sink);
    }

    /// Ends the wait, if there is one.
    pub fn end(&mut self, sink: &mut dyn Sink) {
        if let Some(id) = self.0.take() {
            sink.wait_ended(&id);
        }
    }

    /// Ends the wait, if it has this id.
    pub fn end_if(&mut self, id: &str, sink: &mut dyn Sink) {
        if self.0.as_deref() == Some(id) {
            self.end(sink);
        }
    }
}
