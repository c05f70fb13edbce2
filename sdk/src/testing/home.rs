use std::{cell::RefCell, collections::BTreeMap, fs, path::Path, time::UNIX_EPOCH};

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;

use crate::{Denial, Entry, Files, Millis, Place, Value};

type Rows = Result<Vec<Vec<Value>>, Denial>;
type Answer = Box<dyn Fn(&Place, &str, &[Value]) -> Rows>;

/// An agent's files, in memory, behind the grants of its manifest.
#[derive(Default)]
pub struct Home {
    roots: BTreeMap<String, Root>,
    variables: Vec<String>,
    pub(super) grants_prompts: bool,
    files: BTreeMap<Place, (Vec<u8>, Millis)>,
    clock: Millis,
    watches: RefCell<Vec<(String, GlobMatcher)>>,
    answer: Option<Answer>,
}

#[derive(Default)]
struct Root {
    files: Vec<GlobMatcher>,
    databases: Vec<GlobMatcher>,
    /// Where the records say that it is.
    location: Option<String>,
}

#[derive(Deserialize)]
struct Manifest {
    provider: Provider,
}

#[derive(Deserialize)]
struct Provider {
    #[serde(default)]
    grants: Grants,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Grants {
    roots: Vec<RootGrant>,
    variables: Vec<String>,
    prompts: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RootGrant {
    name: String,
    files: Vec<String>,
    databases: Vec<DatabaseGrant>,
}

#[derive(Deserialize)]
struct DatabaseGrant {
    file: String,
}

impl Home {
    /// An empty home with the grants of an `agent.yaml`, given as text.
    pub fn from_manifest(yaml: &str) -> Self {
        let Manifest { provider: Provider { grants } } =
            serde_yaml::from_str(yaml).expect("a manifest with a provider");
        let mut home =
            Self { variables: grants.variables, grants_prompts: grants.prompts, ..Self::default() };
        for grant in grants.roots {
            let root = home.roots.entry(grant.name).or_default();
            root.files = grant.files.iter().map(|pattern| granted(pattern)).collect();
            root.databases = grant.databases.iter().map(|database| granted(&database.file)).collect();
        }
        home
    }

    /// Grants patterns of files beneath a root.
    pub fn grant(mut self, root: &str, patterns: &[&str]) -> Self {
        let root = self.roots.entry(root.to_owned()).or_default();
        root.files.extend(patterns.iter().map(|pattern| granted(pattern)));
        self
    }

    /// Fills a root with a copy of a folder. Later writes leave the folder alone.
    pub fn with_folder(mut self, root: &str, folder: impl AsRef<Path>) -> Self {
        let folder = folder.as_ref();
        self.load(root, folder, "").unwrap_or_else(|error| panic!("reading {}: {error}", folder.display()));
        self
    }

    /// Says which absolute path a root has, for [`Files::locate`].
    pub fn located(mut self, root: &str, absolute_path: &str) -> Self {
        self.roots.entry(root.to_owned()).or_default().location = Some(absolute_path.to_owned());
        self
    }

    /// Answers [`Files::query`] on granted databases. Tables are not checked.
    pub fn answering(mut self, answer: impl Fn(&Place, &str, &[Value]) -> Rows + 'static) -> Self {
        self.answer = Some(Box::new(answer));
        self
    }

    /// Creates or replaces a file. Each write is a millisecond later than every other.
    pub fn write(&mut self, root: &str, path: &str, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.remove(root, path).append(root, path, bytes)
    }

    /// Adds to a file, which need not exist.
    pub fn append(&mut self, root: &str, path: &str, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.clock += 1;
        let (content, modified) = self.files.entry(Place::new(root, path)).or_default();
        content.extend(bytes.as_ref());
        *modified = self.clock;
        self
    }

    /// Removes a file.
    pub fn remove(&mut self, root: &str, path: &str) -> &mut Self {
        self.files.remove(&Place::new(root, path));
        self
    }

    /// Sets the time from which later writes are dated.
    pub fn set_time(&mut self, now: Millis) -> &mut Self {
        self.clock = now;
        self
    }

    /// Whether a change to this file would repeat the last call.
    pub fn watches(&self, root: &str, path: &str) -> bool {
        self.is_visible(&Place::new(root, path))
            && self
                .watches
                .borrow()
                .iter()
                .any(|(watched, pattern)| watched == root && pattern.is_match(path))
    }

    pub(super) fn forget_watches(&self) {
        self.watches.take();
    }

    pub(super) fn grants_variable(&self, name: &str) -> bool {
        self.variables.iter().any(|granted| granted == name)
    }

    fn load(&mut self, root: &str, folder: &Path, prefix: &str) -> std::io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (path, metadata) = (format!("{prefix}{}", entry.file_name().display()), entry.metadata()?);
            if metadata.is_dir() {
                self.load(root, &entry.path(), &format!("{path}/"))?;
            } else if metadata.is_file() {
                let modified =
                    metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
                self.clock = self.clock.max(modified);
                self.files.insert(Place::new(root, path), (fs::read(entry.path())?, modified));
            }
        }
        Ok(())
    }

