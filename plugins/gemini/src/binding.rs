//! No file names Gemini CLI's pid, so the tie is the id that it started with, and what was typed under that id.

use std::collections::BTreeMap;

use hive_sdk::{Agent, Binding, Bond, Files, Obstacle, Place, Process, Result, Sink, plain_id};
use serde::Deserialize;

use crate::{
    Gemini, ROOT,
    store::Opening,
    typed::{self, Typed},
};

#[derive(Deserialize)]
struct Registry {
    /// The folder under `tmp` of each working folder.
    projects: BTreeMap<String, String>,
}

impl Binding for Gemini {
    fn bind(agent: &dyn Agent, files: &dyn Files, _: &mut dyn Sink) -> Result<Bond> {
        if let Some(session) = agent.announced_session() {
            return Ok(Bond::Exact { session, evidence: "a hook".into() });
        }
        let processes = agent.processes();
        let leader = processes.first().ok_or("the agent has exited")?;
        let Some(session) = named_in(&leader.argv).map(str::to_owned).or_else(|| agent.launch_session())
        else {
            return Ok(Bond::NotBound(
                "Gemini CLI records no pid; start it with --session-id or --resume and a whole id".into(),
            ));
        };
        Ok(follow(files, leader, session)
            .unwrap_or_else(|error| Bond::Unavailable(Obstacle::Malformed, error.to_string())))
    }
}

/// `--resume` also takes `latest` or a place in a list, which name no session for good.
fn named_in(argv: &[String]) -> Option<&str> {
    let mut words = argv.iter().map(String::as_str).take_while(|word| *word != "--");
    while let Some(word) = words.next() {
        let (flag, attached) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
        if matches!(flag, "--session-id" | "--resume" | "-r") {
            let id = plain_id(attached.or_else(|| words.next())?).ok()?;
            let is_relative = id == "latest" || id.bytes().all(|byte| byte.is_ascii_digit());
            return (flag == "--session-id" || !is_relative).then_some(id);
        }
    }
    None
}

fn follow(files: &dyn Files, process: &Process, session: String) -> Result<Bond> {
    files.watch(ROOT, "projects.json")?;
    let registry: Option<Registry> = files.json(&Place::new(ROOT, "projects.json"))?;
    let known = registry.as_ref().zip(process.cwd.as_ref()).and_then(|(it, cwd)| it.projects.get(cwd));
    let project = known.and_then(|name| plain_id(name).ok()).unwrap_or("*");
    let mut entries = Vec::new();
    for log in files.follow(ROOT, &format!("tmp/{project}/logs.json"))? {
        if log.modified >= process.started {
            entries.extend(typed::since(files, &log.place, &session, process.started)?);
        }
    }
    let Some(last) = entries.iter().rposition(leaves_session) else {
        return Ok(Bond::Exact { session, evidence: "the id that it was started with".into() });
    };
    let (command, later) = (&entries[last], &entries[last + 1..]);
    if !matches!(command.command(), Some("clear" | "new")) {
        return Ok(Bond::NotBound(
            "its session browser was opened, and no file tells what was chosen".into(),
        ));
    }
    let prompts: Vec<_> = later.iter().filter(|entry| entry.command().is_none()).collect();
    Ok(match successor(files, project, command, &prompts)? {
        Some(session) => {
            Bond::Exact { session, evidence: "the prompt that logs.json lists for it after /clear".into() }
        }
        None => Bond::NotBound("/clear started another session, which is known from its first prompt".into()),
    })
}

fn leaves_session(entry: &Typed) -> bool {
    match entry.command() {
        Some("resume" | "chat") => entry.message.split_whitespace().count() == 1,
        command => matches!(command, Some("clear" | "new")),
    }
}

/// The one session that began between `clear` and the next prompt, and opens with a prompt typed since.
fn successor(files: &dyn Files, project: &str, clear: &Typed, prompts: &[&Typed]) -> Result<Option<String>> {
    let Some(first) = prompts.first() else { return Ok(None) };
    let (pattern, span) = (format!("tmp/{project}/chats/session-*.jsonl"), clear.at()..=first.at());
    let mut found = Vec::new();
    for entry in files.list(ROOT, &pattern)?.iter().filter(|entry| entry.modified >= *span.start()) {
        let opening = Opening::read(files, entry, Opening::has_prompt)?;
        let was_typed = |text: &str| prompts.iter().any(|prompt| prompt.message.trim() == text.trim());
        if opening.started.is_some_and(|at| span.contains(&at))
            && opening.prompt.as_deref().is_some_and(was_typed)
        {
            found.extend(opening.id);
        }
    }
    if found.is_empty() {
        files.watch(ROOT, &pattern)?;
    }
    Ok(found.pop().filter(|_| found.is_empty()))
}
