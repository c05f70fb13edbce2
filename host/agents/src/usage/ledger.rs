//! Every request of one agent, kept with the place where the reading of each session stopped.
//!
//! Both change in one transaction, so a run that is killed leaves nothing counted twice.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use hive_catalog::Entry;
use hive_runtime::Sandbox;
use hive_runtime::conversation::Request;
use rusqlite::{Connection, OptionalExtension, Result, params};

use super::account::{Account, Update};
use super::kept::Kept;
use super::{Missing, Query, Shares, Sums};
use crate::history::{
    Archive, History, Part, Pass, Progress, Session, decoded, on_every_core, store_name, to_bytes,
};
use crate::sieve::Sieve;
use crate::tally::NO_COUNTERS;

const ACCOUNTS: Part = Part {
    name: "usage",
    schema: "CREATE TABLE accounts (session TEXT PRIMARY KEY, account BLOB);
        CREATE TABLE sequels (session TEXT PRIMARY KEY, sequel BLOB);",
    is_awaited: false,
};
/// How many requests wait in memory to be kept, since each write waits for the disk.
const KEPT_AT_ONCE: usize = 50_000;

/// `archive` is None if the agent has nothing stored, or no longer.
pub(super) fn add_up<'a>(
    history: &History,
    agent: &Entry,
    archive: Option<Archive<'_>>,
    query: &'a Query,
) -> Result<Sums<'a>, String> {
    let mut sums = Sums::new(query);
    let Some(roots) = history.roots_of(agent) else { return Ok(sums) };
    let sessions = archive.as_ref().map_or(&[][..], |archive| &archive.sessions);
    let file = Kept::file(&history.paths.state, &store_name(agent.id(), &roots));
    let had_kept = file.exists();
    let (kept, fault) = match (had_kept || !sessions.is_empty()).then(|| Kept::open(&file, agent.id())) {
        Some(Err(error)) => (None, had_kept.then_some(error)),
        kept => (kept.and_then(Result::ok), None),
    };

    if let Some(archive) = &archive {
        let added = archive.cache.with(&ACCOUNTS, |database| {
            let (lines, unkept, waiting, newly_read) = Default::default();
            Ledger { archive, database, query, kept: kept.as_ref(), lines, unkept, waiting, newly_read }
                .add_up()
        });
        sums = added.map_err(|error| format!("its requests cannot be added up: {error}"))?;
        let unlisted = |(key, reason)| Missing { agent: agent.id().to_owned(), session: Some(key), reason };
        sums.missing.extend(archive.unreadable.iter().cloned().map(unlisted));
    }
    let fault = fault.or_else(|| count_deleted(kept.as_ref()?, sessions, &mut sums).err());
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
        sums.count(session, sums.query.share_out(&kept.requests_of(session)?));
    }
    Ok(())
}

struct Ledger<'a, 'q> {
    archive: &'a Archive<'a>,
    database: &'a Connection,
    query: &'q Query,
    kept: Option<&'a Kept>,
    /// By the session's id: its tokens, and why they may be too few.
    lines: HashMap<&'a str, (Shares, Option<String>)>,
    /// Sessions whose requests have yet to be kept, and how many those are.
    unkept: Vec<(&'a Session, Vec<Request>)>,
    waiting: usize,
    newly_read: u64,
}

impl<'a, 'q> Ledger<'a, 'q> {
    fn add_up(mut self) -> Result<Sums<'q>> {
        self.enter_unchanged()?;
        self.enter_changed()?;
        self.keep();
        // In the order of the sessions, so that a sum of dollars does not depend on which thread was first.
        let mut sums = Sums { newly_read: self.newly_read, ..Sums::new(self.query) };
        for session in &self.archive.sessions {
            let (shares, gap) = self.lines.remove(session.id.as_str()).unwrap_or_default();
            sums.count(session, shares);
            gap.into_iter().for_each(|reason| sums.miss(session, reason));
        }
        Ok(sums)
    }

