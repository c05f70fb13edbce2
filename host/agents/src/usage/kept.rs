//! What has been counted, kept for when the agent deletes its journals. Unlike the cache, it cannot be made again.

use std::collections::HashSet;
use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use hive_runtime::conversation::Request;
use rusqlite::{Connection, params};

use crate::history::{Millis, Session};

const VERSION: u32 = 1;
const SCHEMA: &str = "CREATE TABLE IF NOT EXISTS sessions
    (id TEXT PRIMARY KEY, key TEXT, cwd TEXT, parent TEXT, updated INTEGER, requests TEXT)";
const PATIENCE: Duration = Duration::from_secs(10);

/// The requests of one agent's sessions. It holds nothing that was said, not even a title.
pub(super) struct Kept {
    database: Connection,
    /// Those that it held when it was opened.
    pub sessions: Vec<Session>,
    ids: HashSet<String>,
}

impl Kept {
    pub fn file(state_folder: &Path, name: &str) -> PathBuf {
        state_folder.join("usage").join(format!("{name}.db"))
    }

    /// A file that is damaged, or from a newer hive, is left as it is.
    pub fn open(file: &Path, agent: &str) -> Result<Kept> {
        DirBuilder::new().recursive(true).mode(0o700).create(file.with_file_name(""))?;
        let database = Connection::open(file)?;
        database.busy_timeout(PATIENCE)?;
        let version: u32 = database.pragma_query_value(None, "user_version", |row| row.get(0))?;
        ensure!(version <= VERSION, "it has version {version}, but this hive reads version {VERSION}");
        if version < VERSION {
            database.execute_batch(&format!(
                "BEGIN IMMEDIATE; {SCHEMA}; PRAGMA user_version = {VERSION}; COMMIT"
            ))?;
        }
        let session = |row: &rusqlite::Row<'_>| {
            let (id, key, cwd, parent) = (row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?);
            let updated = Millis(row.get::<_, i64>(4)?.cast_unsigned());
            Ok(Session { agent: agent.to_owned(), id, key, cwd, parent, updated, title: None })
        };
        let sessions: Vec<Session> = database
            .prepare("SELECT id, key, cwd, parent, updated FROM sessions")?
            .query_map([], session)?
            .collect::<Result<_, _>>()?;
        let ids = sessions.iter().map(|session| session.id.clone()).collect();
        Ok(Kept { database, sessions, ids })
    }

    pub fn has(&self, id: &str) -> bool {
        self.ids.contains(id)
    }

    pub fn requests_of(&self, session: &Session) -> Result<Vec<Request>> {
        let mut select = self.database.prepare_cached("SELECT requests FROM sessions WHERE id = ?")?;
        Ok(serde_json::from_str(&select.query_row([&session.id], |row| row.get::<_, String>(0))?)?)
    }

    /// Replaces what was kept of these sessions, all at once.
    pub fn keep(&self, counted: &[(&Session, Vec<Request>)]) -> Result<()> {
        let transaction = self.database.unchecked_transaction()?;
        for (Session { id, key, cwd, parent, updated, .. }, requests) in counted {
            let row =
                params![id, key, cwd, parent, updated.0.cast_signed(), serde_json::to_string(requests)?];
            transaction.prepare_cached("REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?)")?.execute(row)?;
        }
        Ok(transaction.commit()?)
    }
}
