//! Queries on an agent's SQLite file, which change nothing in its folder.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Instant;

use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::{Value as SqlValue, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags, params_from_iter};

use crate::root::{SIDE_FILES, not_regular};
use crate::{Denial, Value};

/// Limit on providers: rows of a query's result. More are denied.
const MAX_ROWS: usize = 250_000;
/// Limit on providers: bytes of a query's result. More are denied.
const MAX_RESULT_BYTES: usize = 64 << 20;
const MAX_VALUE_BYTES: i32 = 16 << 20;
/// Limit on providers: bytes of a query. A longer one is denied.
const MAX_SQL_BYTES: usize = 64 << 10;
/// For all of the process's queries together.
const MAX_HEAP_BYTES: i64 = 256 << 20;
const MAX_FAILURES: usize = 4;
const STEPS_BETWEEN_DEADLINE_CHECKS: i32 = 100;
const JSON_TABLES: [&str; 4] = ["json_each", "json_tree", "jsonb_each", "jsonb_tree"];

pub(crate) struct Query<'a> {
    pub tables: &'a [String],
    pub sql: &'a str,
    pub parameters: &'a [Value],
    pub deadline: Instant,
}

impl Query<'_> {
    pub fn run(&self, path: &Path) -> Result<Vec<Vec<Value>>, Denial> {
        if self.sql.len() > MAX_SQL_BYTES {
            return Err(Denial::Limit(format!("a statement has at most {MAX_SQL_BYTES} bytes")));
        }
        let mut failures = 0;
        while Instant::now() < self.deadline {
            let before = OnDisk::look(path)?;
            let mode = before.mode();
            let rows = self.connect(path, mode).and_then(|connection| self.rows(&connection));
            // Without locks, an answer holds only if no writer came meanwhile. With them, a writer that
            // leaves can take the side files away before they are opened.
            let failed = matches!(rows, Err(Denial::Failed(_)));
            failures += usize::from(failed);
            let is_final = mode == Mode::Shared && (!failed || failures >= MAX_FAILURES);
            if is_final || OnDisk::look(path)? == before {
                return rows;
            }
        }
        Err(out_of_time())
    }

    fn connect(&self, path: &Path, mode: Mode) -> Result<Connection, Denial> {
        let escaped: String = path.as_os_str().as_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
        let options = match mode {
            Mode::Shared => "readonly_shm=1",
            Mode::Closed => "immutable=1",
            Mode::LogWithoutIndex => "vfs=unix-none",
        };
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
            | OpenFlags::SQLITE_OPEN_URI
            | OpenFlags::SQLITE_OPEN_NOFOLLOW
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut connection = Connection::open_with_flags(format!("file:{escaped}?{options}"), flags)?;
        let deadline = self.deadline;
        let patience = deadline.saturating_duration_since(Instant::now());
        connection.busy_timeout(patience.min(std::time::Duration::from_secs(3600)))?;
        connection
            .progress_handler(STEPS_BETWEEN_DEADLINE_CHECKS, Some(move || Instant::now() >= deadline))?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)?;
        connection.set_limit(Limit::SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 1024)?;
        connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
        if mode == Mode::LogWithoutIndex {
            connection.pragma_update(None, "locking_mode", "exclusive")?;
        }
        connection.pragma_update(None, "hard_heap_limit", MAX_HEAP_BYTES)?;
        connection.pragma_update(None, "temp_store", "memory")?;
        // One snapshot for the checks and the statement.
        connection.execute_batch("BEGIN")?;
        let pages = self.granted_pages(&connection)?;
        let tables = self.tables.to_vec();
        connection.authorizer(Some(move |context: AuthContext<'_>| authorize(&tables, context.action)))?;
        self.check_plan(&connection, &pages)?;
        Ok(connection)
    }

    /// The root pages of the granted tables and their indexes.
    fn granted_pages(&self, connection: &Connection) -> Result<Vec<i64>, Denial> {
        let mut schema =
            connection.prepare("SELECT tbl_name, rootpage FROM sqlite_schema WHERE rootpage > 0")?;
        let mut pages = Vec::new();
        for row in schema.query_map([], |row| Ok((row.get::<_, String>(0)?, row.get(1)?)))? {
            let (table, page) = row?;
            pages.extend(includes(self.tables, &table).then_some::<i64>(page));
        }
        Ok(pages)
    }

    /// The authorizer is not asked about the columns of `JOIN … USING`, so see what the plan opens.
    fn check_plan(&self, connection: &Connection, granted_pages: &[i64]) -> Result<(), Denial> {
        let mut plan = connection.prepare(&format!("EXPLAIN {}", self.sql))?;
        let mut steps = plan.raw_query();
        while let Some(step) = steps.next()? {
            let opens = matches!(step.get::<_, String>("opcode")?.as_str(), "OpenRead" | "ReopenIdx");
            if opens && !granted_pages.contains(&step.get("p2")?) {
                return Err(Denial::NotGranted("a table that the statement reads".into()));
            }
        }
        Ok(())
    }

    fn rows(&self, connection: &Connection) -> Result<Vec<Vec<Value>>, Denial> {
        let mut statement = connection.prepare(self.sql)?;
        let columns = statement.column_count();
        if !statement.readonly() || columns == 0 {
            return Err(Denial::NotGranted("a statement that is not a query".into()));
        }
        let mut found = statement.query(params_from_iter(self.parameters.iter().map(parameter)))?;
        let (mut rows, mut bytes) = (Vec::new(), 0);
        while let Some(row) = found.next()? {
            let mut values = Vec::with_capacity(columns);
            for column in 0..columns {
                let value = row.get_ref(column)?;
                bytes += size_of::<Value>() + value.as_bytes().map_or(0, <[u8]>::len);
                if bytes > MAX_RESULT_BYTES || rows.len() == MAX_ROWS {
                    let limit = format!("a query gives at most {MAX_ROWS} rows and {MAX_RESULT_BYTES} bytes");
                    return Err(Denial::Limit(limit));
                }
                values.push(owned(value));
            }
            rows.push(values);
        }
        Ok(rows)
    }
}

