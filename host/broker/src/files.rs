//! The granted roots, as one agent's environment resolves them.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use cap_std::fs::Metadata;
use hive_core::grants::Grants;
use rustix::buffer::spare_capacity;
use rustix::io::{pread, retry_on_intr};

use crate::pattern::Pattern;
use crate::root::{Access, Root, Visitor};
use crate::{Denial, Entry, Place, Stamp, Value, database, packed};

/// Limit on providers: files that match a pattern. More are denied.
const MAX_FOUND: usize = 250_000;
const MOST_PASSED_OVER: usize = 1000;
/// Limit on providers: bytes of a read. A longer one is denied.
const MAX_READ: usize = 16 << 20;

/// All that one provider may see for one agent. It holds nothing open, and clones are cheap.
#[derive(Clone)]
pub struct Files {
    roots: Arc<[Arc<Root>]>,
    variables: Arc<BTreeMap<String, Option<String>>>,
    passed_over: Arc<Mutex<BTreeMap<Place, Denial>>>,
    /// Some while they are being noted.
    stamps: Arc<Mutex<Option<HashMap<Place, Stamp>>>>,
}

impl Files {
    pub fn new(grants: &Grants, env: &BTreeMap<String, String>) -> Files {
        let variables = grants.variables.iter().map(|name| (name.clone(), env.get(name).cloned()));
        Files {
            roots: grants.roots.iter().map(|grant| Arc::new(Root::new(grant, env))).collect(),
            variables: Arc::new(variables.collect()),
            passed_over: Arc::default(),
            stamps: Arc::default(),
        }
    }

    /// Where the roots are, with links resolved, whether they exist or not.
    pub fn locations(&self) -> Vec<PathBuf> {
        self.roots.iter().filter_map(|root| root.real_location()).collect()
    }

    /// As [`Files::locations`], for one root.
    pub fn location(&self, root: &str) -> Option<PathBuf> {
        self.root(root).ok()?.real_location()
    }

    /// The granted files and databases that match, in name order. A root that does not exist has none.
    pub fn find(&self, root: &str, pattern: &str) -> Result<Vec<Entry>, Denial> {
        let root = self.root(root)?;
        let mut found = Found { root, entries: Vec::new(), files: self };
        match root.walk(&Pattern::parse(pattern)?, &mut found) {
            Ok(()) | Err(Denial::Missing) => {}
            Err(denial) => return Err(denial),
        }
        found.entries.sort_unstable_by(|a, b| a.place.path.cmp(&b.place.path));
        Ok(found.entries)
    }

