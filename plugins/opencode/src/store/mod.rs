//! Where sessions are: in a database for each channel, in the one that `OPENCODE_DB` names, or in files.
//!
//! The move from files to a database leaves the files behind and can miss some, so both are read.

mod database;
mod documents;

use std::collections::BTreeMap;

use hive_sdk::{Denial, Files, History, Millis, Place, Result, Source, Stored, Summary, one_line, plain_id};
use serde::{Deserialize, Serialize};

use self::database::Database;
use self::documents::Filed;
use crate::OpenCode;

const ROOT: &str = "opencode";
const USUAL: &str = "opencode.db";
/// Each root with the pattern of its databases. Between equal copies of a session, the later one counts.
const DATABASES: [(&str, &str); 2] = [(ROOT, "*.db"), ("named", "*")];
/// Where the earliest releases kept sessions. OpenCode copies them to `storage/`.
const EARLIEST: &str = "project/*/storage/session/info/*.json";
pub const PAGE: usize = 64;

/// A message's place in its session.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub created: Millis,
    pub id: String,
}

pub struct Session {
    pub directory: String,
    pub title: String,
    pub version: String,
    pub parent: Option<String>,
    pub created: Millis,
    updated: Millis,
}

/// A message and its parts, each as JSON.
pub struct MessageRow {
    pub position: Position,
    pub data: String,
    pub parts: Vec<(String, String)>,
}

fn databases(files: &dyn Files) -> Result<Vec<Database<'_>>, Denial> {
    let mut found = Vec::new();
    for (root, pattern) in DATABASES {
        found.extend(
            files.list(root, pattern)?.into_iter().map(|entry| Database { files, place: entry.place }),
        );
    }
    Ok(found)
}

fn watch_databases(files: &dyn Files) -> Result<(), Denial> {
    DATABASES.into_iter().try_for_each(|(root, pattern)| files.watch(root, pattern))
}

/// The database with the newest copy of a session, or else its file.
fn locate(files: &dyn Files, id: &str) -> Result<Option<(Place, Session)>, Denial> {
    let copies = databases(files)?.into_iter().filter_map(|it| Some((it.session(id).ok()??, it.place)));
    if let Some((session, place)) = copies.max_by_key(|(session, _)| session.updated) {
        return Ok(Some((place, session)));
    }
    let Some(file) = files.list(ROOT, &documents::of_session(id))?.pop() else { return Ok(None) };
    Ok(Some((file.place.clone(), documents::session(files, &file.place)?)))
}

fn database_at<'a>(files: &'a dyn Files, place: &Place) -> Option<Database<'a>> {
    (!place.path.starts_with("storage/")).then(|| Database { files, place: place.clone() })
}

pub fn sources(files: &dyn Files, session: &str) -> Result<Vec<Source>> {
    watch_databases(files)?;
    let Some((place, _)) = locate(files, plain_id(session)?)? else {
        // If its tables are unknown, reading it says so.
        let usual = Database { files, place: Place::new(ROOT, USUAL) };
        let is_unknown = usual.session(session).is_err();
        return Ok(is_unknown.then(|| Source::database(session, usual.place)).into_iter().collect());
    };
    let family = match database_at(files, &place) {
        Some(database) => database.family(session)?,
        None => files.watch(ROOT, &documents::of_messages(session)).map(|()| vec![session.to_owned()])?,
    };
    let source = |id: String| Source {
        subagent: (id != session).then_some(id),
        ..Source::database(session, place.clone())
    };
    Ok(family.into_iter().map(source).collect())
}

/// Some of the sessions that were used in a folder since a time: none, the only one, or several.
pub fn used_since(files: &dyn Files, directory: &str, since: Millis) -> Result<Vec<String>, Denial> {
    watch_databases(files)?;
    // A file is there before its tables.
    let mut found: Vec<_> =
        databases(files)?.iter().flat_map(|it| it.used_since(directory, since).unwrap_or_default()).collect();
    found.dedup();
    Ok(found)
}

