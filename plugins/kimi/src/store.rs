//! A session is a folder, with `state.json` and a `wire.jsonl` for each of its agents. No file names a process.

use hive_sdk::{
    Agent, Binding, Bond, Fields, Files, History, Json, Millis, Place, Process, Result, Sink, Source, Stored,
    StoredPrompt, Summary, jsonl, one_line, plain_id,
};

use crate::Kimi;

const ROOT: &str = "kimi";
/// That of the Python program which Kimi Code replaced.
const OLDER_ROOT: &str = "kimi-cli";
const INDEX: &str = "session_index.jsonl";
const WIRE: &str = "agents/main/wire.jsonl";
/// A prompt in an older session is found when the status changes.
const WATCHED_SESSIONS: usize = 4;
const RECENT_BYTES: u32 = 1 << 20;

/// Each has the time of the fork as its note, if the session is one.
pub fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
    let mut state = files.hinted(ROOT, hint, |place| place.folder() == session)?;
    if state.is_none() {
        state = files.list_or_watch(ROOT, &format!("sessions/*/{}/state.json", plain_id(session)?))?.pop();
    }
    let Some(state) = state.map(|entry| entry.place) else { return Ok(Vec::new()) };
    let facts: Json = files.json(&state)?.unwrap_or_default();
    let note = facts["forkedFrom"].filled().map(|parent| format!("{} {parent}", facts["createdAt"].count()));
    let wires = files.follow(ROOT, &format!("{}agents/*/wire.jsonl", state.beside("").pattern()))?;
    let source = |place: Place| Source {
        subagent: Some(place.folder().to_owned()).filter(|agent| agent != "main"),
        note: note.clone().unwrap_or_default(),
        ..Source::lines(session, place)
    };
    let mut sources: Vec<_> = wires.into_iter().map(|entry| source(entry.place)).collect();
    if let Some(own) = sources.iter().position(|source| source.subagent.is_none()) {
        sources.swap(0, own);
    }
    Ok(sources)
}

impl History for Kimi {
    fn scan(files: &dyn Files) -> Result<Vec<Stored>> {
        let (mut stored, mut imported) = (Vec::new(), String::new());
        let older = files.list(OLDER_ROOT, "sessions/**/*.jsonl")?;
        for state in files.list(ROOT, "sessions/*/*/state.json")? {
            let wire = files.entry(&state.place.beside(WIRE))?;
            imported.push_str(if older.is_empty() { "" } else { state.place.folder() });
            stored.push(Stored {
                updated: wire.map_or(0, |it| it.modified).max(state.modified),
                key: state.place.path,
            });
        }
        for entry in older
            .into_iter()
            .filter(|it| it.place.stem() == "context" || it.place.path.split('/').count() == 3)
        {
            let id = entry.place.path.split('/').nth(2).unwrap_or_default().trim_end_matches(".jsonl");
            if entry.size > 0 && !imported.contains(id) {
                stored.push(Stored {
                    key: format!("{OLDER_ROOT}/{}", entry.place.path),
                    updated: entry.modified,
                });
            }
        }
        Ok(stored)
    }

    fn describe(files: &dyn Files, key: &str) -> Result<Option<Summary>> {
        if key.starts_with(OLDER_ROOT) {
            return Err("it is a session of the older Kimi CLI; `kimi migrate` brings it over".into());
        }
        let place = Place::new(ROOT, key);
        let Some(state) = files.json::<Json>(&place)? else { return Ok(None) };
        Ok(files.entry(&place.beside(WIRE))?.map(|_| Summary {
            id: place.folder().to_owned(),
            cwd: state["cwd"].filled().or(state["workDir"].filled()).map(Into::into),
            title: state["title"].filled().map(one_line),
            parent: None,
        }))
    }
}

impl Binding for Kimi {
    fn bind(agent: &dyn Agent, files: &dyn Files, _: &mut dyn Sink) -> Result<Bond> {
        Bond::by_prompt(agent, &["--session", "-S"], |process, since| prompts(files, process, since))
    }
}

fn prompts(files: &dyn Files, process: &Process, since: Millis) -> Result<Vec<StoredPrompt>> {
    files.watch(ROOT, INDEX)?;
    let index = files.text(&Place::new(ROOT, INDEX))?.unwrap_or_default();
    let listed = index.lines().rev().filter_map(|line| jsonl::parse::<Json>(line).ok());
    let here = listed.filter(|entry| entry["workDir"].as_str() == process.cwd.as_deref());
    let mut prompts = Vec::new();
    for (age, entry) in here.enumerate() {
        let Some(wire) = files.locate(&format!("{}/{WIRE}", entry["sessionDir"].text())) else { continue };
        if age < WATCHED_SESSIONS {
            files.watch(ROOT, &wire.pattern())?;
        }
        let Some(wire) = files.entry(&wire)?.filter(|it| it.modified + 1000 >= since) else { continue };
        let tail = files.tail(&wire, RECENT_BYTES)?;
        let lines = jsonl::lines(&tail).filter(|line| line.contains(r#""turn.prompt""#));
        let records = lines.filter_map(|line| jsonl::parse::<Json>(&line).ok());
        prompts.extend(records.filter(|record| record["time"].count() >= since).map(|record| StoredPrompt {
            session: entry["sessionId"].text().to_owned(),
            text: record["input"].words(),
        }));
    }
    Ok(prompts)
}
