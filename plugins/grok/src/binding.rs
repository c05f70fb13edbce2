//! `active_sessions.json` ties each open session to a pid. Where one process has several, a hook tells which is used.

use hive_sdk::{Agent, Binding, Bond, Fields, Files, Heard, Hook, Hooks, Json, Place, Result, Sink, rfc3339};

use crate::{Grok, store::ROOT};

const ACTIVE: &str = "active_sessions.json";

impl Binding for Grok {
    fn bind(agent: &dyn Agent, files: &dyn Files, _: &mut dyn Sink) -> Result<Bond> {
        let process = agent.processes().into_iter().next().ok_or("the agent has exited")?;
        files.watch(ROOT, ACTIVE)?;
        let active: Json = files.json(&Place::new(ROOT, ACTIVE))?.unwrap_or_default();
        let is_own = |entry: &&Json| {
            entry["pid"] == process.pid
                && rfc3339(entry["opened_at"].text()).is_some_and(|at| process.could_have_written(at))
        };
        let mut own: Vec<_> =
            active.items().iter().filter(is_own).map(|entry| entry["session_id"].text()).collect();
        // Under an access level, the list is not seen from outside.
        let open = if own.is_empty() { agent.open_files(process.pid)? } else { Vec::new() };
        own.extend(
            open.iter().filter(|entry| entry.place.stem() == "events").map(|entry| entry.place.folder()),
        );
        Ok(match (&own[..], agent.announced_session().filter(|it| own.contains(&it.as_str()))) {
            ([], _) => Bond::NotBound(format!("{ACTIVE} does not list its process")),
            ([session], _) => Bond::checked(
                (*session).into(),
                if open.is_empty() { ACTIVE } else { "the events that it holds open" },
            ),
            (_, Some(session)) => Bond::checked(session, "a hook"),
            ([.., last], None) => Bond::Guess {
                session: (*last).into(),
                evidence: "the last of the sessions that it has open".into(),
            },
        })
    }
}

impl Hooks for Grok {
    type Memory = ();

    /// Grok takes no context from a hook, and would store a queued prompt as a hook's complaint.
    fn hear((): &mut (), hook: &Hook, _: &mut dyn Sink) -> Result<Heard> {
        let payload: Json = hook.json()?;
        let session = payload["sessionId"].filled().filter(|_| payload["subagentType"].is_null());
        Ok(Heard { session: session.map(Into::into), ..Heard::default() })
    }
}
