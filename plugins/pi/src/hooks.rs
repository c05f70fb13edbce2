//! What `hive.ts` forwards: the session, a failure, and the moments at which pi takes an answer. The journal and the
//! terminal tell the status, and pi has no permission dialog of its own.

use hive_sdk::{Answer, Cause, Heard, Hook, Hooks, Moment, Result, Sink, error_words};
use serde::Deserialize;

use crate::Pi;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    mode: Option<String>,
    session: Option<String>,
    /// The model has had no context since the session began or was compacted.
    fresh: bool,
    aborted: bool,
    /// What the last request of a settled turn failed with.
    error: Option<String>,
}

impl Hooks for Pi {
    type Memory = ();

    fn hear((): &mut (), hook: &Hook, sink: &mut dyn Sink) -> Result<Heard> {
        let Payload { mode, session, fresh, aborted, error } = hook.json()?;
        // A session with no screen is not the one that the pane shows.
        if mode.is_some_and(|mode| mode != "tui") {
            return Ok(Heard::default());
        }
        if let Some(error) = error.filter(|_| !aborted) {
            sink.turn_failed(Cause::of(None, &error).into(), Some(&error_words(&error)));
            return Ok(Heard { session, moment: Moment::Other });
        }
        let moment = match hook.event.as_str() {
            "before_agent_start" if fresh => Moment::FreshContext,
            "before_agent_start" => Moment::Prompt,
            "agent_settled" if !aborted => Moment::Stopping,
            _ => Moment::Other,
        };
        Ok(Heard { session, moment })
    }

    /// Each of the two hooks takes one kind of answer, so the text alone is enough.
    fn encode(hook: &Hook, answer: &Answer) -> Result<Option<String>> {
        Ok(match (hook.event.as_str(), answer) {
            ("before_agent_start", Answer::Context(text)) | ("agent_settled", Answer::ContinueWith(text)) => {
                Some(text.clone())
            }
            _ => None,
        })
    }
}
