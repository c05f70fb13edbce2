//! The hooks that `acme --hook COMMAND` fires.

use hive_sdk::{Answer, Heard, Hook, Hooks, Moment, Outcome, Result, Sink, WaitKind, jsonl, one_line};
use serde::Deserialize;

use crate::Acme;

#[derive(Deserialize)]
struct Payload {
    session: String,
    subagent: Option<String>,
    #[serde(default)]
    id: String,
    outcome: Option<Outcome>,
    #[serde(default, alias = "command")]
    text: String,
    #[serde(default)]
    holds: bool,
}

impl Hooks for Acme {
    type Memory = ();

    fn hear((): &mut (), hook: &Hook, sink: &mut dyn Sink) -> Result<Heard> {
        let Payload { session, subagent, id, outcome, text, holds } = hook.json()?;
        sink.about(subagent.as_deref());
        let moment = match hook.event.as_str() {
            "session" => Moment::FreshContext,
            "prompt" => {
                sink.turn_started(&id);
                Moment::Prompt
            }
            "tool" => {
                sink.tool_started(&id, "shell", &one_line(&text), &jsonl::quote(&text));
                Moment::Other
            }
            "permission" => {
                sink.tool_started(&id, "shell", &one_line(&text), &jsonl::quote(&text));
                sink.wait_started(&id, WaitKind::Permission, &text, &[]);
                Moment::Asking { wait: id, holds_dialog: holds }
            }
            "question" => {
                sink.wait_started(&id, WaitKind::Question, &text, &["Yes".into(), "No".into()]);
                Moment::Asking { wait: id, holds_dialog: holds }
            }
            "end" => {
                sink.turn_ended(outcome.unwrap_or(Outcome::Finished), None);
                Moment::Stopping
            }
            _ => Moment::Other,
        };
        Ok(if subagent.is_some() { Heard::default() } else { Heard { session: Some(session), moment } })
    }

    fn encode(hook: &Hook, answer: &Answer) -> Result<Option<String>> {
        let (key, value) = match (hook.event.as_str(), answer) {
            ("session" | "prompt", Answer::Context(text)) => ("context", jsonl::quote(text)),
            ("end", Answer::ContinueWith(text)) => ("continue", jsonl::quote(text)),
            ("permission", Answer::Allow) => ("allow", "true".into()),
            ("permission" | "question", Answer::Deny(reason)) => ("deny", jsonl::quote(reason)),
            ("question", Answer::Choose(words)) => (
                "choose",
                format!("[{}]", words.iter().map(|it| jsonl::quote(it)).collect::<Vec<_>>().join(",")),
            ),
            _ => return Ok(None),
        };
        Ok(Some(format!("{{\"{key}\":{value}}}")))
    }
}
