//! All sessions share one database, so only a hook or the command line names a process's own.

use hive_sdk::{Agent, Binding, Bond, Files, Result, Sink};

use crate::{OpenCode, store};

impl Binding for OpenCode {
    fn bind(agent: &dyn Agent, files: &dyn Files, _: &mut dyn Sink) -> Result<Bond> {
        if let Some(session) = agent.announced_session() {
            return Ok(Bond::checked(session, "a hook"));
        }
        let processes = agent.processes();
        let process = processes.first().ok_or("the agent has exited")?;
        if let Some(session) = resumed(&process.argv) {
            return Ok(Bond::checked(session.into(), "--session on its command line"));
        }
        let cwd = process.cwd.as_deref().unwrap_or_default();
        Ok(match &store::used_since(files, cwd, process.started)?[..] {
            [] => Bond::NotBound("OpenCode creates a session with its first prompt".into()),
            [session] => Bond::Guess {
                session: session.clone(),
                evidence: "the only session used in its folder since it started".into(),
            },
            _ => {
                Bond::NotBound("several sessions are in use in its folder, and no hook names its own".into())
            }
        })
    }
}

/// With `--fork`, the id is the parent's.
fn resumed(argv: &[String]) -> Option<&str> {
    let mut words = argv.iter().map(String::as_str).take_while(|&word| word != "--");
    let mut session = None;
    while let Some(word) = words.next() {
        match word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value))) {
            ("--fork", value) if value != Some("false") => return None,
            ("--session" | "-s", value) => session = value.or_else(|| words.next()),
            _ => {}
        }
    }
    session
}
