//! Every request of one agent, kept with the place where the reading of each session stopped.
//!
//! Both change in one transaction, so a run that is killed leaves nothing counted twice.

use std::collections::HashSet;
use std::time::SystemTime;

use hive_catalog::Entry;
use hive_runtime::conversation::Request;
use hive_runtime::event::{Event, EventKind, Role, Tokens};
use hive_runtime::{Format, Millis, Source};
use rusqlite::{Connection, OptionalExtension, Result, Row, params};
use serde::{Deserialize, Serialize};

use super::kept::Kept;
use super::{Missing, Query, Sums};
use crate::history::{Archive, History, HistoryError, Progress, Reading, SETTLING, Session, store_name};
use crate::reader::{Bookmark, ReadError, SessionReader};
use crate::tally::NO_COUNTERS;

const SCHEMA: &str = "CREATE TABLE accounts (session TEXT PRIMARY KEY, account BLOB);
    CREATE TABLE requests (session TEXT, id TEXT, subagent TEXT, at INTEGER, model TEXT, input INTEGER,
        cached INTEGER, cache_write INTEGER, output INTEGER, cost REAL, cached_for_an_hour INTEGER,
        PRIMARY KEY (session, id)) WITHOUT ROWID;";
/// How many requests wait in memory to be kept, since each write waits for the disk.
const KEPT_AT_ONCE: usize = 50_000;

/// What is known of a session besides its requests.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Account {
    bookmark: Bookmark,
    /// The session's time when its sources were last looked for, unless it was still changing.
    updated: Option<Millis>,
    findings: Findings,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Findings {
    model: Option<String>,
    has_reply: bool,
    gap: Option<String>,
}

pub(super) fn add_up<'a>(history: &History, agent: &Entry, query: &'a Query) -> Result<Sums<'a>, String> {
    let Some(roots) = history.roots_of(agent) else { return Ok(Sums::new(query)) };
    let mut opened = match Archive::open(history, agent) {
        Ok(opened) => opened,
        Err(HistoryError::Unsupported { .. }) => None,
        Err(HistoryError::Unreadable { reason, .. }) => return Err(reason),
        Err(error) => return Err(error.to_string()),
    };
    let sessions =
        opened.as_mut().map(|(archive, _)| std::mem::take(&mut archive.sessions)).unwrap_or_default();
    let file = Kept::file(&history.paths.state, &store_name(agent.id(), &roots));
    let had_kept = file.exists();
    let (kept, fault) = match (had_kept || !sessions.is_empty()).then(|| Kept::open(&file, agent.id())) {
        Some(Err(error)) => (None, had_kept.then_some(error)),
        kept => (kept.and_then(Result::ok), None),
    };

    let mut sums = Sums::new(query);
    if let Some((archive, cache)) = &mut opened {
        let added = cache.with("usage", SCHEMA, |database| {
            let (sums, unkept, waiting) = (Sums::new(query), Vec::new(), 0);
            let mut ledger = Ledger { database, kept: kept.as_ref(), sums, unkept, waiting };
            for (done, session) in sessions.iter().enumerate() {
                ledger.enter(
                    archive,
                    session,
                    Progress { agent: agent.id(), done, total: sessions.len() },
                )?;
            }
            ledger.keep();
            ledger.forget_deleted(archive)?;
            Ok(ledger.sums)
        });
        sums = added.map_err(|error| format!("its requests cannot be added up: {error}"))?;
        let unlisted = |(key, reason)| Missing { agent: agent.id().to_owned(), session: Some(key), reason };
        sums.missing.extend(archive.unreadable.drain(..).map(unlisted));
    }
    let fault = fault.or_else(|| count_deleted(kept.as_ref()?, &sessions, &mut sums).err());
    sums.missing.extend(fault.map(|error| Missing {
        agent: agent.id().to_owned(),
        session: None,
        reason: format!(
            "what was counted of deleted sessions cannot be read from {}: {error}",
            file.display()
        ),
    }));
    Ok(sums)
}

