//! A lease names the process that has a session open: the server that Vibe starts beneath itself.

use hive_sdk::{Agent, Binding, Bond, Fields, Files, Heard, Hook, Hooks, Json, Result, Sink, rfc3339};

use crate::{Vibe, store::ROOT};

impl Binding for Vibe {
    fn bind(agent: &dyn Agent, files: &dyn Files, _: &mut dyn Sink) -> Result<Bond> {
        let (processes, mut leases) = (agent.processes(), Vec::new());
        for entry in files.follow(ROOT, "active/*.lock.json")? {
            // It may be read while it is written.
            let lease: Json = files.json(&entry.place).ok().flatten().unwrap_or_default();
            let acquired = rfc3339(lease["acquired_at"].text()).unwrap_or_default();
            if processes.iter().any(|it| lease["process_id"] == it.pid && it.could_have_written(acquired)) {
                leases.push((acquired, lease["session_id"].text().to_owned()));
            }
        }
        let announced =
            agent.announced_session().filter(|it| leases.iter().any(|(_, session)| session == it));
        // Those of sub-agents and of a branch come later.
        Ok(match announced.or(leases.into_iter().min().map(|(_, session)| session)) {
            Some(session) => Bond::checked(session, "the lease of its server"),
            None => Bond::NotBound("no lease names one of its processes".into()),
        })
    }
}

impl Hooks for Vibe {
    type Memory = ();

    /// The hook at the end of a turn. Vibe would not store a prompt that came through it as the user's.
    fn hear((): &mut (), hook: &Hook, _: &mut dyn Sink) -> Result<Heard> {
        let payload: Json = hook.json()?;
        let session = payload["session_id"].filled().filter(|_| payload["parent_session_id"].is_null());
        Ok(Heard { session: session.map(Into::into), ..Heard::default() })
    }
}
