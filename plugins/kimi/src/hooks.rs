//! Kimi Code's hooks name the session and take context. Turns and waits are left to the journal.

use hive_sdk::{Answer, Fields, Heard, Hook, Hooks, Json, Moment, Result, Sink};

use crate::Kimi;

impl Hooks for Kimi {
    /// Whether the model has no context from the host. Only the hook of a prompt takes any.
    type Memory = bool;

    fn hear(is_fresh: &mut bool, hook: &Hook, _: &mut dyn Sink) -> Result<Heard> {
        let session = hook.json::<Json>()?["session_id"].filled().map(Into::into);
        if hook.event == "UserPromptSubmit" {
            *is_fresh |= session != hook.session;
            return Ok(Heard { session, moment: Moment::prompt(is_fresh) });
        }
        // `/fork` starts a session too, and does not enter it.
        *is_fresh = true;
        Ok(Heard::default())
    }

    fn encode(hook: &Hook, answer: &Answer) -> Result<Option<String>> {
        Ok(match answer {
            Answer::Context(text) if hook.event == "UserPromptSubmit" => Some(text.clone()),
            _ => None,
        })
    }
}