/// A session is still there if its id is, or if the same key has come to be read as another id.
fn count_deleted(kept: &Kept, stored: &[Session], sums: &mut Sums<'_>) -> anyhow::Result<()> {
    let (ids, keys): (HashSet<_>, HashSet<_>) = stored.iter().map(|it| (&it.id, &it.key)).unzip();
    for session in kept.sessions.iter().filter(|it| !ids.contains(&it.id) && !keys.contains(&it.key)) {
        kept.requests_of(session)?.iter().for_each(|request| sums.count(session, request));
    }
    Ok(())
}

struct Ledger<'a, 'q> {
    database: &'a Connection,
    kept: Option<&'a Kept>,
    sums: Sums<'q>,
    /// Sessions whose requests have yet to be kept, and how many those are.
    unkept: Vec<(&'a Session, Vec<Request>)>,
    waiting: usize,
}

impl<'a> Ledger<'a, '_> {
    fn enter(
        &mut self,
        archive: &mut Archive<'_>,
        session: &'a Session,
        progress: Progress<'_>,
    ) -> Result<()> {
        let before = self.account(&session.id)?;
        let mut account = before.clone().unwrap_or_default();
        let failure = self.catch_up(archive, session, &mut account, progress)?;
        let has_changed = before.as_ref() != Some(&account);
        if has_changed {
            let bytes = postcard::to_stdvec(&account).map_err(damaged)?;
            self.database
                .prepare_cached("REPLACE INTO accounts VALUES (?, ?)")?
                .execute(params![session.id, bytes])?;
        }

        let is_kept = |id: &str| self.kept.is_some_and(|kept| kept.has(id));
        let mut requests = self.requests_of(session)?;
        requests.retain(|it| it.subagent.as_deref().is_none_or(|id| !archive.has(id) && !is_kept(id)));
        requests.iter().for_each(|request| self.sums.count(session, request));
        let has_counters = !requests.is_empty();
        if has_counters && (has_changed || !is_kept(&session.id)) {
            self.waiting += requests.len();
            self.unkept.push((session, requests));
        }
        if self.waiting >= KEPT_AT_ONCE {
            self.keep();
        }
        let Findings { has_reply, gap, .. } = account.findings;
        let uncounted = (has_reply && !has_counters).then(|| NO_COUNTERS.to_owned());
        if let Some(reason) = failure.map(|error| error.to_string()).or(gap).or(uncounted) {
            self.sums.miss(session, reason);
        }
        Ok(())
    }

    fn requests_of(&self, session: &Session) -> Result<Vec<Request>> {
        let mut select = self.database.prepare_cached(
            "SELECT subagent, at, model, input, cached, cache_write, output, cost, cached_for_an_hour
                FROM requests WHERE session = ?",
        )?;
        select.query_map([&session.id], request_in)?.collect()
    }

    /// A failure takes nothing from this run's totals.
    fn keep(&mut self) {
        let counted = std::mem::take(&mut self.unkept);
        self.waiting = 0;
        if let Some(Err(error)) = self.kept.filter(|_| !counted.is_empty()).map(|kept| kept.keep(&counted)) {
            tracing::warn!("keeping what was counted: {error}");
        }
    }

    /// Reads what was added. A failure of the provider or the journal leaves the rest to the next run.
    fn catch_up(
        &mut self,
        archive: &mut Archive<'_>,
        session: &Session,
        account: &mut Account,
        progress: Progress<'_>,
    ) -> Result<Option<ReadError>> {
        let is_there = |source: &Source| archive.files.stat(&source.place).is_ok();
        let is_unchanged =
            account.updated == Some(session.updated) && account.bookmark.sources().all(is_there);
        let sources = match is_unchanged {
            true => account.bookmark.sources().cloned().collect(),
            false => match archive.sources(session) {
                Ok(sources) => sources,
                Err(fault) => return Ok(Some(fault.into())),
            },
        };
        // A database has no cursor that could tell when it is put back to an earlier state.
        let went_back =
            account.updated > Some(session.updated) && sources.iter().any(|it| it.format == Format::Database);
        let mut reader =
            SessionReader::over(session.id.clone(), sources.into_iter().filter(|it| !it.inherited));
        if went_back || !reader.skip_to(&account.bookmark) {
            self.start_over(session, &mut account.findings)?;
        }
        let mut stored = Ok(());
        let read = archive.read(&mut reader, progress, |_, reading| {
            if stored.is_ok() {
                stored = self.take(reading, session, &mut account.findings);
            }
        });
        account.bookmark = reader.bookmark();
        account.updated =
            Some(session.updated).filter(|time| Millis::from(SystemTime::now()).since(*time) >= SETTLING);
        stored.map(|()| read.err())
    }