    /// Also forgets those that are gone.
    fn enter_unchanged(&mut self) -> Result<()> {
        let sessions: HashMap<&str, &Session> =
            self.archive.sessions.iter().map(|it| (it.id.as_str(), it)).collect();
        let (mut select, mut gone) =
            (self.database.prepare("SELECT session, account FROM accounts")?, Vec::new());
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let (id, account): (&str, Account) = (row.get_ref(0)?.as_str()?, decoded(row, 1)?);
            match sessions.get(id) {
                None => gone.push(id.to_owned()),
                Some(session) if self.archive.is_unchanged(session, account.seal.as_ref()) => {
                    self.enter(session, account, false)
                }
                Some(_) => {}
            }
        }
        for session in gone {
            self.database.execute("DELETE FROM accounts WHERE session = ?", [&session])?;
            self.database.execute("DELETE FROM sequels WHERE session = ?", [&session])?;
        }
        Ok(())
    }

    fn enter_changed(&mut self) -> Result<()> {
        let (archive, database) = (self.archive, self.database);
        let changed: Vec<_> =
            archive.sessions.iter().filter(|it| !self.lines.contains_key(it.id.as_str())).collect();
        let needs = changed.first().and_then(|_| archive.sandbox().needs().ok());
        let sieve = needs.map(|needs| Arc::new(Sieve::new(&needs.value)));
        let (pass, total) = (Pass { is_wanted: |source| !source.inherited, sieve }, changed.len());
        let mut select = database
            .prepare("SELECT account, sequel FROM accounts JOIN sequels USING (session) WHERE session = ?")?;
        let earlier = |row: &rusqlite::Row<'_>| {
            Ok(Update { account: decoded(row, 0)?, sequel: decoded(row, 1)?, ..Update::default() })
        };
        let jobs = changed.into_iter().enumerate().map(|(done, session)| {
            Ok((done, session, select.query_row([&session.id], earlier).optional()?.unwrap_or_default()))
        });
        let read = |sandbox: &mut Sandbox, (done, session, mut update): (usize, &'a Session, Update)| {
            update.read_on(
                archive,
                sandbox,
                (session, Progress { agent: &archive.agent, done, total }),
                &pass,
            );
            (session, update)
        };
        on_every_core(|| archive.sandbox(), jobs, read, |(session, update)| self.store(session, update))
    }

    fn store(
        &mut self,
        session: &'a Session,
        Update { account, sequel, newly_read, failure }: Update,
    ) -> Result<()> {
        let mut replace = self.database.prepare_cached("REPLACE INTO accounts VALUES (?, ?)")?;
        replace.execute(params![session.id, to_bytes(&account)?])?;
        let mut replace = self.database.prepare_cached("REPLACE INTO sequels VALUES (?, ?)")?;
        replace.execute(params![session.id, to_bytes(&sequel)?])?;
        self.newly_read += newly_read;
        let gap = failure.map(|error| error.to_string()).or(account.gap);
        self.enter(session, Account { gap, ..account }, newly_read > 0);
        Ok(())
    }

    fn enter(&mut self, session: &'a Session, account: Account, has_changed: bool) {
        let Account { mut requests, has_reply, gap, .. } = account;
        let is_kept = |id: &str| self.kept.is_some_and(|kept| kept.has(id));
        requests.retain(|it| it.subagent.as_deref().is_none_or(|id| !self.archive.has(id) && !is_kept(id)));
        let uncounted = (has_reply && requests.is_empty()).then(|| NO_COUNTERS.to_owned());
        let is_news = !requests.is_empty() && (has_changed || !is_kept(&session.id));
        self.lines.insert(&session.id, (self.query.share_out(&requests), gap.or(uncounted)));
        if is_news {
            self.waiting += requests.len();
            self.unkept.push((session, requests));
        }
        if self.waiting >= KEPT_AT_ONCE {
            self.keep();
        }
    }

    /// A failure takes nothing from this run's totals.
    fn keep(&mut self) {
        let counted = std::mem::take(&mut self.unkept);
        self.waiting = 0;
        if let Some(Err(error)) = self.kept.filter(|_| !counted.is_empty()).map(|kept| kept.keep(&counted)) {
            tracing::warn!("keeping what was counted: {error}");
        }
    }
}
