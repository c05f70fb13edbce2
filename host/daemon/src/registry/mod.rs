//! The agents that the daemon knows: one registry for all panes, and one for each repository with a pane.

pub mod auto_add;
mod watch;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use hive_catalog::Registry;
use hive_config::Paths;
use tokio::sync::Notify;

pub use self::watch::{Watch, follow_files, real_paths};
use crate::server::daemon::Daemon;

pub struct Registries {
    common: RefCell<Rc<Registry>>,
    repositories: RefCell<HashMap<PathBuf, Rc<Registry>>>,
    /// The repository around each pane's folder, since recognition asks often.
    roots: RefCell<HashMap<String, Option<PathBuf>>>,
    /// A watched file has changed, or what to watch has.
    stale: Arc<Notify>,
}

impl Registries {
    pub fn new(paths: &Paths) -> Registries {
        Registries {
            common: RefCell::new(Rc::new(Registry::load(paths, None))),
            repositories: RefCell::default(),
            roots: RefCell::default(),
            stale: Arc::default(),
        }
    }

    fn watched_paths(&self) -> Vec<PathBuf> {
        let mut paths = self.common.borrow().watched_paths();
        paths.extend(self.repositories.borrow().values().flat_map(|registry| registry.watched_paths()));
        paths.sort();
        paths.dedup();
        paths
    }
}

impl Daemon {
    /// Without any repository's agents.
    pub fn registry(&self) -> Rc<Registry> {
        self.registries.common.borrow().clone()
    }

    /// The agents of a pane in the folder `cwd`.
    pub fn registry_in(&self, cwd: &str) -> Rc<Registry> {
        let Some(root) = self.root_of(cwd) else { return self.registry() };
        let mut repositories = self.registries.repositories.borrow_mut();
        let load = |root: &PathBuf| {
            self.registries.stale.notify_one();
            Rc::new(Registry::load(&self.places.paths, Some(root)))
        };
        repositories.entry(root).or_insert_with_key(load).clone()
    }

    /// For a launch, which must see a file that was saved a moment ago.
    pub fn fresh_registry_in(&self, cwd: &str) -> Rc<Registry> {
        self.reload_registries();
        self.registry_in(cwd)
    }

    /// Reads the files again, and hands what has changed to the running panes.
    pub fn reload_registries(&self) {
        let registries = &self.registries;
        let panes = self.panes();
        let of_panes = || panes.iter().map(|pane| self.registry_in(&pane.state().record.cwd));
        let before: Vec<_> = of_panes().collect();
        registries.roots.borrow_mut().clear();
        self.release_repositories();
        let mut has_changed = false;
        let mut reload = |registry: &mut Rc<Registry>| {
            let fresh = registry.reload();
            has_changed |= !fresh.looks_like(registry);
            *registry = Rc::new(fresh);
        };
        reload(&mut registries.common.borrow_mut());
        registries.repositories.borrow_mut().values_mut().for_each(reload);
        if has_changed {
            for error in hive_agents::hooks::take_out_unwanted(&self.places.paths, &self.registry()) {
                tracing::warn!("a hook is still installed: {error}");
            }
            self.events.publish("registry.changed", serde_json::json!({}));
        }
        for ((pane, before), after) in panes.iter().zip(before).zip(of_panes()) {
            if !after.acts_like(&before) {
                pane.adopt(&after);
            }
        }
    }

    /// Forgets the repositories that no pane is in.
    pub fn release_repositories(&self) {
        let folders: HashSet<String> =
            self.panes().iter().map(|pane| pane.state().record.cwd.clone()).collect();
        self.registries.roots.borrow_mut().retain(|cwd, _| folders.contains(cwd));
        let used: HashSet<PathBuf> = folders.iter().filter_map(|cwd| self.root_of(cwd)).collect();
        let mut repositories = self.registries.repositories.borrow_mut();
        if repositories.extract_if(|root, _| !used.contains(root)).count() > 0 {
            self.registries.stale.notify_one();
        }
    }

    fn root_of(&self, cwd: &str) -> Option<PathBuf> {
        let find = || Registry::root_around(Path::new(cwd)).filter(|it| it.is_absolute()).map(Path::to_owned);
        self.registries.roots.borrow_mut().entry(cwd.to_owned()).or_insert_with(find).clone()
    }
}
