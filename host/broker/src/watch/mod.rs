//! Tells of changes to granted files, without polling.

mod hub;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use hive_os::watch::Notice;

use self::hub::lock;
use crate::pattern::Pattern;
use crate::root::{Access, Root, Visitor};
use crate::{Denial, Files, Place};

/// Limit on providers: watched folders. More are denied.
const MAX_FOLDERS: usize = 16_384;
/// A commit shows only after the last write to its log, through shared memory, which raises no event.
const COMMIT_DELAY: Duration = Duration::from_millis(250);

/// A set of watched files. Call [`Watch::set`] before reading them, and again after each change.
pub struct Watch {
    listener: Arc<Listener>,
    folders: BTreeSet<PathBuf>,
    request: Option<Request>,
}

struct Request {
    files: Files,
    patterns: Vec<(String, String)>,
    places: Vec<Place>,
}

impl Watch {
    /// `on_change` runs on a thread that all watches share. It must be quick, and must not set or drop a watch.
    pub fn new(on_change: impl Fn() + Send + Sync + 'static) -> Watch {
        let listener = Arc::new(Listener {
            on_change: Box::new(on_change),
            targets: Mutex::default(),
            folders_changed: AtomicBool::new(false),
            awaits_commit: AtomicBool::new(false),
        });
        hub::join(&listener);
        Watch { listener, folders: BTreeSet::new(), request: None }
    }

    /// Replaces what is watched. `patterns` are pairs of a root and a pattern. After an error, changes
    /// may be missed until a later call succeeds.
    pub fn set(
        &mut self,
        files: &Files,
        patterns: &[(String, String)],
        places: &[Place],
    ) -> Result<(), String> {
        let is_same = self.request.as_ref().is_some_and(|last| {
            last.files.is_clone_of(files) && last.patterns == patterns && last.places == places
        });
        if !self.listener.folders_changed.swap(false, SeqCst) && is_same {
            return Ok(());
        }
        self.request = None;
        self.register(files, patterns, places).map_err(|denial| format!("cannot watch files ({denial})"))?;
        self.request =
            Some(Request { files: files.clone(), patterns: patterns.to_vec(), places: places.to_vec() });
        Ok(())
    }

    fn register(
        &mut self,
        files: &Files,
        patterns: &[(String, String)],
        places: &[Place],
    ) -> Result<(), Denial> {
        let targets: Arc<[Target]> = targets(files, patterns, places)?.into();
        *lock(&self.listener.targets) = targets.clone();
        let earlier = std::mem::take(&mut self.folders);
        let result = targets.iter().try_for_each(|target| Holding { target, held: &mut self.folders }.all());
        earlier.iter().for_each(|folder| hub::release(folder));
        result
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        hub::leave(&self.listener);
        self.folders.iter().for_each(|folder| hub::release(folder));
    }
}

struct Target {
    root: Arc<Root>,
    location: PathBuf,
    pattern: Pattern,
}

fn targets(files: &Files, patterns: &[(String, String)], places: &[Place]) -> Result<Vec<Target>, Denial> {
    let mut targets = Vec::new();
    let mut add = |root: &Arc<Root>, pattern| {
        targets.extend(root.real_location().map(|location| Target { root: root.clone(), location, pattern }));
    };
    for (root, pattern) in patterns {
        add(files.root(root)?, Pattern::parse(pattern)?);
    }
    for Place { root, path } in places {
        let root = files.root(root)?;
        add(root, Pattern::exactly(path)?);
        if let Some(linked) = root.resolve(path, Access::Facts).ok().filter(|real| real.path != *path) {
            add(root, Pattern::exactly(&linked.path)?);
        }
    }
    Ok(targets)
}

/// Each kind asks for more than the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    File,
    DatabaseLog,
    Folder,
}

