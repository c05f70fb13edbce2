//! What a provider may see.

use std::fmt;

use serde::de::DeserializeOwned;

use crate::{Millis, Result, jsonl};

/// The system rounds a process's start time.
const CLOCK_SLACK: Millis = 2000;
const MAX_DOCUMENT: u32 = 1 << 20;
const MAX_READ: u32 = 16 << 20;
const MAX_FIRST_LINE: usize = 4 << 20;
const FIRST_LINE_STEP: u32 = 32 << 10;

/// A place beneath a granted root. Naming a place grants nothing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// The root's name in the manifest.
    pub root: String,
    /// Relative to the root, with `/` between folders.
    pub path: String,
}

impl Place {
    /// The place `path` beneath `root`.
    pub fn new(root: &str, path: impl Into<String>) -> Self {
        Self { root: root.to_owned(), path: path.into() }
    }

    /// The name of the folder that holds the file.
    pub fn folder(&self) -> &str {
        self.path.rsplit('/').nth(1).unwrap_or_default()
    }

    /// The place of `path`, from the folder that holds this file.
    pub fn beside(&self, path: &str) -> Self {
        let folder = &self.path[..self.path.rfind('/').map_or(0, |slash| slash + 1)];
        Self::new(&self.root, format!("{folder}{path}"))
    }

    /// A pattern that matches its path and no other.
    pub fn pattern(&self) -> String {
        let literal = |it: char| if "*?[]{}".contains(it) { format!("[{it}]") } else { it.into() };
        self.path.chars().map(literal).collect()
    }

    /// The file's name without its folders and its last extension.
    pub fn stem(&self) -> &str {
        let name = self.path.rsplit_once('/').map_or(&*self.path, |(_, name)| name);
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }
}

/// A regular file that the grants cover.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Where it is.
    pub place: Place,
    /// Its length in bytes.
    pub size: u64,
    /// When it was last written.
    pub modified: Millis,
}

/// Why the broker gave nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Denial {
    /// It does not exist, or not yet.
    Missing,
    /// The grants do not cover it.
    NotGranted(String),
    /// It is past a limit on depth, count or size.
    Limit(String),
    /// The system failed to read it.
    Failed(String),
}

impl fmt::Display for Denial {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => formatter.write_str("no such file"),
            Self::NotGranted(what) => write!(formatter, "not granted: {what}"),
            Self::Limit(what) => write!(formatter, "past a limit: {what}"),
            Self::Failed(why) => write!(formatter, "cannot read: {why}"),
        }
    }
}

impl std::error::Error for Denial {}

/// A value in a database.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// `NULL`
    Null,
    /// `INTEGER`
    Integer(i64),
    /// `REAL`
    Real(f64),
    /// `TEXT`
    Text(String),
    /// `BLOB`
    Blob(Vec<u8>),
}

/// A process of the agent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Process {
    /// Its id.
    pub pid: u32,
    /// Its parent's id.
    pub parent: u32,
    /// Its command line.
    pub argv: Vec<String>,
    /// Its working folder, if the system tells.
    pub cwd: Option<String>,
    /// When it started.
    pub started: Millis,
    /// The system's own start time, such as clock ticks since boot on Linux.
    pub start_marker: String,
}

impl Process {
    /// Whether it had started by `time`. A file from before that was left by an earlier process with its pid.
    pub fn could_have_written(&self, time: Millis) -> bool {
        time.saturating_add(CLOCK_SLACK) >= self.started
    }

    /// The value of the last of these flags on its command line, as `--flag value` or `--flag=value`.
    pub fn flag(&self, names: &[&str]) -> Option<&str> {
        let (mut words, mut found) =
            (self.argv.iter().map(String::as_str).take_while(|it| *it != "--"), None);
        while let Some(word) = words.next() {
            let (name, value) = word.split_once('=').map_or((word, None), |(name, it)| (name, Some(it)));
            if names.contains(&name) {
                found = value.or_else(|| words.next());
            }
        }
        found.filter(|value| !value.starts_with('-'))
    }
}

/// The granted roots, as the agent's environment resolves them. The host implements this.
pub trait Files {
    /// Files that match `pattern` beneath `root`, in name order. `*` stays within a folder.
    fn find(&self, root: &str, pattern: &str) -> Result<Vec<Entry>, Denial>;
    /// The size and time of one file.
    fn stat(&self, place: &Place) -> Result<Entry, Denial>;
    /// At most `length` bytes from `offset`. A file whose name ends in `.zst` is unpacked, here and as a source.
    fn read(&self, place: &Place, offset: u64, length: u32) -> Result<Vec<u8>, Denial>;
    /// The place of an absolute path, such as one found in a record, if the grants cover it.
    fn locate(&self, absolute_path: &str) -> Option<Place>;
    /// The absolute path of a root, for an agent that keeps its sessions in the project and does not name it.
    fn location(&self, _root: &str) -> Option<String> {
        None
    }
    /// The rows of one read-only statement on the granted tables of a SQLite file.
    fn query(&self, place: &Place, sql: &str, parameters: &[Value]) -> Result<Vec<Vec<Value>>, Denial>;
    /// Repeats the current call when a file that matches `pattern` appears, changes or goes.
    /// The watches of one call replace those of the same function's previous call.
    fn watch(&self, root: &str, pattern: &str) -> Result<(), Denial>;
}

