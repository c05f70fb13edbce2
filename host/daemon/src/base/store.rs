//! What a session keeps across a crash: JSON records by kind and key, in one SQLite file.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hive_protocol::{Code, Error};
use rusqlite::{Connection, OptionalExtension, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The format of the file, kept as its `user_version`.
const VERSION: u32 = 1;

/// A kind of record. New fields need defaults, so that older records still load.
pub trait Record: Serialize + DeserializeOwned {
    const KIND: &'static str;
    /// It only follows what a process does, and is worked out again. So no request waits for it, or fails with it.
    const IS_OBSERVED: bool = false;
    fn key(&self) -> String;
}

/// Makes a type a [`Record`], given its kind, what its key is made of, and whether it is `observed`.
macro_rules! record {
    (@ $type:ty, $kind:literal, $it:pat_param, $key:expr, $is_observed:literal) => {
        impl $crate::base::Record for $type {
            const KIND: &'static str = $kind;
            const IS_OBSERVED: bool = $is_observed;

            fn key(&self) -> String {
                let $it = self;
                $key.to_string()
            }
        }
    };
    ($type:ty, $kind:literal, |$it:pat_param| $key:expr) => { record!(@ $type, $kind, $it, $key, false); };
    ($type:ty, $kind:literal, |$it:pat_param| $key:expr, observed) => { record!(@ $type, $kind, $it, $key, true); };
}
pub(crate) use record;

pub struct Store {
    connection: Connection,
    /// Changes that have happened but could not be written, by kind and key. None stands for a removal.
    backlog: RefCell<BTreeMap<(&'static str, String), Option<String>>>,
}

tokio::task_local! {
    /// Why a write failed for the request that this task serves.
    static UNSTORED: Rc<RefCell<Option<String>>>;
}

/// Serves a request whose reply acknowledges a change. All that it writes is on the disk first, or it fails.
pub async fn acknowledging<T>(request: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    let unstored = Rc::default();
    let reply = UNSTORED.scope(Rc::clone(&unstored), request).await?;
    unstored.take().map_or(Ok(reply), |why| {
        let why = format!(
            "this took effect, but a restart may undo it, since the state file cannot be written: {why}"
        );
        Err(Code::PersistenceFailed.error(why))
    })
}

/// For work that a request gives to a task of its own.
pub fn as_part_of_this_request<T>(work: impl Future<Output = T>) -> impl Future<Output = T> {
    UNSTORED.scope(UNSTORED.try_with(Rc::clone).unwrap_or_default(), work)
}

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("it has format {0}, from a newer hive; this one reads format {VERSION}")]
    Newer(u32),
    #[error("it is damaged: {0}")]
    Damaged(String),
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Error {
        Code::PersistenceFailed.error(format!("the state file cannot be written: {error}"))
    }
}

impl Store {
    /// A damaged file is moved aside, and the warning says where. One from a newer hive is left alone.
    pub fn open(path: &Path) -> Result<(Store, Option<String>), StoreError> {
        match Store::open_checked(path, "NORMAL") {
            Err(StoreError::Damaged(reason)) => {
                let kept = set_aside(path)?;
                let warning =
                    format!("the state file was damaged ({reason}) and is kept as {}", kept.display());
                Ok((Store::open_checked(path, "NORMAL")?, Some(warning)))
            }
            // On a full disk there is no room for the log's index, which a sole user keeps in memory.
            Err(StoreError::Sqlite(_)) => Ok((Store::open_checked(path, "EXCLUSIVE")?, None)),
            opened => Ok((opened?, None)),
        }
    }

