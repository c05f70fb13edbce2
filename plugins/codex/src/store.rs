//! Where rollouts are, and how they relate.

use std::{cell::RefCell, collections::BTreeMap};

use hive_sdk::{Entry, Files, History, Place, Result, Source, Stored, Summary, jsonl, one_line, plain_id};
use serde::Deserialize;

use crate::{
    Codex, ROOT, days,
    name::{created, in_order, is_after_rewind, rollout_id, session_of},
    record::{Header, Record, parent_in},
};

pub const INDEX: &str = "session_index.jsonl";
pub const LOCKS: &str = "thread-writer-locks/";
const EVERY_DAY: &str = "sessions/*/*/*";
/// The earliest releases kept no folder for each day.
const EVERYWHERE: [&str; 2] = ["sessions/**", "archived_sessions/**"];

const MAX_FORK_DEPTH: usize = 16;
const MAX_INDEX: u32 = 4 << 20;
/// Up to this size, reading a rollout is cheaper than searching the store for its sub-agents.
const SMALL_ROLLOUT: u32 = 512 << 10;
/// A header names its parent before its long instructions.
const HEADER_START: u32 = 4 << 10;

pub fn pattern_of(session: &str) -> String {
    format!("{EVERY_DAY}/rollout-*-{session}.jsonl")
}

pub fn header(files: &dyn Files, place: &Place) -> Result<Option<Header>> {
    let line = files.first_line(place)?.unwrap_or_default();
    let record = jsonl::parse::<Record<Header>>(&line).ok().filter(|record| &*record.kind == "session_meta");
    Ok(record.map(|record| record.payload))
}

/// The note of a source is the ordinal at which a fork or a rewind left it.
pub fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>> {
    let own = match files.hinted(ROOT, hint, |place| session_of(place) == session)? {
        Some(only) if !is_after_rewind(&only.place) => vec![only],
        Some(_) => search(files, &EVERYWHERE, &format!("-{}*", plain_id(session)?))?,
        None => follow(files, plain_id(session)?)?,
    };
    let Some((latest, earlier)) = own.split_last() else { return Ok(Vec::new()) };
    let left_at = |place: &Place, ordinal: u64| Source {
        inherited: session_of(place) != session,
        note: ordinal.to_string(),
        ..Source::lines(session, place.clone())
    };
    let mut sources = vec![Source::lines(session, latest.place.clone())];
    while sources.len() < own.len() + MAX_FORK_DEPTH
        && let Some(base) = header(files, &sources[0].place)?.and_then(|header| header.history_base)
        && let Ok(id) = plain_id(&base.thread_id)
        && let Some(before) = rollout(files, id, earlier)?
        && sources.iter().all(|source| source.place != before.place)
    {
        sources.insert(0, left_at(&before.place, base.end_ordinal_exclusive));
    }
    // A rewind can leave a whole rollout behind, whose tokens were spent all the same.
    for Entry { place, .. } in earlier {
        if sources.iter().all(|source| source.place != *place) {
            sources.insert(0, left_at(place, 0));
        }
    }
    for place in if hint.is_none() { subagents(files, &own)? } else { Vec::new() } {
        sources
            .push(Source { subagent: Some(session_of(&place).to_owned()), ..Source::lines(session, place) });
    }
    Ok(sources)
}

/// The rollouts in these folders whose ids fit `ids`.
fn search(files: &dyn Files, folders: &[impl AsRef<str>], ids: &str) -> Result<Vec<Entry>> {
    let mut found = Vec::new();
    for folder in folders {
        found.extend(files.list(ROOT, &format!("{}/rollout-*{ids}.jsonl*", folder.as_ref()))?);
    }
    Ok(in_order(found))
}

/// The rollouts of a session that may be running, with watches for the next.
fn follow(files: &dyn Files, session: &str) -> Result<Vec<Entry>> {
    let first = match rollout(files, session, &[])? {
        None => files.follow(ROOT, &pattern_of(session))?.pop(),
        found => found,
    };
    let Some(first) = first else { return Ok(Vec::new()) };
    let (now, rewound) = (hive_sdk::now(), format!("-{session}_*"));
    let beside = first.place.path.rsplit_once('/').map(|(folder, _)| folder.to_owned());
    // A rewind makes the lock afresh, whatever day it is by then.
    files.watch(ROOT, &format!("{LOCKS}{session}.lock"))?;
    for folder in days::folders(&(now..=now)).iter().flatten().chain(&beside) {
        files.watch(ROOT, &format!("{folder}/rollout-*{rewound}.jsonl"))?;
    }
    let mut since = days::folders(&(first.modified..=now)).unwrap_or(vec![EVERY_DAY.to_owned()]);
    since.extend(beside);
    let own = [vec![first], search(files, &since, &rewound)?].concat();
    // The latest is written to when a sub-agent starts and ends.
    own.last().map(|latest| files.watch(ROOT, &latest.place.path)).transpose()?;
    Ok(own)
}

