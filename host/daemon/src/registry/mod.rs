//! Which agents apply in a folder: one registry for all, and one for each repository in use. It knows no pane.

mod auto_add;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use hive_catalog::Registry;
use hive_config::Paths;
use tokio::sync::Notify;

use crate::base::{Watch, real_paths};

/// An editor saves in several steps, and the states in between mean nothing.
const SAVE_TIME: Duration = Duration::from_millis(50);

pub struct Registries {
    paths: Paths,
    common: RefCell<Rc<Registry>>,
    repositories: RefCell<HashMap<PathBuf, Rc<Registry>>>,
    /// The repository around each folder, since recognition asks often.
    roots: RefCell<HashMap<String, Option<PathBuf>>>,
    /// A watched file has changed, or what to watch has.
    stale: Arc<Notify>,
}

impl Registries {
    pub fn new(paths: &Paths) -> Registries {
        let (repositories, roots, stale) = Default::default();
        let common = RefCell::new(Rc::new(Registry::load(paths, None)));
        Registries { paths: paths.clone(), common, repositories, roots, stale }
    }

    /// Without any repository's agents.
    pub fn common(&self) -> Rc<Registry> {
        self.common.borrow().clone()
    }

    /// The agents that apply in the folder `cwd`.
    pub fn at(&self, cwd: &str) -> Rc<Registry> {
        let Some(root) = self.root_of(cwd) else { return self.common() };
        let load = |root: &PathBuf| {
            self.stale.notify_one();
            Rc::new(Registry::load(&self.paths, Some(root)))
        };
        self.repositories.borrow_mut().entry(root).or_insert_with_key(load).clone()
    }

    /// Reads the files again for these folders. True if an agent has changed.
    pub fn reload(&self, folders: &HashSet<String>) -> bool {
        self.roots.borrow_mut().clear();
        self.keep_only(folders);
        let mut has_changed = false;
        let mut reload = |registry: &mut Rc<Registry>| {
            let fresh = registry.reload();
            has_changed |= !fresh.looks_like(registry);
            *registry = Rc::new(fresh);
        };
        reload(&mut self.common.borrow_mut());
        self.repositories.borrow_mut().values_mut().for_each(reload);
        if has_changed {
            for error in hive_agents::hooks::take_out_unwanted(&self.paths, &self.common()) {
                tracing::warn!("a hook is still installed: {error}");
            }
        }
        has_changed
    }

    /// Forgets the repositories that none of these folders is in.
    pub fn keep_only(&self, folders: &HashSet<String>) {
        self.roots.borrow_mut().retain(|cwd, _| folders.contains(cwd));
        let used: HashSet<PathBuf> = folders.iter().filter_map(|cwd| self.root_of(cwd)).collect();
        if self.repositories.borrow_mut().extract_if(|root, _| !used.contains(root)).count() > 0 {
            self.stale.notify_one();
        }
    }

    /// Calls `reload` now, and whenever an agent or a setting is edited.
    pub async fn follow_files(&self, reload: impl Fn()) {
        // Otherwise its parent would be watched, which other programs write to.
        let _ = std::fs::create_dir_all(&self.paths.config);
        let mut watch = match Watch::new(self.stale.clone()) {
            Ok(watch) => watch,
            Err(error) => return tracing::warn!("edits to agents are seen only at the next launch: {error}"),
        };
        loop {
            // Watched before it is read, so that no change falls in between.
            let watched = self.watched_paths();
            watch.set(watched.clone());
            reload();
            if self.watched_paths() == watched {
                self.stale.notified().await;
            }
            tokio::time::sleep(SAVE_TIME).await;
        }
    }

    fn watched_paths(&self) -> BTreeSet<PathBuf> {
        let mut paths = self.common.borrow().watched_paths();
        paths.extend(self.repositories.borrow().values().flat_map(|registry| registry.watched_paths()));
        real_paths(paths)
    }

    fn root_of(&self, cwd: &str) -> Option<PathBuf> {
        let find = || Registry::root_around(Path::new(cwd)).filter(|it| it.is_absolute()).map(Path::to_owned);
        self.roots.borrow_mut().entry(cwd.to_owned()).or_insert_with(find).clone()
    }
}
