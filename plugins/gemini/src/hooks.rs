//! Gemini CLI's hooks. None fires on an interrupt, a denial or an approval, and none can answer a dialog.
//!
//! `AfterAgent` can keep a turn going, but Gemini CLI then reports a failed request and shows the earlier
//! prompt in place of the new one. So queued prompts are typed.

use hive_sdk::{Answer, Heard, Hook, Hooks, Moment, Question, Result, Sink, WaitKind, one_line};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Gemini;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    session_id: Option<String>,
    timestamp: String,
    trigger: String,
    tool_name: String,
    tool_input: Value,
    notification_type: String,
    details: Value,
}

impl Hooks for Gemini {
    /// Whether the user has compressed the chat. That hook takes no context, so the next prompt's has to.
    type Memory = bool;

    fn hear(is_compressed: &mut bool, hook: &Hook, sink: &mut dyn Sink) -> Result<Heard> {
        let payload: Payload = hook.json()?;
        let (id, details) = (&payload.timestamp, &payload.details);
        let asking = Moment::Asking { wait: id.clone(), holds_dialog: false };
        let moment = match hook.event.as_str() {
            "SessionStart" => Moment::FreshContext,
            // The start of the turn is left to the journal, since this hook runs well ahead of the screen.
            "BeforeAgent" => Moment::prompt(is_compressed),
            "BeforeTool" if payload.tool_name == "ask_user" => {
                let first = Question::from(payload.tool_input["questions"][0].clone());
                sink.tool_started(id, "ask_user", &one_line(&first.text), &payload.tool_input.to_string());
                first.ask(id, sink);
                asking
            }
            "Notification"
                if payload.notification_type == "ToolPermission" && details["type"] != "ask_user" =>
            {
                let first_of =
                    |keys: &[&str]| keys.iter().find_map(|key| details[key].as_str()).unwrap_or_default();
                let (tool, subject) =
                    (first_of(&["toolName", "type"]), first_of(&["command", "filePath", "title"]));
                // The details of a server's tool lack its arguments, and so would fit every call of it.
                let input = if details["type"] == "mcp" { &Value::Null } else { details };
                sink.tool_started(id, tool, &one_line(subject), &input.to_string());
                sink.wait_started(id, WaitKind::Permission, &format!("{tool}: {subject}"), &[]);
                asking
            }
            // `auto` comes before every request, whether or not anything is compressed.
            "PreCompress" => {
                *is_compressed |= payload.trigger == "manual";
                Moment::Other
            }
            // It follows a failed request too, so how the turn ended is left to the journal.
            "AfterAgent" => {
                sink.idle();
                Moment::Other
            }
            _ => Moment::Other,
        };
        Ok(Heard { session: payload.session_id, moment })
    }

    fn encode(hook: &Hook, answer: &Answer) -> Result<Option<String>> {
        let output = match (hook.event.as_str(), answer) {
            ("SessionStart" | "BeforeAgent", Answer::Context(text)) => {
                hook.specific_output("additionalContext", json!(text))
            }
            _ => return Ok(None),
        };
        Ok(Some(output.to_string()))
    }
}
