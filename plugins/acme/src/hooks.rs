//! The hooks that `acme --hook COMMAND` fires.

use hive_sdk::{Heard, Hook, Hooks, Moment, Outcome, Result, Sink};
use serde::Deserialize;

use crate::Acme;

#[derive(Deserialize)]
struct Payload {
    session: String,
    subagent: Option<String>,
    #[serde(default)]
    id: String,
    outcome: Option<Outcome>,
}

impl Hooks for Acme {
    type Memory = ();

    fn hear((): &mut (), hook: &Hook, sink: &mut dyn Sink) -> Result<Heard> {
        let Payload { session, subagent, id, outcome } = hook.json()?;
        sink.about(subagent.as_deref());
        let moment = match hook.event.as_str() {
            "session" => Moment::FreshContext,
            "prompt" => {
                sink.turn_started(&id);
                Moment::Prompt
            }
            "tool" => {
                sink.tool_started(&id, "shell", "", "null");
                Moment::Other
            }
            "end" => {
                sink.turn_ended(outcome.unwrap_or(Outcome::Finished), None);
                Moment::Stopping
            }
            _ => Moment::Other,
        };
        Ok(if subagent.is_some() { Heard::default() } else { Heard { session: Some(session), moment } })
    }
}