fn rollout(files: &dyn Files, id: &str, known: &[Entry]) -> Result<Option<Entry>> {
    let is_it = |entry: &Entry| rollout_id(&entry.place) == id;
    let mut found = known.iter().find(|it| is_it(it)).cloned();
    if found.is_none() {
        let its_days = created(id).and_then(|time| days::folders(&(time..=time))).unwrap_or_default();
        found = search(files, &its_days, id)?.into_iter().find(is_it);
    }
    if found.is_none() {
        found = search(files, &EVERYWHERE, id)?.into_iter().find(is_it);
    }
    Ok(found)
}

fn may_have_subagents(files: &dyn Files, rollout: &Entry) -> bool {
    if rollout.size >= SMALL_ROLLOUT.into() {
        return true;
    }
    let bytes = files.read(&rollout.place, 0, SMALL_ROLLOUT).unwrap_or_default();
    let (text, keys) =
        (String::from_utf8_lossy(&bytes), ["\"agent_thread_id\"", "\"new_thread_id\"", "\\\"agent_id\\\""]);
    // A compressed one may be longer than it looks.
    bytes.len() == SMALL_ROLLOUT as usize || keys.iter().any(|key| text.contains(key))
}

fn subagents(files: &dyn Files, own: &[Entry]) -> Result<Vec<Place>> {
    let Some(last) = own.iter().rfind(|it| may_have_subagents(files, it)) else { return Ok(Vec::new()) };
    let session = session_of(&last.place);
    let lifetime = created(session).unwrap_or(0)..=last.modified.saturating_add(60_000);
    // A store that is not filed as its ids say is searched whole.
    let holds_own = |folders: &Vec<String>| folders.iter().any(|it| last.place.path.starts_with(it));
    let folders = days::folders(&lifetime).filter(holds_own).unwrap_or(vec![EVERY_DAY.to_owned()]);
    let mut rollouts = search(files, &folders, "-*")?;
    // In name order, a parent comes before its children.
    rollouts.sort_by(|one, other| one.place.cmp(&other.place));
    let (mut family, mut places) = (vec![session.to_owned()], Vec::new());
    for Entry { place, .. } in rollouts {
        let id = session_of(&place);
        if id == session || created(id).is_some_and(|time| !lifetime.contains(&time)) {
            continue;
        }
        let start = files.read(&place, 0, HEADER_START).unwrap_or_default();
        let start = jsonl::lines(&start).next().unwrap_or_default();
        if parent_in(&start).is_some_and(|parent| family.iter().any(|id| id == parent)) {
            family.push(id.to_owned());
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
    /// A session's key is its latest rollout.
    fn scan(files: &dyn Files) -> Result<Vec<Stored>> {
        let mut found = Vec::new();
        for folder in EVERYWHERE {
            found.extend(
                files.list(ROOT, &format!("{folder}/rollout-*"))?.into_iter().filter(|it| it.size > 0),
            );
        }
        let (rollouts, others): (Vec<_>, _) = found.into_iter().partition(|it| is_rollout(&it.place));
        let rollouts = in_order(rollouts);
        let sessions = rollouts.chunk_by(|one, other| session_of(&one.place) == session_of(&other.place));
        Ok(sessions.filter_map(|own| own.last().cloned()).chain(others).map(Stored::from).collect())
    }

    /// A rollout in an unknown format is listed by its name, so that showing it can say what is wrong.
    fn describe(files: &dyn Files, key: &str) -> Result<Option<Summary>> {
        let place = Place::new(ROOT, key);
        if !is_rollout(&place) {
            return Err("its name is not that of a rollout in JSON lines".into());
        }
        let id = session_of(&place);
        let header = header(files, &place)?;
        Ok(Some(Summary {
            id: id.to_owned(),
            title: title(files, id),
            parent: header.as_ref().and_then(Header::parent).map(str::to_owned),
            cwd: header.and_then(|header| header.cwd),
        }))
    }
}

fn is_rollout(place: &Place) -> bool {
    !place.path.ends_with(".json") && plain_id(session_of(place)).is_ok()
}
