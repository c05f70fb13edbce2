//! Tokens and cost, from the counters that agents store. Nothing is estimated.

mod account;
mod kept;
mod ledger;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use hive_catalog::Entry;
use hive_runtime::conversation::Request;
pub use hive_runtime::event::Tokens;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::history::{History, HistoryError, Millis, Session, canonical};
pub use crate::prices::Prices;
pub use crate::tally::Tally;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum By {
    Session,
    Agent,
    Model,
    Project,
    Day,
}

pub struct Query {
    pub by: By,
    /// Leaves out the requests before it.
    pub since: Option<Millis>,
    /// Decides where a day begins.
    pub zone: TimeZone,
    pub prices: Prices,
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// A session's id, an agent, a model, a folder or a date. None if the records do not say.
    pub key: Option<String>,
    /// When grouped by session.
    pub session: Option<Session>,
    pub tally: Tally,
    /// How many sessions that belong here have counters missing. They add nothing to a model or a day.
    pub missing: usize,
}

/// A session of which some or all counters cannot be had.
#[derive(Clone, Debug)]
pub struct Missing {
    pub agent: String,
    /// None if the agent's sessions could not even be listed.
    pub session: Option<String>,
    pub reason: String,
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Sessions and days come newest first, all else by falling tokens.
    pub rows: Vec<Row>,
    pub total: Tally,
    pub missing: Vec<Missing>,
    /// The requests that this run took from the agents' files rather than from the cache.
    pub newly_read: u64,
}

impl History {
    /// Each request counts once, in the session that made it.
    pub fn usage(&self, agents: &[&Entry], query: &Query) -> Report {
        let mut sums = Sums::new(query);
        let opened = self.open_each(agents, |archive| {
            archive.forget_deleted_words();
            Ok(archive)
        });
        for (agent, opened) in agents.iter().zip(opened) {
            let opened = opened.transpose().map_err(|error| match error {
                HistoryError::Unreadable { reason, .. } => reason,
                other => other.to_string(),
            });
            match opened.and_then(|archive| ledger::add_up(self, agent, archive, query)) {
                Ok(more) => sums.merge(more),
                Err(reason) => {
                    sums.missing.push(Missing { agent: agent.id().to_owned(), session: None, reason });
                    if query.by == By::Agent {
                        sums.rows.entry((None, Some(agent.id().to_owned()))).or_default().missing += 1;
                    }
                }
            }
        }
        sums.report()
    }
}

/// One session's tokens, by the model or the day where rows stand for those.
type Shares = Vec<(Option<String>, Tally)>;

impl Query {
    fn share_out(&self, requests: &[Request]) -> Shares {
        let mut shares = BTreeMap::<(Option<&String>, Option<Date>), Tally>::new();
        for request in requests.iter().filter(|it| self.since.is_none_or(|since| it.at >= since)) {
            let key = match self.by {
                By::Model => (request.model.as_ref(), None),
                By::Day => (None, day(request.at, &self.zone)),
                By::Session | By::Agent | By::Project => (None, None),
            };
            shares.entry(key).or_default().count(request.tokens, self.prices.cost(request));
        }
        let name =
            |(model, day): (Option<&String>, Option<Date>)| model.cloned().or(day.map(|it| it.to_string()));
        shares.into_iter().map(|(key, tally)| (name(key), tally)).collect()
    }
}

struct Sums<'a> {
    query: &'a Query,
    /// By key, after the agent where keys are session ids.
    rows: BTreeMap<(Option<String>, Option<String>), Row>,
    projects: HashMap<String, String>,
    missing: Vec<Missing>,
    newly_read: u64,
}

impl<'a> Sums<'a> {
    fn new(query: &'a Query) -> Sums<'a> {
        Sums { query, rows: BTreeMap::new(), projects: HashMap::new(), missing: Vec::new(), newly_read: 0 }
    }

    fn count(&mut self, session: &Session, shares: Shares) {
        for (key, tally) in shares {
            let row = match self.query.by {
                By::Model | By::Day => self.rows.entry((None, key)).or_default(),
                By::Session | By::Agent | By::Project => self.row_of(session),
            };
            row.tally.add(tally);
        }
    }

    fn miss(&mut self, session: &Session, reason: String) {
        if self.query.since.is_some_and(|since| session.updated < since) {
            return;
        }
        self.missing.push(Missing {
            agent: session.agent.clone(),
            session: Some(session.id.clone()),
            reason,
        });
        if !matches!(self.query.by, By::Model | By::Day) {
            self.row_of(session).missing += 1;
        }
    }

    fn row_of(&mut self, session: &Session) -> &mut Row {
        let key = match self.query.by {
            By::Session => (Some(session.agent.clone()), Some(session.id.clone())),
            By::Project => (None, session.cwd.as_ref().map(|cwd| self.project(cwd))),
            _ => (None, Some(session.agent.clone())),
        };
        let is_own_row = key.0.is_some();
        self.rows
            .entry(key)
            .or_insert_with(|| Row { session: is_own_row.then(|| session.clone()), ..Row::default() })
    }

    fn project(&mut self, cwd: &str) -> String {
        let resolve = || match Path::new(cwd).is_absolute() {
            true => canonical(Path::new(cwd)).to_string_lossy().into_owned(),
            false => cwd.to_owned(),
        };
        self.projects.entry(cwd.to_owned()).or_insert_with(resolve).clone()
    }

    fn merge(&mut self, other: Sums<'_>) {
        for (key, more) in other.rows {
            let row = self.rows.entry(key).or_default();
            row.tally.add(more.tally);
            (row.session, row.missing) = (more.session, row.missing + more.missing);
        }
        self.missing.extend(other.missing);
        self.newly_read += other.newly_read;
    }

    fn report(self) -> Report {
        let mut rows: Vec<Row> = self.rows.into_iter().map(|((_, key), row)| Row { key, ..row }).collect();
        match self.query.by {
            By::Day => rows.reverse(),
            By::Session => {
                rows.sort_by_key(|row| std::cmp::Reverse(row.session.as_ref().map(|it| it.updated)))
            }
            _ => rows.sort_by_key(|row| std::cmp::Reverse(row.tally.size())),
        }
        let mut total = Tally::default();
        rows.iter().for_each(|row| total.add(row.tally));
        Report { rows, total, missing: self.missing, newly_read: self.newly_read }
    }
}

fn day(time: Millis, zone: &TimeZone) -> Option<Date> {
    let time = Timestamp::from_millisecond(time.0.try_into().ok()?).ok()?;
    Some(zone.to_datetime(time).date())
}
