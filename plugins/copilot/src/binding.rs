//! Copilot holds `inuse.<pid>.hold` open in each session that it has used, so there are several after /new.

use hive_sdk::{Agent, Binding, Bond, Entry, Files, Millis, Process, Result, Sink, plain_id};

use crate::{Copilot, ROOT, store};

impl Binding for Copilot {
    fn bind(agent: &dyn Agent, files: &dyn Files, _: &mut dyn Sink) -> Result<Bond> {
        if let Some(session) = agent.announced_session() {
            return Ok(Bond::checked(session, "a hook"));
        }
        files.watch(ROOT, "session-state/*/inuse.*.hold")?;
        let processes = agent.processes();
        let leader = processes.first().ok_or("the agent has exited")?;
        // A launcher's child is the agent. Anything deeper is a tool.
        for process in processes.iter().filter(|it| it.pid == leader.pid || it.parent == leader.pid) {
            if let Some((session, hold)) = current(&holds(agent, files, process)?, files)? {
                return Ok(Bond::Exact {
                    session: session.into(),
                    evidence: format!("the lock {}", hold.place.path),
                });
            }
        }
        // A resumed session has no lock until its first prompt, and none has one once Copilot is closing.
        let named = resumed(&leader.argv).map(Into::into).or_else(|| agent.launch_session());
        if let Some(session) = named.filter(|id| plain_id(id).is_ok())
            && let Some(journal) = files.entry(&store::journal(&session))?
            && store::last(files, &journal, "session.shutdown")? <= leader.started
        {
            return Ok(Bond::Exact { session, evidence: "the id passed at launch".into() });
        }
        Ok(Bond::NotBound("Copilot holds no session's lock".into()))
    }
}

fn holds(agent: &dyn Agent, files: &dyn Files, process: &Process) -> Result<Vec<Entry>> {
    let name = format!("/inuse.{}.hold", process.pid);
    Ok(match agent.open_files(process.pid) {
        Ok(open) => open.into_iter().filter(|entry| entry.place.path.ends_with(&name)).collect(),
        // A kill leaves the file behind, so an older one is another process's.
        Err(_) => {
            let left = files.list(ROOT, &format!("session-state/*{name}"))?;
            left.into_iter().filter(|entry| entry.modified >= process.started).collect()
        }
    })
}

/// The session that was opened or prompted last. Others may go on working behind it.
fn current<'a>(holds: &'a [Entry], files: &dyn Files) -> Result<Option<(&'a str, &'a Entry)>> {
    let opened = holds.iter().map(|hold| hold.modified).max().unwrap_or_default();
    let mut latest: Option<(Millis, &str, &Entry)> = None;
    for hold in holds {
        let Some(session) = store::id(&hold.place.path) else { continue };
        let mut used = hold.modified;
        if holds.len() > 1 {
            let place = store::journal(session);
            files.watch(ROOT, &place.path)?;
            if let Some(journal) = files.entry(&place)?.filter(|journal| journal.modified >= opened) {
                used = used.max(store::last(files, &journal, "user.message")?);
            }
        }
        if latest.is_none_or(|(time, ..)| used > time) {
            latest = Some((used, session, hold));
        }
    }
    Ok(latest.map(|(_, session, hold)| (session, hold)))
}

fn resumed(argv: &[String]) -> Option<&str> {
    argv.iter().enumerate().find_map(|(at, word)| match &**word {
        "--resume" | "-r" => argv.get(at + 1).map(String::as_str),
        word => word.strip_prefix("--resume="),
    })
}