impl dyn Files + '_ {
    /// As [`Files::find`], but a root that does not exist yet is empty.
    pub fn list(&self, root: &str, pattern: &str) -> Result<Vec<Entry>, Denial> {
        Ok(present(self.find(root, pattern))?.unwrap_or_default())
    }

    /// Watches `pattern` and then lists it, so that no change falls between the two.
    pub fn follow(&self, root: &str, pattern: &str) -> Result<Vec<Entry>, Denial> {
        self.watch(root, pattern)?;
        self.list(root, pattern)
    }

    /// Lists `pattern`, and watches it only while nothing matches.
    pub fn list_or_watch(&self, root: &str, pattern: &str) -> Result<Vec<Entry>, Denial> {
        let found = self.list(root, pattern)?;
        if found.is_empty() { self.follow(root, pattern) } else { Ok(found) }
    }

    /// The file whose path is the hint of [`Journal::sources`](crate::Journal::sources), if it exists and
    /// `is_wanted` takes it for the session's.
    pub fn hinted(
        &self,
        root: &str,
        hint: Option<&str>,
        is_wanted: impl FnOnce(&Place) -> bool,
    ) -> Result<Option<Entry>, Denial> {
        hint.map(|path| Place::new(root, path)).filter(is_wanted).map_or(Ok(None), |place| self.entry(&place))
    }

    /// The last `length` bytes of a file, which may start within a line.
    pub fn tail(&self, entry: &Entry, length: u32) -> Result<Vec<u8>, Denial> {
        self.read(&entry.place, entry.size.saturating_sub(length.into()), length)
    }

    /// As [`Files::stat`], with `None` for a missing file.
    pub fn entry(&self, place: &Place) -> Result<Option<Entry>, Denial> {
        present(self.stat(place))
    }

    /// A JSON document of up to 1 MiB, or `None` if the file is missing.
    pub fn json<T: DeserializeOwned>(&self, place: &Place) -> Result<Option<T>> {
        let Some(bytes) = present(self.read(place, 0, MAX_DOCUMENT))? else { return Ok(None) };
        Ok(Some(jsonl::parse(&jsonl::repair(&bytes)).map_err(|error| format!("{}: {error}", place.path))?))
    }

    /// All of a file, [repaired](jsonl::repair), or `None` if it is missing.
    pub fn text(&self, place: &Place) -> Result<Option<String>, Denial> {
        let mut bytes = Vec::new();
        loop {
            let Some(more) = present(self.read(place, bytes.len() as u64, MAX_READ))? else {
                return Ok(None);
            };
            bytes.extend(&more);
            if more.len() < MAX_READ as usize {
                return Ok(Some(jsonl::repair(&bytes).into_owned()));
            }
        }
    }

    /// The first line that is not blank, repaired. `None` if the file is missing or the line is unfinished.
    pub fn first_line(&self, place: &Place) -> Result<Option<String>, Denial> {
        let mut head = Vec::new();
        while head.len() < MAX_FIRST_LINE {
            let step = FIRST_LINE_STEP.max(head.len() as u32);
            let more = present(self.read(place, head.len() as u64, step))?.unwrap_or_default();
            if more.is_empty() {
                return Ok(None);
            }
            head.extend(more);
            let whole = memchr::memrchr(b'\n', &head).unwrap_or(0);
            if let Some(line) = jsonl::lines(&head[..whole]).next() {
                return Ok(Some(line.into_owned()));
            }
        }
        Err(Denial::Limit(format!("the first line of {} is longer than 4 MiB", place.path)))
    }
}

pub(crate) fn present<T>(result: Result<T, Denial>) -> Result<Option<T>, Denial> {
    match result {
        Err(Denial::Missing) => Ok(None),
        other => other.map(Some),
    }
}

/// What went into the agent's input box, and was sent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prompt {
    /// Of one that a person typed, as much as the box showed.
    pub text: String,
    /// When it went in.
    pub at: Millis,
    /// The sessions of other panes that were last sent the same words.
    pub taken: Vec<String>,
}

/// One running agent. The host implements this.
pub trait Agent {
    /// The agent's process, then the processes beneath it, parents first.
    fn processes(&self) -> Vec<Process>;
    /// The granted files that one of those processes holds open.
    fn open_files(&self, pid: u32) -> Result<Vec<Entry>, Denial>;
    /// A granted variable of the agent's environment.
    fn variable(&self, name: &str) -> Result<Option<String>, Denial>;
    /// The session id that hive passed at launch. It goes stale when the agent changes session.
    fn launch_session(&self) -> Option<String>;
    /// The session id that the agent last announced through a hook.
    fn announced_session(&self) -> Option<String>;
    /// The session that its pane was last bound to exactly, also before a restart of the daemon.
    fn bound_session(&self) -> Option<String> {
        None
    }
    /// Its pane's latest prompt, and only under the grant `prompts`.
    fn last_prompt(&self) -> Option<Prompt> {
        None
    }
}

/// Adds a line to the provider's log, or to standard error in a native test.
pub fn log(message: &str) {
    if cfg!(target_family = "wasm") {
        crate::component::imports::hive::agent::broker::log(message);
    } else {
        eprintln!("{message}");
    }
}
