//! What was typed and replied in one agent's sessions, under SQLite's full-text index.
//!
//! The index knows only which messages hold which runs of three characters. Each that it names is then read.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::time::Instant;

use hive_runtime::Sandbox;
use hive_runtime::event::{Event, EventKind, Role};
use hive_runtime::plain::without_case;
use rusqlite::{Connection, Result, params};

use super::phrase::{Phrase, one_line};
use super::{
    Archive, Part, Pass, Position, Progress, Reading, Seal, Session, decoded, on_every_core, to_bytes,
};

pub(super) const WORDS: Part = Part {
    name: "words",
    schema: "CREATE TABLE sessions (number INTEGER PRIMARY KEY, id TEXT, seal BLOB, gap TEXT);
        CREATE TABLE positions (number INTEGER PRIMARY KEY, position BLOB);
        CREATE TABLE messages (number INTEGER PRIMARY KEY, id TEXT, is_prompt INTEGER, text TEXT);
        CREATE VIRTUAL TABLE trigrams USING fts5
            (text, content = '', columnsize = 0, detail = none, tokenize = 'trigram case_sensitive 1');
        INSERT INTO trigrams (trigrams, rank) VALUES ('automerge', 16), ('crisismerge', 64);",
    is_awaited: true,
};
/// A message's number is its session's, followed by this many bits of its own.
const MESSAGE_BITS: u32 = 28;
const OWN_WORDS: Pass = Pass { is_wanted: |it| !it.inherited && it.subagent.is_none(), sieve: None };

pub(super) struct Index<'a> {
    database: &'a Connection,
    /// By the session's id.
    entries: HashMap<String, Entry>,
    last_number: i64,
    /// It still has the trigrams of text that its journal no longer has.
    has_traces: bool,
}

/// Its id, and who said what, unless it was taken back.
type Message = (String, Option<(Role, String)>);

struct Entry {
    number: i64,
    seal: Option<Seal>,
    /// Why some of its text may be missing.
    gap: Option<String>,
}

/// What a session has gained.
#[derive(Default)]
struct News {
    started_over: bool,
    /// By id: the place among these, and the message unless it was removed.
    messages: HashMap<String, (usize, Option<(Role, String)>)>,
    gap: Option<String>,
}

impl Archive<'_> {
    /// For the commands that do not search, so that no text outlives its journal for long.
    pub fn forget_deleted_words(&self) {
        if self.cache.has(&WORDS) {
            let _ = self
                .cache
                .with(&Part { is_awaited: false, ..WORDS }, |it| Index::open(it, self)?.wipe_traces());
        }
    }
}

