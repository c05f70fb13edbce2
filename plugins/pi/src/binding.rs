//! pi holds no file open and erases its command line, so only a hook or the launch names its session.

use hive_sdk::{Agent, Binding, Bond, Entry, Files, Process, Result, Sink};

use crate::{Pi, ROOT, store};

impl Binding for Pi {
    fn bind(agent: &dyn Agent, files: &dyn Files, _: &mut dyn Sink) -> Result<Bond> {
        if let Some(session) = agent.announced_session() {
            return Ok(Bond::checked(session, "a hook"));
        }
        let processes = agent.processes();
        let process = processes.first().ok_or("the agent has exited")?;
        let launched = agent.launch_session();
        let journals = written_since_start(process, files)?;
        let own = journals.iter().find(|entry| store::id(&entry.place.path) == launched.as_deref());
        // After /new, /fork or /resume, another journal grows while the first stands still.
        let rivals: Vec<_> = journals
            .iter()
            .filter(|entry| own.is_none_or(|own| entry.modified > own.modified))
            .filter_map(|entry| store::id(&entry.place.path))
            .filter(|id| launched.is_none() || is_chosen_by_pi(id))
            .collect();
        Ok(match (&rivals[..], launched) {
            ([], Some(session)) => Bond::checked(session, "the id passed at launch"),
            ([], None) => Bond::NotBound("pi writes its journal with the first prompt".into()),
            ([session], _) => Bond::Guess {
                session: (*session).into(),
                evidence: "the journal last written in its folder".into(),
            },
            _ => {
                Bond::NotBound("several sessions are in use in its folder, and no hook names its own".into())
            }
        })
    }
}

/// pi makes UUIDs of version 7. Any other id was passed to some process at its launch.
fn is_chosen_by_pi(id: &str) -> bool {
    id.len() == 36 && id.as_bytes()[14] == b'7'
}

fn written_since_start(process: &Process, files: &dyn Files) -> Result<Vec<Entry>> {
    let Some(cwd) = &process.cwd else { return Ok(Vec::new()) };
    let mut journals = files.follow(ROOT, &store::journals_of(cwd))?;
    journals.extend(files.follow(store::CHOSEN, "*.jsonl")?);
    // Several folders can share one name.
    journals.retain(|entry| {
        entry.modified >= process.started
            && store::header(files, &entry.place).is_ok_and(|header| header.is_some_and(|it| it.cwd == *cwd))
    });
    Ok(journals)
}
