//! Hermes's hook before each turn names the session and takes context.

use hive_sdk::{Answer, Fields, Heard, Hook, Hooks, Json, Moment, Result, Sink, is_news, jsonl};

use crate::Hermes;

impl Hooks for Hermes {
    /// The session that has had the whole context.
    type Memory = String;

    fn hear(briefed: &mut String, hook: &Hook, _: &mut dyn Sink) -> Result<Heard> {
        let payload: Json = hook.json()?;
        let is_own = ["cli", "tui"].contains(&payload["extra"]["platform"].text());
        let Some(session) = payload["session_id"].filled().filter(|_| is_own) else {
            return Ok(Heard::default());
        };
        let moment = if is_news(briefed, session) { Moment::FreshContext } else { Moment::Prompt };
        Ok(Heard { session: Some(session.into()), moment })
    }

    fn encode(_: &Hook, answer: &Answer) -> Result<Option<String>> {
        let Answer::Context(text) = answer else { return Ok(None) };
        Ok(Some(format!(r#"{{"context": {}}}"#, jsonl::quote(text))))
    }
}
