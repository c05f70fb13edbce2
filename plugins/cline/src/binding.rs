//! A session's state names the process that runs it. That is a shared hub, unless Cline was told to run it itself.

use hive_sdk::{
    Agent, Binding, Bond, Fields, Files, Json, Millis, Process, Result, Sink, StoredPrompt, jsonl,
};

use crate::Cline;
use crate::journal::{Document, typed};
use crate::store::{self, ROOT};

impl Binding for Cline {
    fn bind(agent: &dyn Agent, files: &dyn Files, _: &mut dyn Sink) -> Result<Bond> {
        let mut processes = agent.processes();
        processes.retain(|process| process.argv.iter().all(|word| word != "--cline-hub-daemon"));
        let started = processes.first().ok_or("the agent has exited")?.started;
        let mut recent = files.follow(ROOT, "*/*.json")?;
        recent.retain(|entry| {
            entry.modified >= started && entry.place == store::state_of(entry.place.folder())
        });
        recent.sort_unstable_by_key(|entry| entry.modified);
        let states = recent.iter().rev().filter_map(|entry| store::state(files, entry.place.folder()).ok());
        let open: Vec<Json> = states.filter(|state| state["ended_at"].is_null()).collect();
        // A launcher's child may be the real program, but no deeper process is.
        let is_own = |state: &&Json| processes.iter().take(2).any(|process| state["pid"] == process.pid);
        match open.iter().find(is_own) {
            Some(state) => {
                Ok(Bond::checked(state["session_id"].text().into(), "the pid in the session's state"))
            }
            None => Bond::by_prompt(agent, &["--id"], |process, since| prompts(files, &open, process, since)),
        }
    }
}

fn prompts(files: &dyn Files, open: &[Json], process: &Process, since: Millis) -> Result<Vec<StoredPrompt>> {
    let mut prompts = Vec::new();
    for state in open.iter().filter(|state| state["cwd"].as_str() == process.cwd.as_deref()) {
        let session = state["session_id"].text();
        let text = files.text(&store::messages_of(session))?.unwrap_or_default();
        let Ok(document) = jsonl::parse::<Document>(&text) else { continue };
        let messages = document.messages.iter().rev().filter_map(|raw| jsonl::parse::<Json>(raw.get()).ok());
        let texts = messages.take_while(|message| message["ts"].count() >= since).filter_map(|it| typed(&it));
        prompts.extend(texts.map(|text| StoredPrompt { session: session.into(), text }));
    }
    Ok(prompts)
}
