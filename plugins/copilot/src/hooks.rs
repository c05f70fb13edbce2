//! Copilot's hooks. None fires on an interrupt, a denial or an approval, so other evidence tells of those.
//!
//! `permissionRequest` also fires for calls that Copilot goes on to allow by itself. So it is never answered,
//! and only describes the dialog that a `notification` may then announce.
//!
//! No hook names the session to the host: `sessionStart` waits for a prompt, and the held files do not.

use hive_sdk::{Answer, Heard, Hook, Hooks, Moment, Outcome, Result, Sink, WaitKind, one_line};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Copilot;

/// Copilot ignores a stop hook that keeps a turn going too often in a row, which would lose the prompt.
const MOST_CONTINUATIONS: u32 = 5;
const MOST_REMEMBERED: usize = 16 << 10;

#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    request: Option<Request>,
    /// The hook of a compaction takes no context, so the next prompt's has to.
    is_compacted: bool,
    /// How often the turn has been kept going. Unknown after a restart of the daemon.
    continuations: Option<u32>,
}

#[derive(Serialize, Deserialize)]
struct Request {
    tool: String,
    subject: String,
    input: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Payload {
    session_id: String,
    timestamp: Option<u64>,
    tool_name: String,
    tool_input: Value,
    message: String,
    #[serde(rename = "notification_type")]
    notification: String,
    #[serde(rename = "stop_hook_active")]
    is_continued: bool,
}

impl Hooks for Copilot {
    type Memory = Memory;

    fn hear(memory: &mut Memory, hook: &Hook, sink: &mut dyn Sink) -> Result<Heard> {
        let payload: Payload = hook.json()?;
        let id = payload.timestamp.unwrap_or_default().to_string();
        sink.at(payload.timestamp);
        let moment = match hook.event.as_str() {
            "sessionStart" => Moment::FreshContext,
            "permissionRequest" => {
                let input = &payload.tool_input;
                let subject = ["command", "file_path", "url"].into_iter().find_map(|key| input[key].as_str());
                let subject = one_line(subject.unwrap_or_default());
                let input = Some(input.to_string()).filter(|it| it.len() <= MOST_REMEMBERED);
                memory.request =
                    Some(Request { tool: payload.tool_name, subject, input: input.unwrap_or("null".into()) });
                Moment::Other
            }
            // A sub-agent has a session id of its own, and so has a session that the pane no longer shows.
            _ if hook.session.as_ref() != Some(&payload.session_id) => Moment::Other,
            "notification" if payload.notification == "permission_prompt" => {
                // Calls run side by side, so the last request may be another's.
                let fits =
                    |it: &Request| it.tool != "bash" || one_line(&payload.message).contains(&it.subject);
                if let Some(Request { tool, subject, input }) = memory.request.take().filter(fits) {
                    sink.tool_started(&id, &tool, &subject, &input);
                }
                sink.wait_started(&id, WaitKind::Permission, &payload.message, &[]);
                Moment::Asking { wait: id, holds_dialog: false }
            }
            "userPromptSubmitted" => {
                sink.turn_started(&id);
                Moment::prompt(&mut memory.is_compacted)
            }
            "preCompact" => {
                memory.is_compacted = true;
                Moment::Other
            }
            "agentStop" => {
                sink.turn_ended(Outcome::Finished, None);
                let count =
                    if payload.is_continued { memory.continuations.map(|it| it + 1) } else { Some(0) };
                memory.continuations = count;
                if count.is_some_and(|it| it < MOST_CONTINUATIONS) { Moment::Stopping } else { Moment::Other }
            }
            _ => Moment::Other,
        };
        Ok(Heard { session: None, moment })
    }

    fn encode(hook: &Hook, answer: &Answer) -> Result<Option<String>> {
        let output = match (hook.event.as_str(), answer) {
            ("sessionStart" | "userPromptSubmitted", Answer::Context(text)) => {
                json!({"additionalContext": text})
            }
            ("agentStop", Answer::ContinueWith(prompt)) => json!({"decision": "block", "reason": prompt}),
            _ => return Ok(None),
        };
        Ok(Some(output.to_string()))
    }
}
