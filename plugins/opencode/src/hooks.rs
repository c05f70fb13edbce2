//! What `hive.ts` forwards. It sends a sub-agent's waits, which hold up the pane, and nothing else of it.
//!
//! How a turn ended is left to the database.

use hive_sdk::{Answer, Heard, Hook, Hooks, Moment, Question, Result, Sink, WaitKind, one_line};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::OpenCode;

#[derive(Deserialize)]
struct Payload {
    at: Option<u64>,
    session: Option<String>,
    /// The system prompt holds no context from the host.
    #[serde(default)]
    fresh: bool,
    /// An error or a person ended the turn.
    #[serde(default)]
    cut: bool,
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
    metadata: Value,
    questions: Vec<Question>,
}

#[derive(Deserialize)]
struct Status {
    r#type: String,
}

impl Hooks for OpenCode {
    type Memory = ();

    fn hear((): &mut (), hook: &Hook, sink: &mut dyn Sink) -> Result<Heard> {
        let Payload { at, session, fresh, cut, properties } = hook.json()?;
        let Properties { id, status, permission, patterns, metadata, questions } = properties;
        let mut moment = Moment::Other;
        sink.at(at);
        match hook.event.as_str() {
            "chat.message" => moment = if fresh { Moment::FreshContext } else { Moment::Prompt },
            "session.status" if status.is_some_and(|status| status.r#type == "idle") => {
                sink.idle();
                moment = if cut { Moment::Other } else { Moment::Stopping };
            }
            "session.status" => sink.working(),
            "permission.asked" => {
                let subject = patterns.join(", ");
                sink.tool_started(&id, &permission, &one_line(&subject), &metadata.to_string());
                sink.wait_started(&id, WaitKind::Permission, &format!("{permission}: {subject}"), &[]);
                moment = Moment::Asking { wait: id, holds_dialog: false };
            }
            "question.asked" => {
                let text = questions.iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join("\n");
                let choices = if let [only] = &questions[..] { &only.choices[..] } else { &[] };
                let input = json!({"questions": hook.json::<Value>()?["properties"]["questions"]});
                sink.tool_started(&id, "question", &one_line(&text), &input.to_string());
                sink.wait_started(&id, WaitKind::Question, &text, choices);
                moment = Moment::Asking { wait: id, holds_dialog: false };
            }
            "permission.replied" | "question.replied" | "question.rejected" => sink.wait_ended(&id),
            _ => {}
        }
        Ok(Heard { session, moment })
    }

    /// `action` and `body` are those of OpenCode's own request for a permission or a question.
    fn encode(hook: &Hook, answer: &Answer) -> Result<Option<String>> {
        let reply = |body| json!({"action": "reply", "body": body});
        let output = match (hook.event.as_str(), answer) {
            ("chat.message", Answer::Context(text)) => json!({"context": text}),
            ("session.status", Answer::ContinueWith(prompt)) => json!({"prompt": prompt}),
            ("permission.asked", Answer::Allow) => reply(json!({"reply": "once"})),
            ("permission.asked", Answer::Deny(reason)) => {
                reply(json!({"reply": "reject", "message": reason}))
            }
            ("question.asked", Answer::Deny(_)) => json!({"action": "reject"}),
            ("question.asked", Answer::Choose(choices)) => {
                match hook.json::<Payload>()?.properties.questions.len() {
                    1 => reply(json!({"answers": [choices]})),
                    count if count == choices.len() => {
                        reply(json!({"answers": choices.chunks(1).collect::<Vec<_>>()}))
                    }
                    _ => return Ok(None),
                }
            }
            _ => return Ok(None),
        };
        Ok(Some(output.to_string()))
    }
}
