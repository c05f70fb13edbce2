//! What is remembered between runs. All of it can be worked out again, so no fault here is the caller's.

use std::fs::{self, DirBuilder, File};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

/// Raise it when the meaning of a stored value changes. A changed table is noticed without it.
const VERSION: u32 = 4;
const FOLDER: &str = "history";

/// One of the databases that a store has.
pub(crate) struct Part {
    pub name: &'static str,
    pub schema: &'static str,
    /// It takes too long to make again, so one that is in use is waited for.
    pub is_awaited: bool,
}

/// The databases of one agent at one set of roots.
pub(crate) struct Cache {
    folder: PathBuf,
    name: String,
    roots: Vec<PathBuf>,
    /// Another component may read the same files differently, and cannot continue from this one's state.
    component: String,
}

/// A file name that stands for one agent at one set of roots.
pub(crate) fn store_name(agent: &str, roots: &[PathBuf]) -> String {
    let digest = Sha256::digest(format!("{agent:?} {roots:?}"));
    digest.iter().take(12).map(|byte| format!("{byte:02x}")).collect()
}

impl Cache {
    pub fn new(cache_folder: &Path, agent: &str, roots: Vec<PathBuf>, component: &str) -> Cache {
        let name = store_name(agent, &roots);
        Cache { folder: cache_folder.join(FOLDER), name, roots, component: component.to_owned() }
    }

    /// Removes all that was read from stores that are gone. Each lock names the roots of its store.
    pub fn sweep(cache_folder: &Path) {
        let files =
            fs::read_dir(cache_folder.join(FOLDER)).into_iter().flatten().flatten().map(|it| it.path());
        for file in files.filter(|file| file.extension().is_some_and(|it| it == "lock")) {
            let Ok(lock) = File::open(&file) else { continue };
            let has_store = || {
                let roots: Option<Vec<PathBuf>> = fs::read(&file).ok().and_then(|it| from_bytes(&it).ok());
                roots.iter().flatten().any(|root| root.exists())
            };
            if !has_store() && lock.try_lock().is_ok() && !has_store() {
                remove(&file.with_extension("sqlite"));
                let _ = fs::remove_file(file);
            }
        }
    }

    pub fn has(&self, part: &Part) -> bool {
        self.file(part).exists()
    }

    /// Runs `work` in one transaction. If the database is damaged, `work` runs again on an empty one; if it
    /// is in use or cannot be written, on a temporary one.
    pub fn with<T>(
        &self,
        part: &Part,
        mut work: impl FnMut(&Connection) -> rusqlite::Result<T>,
    ) -> rusqlite::Result<T> {
        let file = self.file(part);
        let mut attempt = |file: &Path| {
            let database = Connection::open(file)?;
            database.execute_batch("PRAGMA secure_delete = ON; BEGIN")?;
            self.prepare(&database, part.schema)?;
            let result = work(&database)?;
            database.execute_batch("COMMIT").map(|()| result)
        };
        if let Some(_lock) = self.lock(part) {
            for _ in 0..2 {
                if let Some(Ok(result)) = open_private(&file).map(drop).map(|()| attempt(&file)) {
                    return Ok(result);
                }
                remove(&file);
            }
        }
        // Without a name, SQLite spills to a file that it deletes by itself.
        attempt(Path::new(""))
    }

    fn file(&self, part: &Part) -> PathBuf {
        self.folder.join(format!("{}-{}.sqlite", self.name, part.name))
    }

    fn lock(&self, part: &Part) -> Option<File> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder).ok()?;
        let mut lock = open_private(&self.file(part).with_extension("lock"))?;
        if part.is_awaited {
            lock.lock().ok()?
        } else {
            lock.try_lock().ok()?
        }
        if lock.metadata().ok()?.len() == 0 {
            lock.write_all(&to_bytes(&self.roots).ok()?).ok()?;
        }
        Some(lock)
    }

    fn prepare(&self, database: &Connection, schema: &str) -> rusqlite::Result<()> {
        let maker = format!("{VERSION} {} {schema}", self.component);
        let tables: u32 = database.query_row("SELECT count(*) FROM sqlite_schema", [], |row| row.get(0))?;
        if tables == 0 {
            database.execute_batch(&format!("CREATE TABLE maker (name TEXT); {schema}"))?;
            database.execute("INSERT INTO maker VALUES (?)", [&maker])?;
        }
        database.query_row("SELECT 1 FROM maker WHERE name = ?", [&maker], |_| Ok(()))
    }
}

/// What was said is its owner's alone.
fn open_private(file: &Path) -> Option<File> {
    File::options().append(true).create(true).mode(0o600).open(file).ok()
}

fn remove(database: &Path) {
    let _ = fs::remove_file(database);
    let _ = fs::remove_file(database.with_extension("sqlite-journal"));
}

pub(crate) fn to_bytes(value: &impl Serialize) -> rusqlite::Result<Vec<u8>> {
    postcard::to_stdvec(value).map_err(damaged)
}

pub(crate) fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> rusqlite::Result<T> {
    postcard::from_bytes(bytes).map_err(damaged)
}

/// A column that was written with [`to_bytes`].
pub(crate) fn decoded<T: DeserializeOwned>(row: &rusqlite::Row<'_>, column: usize) -> rusqlite::Result<T> {
    from_bytes(row.get_ref(column)?.as_blob()?)
}

fn damaged(error: postcard::Error) -> rusqlite::Error {
    rusqlite::Error::ToSqlConversionFailure(error.into())
}