    fn take(&mut self, reading: Reading, session: &Session, findings: &mut Findings) -> Result<()> {
        let Event { at, subagent, inherited, kind } = match reading {
            Reading::Event(event) => event,
            Reading::StartedOver => return self.start_over(session, findings),
            Reading::Gap(reason) => {
                findings.gap = Some(reason);
                return Ok(());
            }
        };
        match kind {
            EventKind::Unreadable { reason } => findings.gap = Some(reason),
            EventKind::Model(model) if subagent.is_none() => findings.model = Some(model),
            _ if inherited => {}
            EventKind::Message { role: Role::Assistant, .. } | EventKind::ToolStarted { .. }
                if subagent.is_none() =>
            {
                findings.has_reply = true
            }
            EventKind::Usage { request, model, tokens, cost, cached_for_an_hour } => {
                let model = model.as_ref().or(findings.model.as_ref().filter(|_| subagent.is_none()));
                let [at, input, cached, cache_write, output] = [
                    at.unwrap_or(session.updated).0,
                    tokens.input,
                    tokens.cached,
                    tokens.cache_write,
                    tokens.output,
                ]
                .map(u64::cast_signed);
                // A request that is written again later stays on the day when it was made.
                let mut insert = self.database.prepare_cached(
                    "INSERT INTO requests VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) ON CONFLICT DO UPDATE
                        SET (model, input, cached, cache_write, output, cost, cached_for_an_hour)
                            = (?5, ?6, ?7, ?8, ?9, ?10, ?11)",
                )?;
                insert.execute(params![
                    session.id,
                    request,
                    subagent,
                    at,
                    model,
                    input,
                    cached,
                    cache_write,
                    output,
                    cost,
                    cached_for_an_hour.unwrap_or(0).cast_signed()
                ])?;
                self.sums.newly_read += 1;
            }
            _ => {}
        }
        Ok(())
    }

    fn start_over(&self, session: &Session, findings: &mut Findings) -> Result<()> {
        *findings = Findings::default();
        self.database.execute("DELETE FROM requests WHERE session = ?", [&session.id]).map(drop)
    }

    fn account(&self, session: &str) -> Result<Option<Account>> {
        let mut select = self.database.prepare_cached("SELECT account FROM accounts WHERE session = ?")?;
        let bytes: Option<Vec<u8>> = select.query_row([session], |row| row.get(0)).optional()?;
        bytes.map(|bytes| postcard::from_bytes(&bytes).map_err(damaged)).transpose()
    }

    fn forget_deleted(&self, archive: &Archive<'_>) -> Result<()> {
        let mut select = self.database.prepare("SELECT session FROM accounts")?;
        let known = select.query_map([], |row| row.get(0))?.collect::<Result<Vec<String>>>()?;
        for session in known.iter().filter(|session| !archive.has(session)) {
            self.database.execute("DELETE FROM requests WHERE session = ?", [session])?;
            self.database.execute("DELETE FROM accounts WHERE session = ?", [session])?;
        }
        Ok(())
    }
}

fn request_in(row: &Row<'_>) -> Result<Request> {
    let number = |column: usize| row.get(column).map(i64::cast_unsigned);
    Ok(Request {
        subagent: row.get(0)?,
        at: Millis(number(1)?),
        model: row.get(2)?,
        tokens: Tokens { input: number(3)?, cached: number(4)?, cache_write: number(5)?, output: number(6)? },
        cost: row.get(7)?,
        cached_for_an_hour: number(8)?,
    })
}

fn damaged(error: postcard::Error) -> rusqlite::Error {
    rusqlite::Error::ToSqlConversionFailure(error.into())
}