fn authorize(tables: &[String], action: AuthAction<'_>) -> Authorization {
    let allowed = match action {
        AuthAction::Select | AuthAction::Recursive => true,
        AuthAction::Function { function_name } => {
            !includes(&["load_extension", "fts3_tokenizer"], function_name)
        }
        // With no column this may be the name of a `WITH` clause. Checking the plan catches a real table.
        AuthAction::Read { table_name, column_name } => {
            column_name.is_empty() || includes(tables, table_name) || includes(&JSON_TABLES, table_name)
        }
        _ => false,
    };
    if allowed { Authorization::Allow } else { Authorization::Deny }
}

fn includes(names: &[impl AsRef<str>], name: &str) -> bool {
    names.iter().any(|known| known.as_ref().eq_ignore_ascii_case(name))
}

/// Left to itself, even a read-only connection creates the log and index of a WAL database.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// A writer may be there: take part in its locking.
    Shared,
    /// The one file holds everything.
    Closed,
    /// The log's index is rebuilt in memory.
    LogWithoutIndex,
}

/// The inode, size and time of change of a database, then of each of its [`SIDE_FILES`].
#[derive(PartialEq)]
struct OnDisk([Option<(u64, u64, i64, i64)>; 4]);

impl OnDisk {
    fn look(database: &Path) -> Result<OnDisk, Denial> {
        let mut stamps = [None; 4];
        for (stamp, suffix) in stamps.iter_mut().zip([""].into_iter().chain(SIDE_FILES)) {
            let mut path = database.as_os_str().to_owned();
            path.push(suffix);
            match std::fs::symlink_metadata(&path).map_err(Denial::from) {
                Ok(file) if file.is_file() => {
                    *stamp = Some((file.ino(), file.len(), file.mtime(), file.mtime_nsec()))
                }
                Ok(_) => return Err(not_regular(&format!("the database's {suffix} file"))),
                Err(Denial::Missing) if !suffix.is_empty() => {}
                Err(denial) => return Err(denial),
            }
        }
        Ok(OnDisk(stamps))
    }

    fn mode(&self) -> Mode {
        match self.0 {
            [_, None, _, None] => Mode::Closed,
            [_, Some(_), None, _] => Mode::LogWithoutIndex,
            _ => Mode::Shared,
        }
    }
}

fn parameter(value: &Value) -> SqlValue {
    match value.clone() {
        Value::Null => SqlValue::Null,
        Value::Integer(number) => SqlValue::Integer(number),
        Value::Real(number) => SqlValue::Real(number),
        Value::Text(text) => SqlValue::Text(text),
        Value::Blob(bytes) => SqlValue::Blob(bytes),
    }
}

fn owned(value: ValueRef<'_>) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => Value::Integer(number),
        ValueRef::Real(number) => Value::Real(number),
        ValueRef::Text(text) => Value::Text(String::from_utf8_lossy(text).into_owned()),
        ValueRef::Blob(bytes) => Value::Blob(bytes.to_vec()),
    }
}

fn out_of_time() -> Denial {
    Denial::Limit("the query ran out of time".into())
}

impl From<rusqlite::Error> for Denial {
    fn from(error: rusqlite::Error) -> Denial {
        match error.sqlite_error_code() {
            Some(ErrorCode::AuthorizationForStatementDenied) => Denial::NotGranted(error.to_string()),
            Some(ErrorCode::OperationInterrupted) => out_of_time(),
            Some(ErrorCode::TooBig | ErrorCode::OutOfMemory) => Denial::Limit(error.to_string()),
            _ => Denial::Failed(error.to_string()),
        }
    }
}
