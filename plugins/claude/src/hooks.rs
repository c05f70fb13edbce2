//! Claude Code's hooks. None fires on Escape, a denial or an approval, so other evidence tells of those.

use hive_sdk::{Answer, Heard, Hook, Hooks, Moment, Result, Sink, WaitKind, jsonl, one_line};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::Claude;
use crate::limits::{self, Status};
use crate::record::ToolInput;

const QUESTION_TOOL: &str = "AskUserQuestion";
const PLAN_TOOL: &str = "ExitPlanMode";
const PLAN_QUESTION: &str = "Would you like to proceed?";

#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    /// A permission request has no id of its own.
    requests: u64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    session_id: Option<String>,
    prompt_id: String,
    agent_id: Option<String>,
    tool_name: String,
    tool_input: Map<String, Value>,
    last_assistant_message: Option<String>,
    error: String,
}

impl Hooks for Claude {
    type Memory = Memory;

    fn hear(memory: &mut Memory, hook: &Hook, sink: &mut dyn Sink) -> Result<Heard> {
        if hook.event == "StatusLine" {
            hook.json::<Status>()?.report(sink);
            return Ok(Heard::default());
        }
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
            // It ends no turn, since the user's own stop hooks run beside it and may carry the turn on. And the
            // model is told that what a stop hook says is no message of the user's, so prompts are typed.
            "Stop" => Moment::Other,
            "StopFailure" => {
                let words = payload.last_assistant_message.as_deref();
                sink.turn_failed(
                    limits::cause(&payload.error, None, words.unwrap_or_default()).into(),
                    words,
                );
                Moment::Other
            }
            _ => return Ok(Heard::default()),
        };
        Ok(Heard { session: payload.session_id.filter(|_| payload.agent_id.is_none()), moment })
    }

    fn encode(hook: &Hook, answer: &Answer) -> Result<Option<String>> {
        let output = match (hook.event.as_str(), answer) {
            ("SessionStart" | "UserPromptSubmit", Answer::Context(text)) => {
                Some(hook.specific_output("additionalContext", json!(text)))
            }
            ("PermissionRequest", _) => {
                hook.json::<Payload>()?.decision(answer).map(|it| hook.specific_output("decision", it))
            }
            _ => None,
        };
        Ok(output.map(|output| output.to_string()))
    }
}

impl Payload {
    fn report_wait(&self, id: &str, sink: &mut dyn Sink) -> Result<()> {
        let json = serde_json::to_string(&self.tool_input)?;
        let input: ToolInput = jsonl::parse(&json).unwrap_or_default();
        // A plan's dialog shows its text rendered, so it is known by its question.
        let subject = if self.tool_name == PLAN_TOOL { PLAN_QUESTION } else { input.subject() };
        sink.tool_started(id, &self.tool_name, &one_line(subject), &json);
        match (self.tool_name.as_str(), &input.questions[..]) {
            (QUESTION_TOOL, [only]) => only.ask(id, sink),
            (QUESTION_TOOL, _) => {
                sink.wait_started(id, WaitKind::Question, &self.questions().join("\n"), &[])
            }
            (PLAN_TOOL, _) => {
                let text = format!("{}\n{PLAN_QUESTION}", self.plan());
                sink.wait_started(id, WaitKind::Permission, text.trim_start(), &[])
            }
            (tool, _) => {
                sink.wait_started(id, WaitKind::Permission, &format!("{tool}: {}", input.subject()), &[])
            }
        }
        Ok(())
    }

    fn plan(&self) -> &str {
        self.tool_input.get("plan").and_then(Value::as_str).unwrap_or_default()
    }

    fn questions(&self) -> Vec<&str> {
        let questions = self.tool_input.get("questions").and_then(Value::as_array).into_iter().flatten();
        questions.filter_map(|question| question["question"].as_str()).collect()
    }

    fn decision(&self, answer: &Answer) -> Option<Value> {
        match (answer, self.tool_name == QUESTION_TOOL) {
            // Without the input the answer is dropped, and without the mode it returns to the one before the plan.
            (Answer::Allow, _) if self.tool_name == PLAN_TOOL => Some(json!({
                "behavior": "allow",
                "updatedInput": self.tool_input,
                "updatedPermissions": [{"type": "setMode", "mode": "default", "destination": "session"}],
            })),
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