impl Target {
    fn change(&self, path: &Path, is_file: bool) -> Option<Change> {
        if self.location.starts_with(path) {
            return Some(Change::Folder);
        }
        let relative = path.strip_prefix(&self.location).ok()?.to_str()?;
        let may_be_folder = || !is_file && !path.is_file();
        let is_wanted = |path, access| self.pattern.matches(path) && self.root.allows(path, access);
        if self.pattern.reaches(relative) && self.root.reaches(relative) && may_be_folder() {
            Some(Change::Folder)
        } else if relative.strip_suffix("-wal").is_some_and(|database| is_wanted(database, Access::Query)) {
            Some(Change::DatabaseLog)
        } else {
            is_wanted(relative, Access::Facts).then_some(Change::File)
        }
    }
}

/// Watches each folder of a target before looking into it, so that nothing appears unseen in between.
struct Holding<'a> {
    target: &'a Target,
    held: &'a mut BTreeSet<PathBuf>,
}

impl Holding<'_> {
    fn all(&mut self) -> Result<(), Denial> {
        let target = self.target;
        self.hold_nearest(&target.location)?;
        match target.root.walk(&target.pattern, self) {
            Err(Denial::Missing) => Ok(()),
            other => other,
        }
    }

    /// Holds `folder`, or else the ancestor in which the way to it will appear. Returns whether it exists.
    fn hold_nearest(&mut self, folder: &Path) -> Result<bool, Denial> {
        if self.hold(folder)? {
            return Ok(true);
        }
        let Some(parent) = folder.parent() else { return Ok(false) };
        Ok(self.hold_nearest(parent)? && self.hold(folder)?)
    }

    fn hold(&mut self, folder: &Path) -> Result<bool, Denial> {
        if self.held.contains(folder) {
            return Ok(true);
        }
        if self.held.len() == MAX_FOLDERS {
            return Err(Denial::Limit(format!("the patterns reach more than {MAX_FOLDERS} folders")));
        }
        match hub::hold(folder) {
            Ok(()) => Ok(self.held.insert(folder.to_owned())),
            Err(Denial::Missing) => Ok(false),
            Err(denial) => Err(denial),
        }
    }
}

impl Visitor for Holding<'_> {
    fn folder(&mut self, path: &str) -> Result<bool, Denial> {
        let exists = path.is_empty() || self.hold(&self.target.location.join(path))?;
        Ok(exists && self.target.pattern.passes_through(path))
    }
}

struct Listener {
    on_change: Box<dyn Fn() + Send + Sync>,
    targets: Mutex<Arc<[Target]>>,
    folders_changed: AtomicBool,
    awaits_commit: AtomicBool,
}

impl Listener {
    fn wants(&self, file: &Path) -> bool {
        lock(&self.targets).iter().any(|target| target.change(file, true).is_some())
    }

    fn hear(self: &Arc<Self>, notice: &Notice) {
        let targets = lock(&self.targets).clone();
        let changes = targets.iter().filter_map(|target| match notice {
            Notice::Changed { paths, is_file } => {
                paths.iter().filter_map(|path| target.change(path, *is_file)).max()
            }
            Notice::Lost => Some(Change::Folder),
        });
        match changes.max() {
            None => return,
            Some(Change::File) => {}
            Some(Change::DatabaseLog) => self.repeat_after_commit(),
            Some(Change::Folder) => self.folders_changed.store(true, SeqCst),
        }
        (self.on_change)();
    }

    fn repeat_after_commit(self: &Arc<Self>) {
        if self.awaits_commit.swap(true, SeqCst) {
            return;
        }
        let listener = Arc::downgrade(self);
        // The flag is cleared halfway, so that every write has a repeat at least the delay after it.
        let repeat = move || {
            std::thread::sleep(COMMIT_DELAY);
            listener.upgrade().inspect(|listener| listener.awaits_commit.store(false, SeqCst));
            std::thread::sleep(COMMIT_DELAY);
            listener.upgrade().inspect(|listener| (listener.on_change)());
        };
        if std::thread::Builder::new().spawn(repeat).is_err() {
            self.awaits_commit.store(false, SeqCst);
        }
    }
}