    pub fn open_checked(path: &Path, locking: &str) -> Result<Store, StoreError> {
        // Prompts wait in here, so the file is private from its first byte.
        fs::OpenOptions::new().append(true).create(true).mode(0o600).open(path)?;
        let connection = Connection::open(path)?;
        connection.execute_batch(&format!("PRAGMA locking_mode = {locking}")).map_err(damage)?;
        let version: u32 =
            connection.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(damage)?;
        if version > VERSION {
            return Err(StoreError::Newer(version));
        }
        let check: String =
            connection.pragma_query_value(None, "quick_check", |row| row.get(0)).map_err(damage)?;
        if check != "ok" {
            // The client that starts a daemon takes a second line of a warning for a refusal.
            return Err(StoreError::Damaged(check.replace('\n', " ")));
        }
        connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")?;
        if version == 0 {
            connection.execute_batch(&format!(
                "PRAGMA journal_mode = WAL;
                 BEGIN;
                 CREATE TABLE records (kind TEXT, key TEXT, json TEXT NOT NULL, PRIMARY KEY (kind, key));
                 CREATE TABLE counters (name TEXT PRIMARY KEY, last INTEGER NOT NULL);
                 PRAGMA user_version = {VERSION};
                 COMMIT;"
            ))?;
        }
        // Records are read once, at the start, and the system keeps the file's pages anyway.
        connection.execute_batch("PRAGMA cache_size = 32")?;
        Ok(Store { connection, backlog: RefCell::default() })
    }

    /// Once this returns, the record survives a power cut.
    pub fn put<R: Record>(&self, record: &R) -> Result<(), StoreError> {
        let json = serde_json::to_string(record).map_err(std::io::Error::from)?;
        self.write(R::KIND, &record.key(), Some(&json))
    }

    /// As durable as [`Store::put`].
    pub fn remove<R: Record>(&self, record: &R) -> Result<(), StoreError> {
        self.write(R::KIND, &record.key(), None)
    }

    fn write(&self, kind: &'static str, key: &str, json: Option<&str>) -> Result<(), StoreError> {
        self.execute(kind, key, json)?;
        self.backlog.borrow_mut().remove(&(kind, key.to_owned()));
        if self.connection.is_autocommit() {
            self.catch_up();
        }
        Ok(())
    }

    fn execute(&self, kind: &str, key: &str, json: Option<&str>) -> rusqlite::Result<usize> {
        let upsert = "INSERT INTO records VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET json = ?3";
        match json {
            Some(json) => self.connection.prepare_cached(upsert)?.execute([kind, key, json]),
            None => self.connection.execute("DELETE FROM records WHERE kind = ?1 AND key = ?2", [kind, key]),
        }
    }

    fn catch_up(&self) {
        self.backlog
            .borrow_mut()
            .retain(|(kind, key), json| self.execute(kind, key, json.as_deref()).is_err());
    }

    /// Stores all of them or none.
    pub fn put_all<R: Record>(&self, records: &[R]) -> Result<(), StoreError> {
        let transaction = self.connection.unchecked_transaction()?;
        records.iter().try_for_each(|record| self.put(record))?;
        Ok(transaction.commit()?)
    }

    /// Stores them in this order after all others of their kind, or changes nothing.
    pub fn put_last<R: Record>(&self, records: &[R]) -> Result<(), StoreError> {
        let transaction = self.connection.unchecked_transaction()?;
        records.iter().try_for_each(|record| self.remove(record).and_then(|()| self.put(record)))?;
        Ok(transaction.commit()?)
    }

    /// For a change that has already happened, and that nobody could be refused.
    pub fn note<R: Record>(&self, record: &R) {
        self.follow(record, Some(serde_json::to_string(record).expect("a record has string keys")));
    }

    /// For a removal that has already happened.
    pub fn forget<R: Record>(&self, record: &R) {
        self.follow(record, None);
    }

    /// What fails is written with the next write that succeeds.
    fn follow<R: Record>(&self, record: &R, json: Option<String>) {
        let (kind, key) = (R::KIND, record.key());
        let request = UNSTORED.try_with(Rc::clone).ok().filter(|_| !R::IS_OBSERVED);
        let synchronous =
            |level| R::IS_OBSERVED.then(|| self.connection.pragma_update(None, "synchronous", level));
        synchronous("NORMAL");
        let written = self.write(kind, &key, json.as_deref());
        synchronous("FULL");
        if let Err(error) = written {
            tracing::error!("storing {kind} {key}: {error}");
            request.inspect(|unstored| *unstored.borrow_mut() = Some(error.to_string()));
            self.backlog.borrow_mut().insert((kind, key), json);
        }
    }