    /// What [`Files::find`] has met and could not look at, in this and its clones, each with the reason.
    pub fn take_passed_over(&self) -> BTreeMap<Place, Denial> {
        std::mem::take(&mut self.passed_over.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Also gives the stamps of the plain files that [`Files::find`] met meanwhile, which cost nothing then.
    pub fn noting_stamps<T>(&self, work: impl FnOnce() -> T) -> (T, HashMap<Place, Stamp>) {
        let stamps = || self.stamps.lock().unwrap_or_else(PoisonError::into_inner);
        *stamps() = Some(HashMap::new());
        (work(), stamps().take().unwrap_or_default())
    }

    /// That of a database covers its write-ahead log.
    pub fn stamp(&self, place: &Place) -> Result<Stamp, Denial> {
        let root = self.root(&place.root)?;
        let file = root.resolve(&place.path, Access::Facts)?;
        let log = root.allows(&file.path, Access::Query).then(|| file.write_ahead_log()).flatten();
        Ok(log.iter().map(Stamp::of).fold(Stamp::of(&file.metadata), Stamp::and))
    }

    pub fn stat(&self, place: &Place) -> Result<Entry, Denial> {
        let file = self.root(&place.root)?.resolve(&place.path, Access::Facts)?;
        Ok(entry(place.clone(), &file.metadata))
    }

    /// At most `length` bytes from `offset`. Fewer means that the file ends there.
    pub fn read(&self, place: &Place, offset: u64, length: u32) -> Result<Vec<u8>, Denial> {
        let file = self.open(place)?;
        if packed::is_packed(place) {
            return read_packed(file, offset, length);
        }
        let length = file.metadata()?.len().saturating_sub(offset).min(length.into()) as usize;
        if length > MAX_READ {
            return Err(Denial::Limit(format!("one read gives at most {MAX_READ} bytes")));
        }
        read_range(&file, offset, length)
    }

    /// The place of an absolute path if the grants cover it. The file need not exist yet.
    pub fn locate(&self, path: &Path) -> Option<Place> {
        self.roots.iter().find_map(|root| {
            let beneath = |location: &Path| path.strip_prefix(location).ok()?.to_str();
            let relative = beneath(root.location.as_ref()?).or_else(|| beneath(&root.real_location()?))?;
            root.check(relative, Access::Facts).ok().map(|()| Place::new(&root.name, relative))
        })
    }

    /// The rows of one read-only statement on the granted tables of a SQLite file.
    pub fn query(
        &self,
        place: &Place,
        sql: &str,
        parameters: &[Value],
        deadline: Instant,
    ) -> Result<Vec<Vec<Value>>, Denial> {
        let root = self.root(&place.root)?;
        let real = root.resolve(&place.path, Access::Query)?.path;
        let path = root.real_location().ok_or(Denial::Missing)?.join(&real);
        database::Query { tables: &root.tables(&real), sql, parameters, deadline }.run(&path)
    }

    /// A granted variable of the agent's environment.
    pub fn variable(&self, name: &str) -> Result<Option<String>, Denial> {
        self.variables.get(name).cloned().ok_or_else(|| Denial::NotGranted(format!("the variable {name}")))
    }

    /// Whether [`Watch::set`](crate::watch::Watch::set) accepts this pattern.
    pub fn check_watch(&self, root: &str, pattern: &str) -> Result<(), Denial> {
        self.root(root)?;
        Pattern::parse(pattern).map(drop)
    }

    pub(crate) fn open(&self, place: &Place) -> Result<File, Denial> {
        self.root(&place.root)?.resolve(&place.path, Access::Bytes)?.open()
    }

    pub(crate) fn root(&self, name: &str) -> Result<&Arc<Root>, Denial> {
        let root = self.roots.iter().find(|root| root.name == name);
        root.ok_or_else(|| Denial::NotGranted(format!("the root {name}")))
    }

    pub(crate) fn is_clone_of(&self, other: &Files) -> bool {
        Arc::ptr_eq(&self.roots, &other.roots)
    }
}

fn read_packed(file: File, offset: u64, length: u32) -> Result<Vec<u8>, Denial> {
    if offset.saturating_add(length.into()) > MAX_READ as u64 {
        return Err(Denial::Limit(format!(
            "a read stays within the first {MAX_READ} bytes of a compressed file"
        )));
    }
    let mut bytes = Vec::new();
    packed::unpack(file, offset)?.take(length.into()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn read_range(file: &File, offset: u64, length: usize) -> Result<Vec<u8>, Denial> {
    let mut bytes = Vec::with_capacity(length);
    while bytes.len() < length {
        let from = offset + bytes.len() as u64;
        if retry_on_intr(|| pread(file, spare_capacity(&mut bytes), from)).map_err(io::Error::from)? == 0 {
            break;
        }
    }
    bytes.truncate(length);
    Ok(bytes)
}

fn entry(place: Place, metadata: &Metadata) -> Entry {
    let modified = metadata.modified().map(|time| time.into_std().into()).unwrap_or_default();
    Entry { place, size: metadata.len(), modified }
}

struct Found<'a> {
    root: &'a Root,
    entries: Vec<Entry>,
    files: &'a Files,
}

impl Visitor for Found<'_> {
    fn file(&mut self, path: String, metadata: &Metadata) -> Result<(), Denial> {
        if self.entries.len() == MAX_FOUND {
            return Err(Denial::Limit(format!("more than {MAX_FOUND} files match")));
        }
        let place = Place::new(&self.root.name, path);
        if let Some(stamps) = &mut *self.files.stamps.lock().unwrap_or_else(PoisonError::into_inner)
            && !self.root.allows(&place.path, Access::Query)
        {
            stamps.insert(place.clone(), Stamp::of(metadata));
        }
        self.entries.push(entry(place, metadata));
        Ok(())
    }

    fn passed_over(&mut self, path: String, why: Denial) {
        let mut all = self.files.passed_over.lock().unwrap_or_else(PoisonError::into_inner);
        if all.len() < MOST_PASSED_OVER {
            all.insert(Place::new(&self.root.name, path), why);
        }
    }
}
