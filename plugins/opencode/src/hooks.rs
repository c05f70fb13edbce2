//! What `hive.ts` forwards. It sends a sub-agent's waits, which hold up the pane, and nothing else of it.
//!
//! How a turn ended is left to the database.

use hive_sdk::{Heard, Hook, Hooks, Moment, Result, Sink, WaitKind};
use serde::Deserialize;

use crate::OpenCode;

#[derive(Deserialize)]
struct Payload {
    at: Option<u64>,
    session: Option<String>,
    properties: Properties,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Properties {
    #[serde(alias = "requestID")]
    id: String,
    status: Option<Status>,
    permission: String,
    patterns: Vec<String>,
    questions: Vec<Question>,
}

#[derive(Deserialize)]
struct Status {
    r#type: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Question {
    question: String,
    options: Vec<Choice>,
}

#[derive(Deserialize)]
struct Choice {
    label: String,
}

impl Hooks for OpenCode {
    type Memory = ();

    fn hear((): &mut (), hook: &Hook, sink: &mut dyn Sink) -> Result<Heard> {
        let Payload { at, session, properties } = hook.json()?;
        let Properties { id, status, permission, patterns, questions } = properties;
        let mut moment = Moment::Other;
        sink.at(at);
        match hook.event.as_str() {
            "session.status" if status.is_some_and(|status| status.r#type == "idle") => {
                sink.idle();
                moment = Moment::Stopping;
            }
            "session.status" => sink.working(),
            "permission.asked" => {
                let text = format!("{permission}: {}", patterns.join(", "));
                sink.wait_started(&id, WaitKind::Permission, &text, &[]);
                moment = Moment::Asking { wait: id, holds_dialog: false };
            }
            "question.asked" => {
                let Question { question, options } = questions.into_iter().next().unwrap_or_default();
                let choices: Vec<String> = options.into_iter().map(|choice| choice.label).collect();
                sink.wait_started(&id, WaitKind::Question, &question, &choices);
                moment = Moment::Asking { wait: id, holds_dialog: false };
            }
            "permission.replied" | "question.replied" | "question.rejected" => sink.wait_ended(&id),
            _ => {}
        }
        Ok(Heard { session, moment })
    }
}
