//! Where rollouts are, and how they relate.

use std::{cell::RefCell, collections::BTreeMap};

use hive_sdk::{
    Entry, Files, History, Millis, Place, Result, Source, Stored, Summary, jsonl, one_line, plain_id,
};
use serde::Deserialize;

use crate::{
    Codex, ROOT, days,
    record::{Header, Record, parent_in},
};

pub const INDEX: &str = "session_index.jsonl";
const ROLLOUTS: &str = "sessions/*/*/*/rollout-*.jsonl";
const ARCHIVED: &str = "archived_sessions/rollout-*.jsonl";

const UUID_LENGTH: usize = 36;
const MAX_FORK_DEPTH: usize = 16;
const MAX_INDEX: u32 = 4 << 20;
/// Up to this size, reading a rollout is cheaper than searching the store for its sub-agents.
const SMALL_ROLLOUT: u32 = 512 << 10;
/// A header names its parent before its long instructions.
const HEADER_START: u32 = 4 << 10;

pub fn pattern_of(session: &str) -> String {
    format!("sessions/*/*/*/rollout-*-{session}.jsonl")
}

/// A rollout is named `rollout-<time>-<id>`, with a time of fixed length.
pub fn id_of(place: &Place) -> &str {
    place.stem().get("rollout-0000-00-00T00-00-00-".len()..).unwrap_or_default()
}

/// The time in a version 7 UUID.
pub fn created(id: &str) -> Option<Millis> {
    let timed = id.len() == UUID_LENGTH && id.as_bytes()[14] == b'7';
    Millis::from_str_radix(&id.get(..13).filter(|_| timed)?.replace('-', ""), 16).ok()
}

pub fn header(files: &dyn Files, place: &Place) -> Result<Option<Header>> {
    let line = files.first_line(place)?.unwrap_or_default();
    let record = jsonl::parse::<Record<Header>>(&line).ok().filter(|record| &*record.kind == "session_meta");
    Ok(record.map(|record| record.payload))
}

pub fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
    plain_id(session)?;
    let mut own = files.hinted(ROOT, hint, |place| id_of(place) == session)?;
    if own.is_none() {
        own = rollout(files, session)?;
    }
    if own.is_none() {
        own = files.follow(ROOT, &pattern_of(session))?.pop();
    }
    let Some(own) = own else { return Ok(Vec::new()) };
    // It is written to when a sub-agent starts and ends.
    files.watch(ROOT, &own.place.path)?;

    let mut sources = vec![Source::lines(session, own.place.clone())];
    while sources.len() <= MAX_FORK_DEPTH
        && let Some(base) = header(files, &sources[0].place)?.and_then(|header| header.history_base)
        && let Ok(id) = plain_id(&base.thread_id)
        && let Some(parent) = rollout(files, id)?
        && sources.iter().all(|source| source.place != parent.place)
    {
        let note = base.end_ordinal_exclusive.to_string();
        sources.insert(0, Source { inherited: true, note, ..Source::lines(session, parent.place) });
    }
    for place in subagents(files, &own)? {
        sources.push(Source { subagent: Some(id_of(&place).to_owned()), ..Source::lines(session, place) });
    }
    Ok(sources)
}

fn rollout(files: &dyn Files, session: &str) -> Result<Option<Entry>> {
    for folder in created(session).and_then(|time| days::folders(&(time..=time))).unwrap_or_default() {
        if let Some(found) = files.list(ROOT, &format!("{folder}/rollout-*-{session}.jsonl"))?.pop() {
            return Ok(Some(found));
        }
    }
    match files.list(ROOT, &pattern_of(session))?.pop() {
        None => Ok(files.list(ROOT, &format!("archived_sessions/rollout-*-{session}.jsonl"))?.pop()),
        found => Ok(found),
    }
}

fn subagents(files: &dyn Files, own: &Entry) -> Result<Vec<Place>> {
    if own.size <= SMALL_ROLLOUT.into() {
        let text = String::from_utf8_lossy(&files.read(&own.place, 0, SMALL_ROLLOUT)?).into_owned();
        if !["\"agent_thread_id\"", "\"new_thread_id\"", "\\\"agent_id\\\""]
            .iter()
            .any(|key| text.contains(key))
        {
            return Ok(Vec::new());
        }
    }
    let session = id_of(&own.place);
    let lifetime = created(session).unwrap_or(0)..=own.modified.saturating_add(60_000);
    let mut family = vec![session.to_owned()];
    let mut places = Vec::new();
    let mut rollouts = Vec::new();
    // A store that is not filed as its ids say is searched whole.
    let holds_own = |folders: &Vec<String>| folders.iter().any(|it| own.place.path.starts_with(it));
    for folder in days::folders(&lifetime).filter(holds_own).unwrap_or(vec!["sessions/*/*/*".to_owned()]) {
        rollouts.extend(files.list(ROOT, &format!("{folder}/rollout-*.jsonl"))?);
    }
    // In name order, a parent comes before its children.
    for Entry { place, .. } in rollouts {
        if place == own.place || created(id_of(&place)).is_some_and(|time| !lifetime.contains(&time)) {
            continue;
        }
        let start = files.read(&place, 0, HEADER_START).unwrap_or_default();
        let start = jsonl::lines(&start).next().unwrap_or_default();
        if parent_in(&start).is_some_and(|parent| family.iter().any(|id| id == parent)) {
            family.push(id_of(&place).to_owned());
            places.push(place);
        }
    }
    Ok(places)
}

/// The session's name in the index, which is read again only when it has changed.
pub fn title(files: &dyn Files, session: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Row {
        id: String,
        thread_name: String,
    }
    thread_local! {
        static TITLES: RefCell<(Option<Entry>, BTreeMap<String, String>)> = RefCell::default();
    }
    let index = files.stat(&Place::new(ROOT, INDEX)).ok()?;
    TITLES.with_borrow_mut(|(read, titles)| {
        if read.as_ref() != Some(&index) {
            let bytes = files.tail(&index, MAX_INDEX).ok()?;
            let rows = jsonl::lines(&bytes).filter_map(|line| jsonl::parse::<Row>(&line).ok());
            titles.clear();
            titles.extend(rows.map(|row| (row.id, one_line(&row.thread_name))));
            *read = Some(index);
        }
        titles.get(session).cloned()
    })
}

impl History for Codex {
    fn scan(files: &dyn Files) -> Result<Vec<Stored>> {
        let mut rollouts = files.list(ROOT, ROLLOUTS)?;
        rollouts.extend(files.list(ROOT, ARCHIVED)?);
        Ok(rollouts.into_iter().filter(|entry| entry.size > 0).map(Stored::from).collect())
    }

    /// A rollout in an unknown format is listed by its name, so that showing it can say what is wrong.
    fn describe(files: &dyn Files, key: &str) -> Result<Option<Summary>> {
        let place = Place::new(ROOT, key);
        let Ok(id) = plain_id(id_of(&place)) else { return Ok(None) };
        let header = header(files, &place)?;
        Ok(Some(Summary {
            id: id.to_owned(),
            title: title(files, id),
            parent: header.as_ref().and_then(Header::parent).map(str::to_owned),
            cwd: header.and_then(|header| header.cwd),
        }))
    }
}
