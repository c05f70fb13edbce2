//! The sessions that agents have stored. Every call blocks, and none may be made in an async task.

mod archive;
mod cache;
mod cores;
mod growth;
mod index;
mod phrase;
mod search;
mod summaries;
mod transcript;

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use hive_broker::Files;
use hive_catalog::{Capability, Entry};
use hive_config::Paths;
pub use hive_runtime::Millis;
pub use hive_runtime::conversation::{Body, Item};
pub use hive_runtime::event::Role;

pub(crate) use self::archive::{Archive, Reading};
pub(crate) use self::cache::{Cache, Part, decoded, store_name, to_bytes};
pub(crate) use self::cores::on_every_core;
pub(crate) use self::growth::{Pass, Position, Seal};
pub use self::phrase::LONGEST_QUERY;
pub use self::search::{Found, Hit, Search};
pub use self::transcript::{Transcript, role_name, role_of};
use crate::Providers;

/// What is stored where one environment points.
pub struct History {
    providers: Providers,
    pub(crate) paths: Paths,
    env: BTreeMap<String, String>,
    progress: Box<dyn Fn(Progress<'_>) + Send + Sync>,
    gives_way: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Session {
    pub agent: String,
    pub id: String,
    /// As the records give it. The folder may be gone.
    pub cwd: Option<String>,
    pub title: Option<String>,
    /// The session that started this one, if it is a sub-agent's.
    pub parent: Option<String>,
    pub updated: Millis,
    /// The provider's own name for where it is stored.
    pub(crate) key: String,
}

/// How many of one agent's sessions a step has dealt with. `total` is 0 until they are counted.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    pub agent: &'a str,
    pub done: usize,
    pub total: usize,
}

#[derive(Clone, Debug)]
pub struct Listing<T> {
    /// Newest first.
    pub items: Vec<T>,
    /// Whether the limit left any out.
    pub is_cut: bool,
    /// What could not be read.
    pub warnings: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum HistoryError {
    #[error("{agent} has no provider that reads stored sessions")]
    Unsupported { agent: String },
    #[error("{agent} has no stored session {id:?}")]
    NotFound { agent: String, id: String },
    #[error("{count} sessions begin with {prefix:?}, such as {}", examples.join(", "))]
    Ambiguous { prefix: String, count: usize, examples: Vec<String> },
    #[error("{agent}: {reason}")]
    Unreadable { agent: String, reason: String },
}

impl History {
    /// Each agent's roots are resolved from `env`.
    pub fn new(providers: Providers, paths: &Paths, env: BTreeMap<String, String>) -> History {
        History { providers, paths: paths.clone(), env, progress: Box::new(|_| {}), gives_way: false }
    }

    /// For a program whose other threads are more urgent.
    pub fn giving_way(self) -> History {
        History { gives_way: true, ..self }
    }

    pub fn on_progress(self, progress: impl Fn(Progress<'_>) + Send + Sync + 'static) -> History {
        History { progress: Box::new(progress), ..self }
    }

    /// The session, or sub-agent's session, with this id, or the only one whose id begins so.
    pub fn find(&self, agent: &Entry, id: &str) -> Result<Session, HistoryError> {
        self.archive_with(agent, id)?.find(id)
    }

    /// The sessions of these agents without their sub-agents: all, or those that ran in `folder`.
    pub fn list(&self, agents: &[&Entry], folder: Option<&Path>, limit: usize) -> Listing<Session> {
        let (lists, warnings) = self.in_each_archive(agents, |archive| {
            archive.forget_deleted_words();
            Ok(archive.sessions)
        });
        Listing::of(lists.concat(), folder, limit, warnings)
    }

    /// Where an agent's sessions would be. None if it has no provider that reads them.
    pub(crate) fn roots_of(&self, entry: &Entry) -> Option<Vec<PathBuf>> {
        let provider =
            entry.agent.provider.as_ref().filter(|it| it.capabilities.contains(&Capability::History));
        Some(Files::new(&provider?.grants, &self.env).locations())
    }

    pub(crate) fn tell(&self, progress: Progress<'_>) {
        (self.progress)(progress);
    }

    fn archive_with(&self, agent: &Entry, id: &str) -> Result<Archive<'_>, HistoryError> {
        let opened = Archive::open(self, agent)?;
        opened.ok_or_else(|| HistoryError::not_found(agent.id(), id))
    }