impl<'a> Index<'a> {
    /// Forgets the sessions that are gone.
    pub fn open(database: &'a Connection, archive: &Archive<'_>) -> Result<Index<'a>> {
        let mut select = database.prepare("SELECT id, number, seal, gap FROM sessions")?;
        let entry = |row: &rusqlite::Row<'_>| {
            Ok((row.get(0)?, Entry { number: row.get(1)?, seal: decoded(row, 2)?, gap: row.get(3)? }))
        };
        let mut entries: HashMap<String, Entry> = select.query_map([], entry)?.collect::<Result<_>>()?;
        let last_number = entries.values().map(|entry| entry.number).max().unwrap_or(0);
        let mut gone: Vec<i64> =
            entries.extract_if(|id, _| !archive.has(id)).map(|(_, it)| it.number).collect();
        gone.sort_unstable();
        let index = Index { database, entries, last_number, has_traces: !gone.is_empty() };
        for number in gone {
            index.remove(messages_of(number))?;
            database.execute("DELETE FROM sessions WHERE number = ?", [number])?;
            database.execute("DELETE FROM positions WHERE number = ?", [number])?;
        }
        Ok(index)
    }

    /// Takes in what these sessions have gained. It starts on no new one after `until`, and gives how many are left.
    pub fn catch_up(
        &mut self,
        archive: &Archive<'_>,
        sessions: &[&Session],
        until: Instant,
    ) -> Result<usize> {
        let (mut new, mut grown) = (Vec::new(), Vec::new());
        for session in sessions.iter().copied() {
            match self.entries.get(&session.id) {
                None => new.push((session, None)),
                Some(entry) if archive.is_unchanged(session, entry.seal.as_ref()) => {}
                Some(entry) => grown.push((session, Some(entry.number))),
            }
        }
        let (database, total, done) = (self.database, sessions.len(), sessions.len() - new.len());
        // A temporary database would not be there for the next call.
        let is_in_time = || Instant::now() < until || database.path().is_none_or(str::is_empty);
        let mut left = new.len();
        let new =
            (done..).zip(new).take_while(|(count, _)| *count == done || is_in_time()).inspect(|_| left -= 1);
        let jobs = grown.into_iter().map(|it| (done, it)).chain(new).map(|(done, (session, number))| {
            let select = "SELECT position FROM positions WHERE number = ?";
            let position = number.map(|number| database.query_row(select, [number], |row| decoded(row, 0)));
            Ok((done, session, position.transpose()?.unwrap_or_default()))
        });
        let read = |sandbox: &mut Sandbox, (done, session, mut position)| {
            let (mut news, progress) = (News::default(), Progress { agent: &archive.agent, done, total });
            let read = archive
                .catch_up(sandbox, (session, progress), (&OWN_WORDS, &mut position), |it| news.take(it));
            (session, position, news, read.map_err(|error| error.to_string()))
        };
        on_every_core(
            || archive.sandbox(),
            jobs,
            read,
            |(session, position, news, read)| self.store(session, &position, news, read),
        )?;
        self.wipe_traces().map(|()| left)
    }

    /// Rewrites the index once. SQLite's `secure-delete` would search it for each trigram of each message.
    fn wipe_traces(&mut self) -> Result<()> {
        match std::mem::take(&mut self.has_traces) {
            true => self.database.execute_batch("INSERT INTO trigrams (trigrams) VALUES ('optimize')"),
            false => Ok(()),
        }
    }

    pub fn gap_in(&self, session: &Session) -> Option<&str> {
        self.entries.get(&session.id)?.gap.as_deref()
    }

    /// The first match in each of these sessions that has one, up to `limit` of them.
    pub fn find<'s>(
        &self,
        phrase: &Phrase,
        sessions: &[&'s Session],
        limit: usize,
    ) -> Result<Vec<(&'s Session, Role, String)>> {
        let candidates = phrase.trigrams().map(|query| self.candidates(&query)).transpose()?;
        let mut select = self
            .database
            .prepare("SELECT is_prompt, text FROM messages WHERE number BETWEEN ? AND ? ORDER BY number")?;
        let mut found = Vec::new();
        for (session, entry) in sessions.iter().filter_map(|it| Some((*it, self.entries.get(&it.id)?))) {
            let among = match &candidates {
                _ if found.len() == limit => break,
                Some(candidates) => candidates.get(&entry.number).cloned(),
                None => Some(messages_of(entry.number)),
            };
            let Some(among) = among else { continue };
            let mut rows = select.query([among.start(), among.end()])?;
            while let Some(row) = rows.next()? {
                if let Some(snippet) = phrase.snippet(row.get_ref(1)?.as_str()?) {
                    found.push((session, role_of(row.get(0)?), snippet));
                    break;
                }
            }
        }
        Ok(found)
    }

    /// By the session's number: from the first to the last of its messages that may match.
    fn candidates(&self, query: &str) -> Result<BTreeMap<i64, RangeInclusive<i64>>> {
        let mut select =
            self.database.prepare("SELECT rowid FROM trigrams WHERE trigrams MATCH ? ORDER BY rowid")?;
        let messages = select.query_map([query], |row| row.get(0))?.collect::<Result<Vec<i64>>>()?;
        let sessions = messages.chunk_by(|one, other| one >> MESSAGE_BITS == other >> MESSAGE_BITS);
        Ok(sessions.map(|own| (own[0] >> MESSAGE_BITS, own[0]..=own[own.len() - 1])).collect())
    }

    fn store(
        &mut self,
        session: &Session,
        position: &Position,
        news: News,
        read: Result<Option<Seal>, String>,
    ) -> Result<()> {
        let earlier = self.entries.remove(&session.id);
        let number = earlier.as_ref().map_or(self.last_number + 1, |entry| entry.number);
        self.last_number = self.last_number.max(number);
        let mut messages = Vec::from_iter(news.messages);
        messages.sort_unstable_by_key(|(_, (place, _))| *place);
        let mut messages: Vec<Message> = messages.into_iter().map(|(id, (_, said))| (id, said)).collect();
        if news.started_over && earlier.is_some() {
            messages.retain(|(_, said)| said.is_some());
            let kept = self.keep_common_start(number, &messages)?;
            messages.drain(..kept);
        }
        self.add(number, messages)?;
        // A failure is met again by the next run, if it still stands.
        let gap = news.gap.or(earlier.and_then(|entry| entry.gap).filter(|_| !news.started_over));
        let (seal, failure) = read.map_or_else(|failure| (None, Some(failure)), |seal| (seal, None));
        let mut replace = self.database.prepare_cached("REPLACE INTO sessions VALUES (?, ?, ?, ?)")?;
        replace.execute(params![number, session.id, to_bytes(&seal)?, gap])?;
        let mut replace = self.database.prepare_cached("REPLACE INTO positions VALUES (?, ?)")?;
        replace.execute(params![number, to_bytes(position)?])?;
        self.entries.insert(session.id.clone(), Entry { number, seal, gap: failure.or(gap) });
        Ok(())
    }

    /// Removes a session's messages from the first that differs, and gives how many are left.
    ///
    /// A backup or a change of owner has every journal read anew, with the same words.
    fn keep_common_start(&mut self, session: i64, messages: &[Message]) -> Result<usize> {
        let all = messages_of(session);
        let mut select = self.database.prepare_cached(
            "SELECT number, id, is_prompt, text FROM messages WHERE number BETWEEN ? AND ? ORDER BY number",
        )?;
        let (mut rows, mut kept) = (select.query([all.start(), all.end()])?, 0);
        while let Some(row) = rows.next()? {
            let stored = (row.get(1)?, Some((role_of(row.get(2)?), row.get(3)?)));
            if messages.get(kept) != Some(&stored) {
                let first = row.get(0)?;
                drop(rows);
                self.has_traces = true;
                return self.remove(first..=*all.end()).map(|()| kept);
            }
            kept += 1;
        }
        Ok(kept)
    }

    /// A message with a known id takes the earlier one's place.
    fn add(&self, session: i64, messages: Vec<Message>) -> Result<()> {
        if messages.is_empty() {
            return Ok(());
        }
        let all = messages_of(session);
        let mut select =
            self.database.prepare_cached("SELECT id, number FROM messages WHERE number BETWEEN ? AND ?")?;
        let known: HashMap<String, i64> = select
            .query_map([all.start(), all.end()], |row| Ok((row.get(0)?, row.get(1)?)))?
            .collect::<Result<_>>()?;
        let mut unused = known.values().max().map_or(*all.start(), |last| last + 1)..*all.end();
        for (id, message) in messages {
            let earlier = known.get(&id).copied();
            earlier.map_or(Ok(()), |number| self.remove(number..=number))?;
            let Some(((role, text), number)) = message.zip(earlier.or_else(|| unused.next())) else {
                continue;
            };
            let mut insert = self.database.prepare_cached("INSERT INTO messages VALUES (?, ?, ?, ?)")?;
            insert.execute(params![number, id, role == Role::User, text])?;
            let mut insert =
                self.database.prepare_cached("INSERT INTO trigrams (rowid, text) VALUES (?, ?)")?;
            insert.execute(params![number, without_case(&text)])?;
        }
        Ok(())
    }

    /// The index keeps no text, so it must be told what it is to forget.
    fn remove(&self, numbers: RangeInclusive<i64>) -> Result<()> {
        let mut select =
            self.database.prepare_cached("SELECT number, text FROM messages WHERE number BETWEEN ? AND ?")?;
        let removed: Vec<(i64, String)> = select
            .query_map([numbers.start(), numbers.end()], |row| Ok((row.get(0)?, row.get(1)?)))?
            .collect::<Result<_>>()?;
        for (number, text) in removed {
            let forget = "INSERT INTO trigrams (trigrams, rowid, text) VALUES ('delete', ?, ?)";
            self.database.prepare_cached(forget)?.execute(params![number, without_case(&text)])?;
            self.database.prepare_cached("DELETE FROM messages WHERE number = ?")?.execute([number])?;
        }
        Ok(())
    }
}

fn messages_of(session: i64) -> RangeInclusive<i64> {
    session << MESSAGE_BITS..=((session + 1) << MESSAGE_BITS) - 1
}

fn role_of(is_prompt: bool) -> Role {
    if is_prompt { Role::User } else { Role::Assistant }
}

impl News {
    fn take(&mut self, reading: Reading) {
        let (id, message) = match reading {
            Reading::StartedOver => return *self = News { started_over: true, ..News::default() },
            Reading::Event(Event { kind: EventKind::Unreadable { reason }, .. }) | Reading::Gap(reason) => {
                return self.gap = Some(reason);
            }
            Reading::Event(Event { inherited: false, subagent: None, kind, .. }) => match kind {
                EventKind::Message { id, role: role @ (Role::User | Role::Assistant), text } => {
                    (id, Some((role, one_line(&text))))
                }
                EventKind::Remove { id } => (id, None),
                _ => return,
            },
            Reading::Event(_) => return,
        };
        let place = self.messages.len();
        self.messages.entry(id).or_insert((place, None)).1 = message;
    }
}