    fn allows(&self, place: &Place, patterns: fn(&Root) -> &[GlobMatcher]) -> bool {
        let patterns = self.roots.get(&place.root).map(patterns).unwrap_or_default();
        stays_beneath(&place.path) && patterns.iter().any(|pattern| pattern.is_match(&place.path))
    }

    fn is_visible(&self, place: &Place) -> bool {
        self.allows(place, |root| &root.files) || self.allows(place, |root| &root.databases)
    }

    fn file(&self, place: &Place, allowed: bool) -> Result<&(Vec<u8>, Millis), Denial> {
        if !allowed {
            return Err(Denial::NotGranted(format!("{} in {}", place.path, place.root)));
        }
        self.files.get(place).ok_or(Denial::Missing)
    }

    fn pattern(&self, root: &str, pattern: &str) -> Result<GlobMatcher, Denial> {
        let allowed = self.roots.contains_key(root) && stays_beneath(pattern);
        matcher(pattern).filter(|_| allowed).ok_or_else(|| Denial::NotGranted(format!("{pattern} in {root}")))
    }
}

impl Files for Home {
    fn find(&self, root: &str, pattern: &str) -> Result<Vec<Entry>, Denial> {
        let pattern = self.pattern(root, pattern)?;
        let places = self.files.keys().filter(|place| place.root == root && pattern.is_match(&place.path));
        Ok(places.filter_map(|place| self.stat(place).ok()).collect())
    }

    fn stat(&self, place: &Place) -> Result<Entry, Denial> {
        let (bytes, modified) = self.file(place, self.is_visible(place))?;
        Ok(Entry { place: place.clone(), size: bytes.len() as u64, modified: *modified })
    }

    fn read(&self, place: &Place, offset: u64, length: u32) -> Result<Vec<u8>, Denial> {
        let (bytes, _) = self.file(place, self.allows(place, |root| &root.files))?;
        let rest = bytes.get(offset as usize..).unwrap_or_default();
        Ok(rest[..rest.len().min(length as usize)].to_vec())
    }

    fn locate(&self, absolute_path: &str) -> Option<Place> {
        self.roots.iter().find_map(|(name, root)| {
            let path = absolute_path.strip_prefix(root.location.as_ref()?)?.strip_prefix('/')?;
            Some(Place::new(name, path)).filter(|place| self.is_visible(place))
        })
    }

    fn location(&self, root: &str) -> Option<String> {
        self.roots.get(root)?.location.clone()
    }

    fn query(&self, place: &Place, sql: &str, parameters: &[Value]) -> Rows {
        self.file(place, self.allows(place, |root| &root.databases))?;
        self.answer.as_ref().expect("Home::answering must come before a query")(place, sql, parameters)
    }

    fn watch(&self, root: &str, pattern: &str) -> Result<(), Denial> {
        self.watches.borrow_mut().push((root.to_owned(), self.pattern(root, pattern)?));
        Ok(())
    }
}

fn stays_beneath(path: &str) -> bool {
    path.split('/').all(|part| !matches!(part, "" | "." | ".."))
}

fn matcher(pattern: &str) -> Option<GlobMatcher> {
    Some(GlobBuilder::new(pattern).literal_separator(true).build().ok()?.compile_matcher())
}

fn granted(pattern: &str) -> GlobMatcher {
    matcher(pattern).unwrap_or_else(|| panic!("{pattern} is not a pattern"))
}
