//! Qwen Code's hooks. Turns are left to the journal: on a busy machine it trails the hooks by seconds, and a
//! turn that a hook had ended would have no reply yet. Only a hook tells that the retries of a request are spent,
//! and how large the context is.
//!
//! Its stop hook can keep a turn going, but it stores no record of the prompt, which a resumed session would
//! then lack. So queued prompts are typed.

use hive_sdk::{Answer, Cause, Heard, Hook, Hooks, Moment, Question, Result, Sink, WaitKind, jsonl};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Qwen;
use crate::record::Arguments;

const QUESTION_TOOL: &str = "ask_user_question";
const PLAN_TOOL: &str = "exit_plan_mode";

#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    /// A permission request has no id of its own.
    requests: u64,
    /// The hook of a compaction takes no context, so the next prompt's has to.
    is_compacted: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    session_id: Option<String>,
    prompt_id: String,
    agent_id: Option<String>,
    submitted_prompt: Option<String>,
    tool_name: String,
    tool_input: Value,
    error_details: Option<String>,
    input_tokens: Option<u64>,
    context_limit: Option<u64>,
}

impl Hooks for Qwen {
    type Memory = Memory;

    fn hear(memory: &mut Memory, hook: &Hook, sink: &mut dyn Sink) -> Result<Heard> {
        let payload: Payload = hook.json()?;
        sink.about(payload.agent_id.as_deref());
        let moment = match hook.event.as_str() {
            "PermissionRequest" => {
                memory.requests += 1;
                let wait = format!("{}:{}", payload.prompt_id, memory.requests);
                payload.report_wait(&wait, sink);
                Moment::Asking { wait, holds_dialog: true }
            }
            _ if payload.agent_id.is_some() => Moment::Other,
            "SessionStart" => {
                memory.is_compacted = false;
                Moment::FreshContext
            }
            // It also fires after each batch of tools, with nothing submitted.
            "UserPromptSubmit" if payload.submitted_prompt.is_some() => {
                Moment::prompt(&mut memory.is_compacted)
            }
            "Stop" => {
                payload
                    .input_tokens
                    .zip(payload.context_limit)
                    .into_iter()
                    .for_each(|(used, size)| sink.context(used, size));
                Moment::Other
            }
            "StopFailure" => {
                let words = payload.error_details.as_deref();
                sink.turn_failed(Cause::of(None, words.unwrap_or_default()).into(), words);
                Moment::Other
            }
            "PostCompact" => {
                memory.is_compacted = true;
                Moment::Other
            }
            _ => return Ok(Heard::default()),
        };
        Ok(Heard { session: payload.session_id.filter(|_| payload.agent_id.is_none()), moment })
    }

    fn encode(hook: &Hook, answer: &Answer) -> Result<Option<String>> {
        let (key, value) = match (hook.event.as_str(), answer) {
            ("SessionStart" | "UserPromptSubmit", Answer::Context(text)) => {
                ("additionalContext", json!(text))
            }
            // A question's dialog opens whatever the hook allows, and only a plan's dialog names the mode that follows.
            ("PermissionRequest", Answer::Allow)
                if ![QUESTION_TOOL, PLAN_TOOL].contains(&&*hook.json::<Payload>()?.tool_name) =>
            {
                ("decision", json!({"behavior": "allow"}))
            }
            ("PermissionRequest", Answer::Deny(reason)) => {
                ("decision", json!({"behavior": "deny", "message": reason}))
            }
            _ => return Ok(None),
        };
        Ok(Some(hook.specific_output(key, value).to_string()))
    }
}

impl Payload {
    fn report_wait(&self, id: &str, sink: &mut dyn Sink) {
        let (tool, json) = (&self.tool_name, self.tool_input.to_string());
        let summary = jsonl::parse::<Arguments>(&json).unwrap_or_default().summary();
        sink.tool_started(id, tool, &summary, &json);
        if tool == QUESTION_TOOL {
            Question::from(self.tool_input["questions"][0].clone()).ask(id, sink);
        } else {
            let subject = self.tool_input["command"].as_str().unwrap_or(&summary);
            sink.wait_started(id, WaitKind::Permission, &format!("{tool}: {subject}"), &[]);
        }
    }
}