/// One session, as its source and the files hold it.
pub struct Store<'a> {
    files: &'a dyn Files,
    id: &'a str,
    database: Option<Database<'a>>,
    filed: Vec<Filed>,
    pub session: Session,
}

impl<'a> Store<'a> {
    pub fn open(files: &'a dyn Files, place: &Place, id: &'a str) -> Result<Option<Store<'a>>, Denial> {
        let database = database_at(files, place);
        let session = match &database {
            Some(database) => database.session(id)?,
            None => Some(documents::session(files, place)?),
        };
        let found =
            plain_id(id).map_or(Ok(Vec::new()), |id| files.list(ROOT, &documents::of_messages(id)))?;
        let moved =
            database.as_ref().filter(|_| !found.is_empty()).map(|it| it.message_ids(id)).transpose()?;
        let filed = documents::messages(files, found, &moved.into_iter().flatten().collect());
        Ok(session.map(|session| Store { files, id, database, filed, session }))
    }

    pub fn has_usage(&self) -> bool {
        self.database.as_ref().is_some_and(|database| database.has_usage(self.id))
    }

    /// The session that this one is a fork of.
    pub fn origin(&self) -> Result<Option<String>, Denial> {
        self.database.as_ref().map_or(Ok(None), |database| database.origin(self.id, self.session.created))
    }

    pub fn last_request(&self) -> Result<Position, Denial> {
        let moved = self.database.as_ref().map_or(Ok(None), |database| database.last_request(self.id))?;
        let filed = self.filed.iter().rfind(|it| it.is_request).map(|it| it.position.clone());
        Ok(moved.max(filed).unwrap_or_default())
    }

    pub fn has_message(&self, id: &str) -> Result<bool, Denial> {
        let is_filed = self.filed.iter().any(|it| it.position.id == id);
        Ok(is_filed || self.database.as_ref().map_or(Ok(false), |database| database.has_message(id))?)
    }

    /// The next page of messages.
    pub fn messages(&self, after: &Position) -> Result<Vec<MessageRow>, Denial> {
        let mut rows = self.database.as_ref().map_or(Ok(Vec::new()), |it| it.messages(self.id, after))?;
        for message in self.filed.iter().filter(|it| it.position > *after).take(PAGE) {
            rows.push(message.read(self.files)?);
        }
        rows.sort_by(|one, other| one.position.cmp(&other.position));
        rows.truncate(PAGE);
        Ok(rows)
    }
}

impl History for OpenCode {
    /// A key is a session's id, or the path of something that cannot be read.
    fn scan(files: &dyn Files) -> Result<Vec<Stored>> {
        let mut found = BTreeMap::<String, Millis>::new();
        for database in databases(files)? {
            let unread = |_| vec![Stored { key: format!("./{}", database.place.path), updated: 0 }];
            for Stored { key, updated } in database.sessions().unwrap_or_else(unread) {
                found.entry(key).and_modify(|known| *known = updated.max(*known)).or_insert(updated);
            }
        }
        for file in files.list(ROOT, &documents::of_session("*"))? {
            let updated = || documents::session(files, &file.place).map_or(file.modified, |it| it.updated);
            found.entry(file.place.stem().to_owned()).or_insert_with(updated);
        }
        let left: Vec<_> = files
            .list(ROOT, EARLIEST)?
            .into_iter()
            .filter(|it| !found.contains_key(it.place.stem()))
            .collect();
        let sessions = found.into_iter().map(|(key, updated)| Stored { key, updated });
        Ok(sessions.chain(left.into_iter().map(Stored::from)).collect())
    }

    fn describe(files: &dyn Files, key: &str) -> Result<Option<Summary>> {
        if let Some(name) = key.strip_prefix("./") {
            databases(files)?
                .iter()
                .filter(|it| it.place.path == name)
                .try_for_each(|it| it.sessions().map(drop))?;
            return Ok(None);
        }
        let id = plain_id(key).map_err(|_| "it is from one of the earliest releases, and was never moved")?;
        Ok(locate(files, id)?.map(|(_, session)| Summary {
            id: key.into(),
            cwd: Some(session.directory),
            title: Some(one_line(&session.title)),
            parent: session.parent,
        }))
    }
}