    /// One that cannot be read stays in the file and is logged.
    pub fn get<R: Record>(&self, key: &str) -> Option<R> {
        let select = "SELECT json FROM records WHERE kind = ?1 AND key = ?2";
        let json: String = self.connection.query_row(select, [R::KIND, key], |row| row.get(0)).ok()?;
        let log = |error: &serde_json::Error| {
            tracing::error!("the stored {} {key} cannot be read: {:?}", R::KIND, error.classify())
        };
        serde_json::from_str(&json).inspect_err(log).ok()
    }

    /// Every record of a kind, oldest first. One that cannot be read stays in the file and is logged.
    pub fn all<R: Record>(&self) -> Result<Vec<R>, StoreError> {
        let mut select =
            self.connection.prepare("SELECT key, json FROM records WHERE kind = ?1 ORDER BY rowid")?;
        let mut records = Vec::new();
        for row in
            select.query_map([R::KIND], |row| Ok((row.get::<_, String>(0)?, row.get::<_, String>(1)?)))?
        {
            let (key, json) = row?;
            match serde_json::from_str(&json) {
                Ok(record) => records.push(record),
                Err(error) => {
                    tracing::error!("the stored {} {key} cannot be read: {:?}", R::KIND, error.classify())
                }
            }
        }
        Ok(records)
    }

    /// The keys of a kind that begin so, in their order.
    pub fn keys<R: Record>(&self, prefix: &str) -> Result<Vec<String>, StoreError> {
        let select =
            "SELECT key FROM records WHERE kind = ?1 AND key >= ?2 AND key < ?2 || char(127) ORDER BY key";
        let mut select = self.connection.prepare_cached(select)?;
        Ok(select.query_map([R::KIND, prefix], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub fn kinds_and_texts(&self) -> Result<Vec<(String, String)>, StoreError> {
        let mut select = self.connection.prepare("SELECT kind, json FROM records ORDER BY rowid")?;
        Ok(select.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect::<Result<_, _>>()?)
    }

    /// Moves the write-ahead log into the file, so that the file alone is a whole backup.
    pub fn checkpoint(&self) {
        self.catch_up();
        if let Err(error) = self.connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)") {
            tracing::error!("completing the state file: {error}");
        }
    }

    /// A number above `floor` that this counter has never given.
    pub fn next(&self, counter: &str, floor: u32) -> Result<u32, StoreError> {
        let select = "SELECT last FROM counters WHERE name = ?1";
        let last: Option<u32> = self.connection.query_row(select, [counter], |row| row.get(0)).optional()?;
        let next = last.unwrap_or(0).max(floor) + 1;
        self.connection.execute("INSERT OR REPLACE INTO counters VALUES (?1, ?2)", params![counter, next])?;
        Ok(next)
    }
}

fn damage(error: rusqlite::Error) -> StoreError {
    use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};
    match error.sqlite_error_code() {
        Some(DatabaseCorrupt | NotADatabase) => StoreError::Damaged(error.to_string()),
        _ => error.into(),
    }
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    PathBuf::from(name)
}

fn set_aside(path: &Path) -> std::io::Result<PathBuf> {
    let kept = (1..).map(|n| with_suffix(path, &format!(".damaged-{n}"))).find(|kept| !kept.exists());
    let kept = kept.expect("some number is free");
    fs::rename(path, &kept)?;
    for suffix in ["-wal", "-shm"] {
        if with_suffix(path, suffix).exists() {
            fs::rename(with_suffix(path, suffix), with_suffix(&kept, suffix))?;
        }
    }
    Ok(kept)
}
