//! Claude Code's hooks. None fires on Escape, a denial or an approval, so other evidence tells of those.

use hive_sdk::{Answer, Heard, Hook, Hooks, Moment, Outcome, Result, Sink, WaitKind, jsonl, one_line};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::Claude;
use crate::record::ToolInput;

/// Tells a queued prompt from what the user's own stop hooks say, for the model and in the journal.
const QUEUED: &str = "Next, do what this queued prompt says:\n";
/// Claude Code ignores a stop hook that keeps a turn going too often in a row, which would lose the prompt.
const MOST_CONTINUATIONS: u32 = 5;
const QUESTION_TOOL: &str = "AskUserQuestion";

#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    /// A permission request has no id of its own.
    requests: u64,
    /// How often the turn has been kept going. Unknown after a restart of the daemon.
    continuations: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    session_id: Option<String>,
    prompt_id: String,
    agent_id: Option<String>,
    tool_name: String,
    tool_input: Map<String, Value>,
    stop_hook_active: bool,
    last_assistant_message: Option<String>,
}

impl Hooks for Claude {
    type Memory = Memory;

    fn hear(memory: &mut Memory, hook: &Hook, sink: &mut dyn Sink) -> Result<Heard> {
        let payload: Payload = hook.json()?;
        sink.about(payload.agent_id.as_deref());
        let moment = match hook.event.as_str() {
            "PermissionRequest" => {
                memory.requests += 1;
                let wait = format!("{}:{}", payload.prompt_id, memory.requests);
                payload.report_wait(&wait, sink)?;
                Moment::Asking { wait, holds_dialog: false }
            }
            _ if payload.agent_id.is_some() => Moment::Other,
            "SessionStart" => Moment::FreshContext,
            "UserPromptSubmit" => {
                sink.turn_started(&payload.prompt_id);
                Moment::Prompt
            }
            "Stop" => {
                sink.turn_ended(Outcome::Finished, None);
                let count =
                    if payload.stop_hook_active { memory.continuations.map(|it| it + 1) } else { Some(0) };
                memory.continuations = count;
                if count.is_some_and(|it| it < MOST_CONTINUATIONS) { Moment::Stopping } else { Moment::Other }
            }
            "StopFailure" => {
                sink.turn_ended(Outcome::Failed, payload.last_assistant_message.as_deref());
                Moment::Other
            }
            _ => return Ok(Heard::default()),
        };
        Ok(Heard { session: payload.session_id.filter(|_| payload.agent_id.is_none()), moment })
    }

    fn encode(hook: &Hook, answer: &Answer) -> Result<Option<String>> {
        let specific =
            |key: &str, value| json!({"hookSpecificOutput": {"hookEventName": hook.event, key: value}});
        let output = match (hook.event.as_str(), answer) {
            ("SessionStart" | "UserPromptSubmit", Answer::Context(text)) => {
                Some(specific("additionalContext", json!(text)))
            }
            // Context would go on too, but reach the model as a reminder and not as the user's message.
            ("Stop", Answer::ContinueWith(prompt)) => {
                Some(json!({"decision": "block", "reason": format!("{QUEUED}{prompt}")}))
            }
            ("PermissionRequest", _) => {
                hook.json::<Payload>()?.decision(answer).map(|it| specific("decision", it))
            }
            _ => None,
        };
        Ok(output.map(|output| output.to_string()))
    }
}

/// The queued prompt in a user's record, if it is one that the stop hook gave.
pub fn queued_prompt(text: &str) -> Option<&str> {
    Some(text.strip_prefix("Stop hook feedback:")?.split_once(QUEUED)?.1)
}

impl Payload {
    fn report_wait(&self, id: &str, sink: &mut dyn Sink) -> Result<()> {
        let json = serde_json::to_string(&self.tool_input)?;
        let input: ToolInput = jsonl::parse(&json).unwrap_or_default();
        sink.tool_started(id, &self.tool_name, &one_line(input.subject()), &json);
        match (self.tool_name.as_str(), &input.questions[..]) {
            (QUESTION_TOOL, [only]) => {
                let choices: Vec<_> = only.options.iter().map(|option| option.label.clone()).collect();
                sink.wait_started(id, WaitKind::Question, &only.question, &choices);
            }
            (QUESTION_TOOL, _) => {
                sink.wait_started(id, WaitKind::Question, &self.questions().join("\n"), &[])
            }
            (tool, _) => {
                sink.wait_started(id, WaitKind::Permission, &format!("{tool}: {}", input.subject()), &[])
            }
        }
        Ok(())
    }

    fn questions(&self) -> Vec<&str> {
        let questions = self.tool_input.get("questions").and_then(Value::as_array).into_iter().flatten();
        questions.filter_map(|question| question["question"].as_str()).collect()
    }

    fn decision(&self, answer: &Answer) -> Option<Value> {
        match (answer, self.tool_name == QUESTION_TOOL) {
            (Answer::Allow, false) => Some(json!({"behavior": "allow"})),
            (Answer::Deny(reason), _) => Some(json!({"behavior": "deny", "message": reason})),
            (Answer::Choose(choices), true) => {
                // Several choices for one question are one answer. Several questions take one each.
                let questions = self.questions();
                let answers = if questions.len() == 1 { vec![choices.join(", ")] } else { choices.clone() };
                let is_complete = !choices.is_empty() && answers.len() == questions.len();
                let mut input = self.tool_input.clone();
                input.insert("answers".into(), questions.into_iter().zip(answers).collect());
                is_complete.then(|| json!({"behavior": "allow", "updatedInput": input}))
            }
            _ => None,
        }
    }
}
