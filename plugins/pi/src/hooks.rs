//! What `hive.ts` forwards: only the session, since the journal and the terminal tell the rest.

use hive_sdk::{Heard, Hook, Hooks, Moment, Result, Sink};
use serde::Deserialize;

use crate::Pi;

#[derive(Deserialize)]
struct Payload {
    mode: Option<String>,
    session: Option<String>,
}

impl Hooks for Pi {
    type Memory = ();

    fn hear((): &mut (), hook: &Hook, _: &mut dyn Sink) -> Result<Heard> {
        let Payload { mode, session } = hook.json()?;
        // A session with no screen is not the one that the pane shows.
        if mode.is_some_and(|mode| mode != "tui") {
            return Ok(Heard::default());
        }
        let moment = match hook.event.as_str() {
            "session_start" => Moment::FreshContext,
            _ => Moment::Other,
        };
        Ok(Heard { session, moment })
    }
}
