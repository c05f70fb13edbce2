//! What is remembered between runs. All of it can be worked out again, so no fault here is the caller's.

use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use sha2::{Digest, Sha256};

/// Raise it when a table, or the meaning of a stored value, changes.
const VERSION: u32 = 2;

/// The databases of one agent at one set of roots.
pub(crate) struct Cache {
    folder: PathBuf,
    name: String,
    /// Another component may read the same files differently, and cannot continue from this one's state.
    component: String,
}

/// A file name that stands for one agent at one set of roots.
pub(crate) fn store_name(agent: &str, roots: &[PathBuf]) -> String {
    let digest = Sha256::digest(format!("{agent:?} {roots:?}"));
    digest.iter().take(12).map(|byte| format!("{byte:02x}")).collect()
}

impl Cache {
    pub fn new(cache_folder: &Path, agent: &str, roots: &[PathBuf], component: &str) -> Cache {
        let name = store_name(agent, roots);
        Cache { folder: cache_folder.join("history"), name, component: component.to_owned() }
    }

    /// Runs `work` on the database `part`. If that is damaged, `work` runs again on an empty one; if it
    /// is in use or cannot be written, on a temporary one.
    pub fn with<T>(
        &self,
        part: &str,
        schema: &str,
        mut work: impl FnMut(&Connection) -> rusqlite::Result<T>,
    ) -> rusqlite::Result<T> {
        let file = self.folder.join(format!("{}-{part}-{VERSION}.sqlite", self.name));
        let mut attempt = |file: &Path| {
            let database = Connection::open(file)?;
            self.prepare(&database, schema)?;
            database.execute_batch("BEGIN")?;
            let result = work(&database)?;
            database.execute_batch("COMMIT").map(|()| result)
        };
        if let Some(_lock) = self.lock(&file) {
            for _ in 0..2 {
                if let Ok(result) = attempt(&file) {
                    return Ok(result);
                }
                let _ = fs::remove_file(&file);
                let _ = fs::remove_file(file.with_extension("sqlite-journal"));
            }
        }
        // Without a name, SQLite spills to a file that it deletes by itself.
        attempt(Path::new(""))
    }

    fn lock(&self, database: &Path) -> Option<File> {
        // Titles are taken from prompts, so the folder is private.
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder).ok()?;
        let lock = File::create(database.with_extension("lock")).ok()?;
        lock.try_lock().ok().map(|()| lock)
    }

    fn prepare(&self, database: &Connection, schema: &str) -> rusqlite::Result<()> {
        let tables: u32 = database.query_row("SELECT count(*) FROM sqlite_schema", [], |row| row.get(0))?;
        if tables == 0 {
            database.execute_batch(&format!("BEGIN; CREATE TABLE component (digest TEXT); {schema}"))?;
            database.execute("INSERT INTO component VALUES (?)", [&self.component])?;
            database.execute_batch("COMMIT")?;
        }
        database.query_row("SELECT 1 FROM component WHERE digest = ?", [&self.component], |_| Ok(()))
    }
}
