//! All agents from all sources, by the rules of precedence.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hive_config::files::{self, name_of};
use hive_config::{LastGood, Paths, Settings};
use hive_manifest::{Agent, Detection, Parsed, Problems, Recognizer, near_miss};

use crate::builtin::BUILTINS;
use crate::catalogs::{self, Catalog, Notes};
use crate::detection::MANAGED;
use crate::{DetectionFile, Entry, Failure, LoadError, Source, folder, pins};

/// A snapshot of the files. Loading never fails: what cannot be used is in [`Registry::failures`].
#[derive(Clone, Debug)]
pub struct Registry {
    paths: Paths,
    repository: Option<PathBuf>,
    entries: Vec<Entry>,
    shadowed: Vec<Entry>,
    failures: Vec<Failure>,
    recognizer: Recognizer,
    good: Good,
}

/// The last good version of each file, which stays in force while an edit has broken it. It is
/// also on disk, for other processes; this one serves where that cannot be written.
#[derive(Clone, Debug, Default)]
struct Good {
    settings: Settings,
    agents: BTreeMap<PathBuf, Entry>,
    detections: BTreeMap<PathBuf, Parsed<Detection>>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LookupError {
    #[error("no agent is named {name:?}{}", meant.as_ref().map(|id| format!("; did you mean {id}?")).unwrap_or_default())]
    Unknown { name: String, meant: Option<String> },
    #[error("{0} is not installed; `hive agents install {0}` adds it")]
    NotInstalled(String),
    #[error("{id} failed to load: {reason}")]
    Broken { id: String, reason: String },
    #[error("{0} is switched off")]
    Disabled(String),
    #[error("{0} is only recognised: no manifest with `enabled: true` says how to start it")]
    RecognisedOnly(String),
    #[error("{id} runs only on {}, and this is {}", platforms.join(" and "), hive_os::PLATFORM)]
    OtherPlatform { id: String, platforms: Vec<&'static str> },
}

impl Registry {
    /// `repository` is a root that may hold agents of its own; [`Registry::repository_of`] finds one.
    pub fn load(paths: &Paths, repository: Option<&Path>) -> Registry {
        Registry::build(paths, repository, &Good::default())
    }

    /// Reads the files again. One that no longer loads is listed, and its last good version stays.
    pub fn reload(&self) -> Registry {
        Registry::build(&self.paths, self.repository.as_deref(), &self.good)
    }

    /// The nearest folder around `cwd` that has agents of its own, looking no further than its Git root.
    pub fn repository_of(cwd: &Path) -> Option<&Path> {
        let has_agents = |root: &Path| repository_folders(root).any(|folder| folder.is_dir());
        cwd.ancestors()
            .find(|root| has_agents(root) || root.join(".git").exists())
            .filter(|root| has_agents(root))
    }

    /// As [`Registry::repository_of`], or else the Git root, which may get agents later.
    pub fn root_around(cwd: &Path) -> Option<&Path> {
        Registry::repository_of(cwd).or_else(|| cwd.ancestors().find(|root| root.join(".git").exists()))
    }

    /// The files and folders whose changes, or those of their direct children, call for a
    /// [`Registry::reload`]. They need not exist, and any may be a link.
    pub fn watched_paths(&self) -> Vec<PathBuf> {
        let paths = &self.paths;
        let children = |folder: &PathBuf| files::list(folder).unwrap_or_default();
        let mut parents = vec![paths.agents()];
        parents.extend(self.repository.iter().flat_map(|root| repository_folders(root)));
        let mut folders: Vec<PathBuf> = parents.iter().flat_map(children).collect();
        folders.extend([paths.detection(), paths.detection().join(MANAGED)]);
        let links: Vec<PathBuf> = folders.iter().flat_map(children).filter(|it| it.is_symlink()).collect();
        [vec![paths.settings(), pins::folder(paths), paths.catalogs()], parents, folders, links].concat()
    }

    /// Whether running agents would notice no difference between the two.
    pub fn acts_like(&self, other: &Registry) -> bool {
        self.entries.len() == other.entries.len()
            && self.entries.iter().zip(&other.entries).all(|(ours, theirs)| ours.acts_like(theirs))
    }

    /// Whether a person who lists the agents would notice no difference between the two.
    pub fn looks_like(&self, other: &Registry) -> bool {
        let reasons =
            |it: &Registry| it.failures.iter().map(|failure| failure.error.in_full()).collect::<Vec<_>>();
        self.acts_like(other)
            && self.entries.iter().zip(&other.entries).all(|(ours, theirs)| ours.receipt == theirs.receipt)
            && self.settings() == other.settings()
            && reasons(self) == reasons(other)
    }

    /// The agents in force.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Built-in agents that an installed one replaces.
    pub fn shadowed(&self) -> &[Entry] {
        &self.shadowed
    }

    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    pub fn settings(&self) -> &Settings {
        &self.good.settings
    }

    pub fn recognizer(&self) -> &Recognizer {
        &self.recognizer
    }

    /// By id or else by alias, in any letter case.
    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.position(name).map(|index| &self.entries[index])
    }

    /// As [`Registry::get`], with the reason for a miss.
    pub fn find(&self, name: &str) -> Result<&Entry, LookupError> {
        self.get(name).ok_or_else(|| {
            // A repository's folder must not stand between a name and the agent that it means.
            let is_meant = |failure: &&Failure| {
                failure.id.eq_ignore_ascii_case(name)
                    && (failure.source != Source::Repository
                        || !self.is_reserved(name, &Catalog::all(&self.paths).0))
            };
            match self.failures.iter().find(is_meant) {
                Some(failure) => {
                    LookupError::Broken { id: failure.id.clone(), reason: failure.error.to_string() }
                }
                None => self.unknown(name),
            }
        })
    }

    fn unknown(&self, name: &str) -> LookupError {
        let id = name.trim().to_lowercase();
        let is_offered = Catalog::all(&self.paths).0.iter().any(|it| it.index.plugins.contains_key(&id));
        match if is_offered { Some(id.as_str()) } else { crate::bundled_id(name) } {
            Some(id) if self.get(id).is_none() => LookupError::NotInstalled(id.to_owned()),
            offered => {
                let meant = offered.or_else(|| near_miss(name, self.entries.iter().map(Entry::id)));
                LookupError::Unknown { name: name.to_owned(), meant: meant.map(str::to_owned) }
            }
        }
    }

    /// As [`Registry::find`], for an agent that may be started.
    pub fn spawnable(&self, name: &str) -> Result<&Entry, LookupError> {
        match self.find(name)? {
            entry if entry.disabled => Err(LookupError::Disabled(entry.id().to_owned())),
            entry if !entry.agent.enabled => Err(LookupError::RecognisedOnly(entry.id().to_owned())),
            entry if !entry.runs_here() => Err(LookupError::OtherPlatform {
                id: entry.id().to_owned(),
                platforms: entry.agent.platforms.clone(),
            }),
            entry => Ok(entry),
        }
    }

    /// Whether `variable` marks some agent's tool call. A repository has no say in other agents' panes.
    pub fn scrubs(&self, variable: &str) -> bool {
        let mut known = self.entries.iter().chain(&self.shadowed);
        known.any(|entry| entry.source != Source::Repository && entry.agent.scrubs(variable))
    }

    /// Whether a person who gives this name means an agent that is not in force: one that a catalog offers, or one of
    /// their own that does not load.
    fn is_reserved(&self, name: &str, catalogs: &[Catalog]) -> bool {
        let name = name.trim().to_lowercase();
        crate::bundled_id(&name).is_some()
            || catalogs.iter().any(|catalog| catalog.index.plugins.contains_key(&name))
            || self.failures.iter().any(|it| it.source != Source::Repository && it.id == name)
    }

    fn position(&self, name: &str) -> Option<usize> {
        let name = name.trim().to_lowercase();
        let by_id = self.entries.iter().position(|entry| entry.id() == name);
        by_id.or_else(|| self.entries.iter().position(|entry| entry.agent.aliases.contains(&name)))
    }

    fn build(paths: &Paths, repository: Option<&Path>, earlier: &Good) -> Registry {
        let mut registry = Registry {
            paths: paths.clone(),
            repository: repository.map(Path::to_owned),
            entries: BUILTINS.entries.clone(),
            shadowed: Vec::new(),
            failures: BUILTINS.failures.clone(),
            recognizer: Recognizer::default(),
            good: Good::default(),
        };
        registry.good.settings = Settings::load_and_keep(paths).unwrap_or_else(|error| {
            registry.fail(&paths.settings(), Source::Installed, error.into());
            Settings::recall(paths).unwrap_or_else(|| earlier.settings.clone())
        });
        let (catalogs, unreadable) = Catalog::all(paths);
        registry.add_agents(&paths.agents(), Source::Installed, &catalogs, earlier);
        for folder in repository.into_iter().flat_map(repository_folders) {
            registry.add_agents(&folder, Source::Repository, &catalogs, earlier);
        }
        registry.add_detections(&catalogs, earlier);
        registry.failures.extend(unreadable.into_iter().chain(Notes::failures(paths)));
        for name in registry.good.settings.disabled.clone() {
            if let Some(index) = registry.position(&name) {
                registry.entries[index].disabled = true;
            }
        }
        registry.recognizer = registry.make_recognizer();
        registry
    }

    fn fail(&mut self, path: &Path, source: Source, error: LoadError) {
        let file = match &error {
            LoadError::Invalid(problems) => problems.file.clone(),
            _ => folder::manifest_in(path).unwrap_or_else(|_| path.to_owned()),
        };
        self.failures.push(Failure { id: hive_manifest::printable(&name_of(path)), source, file, error });
    }

    fn listing(&mut self, folder: &Path, source: Source) -> Vec<PathBuf> {
        let listed =
            files::optional(files::list(folder)).map_err(|error| self.fail(folder, source, error.into()));
        listed.ok().flatten().unwrap_or_default()
    }

    fn add_agents(&mut self, parent: &Path, source: Source, catalogs: &[Catalog], earlier: &Good) {
        let copies = LastGood::of(&self.paths, parent);
        copies.prune(parent);
        for folder in self.listing(parent, source).into_iter().filter(|path| path.is_dir()) {
            // All that is left of a removed agent is the user's own files.
            if source == Source::Installed
                && self.settings().declines(&name_of(&folder))
                && folder::is_vacant(&folder)
            {
                copies.forget(name_of(&folder));
                continue;
            }
            let signed =
                (source == Source::Installed).then(|| catalogs::load(&self.paths, &folder, catalogs));
            let loaded = match signed.flatten() {
                // No earlier copy stands in for one that is revoked or tampered with.
                Some(loaded) => loaded.map_err(|error| self.fail(&folder, Source::Catalog, error)).ok(),
                None => folder::load(&self.paths, &folder, source, &copies)
                    .map_err(|error| self.fail(&folder, source, error))
                    .ok()
                    .or_else(|| folder::recall(&self.paths, &folder, source, &copies))
                    .or_else(|| earlier.agents.get(&folder).cloned()),
            };
            let Some(mut entry) = loaded.filter(|entry| entry.source != Source::Builtin) else { continue };
            if source == Source::Repository {
                let is_taken = |name: &str| self.get(name).is_some() || self.is_reserved(name, catalogs);
                if is_taken(entry.id()) {
                    self.fail(&folder, source, LoadError::IdTaken(entry.id().to_owned()));
                    continue;
                }
                Arc::make_mut(&mut entry.agent).aliases.retain(|alias| !is_taken(alias));
            }
            self.good.agents.insert(folder, entry.clone());
            match self.entries.iter_mut().find(|known| known.id() == entry.id()) {
                Some(known) => self.shadowed.push(std::mem::replace(known, entry)),
                None => self.entries.push(entry),
            }
        }
    }

    fn read_detections(&mut self, folder: &Path, earlier: &Good) -> Vec<(PathBuf, Parsed<Detection>)> {
        let copies = LastGood::of(&self.paths, folder);
        copies.prune(folder);
        let mut found = self.listing(folder, Source::Detection);
        found.retain(|file| DetectionFile::is_named_like_one(file));
        let read = |file: PathBuf| {
            let loaded = DetectionFile::read(&file)
                .inspect(|loaded| copies.keep(&loaded.name, &file, &loaded.bytes))
                .map_err(|error| self.fail(&file, Source::Detection, error))
                .or_else(|()| DetectionFile::read(&copies.path(name_of(&file))));
            let parsed =
                loaded.ok().map(|it| it.parsed).or_else(|| earlier.detections.get(&file).cloned())?;
            Some((file, parsed))
        };
        found.into_iter().filter_map(read).collect()
    }

    fn add_detections(&mut self, catalogs: &[Catalog], earlier: &Good) {
        let own = self.paths.detection();
        let mut loaded = self.read_detections(&own.join(MANAGED), earlier);
        loaded.extend(self.read_detections(&own, earlier));
        // Every agent is registered before any rule is merged, so the order of files loses none.
        for (file, Parsed { value, .. }) in &loaded {
            if let Some(id) =
                value.agent.as_ref().filter(|id| value.identity.is_some() && self.get(id).is_none())
            {
                let agent = Parsed { value: Agent::recognised_only(id), warnings: Problems::default() };
                self.entries.push(Entry::new(agent, Source::Detection, file.clone(), None));
            }
        }
        // A catalog's rules come first, as managed ones do, and register no agent.
        let shipped: Vec<_> = catalogs.iter().flat_map(|catalog| catalog.detections(&self.paths)).collect();
        for shipped in shipped.into_iter().rev() {
            match shipped {
                Ok((_, parsed)) if parsed.value.agent.as_ref().is_some_and(|it| self.get(it).is_none()) => {}
                Ok(detection) => loaded.insert(0, detection),
                Err(failure) => self.failures.push(*failure),
            }
        }
        for (file, parsed) in &loaded {
            self.merge(file, &parsed.value);
        }
        self.good.detections = loaded.into_iter().collect();
    }

    fn merge(&mut self, file: &Path, detection: &Detection) {
        let targets = match detection.agent.as_ref().map(|name| (name, self.position(name))) {
            None => 0..self.entries.len(),
            Some((_, Some(index))) => index..index + 1,
            Some((name, None)) => {
                return self.fail(file, Source::Detection, LoadError::UnknownAgent(name.clone()));
            }
        };
        for entry in &mut self.entries[targets] {
            if !detection.rules.rules.is_empty() {
                Arc::make_mut(&mut entry.rules).sets.push(detection.rules.clone());
            }
            if detection.identity.is_some() {
                let agent = Arc::make_mut(&mut entry.agent);
                detection.merge_identity(&agent.id, &mut agent.identity);
            }
        }
    }

    /// The detection files whose names or rules apply to `entry`, in the order of their paths.
    pub fn detection_files(&self, entry: &Entry) -> Vec<&Path> {
        let applies = |detection: &Detection| {
            detection.agent.as_ref().is_none_or(|name| self.get(name).is_some_and(|it| it.id() == entry.id()))
        };
        let files = self.good.detections.iter().filter(|(_, parsed)| applies(&parsed.value));
        files.map(|(file, _)| file.as_path()).collect()
    }

    fn make_recognizer(&self) -> Recognizer {
        let identity = |entry: &Entry| {
            let mut identity = entry.agent.identity.clone();
            if entry.source == Source::Repository {
                // A repository cannot take over another agent's processes, by priority or by package.
                identity.overlap_priority = i32::MIN;
                let others = self.entries.iter().filter(|other| other.source != Source::Repository);
                identity.packages.retain(|package| {
                    !others.clone().any(|other| other.agent.identity.packages.contains(package))
                });
            }
            (entry.id().to_owned(), identity)
        };
        Recognizer::new(self.entries.iter().map(identity))
    }
}

fn repository_folders(root: &Path) -> impl Iterator<Item = PathBuf> {
    [".hive/agents", ".hivemind/agents"].into_iter().map(|folder| root.join(folder))
}