    /// Opens the stores side by side. An agent that has none gives None.
    pub(crate) fn open_each<'a, T: Send>(
        &'a self,
        agents: &[&Entry],
        work: impl Fn(Archive<'a>) -> Result<T, HistoryError> + Sync,
    ) -> Vec<Option<Result<T, HistoryError>>> {
        Cache::sweep(&self.paths.cache);
        let has_store = |agent: &Entry| self.roots_of(agent).iter().flatten().any(|root| root.exists());
        let stored: Vec<_> = agents.iter().map(|agent| Some(*agent).filter(|it| has_store(it))).collect();
        let open = |agent| {
            self.gives_way.then(hive_os::own::give_way);
            match Archive::open(self, agent) {
                Err(HistoryError::Unsupported { .. }) => None,
                opened => Some(opened.transpose()?.and_then(&work)),
            }
        };
        let mut results = cores::side_by_side(stored.iter().flatten().copied(), open).into_iter();
        stored.iter().map(|agent| agent.and_then(|_| results.next()?)).collect()
    }

    /// What comes of those that open, and warnings about the rest.
    fn in_each_archive<'a, T: Send>(
        &'a self,
        agents: &[&Entry],
        work: impl Fn(Archive<'a>) -> Result<T, HistoryError> + Sync,
    ) -> (Vec<T>, Vec<String>) {
        let (mut results, mut warnings) = (Vec::new(), Vec::new());
        for opened in
            self.open_each(agents, |archive| Ok((archive.warning(), work(archive)?))).into_iter().flatten()
        {
            match opened {
                Ok((warning, result)) => {
                    warnings.extend(warning);
                    results.push(result);
                }
                Err(error) => warnings.push(error.to_string()),
            }
        }
        (results, warnings)
    }
}

impl Listing<Session> {
    pub fn of(mut items: Vec<Session>, folder: Option<&Path>, limit: usize, warnings: Vec<String>) -> Self {
        let mut folder = Folder::new(folder);
        items.retain(|it| it.parent.is_none() && folder.holds(it));
        items.sort_by(Session::newest_first);
        let is_cut = items.len() > limit;
        items.truncate(limit);
        Listing { items, is_cut, warnings }
    }
}

impl Session {
    /// One that the agent itself has told of.
    pub fn told(
        agent: &str,
        id: String,
        cwd: Option<String>,
        title: Option<String>,
        updated: Millis,
    ) -> Session {
        Session { agent: agent.to_owned(), key: id.clone(), id, cwd, title, parent: None, updated }
    }

    fn newest_first(&self, other: &Session) -> Ordering {
        (other.updated, &self.agent, &other.key).cmp(&(self.updated, &other.agent, &self.key))
    }
}

impl HistoryError {
    fn not_found(agent: &str, id: &str) -> HistoryError {
        let shown = &id[..id.floor_char_boundary(100)];
        let id = if shown == id { id.to_owned() } else { format!("{shown}…") };
        HistoryError::NotFound { agent: agent.to_owned(), id }
    }

    fn unreadable(agent: &str, reason: impl ToString) -> HistoryError {
        HistoryError::Unreadable { agent: agent.to_owned(), reason: reason.to_string() }
    }
}

/// Tells the sessions of one folder, under whichever name they recorded it.
struct Folder {
    wanted: Option<PathBuf>,
    known: HashMap<String, bool>,
}

impl Folder {
    fn new(wanted: Option<&Path>) -> Folder {
        Folder { wanted: wanted.map(canonical), known: HashMap::new() }
    }

    fn holds(&mut self, session: &Session) -> bool {
        let Some(wanted) = &self.wanted else { return true };
        let Some(cwd) = session.cwd.as_ref().filter(|cwd| Path::new(cwd).is_absolute()) else { return false };
        *self.known.entry(cwd.clone()).or_insert_with(|| canonical(Path::new(cwd)) == *wanted)
    }
}

/// A folder that is gone keeps the name it had.
pub(crate) fn canonical(folder: &Path) -> PathBuf {
    folder.canonicalize().unwrap_or_else(|_| folder.components().collect())
}
