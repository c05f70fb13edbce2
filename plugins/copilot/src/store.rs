//! Each session has a folder, `session-state/<id>`. Older releases kept only its journal, as `<id>.jsonl`.

use std::collections::BTreeSet;

use hive_sdk::{
    Entry, Files, History, Millis, Place, Result, Source, Stored, Summary, jsonl, one_line, plain_id, rfc3339,
};

use crate::{Copilot, ROOT, record::Record};

const STEP: u32 = 256 << 10;
/// The earliest releases kept one document for each session, with no counters.
const DOCUMENTS: &str = "history-session-state/";
const MAX_TAIL: u32 = 16 << 20;

pub fn id(path: &str) -> Option<&str> {
    plain_id(path.split('/').nth(1)?.trim_end_matches(".jsonl")).ok()
}

pub fn journal(session: &str) -> Place {
    Place::new(ROOT, format!("session-state/{session}/events.jsonl"))
}

/// For a stored session, the note is the time of its last exit.
pub fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
    let mut found = files.follow(ROOT, &journal(session).path)?.pop();
    if found.is_none() {
        found = files.entry(&Place::new(ROOT, format!("session-state/{session}.jsonl")))?;
    }
    let Some(journal) = found else { return Ok(Vec::new()) };
    let last_exit = hint.map(|_| last(files, &journal, "session.shutdown")).transpose()?;
    let note = last_exit.map(|time| time.to_string()).unwrap_or_default();
    Ok(vec![Source { note, ..Source::lines(session, journal.place) }])
}

/// When the main agent last wrote a record of this type, or 0 if that is far from the end.
pub fn last(files: &dyn Files, journal: &Entry, kind: &str) -> Result<Millis> {
    let mut length = STEP;
    loop {
        let tail = files.tail(journal, length)?;
        let times = jsonl::lines(&tail).filter(|line| line.contains(kind)).filter_map(|line| {
            let record: Record = jsonl::parse(&line).ok()?;
            rfc3339(&record.timestamp).filter(|_| &*record.kind == kind && record.agent_id.is_empty())
        });
        match times.last() {
            None if journal.size > length.into() && length < MAX_TAIL => length *= 4,
            time => return Ok(time.unwrap_or_default()),
        }
    }
}

/// The first line of a top-level string in `workspace.yaml`.
fn field(yaml: &str, name: &str) -> Option<String> {
    let mut lines = yaml.lines();
    let value = lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))?.trim();
    match value.chars().next()? {
        '"' => jsonl::parse(value).ok(),
        '\'' => Some(value[1..].strip_suffix('\'').unwrap_or(&value[1..]).replace("''", "'")),
        '|' | '>' => lines.next().map(|line| line.trim().into()),
        _ => (value != "null").then(|| value.into()),
    }
}

impl History for Copilot {
    fn scan(files: &dyn Files) -> Result<Vec<Stored>> {
        let mut found = files.list(ROOT, &journal("*").path)?;
        found.extend(files.list(ROOT, "session-state/*.jsonl")?);
        // A document that was resumed since has a journal.
        let ids: BTreeSet<_> = found.iter().filter_map(|it| id(&it.place.path)).map(str::to_owned).collect();
        let is_left = |it: &Entry| it.place.stem().split('_').all(|part| !ids.contains(part));
        found.extend(files.list(ROOT, &format!("{DOCUMENTS}*.json"))?.into_iter().filter(is_left));
        Ok(found.into_iter().map(Stored::from).collect())
    }

    fn describe(files: &dyn Files, key: &str) -> Result<Option<Summary>> {
        if key.starts_with(DOCUMENTS) {
            return Err("it is from a release that stored no journal and no counters".into());
        }
        let id = id(key).ok_or("its name is no session's id")?;
        let Some(first) = files.first_line(&Place::new(ROOT, key))? else { return Ok(None) };
        let start = jsonl::parse::<Record>(&first).and_then(|record| record.data()).ok();
        let workspace = files.read(&Place::new(ROOT, format!("session-state/{id}/workspace.yaml")), 0, STEP);
        let workspace = workspace.unwrap_or_default();
        let workspace = jsonl::repair(&workspace);
        Ok(Some(Summary {
            id: id.into(),
            cwd: start.and_then(|start| start.context.cwd).or_else(|| field(&workspace, "cwd")),
            title: field(&workspace, "name").map(|name| one_line(&name)),
            parent: None,
        }))
    }
}
