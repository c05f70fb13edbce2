//! Codex's hooks. Its questions take no answer from a hook, so the journal tells of those.

use hive_sdk::{Answer, Heard, Hook, Hooks, Moment, Result, Sink, WaitKind, one_line};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Codex;

/// Tells a queued prompt from what the user's own stop hooks say, for the model and in the journal.
pub const QUEUED: &str = "Next, do what this queued prompt says:\n";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    session_id: Option<String>,
    turn_id: String,
    agent_id: Option<String>,
    tool_name: String,
    tool_input: Value,
}

impl Hooks for Codex {
    /// How many permission requests there have been, since they have no ids.
    type Memory = u64;

    fn hear(requests: &mut u64, hook: &Hook, sink: &mut dyn Sink) -> Result<Heard> {
        let Payload { session_id, turn_id, agent_id, tool_name, tool_input } = hook.json()?;
        sink.about(agent_id.as_deref());
        let moment = match hook.event.as_str() {
            "PermissionRequest" => {
                *requests += 1;
                let (wait, input) = (format!("{turn_id}:{requests}"), tool_input.to_string());
                let subject = tool_input["command"].as_str().unwrap_or(&input);
                let subject = if tool_name == "apply_patch" { &patched_files(subject) } else { subject };
                sink.tool_started(&wait, &tool_name, &one_line(subject), &input);
                sink.wait_started(&wait, WaitKind::Permission, &format!("{tool_name}: {subject}"), &[]);
                Moment::Asking { wait, holds_dialog: true }
            }
            _ if agent_id.is_some() => Moment::Other,
            "SessionStart" => Moment::FreshContext,
            "UserPromptSubmit" => {
                sink.turn_started(&turn_id);
                Moment::Prompt
            }
            // The journal tells of the end, since the user's own stop hooks may carry the turn on.
            "Stop" => Moment::Stopping,
            _ => return Ok(Heard::default()),
        };
        Ok(Heard { session: session_id.filter(|_| agent_id.is_none()), moment })
    }

    fn encode(hook: &Hook, answer: &Answer) -> Result<Option<String>> {
        let output = match (hook.event.as_str(), answer) {
            ("SessionStart" | "UserPromptSubmit", Answer::Context(text)) => {
                hook.specific_output("additionalContext", json!(text))
            }
            ("Stop", Answer::ContinueWith(prompt)) => {
                json!({"decision": "block", "reason": format!("{QUEUED}{prompt}")})
            }
            ("PermissionRequest", Answer::Allow) => {
                hook.specific_output("decision", json!({"behavior": "allow"}))
            }
            ("PermissionRequest", Answer::Deny(reason)) => {
                hook.specific_output("decision", json!({"behavior": "deny", "message": reason}))
            }
            _ => return Ok(None),
        };
        Ok(Some(output.to_string()))
    }
}

/// The headers of a patch, such as `Add File: notes.txt`.
fn patched_files(patch: &str) -> String {
    let headers = patch.lines().filter_map(|line| line.strip_prefix("*** ")).filter(|it| it.contains(": "));
    headers.collect::<Vec<_>>().join(", ")
}
