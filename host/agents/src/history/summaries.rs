//! What a list shows of each stored session. It is asked for again only when the session has changed.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use hive_runtime::{Fault, Sandbox, Stored, Summary};
use rusqlite::{Connection, Result, params};

use super::cache::Part;
use super::growth::is_settled;
use super::{Archive, Progress, Session, on_every_core};

pub(super) const SUMMARIES: Part = Part {
    name: "sessions",
    schema: "CREATE TABLE summaries
        (key TEXT PRIMARY KEY, updated INTEGER, id TEXT, cwd TEXT, title TEXT, parent TEXT) WITHOUT ROWID;",
    is_awaited: false,
};
/// Each costs the provider's whole time limit.
const MOST_TIMEOUTS: u32 = 3;
const NONE: Option<&str> = None;

#[derive(Default)]
pub(super) struct Described {
    pub sessions: Vec<Session>,
    /// The keys that the provider failed to describe, each with the reason.
    pub unreadable: Vec<(String, String)>,
}

pub(super) fn describe(archive: &Archive<'_>, database: &Connection, all: &[Stored]) -> Result<Described> {
    let (mut known, mut described, mut new) = (remembered(database)?, Described::default(), Vec::new());
    let session = |Stored { key, updated }: &Stored, Summary { id, cwd, title, parent }| Session {
        agent: archive.agent.clone(),
        id,
        cwd,
        title,
        parent,
        updated: *updated,
        key: key.clone(),
    };
    for stored in all {
        match known.remove(&stored.key).filter(|(then, _)| *then == stored.updated.0.cast_signed()) {
            Some((_, summary)) => described.sessions.extend(summary.map(|it| session(stored, it))),
            None => new.push(stored),
        }
    }
    let mut forget = database.prepare("DELETE FROM summaries WHERE key = ?")?;
    known.keys().try_for_each(|key| forget.execute([key]).map(drop))?;

    let (timeouts, total) = (AtomicU32::new(0), new.len());
    let ask = |sandbox: &mut Sandbox, (done, stored): (usize, &Stored)| {
        archive.history.tell(Progress { agent: &archive.agent, done, total });
        let answer = match timeouts.load(Relaxed) < MOST_TIMEOUTS {
            true => sandbox.describe(&stored.key).map(|answer| answer.value),
            false => Err(Fault::OutOfTime),
        };
        timeouts.fetch_add((answer == Err(Fault::OutOfTime)).into(), Relaxed);
        (done, answer)
    };
    let mut remember = database.prepare("REPLACE INTO summaries VALUES (?, ?, ?, ?, ?, ?)")?;
    let jobs = new.iter().copied().enumerate().map(Ok);
    on_every_core(
        || archive.sandbox(),
        jobs,
        ask,
        |(done, answer)| {
            let (stored, key, updated) = (new[done], &new[done].key, new[done].updated.0.cast_signed());
            match &answer {
                Ok(_) if !is_settled(stored.updated) => 0,
                Ok(Some(it)) => {
                    remember.execute(params![key, updated, it.id, it.cwd, it.title, it.parent])?
                }
                Ok(None) => remember.execute(params![key, updated, NONE, NONE, NONE, NONE])?,
                Err(_) => 0,
            };
            match answer {
                Ok(summary) => described.sessions.extend(summary.map(|it| session(stored, it))),
                Err(fault) => described.unreadable.push((key.clone(), fault.to_string())),
            }
            Result::Ok(())
        },
    )
    .map(|()| described)
}

fn remembered(database: &Connection) -> Result<HashMap<String, (i64, Option<Summary>)>> {
    let mut all = database.prepare("SELECT key, updated, id, cwd, title, parent FROM summaries")?;
    let rows = all.query_map([], |row| {
        let (cwd, title, parent) = (row.get(3)?, row.get(4)?, row.get(5)?);
        let summary = row.get::<_, Option<String>>(2)?.map(|id| Summary { id, cwd, title, parent });
        Ok((row.get(0)?, (row.get(1)?, summary)))
    })?;
    rows.collect()
}
