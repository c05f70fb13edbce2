//! What a provider can do with an agent's processes and files.

use serde::{Serialize, de::DeserializeOwned};

use crate::{Agent, Entry, Files, Millis, Place, Result, Sink, plain_id};

/// Ties a running agent to its session.
pub trait Binding {
    /// Called when the agent is met, when a watched file changes and when its terminal hints at a change.
    /// What a state file says about the agent goes to `sink`.
    fn bind(agent: &dyn Agent, files: &dyn Files, sink: &mut dyn Sink) -> Result<Bond>;
}

/// Reads a session, live or stored.
///
/// The implementing type is what is remembered about one source. It starts as its default and is
/// serialized between batches, so keep it small: it must not grow with the journal.
pub trait Journal: Default + Serialize + DeserializeOwned {
    /// The session's sources in reading order, sub-agents included. Empty while it has none.
    /// `hint` is the key under which [`History`] lists the session, when the host knows it. With it, the
    /// sub-agents that [`History`] lists as sessions of their own may be left out.
    fn sources(files: &dyn Files, session: &str, hint: Option<&str>) -> Result<Vec<Source>>;

    /// Maps one line of a [`Format::Lines`] source, already repaired as by [`crate::jsonl::lines`].
    ///
    /// An error skips the record. A source with several records that are all skipped is reported as
    /// [unreadable](Sink::unreadable).
    fn record(&mut self, _line: &str, _source: &Source, _sink: &mut dyn Sink) -> Result<()> {
        Err("this provider reads no lines".into())
    }

    /// Called after each batch of records, to emit what was held back in case more followed.
    fn flush(&mut self, _source: &Source, _sink: &mut dyn Sink) {}

    /// Maps what is new in a [`Format::Database`] source. `true` asks for another call at once.
    fn database(&mut self, _source: &Source, _files: &dyn Files, _sink: &mut dyn Sink) -> Result<bool> {
        Err("this provider reads no database".into())
    }
}

/// Reads a stored journal of lines for its tokens alone, so that adding up a long history takes less time.
pub trait Counting: Journal {
    /// The lines that bear on usage. The host skips all others, unless they are no whole JSON object.
    const NEEDS: &'static [Need];

    /// As [`Journal::record`], for those lines. It must tell of the same usage, and may leave out all other events.
    fn count(&mut self, line: &str, source: &Source, sink: &mut dyn Sink) -> Result<()> {
        self.record(line, source, sink)
    }
}

/// Names lines by their bytes. A single key or value, with its quotes, holds however the JSON is spaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Need {
    /// What such a line has in it.
    pub holds: &'static str,
    /// What it has not.
    pub lacks: Option<&'static str>,
}

impl Need {
    /// Every line that holds this.
    pub const fn of(holds: &'static str) -> Self {
        Self { holds, lacks: None }
    }

    /// Less those that also hold this.
    pub const fn without(self, lacks: &'static str) -> Self {
        Self { lacks: Some(lacks), ..self }
    }
}

/// Finds stored sessions.
pub trait History {
    /// Lists them without reading them.
    fn scan(files: &dyn Files) -> Result<Vec<Stored>>;

    /// Reads just enough of one to list it. `None` if the key turns out to be no session.
    fn describe(files: &dyn Files, key: &str) -> Result<Option<Summary>>;
}

/// How a running agent is tied to a session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Bond {
    /// Evidence ties this very process to the session.
    Exact {
        /// The agent's own id of the session.
        session: String,
        /// What proves it, for a person: "the pid file sessions/41.json".
        evidence: String,
    },
    /// A likely session. It is labelled as a guess and never drives a resume.
    Guess {
        /// The agent's own id of the session.
        session: String,
        /// What suggests it, for a person.
        evidence: String,
    },
    /// There is no session yet, and why.
    NotBound(String),
    /// This agent cannot be observed, and why.
    Unavailable(Obstacle, String),
}

impl Bond {
    /// An exact bond, unless `session` is no [plain id](plain_id).
    ///
    /// ```
    /// use hive_sdk::Bond;
    ///
    /// assert!(matches!(Bond::checked("s1".into(), "a hook"), Bond::Exact { .. }));
    /// assert!(matches!(Bond::checked("../x".into(), "a hook"), Bond::Unavailable(..)));
    /// ```
    pub fn checked(session: String, evidence: &str) -> Self {
        match plain_id(&session) {
            Ok(_) => Self::Exact { session, evidence: evidence.into() },
            Err(error) => Self::Unavailable(Obstacle::Malformed, format!("{evidence}: {error}")),
        }
    }
}

/// What keeps an agent from being observed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The system or the agent does not offer what is needed.
    CapabilityMissing,
    /// The process is not one that this provider knows.
    ProcessNotRecognized,
    /// The session that the process names does not exist.
    SessionNotFound,
    /// Nothing ties the process to a session.
    SessionNotBound,
    /// The agent's release is one that this provider cannot read.
    UnsupportedVersion,
    /// The agent's files are not as expected.
    Malformed,
    /// A limit of the broker was reached.
    LimitExceeded,
    /// The attempt was given up.
    Cancelled,
}

/// How the host follows a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Records that end with a line feed, each handed to [`Journal::record`].
    Lines,
    /// A SQLite file, or a document that is written anew. [`Journal::database`] is called whenever it changes.
    Database,
}

/// One file of a session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// The session that [`Journal::sources`] was asked for.
    pub session: String,
    /// Whose records these are, if not the session's own.
    pub subagent: Option<String>,
    /// Where it is.
    pub place: Place,
    /// How it is read.
    pub format: Format,
    /// Whether this is another session's journal, from which a fork starts.
    pub inherited: bool,
    /// The provider's own note, handed back with each record.
    pub note: String,
}

impl Source {
    /// The session's own journal of lines.
    pub fn lines(session: &str, place: Place) -> Self {
        let (session, note) = (session.to_owned(), String::new());
        Self { session, subagent: None, place, format: Format::Lines, inherited: false, note }
    }

    /// A database that holds the session.
    pub fn database(session: &str, place: Place) -> Self {
        Self { format: Format::Database, ..Self::lines(session, place) }
    }

    /// A file that the agent writes anew at each change. It is followed as a database is.
    pub fn document(session: &str, place: Place) -> Self {
        Self::database(session, place)
    }
}

/// A stored session, found without reading it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stored {
    /// Whatever finds it again, such as its path.
    pub key: String,
    /// When it last changed. The host keeps its [`Summary`] until then.
    pub updated: Millis,
}

/// A session kept in one file, whose path is the key.
impl From<Entry> for Stored {
    fn from(entry: Entry) -> Self {
        Self { key: entry.place.path, updated: entry.modified }
    }
}

/// What a list of sessions shows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// The agent's own id of the session.
    pub id: String,
    /// The folder that it started in.
    pub cwd: Option<String>,
    /// One line that names it.
    pub title: Option<String>,
    /// The session that started this one, if it is a sub-agent's.
    pub parent: Option<String>,
}
