//! Finding text in what was typed and replied.

use std::path::Path;
use std::time::Instant;

use hive_catalog::Entry;
use hive_runtime::event::Role;
use rusqlite::Connection;

use super::index::{Index, WORDS};
use super::phrase::Phrase;
use super::{Archive, Folder, History, HistoryError, Listing, Session};

pub struct Search<'a> {
    pub text: &'a str,
    pub folder: Option<&'a Path>,
    pub has_subagents: bool,
    pub limit: usize,
    /// A first search reads every session, newest first. It stops about then, and the next one goes on from there.
    pub reads_until: Instant,
}

pub struct Found {
    pub listing: Listing<Hit>,
    /// How many sessions have yet to be read, and so were not searched.
    pub unread: usize,
}

/// A session, with the first message that matches.
#[derive(Clone, Debug)]
pub struct Hit {
    pub session: Session,
    pub role: Role,
    /// One line.
    pub snippet: String,
}

/// Of one agent's sessions.
struct Share {
    hits: Vec<Hit>,
    unread: usize,
    gaps: Vec<String>,
}

impl History {
    /// Finds any part of a message, in any letter case and with any kind of white space.
    pub fn search(&self, agents: &[&Entry], search: &Search<'_>) -> Found {
        let (shares, mut warnings) = Phrase::new(search.text).map_or_else(Default::default, |phrase| {
            self.in_each_archive(agents, |archive| {
                let share = archive.cache.with(&WORDS, |database| look(&archive, database, &phrase, search));
                share.map_err(|error| HistoryError::unreadable(&archive.agent, error))
            })
        });
        let gaps: Vec<&String> = shares.iter().flat_map(|share| &share.gaps).collect();
        warnings.extend(
            gaps.first().map(|first| format!("sessions not fully searched: {}; {first}", gaps.len())),
        );
        let unread = shares.iter().map(|share| share.unread).sum();
        let mut items: Vec<Hit> = shares.into_iter().flat_map(|share| share.hits).collect();
        items.sort_by(|one, other| one.session.newest_first(&other.session));
        let is_cut = items.len() > search.limit;
        items.truncate(search.limit);
        Found { listing: Listing { items, is_cut, warnings }, unread }
    }
}

fn look(
    archive: &Archive<'_>,
    database: &Connection,
    phrase: &Phrase,
    search: &Search<'_>,
) -> rusqlite::Result<Share> {
    let mut folder = Folder::new(search.folder);
    let is_wanted = |it: &&Session| (search.has_subagents || it.parent.is_none()) && folder.holds(it);
    let sessions: Vec<&Session> = archive.sessions.iter().filter(is_wanted).collect();
    let mut index = Index::open(database, archive)?;
    let unread = index.catch_up(archive, &sessions, search.reads_until)?;
    let found = index.find(phrase, &sessions, search.limit.saturating_add(1))?;
    let hits =
        found.into_iter().map(|(session, role, snippet)| Hit { session: session.clone(), role, snippet });
    let gap =
        |session: &&Session| Some(format!("{} {}: {}", session.agent, session.id, index.gap_in(session)?));
    Ok(Share { hits: hits.collect(), unread, gaps: sessions.iter().filter_map(gap).collect() })
}
