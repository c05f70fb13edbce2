//! The linked modules, kept in step with the settings, and what they and themes have clients draw.

mod environment;
mod manifest;
mod methods;
mod run;
mod settings;
pub mod ui;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use hive_catalog::Registry;
use hive_config::{LinkedModule, Paths};
use hive_protocol::{Code, Error, Event, PaneId, PaneRef};
use serde::{Deserialize, Serialize};
use tokio::task::{AbortHandle, spawn_local};

pub use self::environment::Occasion;
pub use self::manifest::{Entry, Manifest};
use crate::base::events::Published;
use crate::base::record;
use crate::fleet::{Attendant, Fleet};

/// Limit on modules: linked modules. The rest are not loaded.
pub const MOST_MODULES: usize = 64;

pub struct Modules {
    fleet: Rc<Fleet>,
    ui: RefCell<ui::Ui>,
    linked: RefCell<BTreeMap<String, Rc<Module>>>,
    runs: run::Runs,
    listener: RefCell<Option<AbortHandle>>,
}

#[derive(PartialEq)]
pub struct Module {
    pub id: String,
    pub root: PathBuf,
    pub config_dir: PathBuf,
    pub state_dir: PathBuf,
    pub enabled: bool,
    /// Empty if it did not load.
    pub manifest: Manifest,
    /// Why it cannot run even when enabled.
    pub fault: Option<String>,
}

/// A pane that a module opened.
#[derive(Serialize, Deserialize)]
pub struct ModulePane {
    pub pane: PaneId,
    pub module: String,
}

record!(ModulePane, "module-pane", |it| it.pane);

impl Module {
    fn load(paths: &Paths, id: &str, link: &LinkedModule) -> Module {
        let checked = Manifest::load(&link.path).and_then(|manifest| match manifest.id == id {
            true if manifest.suits_this_system() => Ok(manifest),
            true => Err(format!("it is not made for {}", std::env::consts::OS)),
            false => Err(format!("its id is now {:?}; unlink it and link it again", manifest.id)),
        });
        Module {
            id: id.to_owned(),
            root: link.path.clone(),
            config_dir: paths.config.join("modules").join(id),
            state_dir: paths.state.join("modules").join(id),
            enabled: !link.disabled,
            fault: checked.as_ref().err().cloned(),
            manifest: checked.unwrap_or_default(),
        }
    }

    pub fn is_runnable(&self) -> bool {
        self.enabled && self.fault.is_none()
    }

    pub fn check_is_runnable(&self) -> Result<(), Error> {
        let why = self.fault.as_deref().or((!self.enabled).then_some("it is disabled"));
        why.map_or(Ok(()), |why| {
            Err(Code::ModuleError.error(format!("the module {} cannot run: {why}", self.id)))
        })
    }

    pub fn action(&self, id: &str) -> Option<&Entry> {
        self.manifest.actions.iter().find(|action| action.id == id)
    }

    fn hooks<'a>(&'a self, event: &'a str) -> impl Iterator<Item = &'a Entry> {
        // `node` is an old name for `workspace`.
        let is_for_it = move |hook: &&Entry| match hook.on.strip_prefix("node.") {
            Some(verb) => event.strip_prefix("workspace.") == Some(verb),
            None => hook.on == event,
        };
        self.manifest.events.iter().filter(is_for_it)
    }
}

impl Attendant for Modules {
    fn settings_read(self: Rc<Self>, before: &Registry) {
        self.sync();
        if self.fleet.agents.common().settings().theme != before.settings().theme {
            self.fleet.events.publish(Event::UiChanged {});
        }
    }
}

impl Modules {
    pub fn new(fleet: &Rc<Fleet>) -> Modules {
        let (ui, linked, runs, listener) = Default::default();
        Modules { fleet: fleet.clone(), ui, linked, runs, listener }
    }

    pub fn all(&self) -> Vec<Rc<Module>> {
        self.linked.borrow().values().cloned().collect()
    }

    pub fn runnable(&self) -> Vec<Rc<Module>> {
        self.linked.borrow().values().filter(|module| module.is_runnable()).cloned().collect()
    }

    pub fn find(&self, id: &str) -> Result<Rc<Module>, Error> {
        let found = self.linked.borrow().get(id).cloned();
        found.ok_or_else(|| Code::NotFound.error(format!("no module {id:?} is linked")))
    }
    /// Reads the manifests again. It starts the modules that can now run, and stops those that cannot.
    pub fn sync(self: &Rc<Self>) {
        let registry = self.fleet.agents.common();
        let links =
            registry.settings().modules.iter().filter(|(id, _)| manifest::check_module_id(id).is_ok());
        let load = |(id, link): (&String, _)| {
            (id.clone(), Rc::new(Module::load(&self.fleet.places.paths, id, link)))
        };
        let (before, linked) = (self.runnable(), links.take(MOST_MODULES).map(load).collect());
        if self.linked.replace(linked) == *self.linked.borrow() {
            return;
        }
        let after = self.runnable();
        let is_among = |module: &Module, others: &[Rc<Module>]| {
            others.iter().any(|other| other.id == module.id && other.root == module.root)
        };
        for module in before.iter().filter(|module| !is_among(module, &after)) {
            self.runs.stop(&module.id);
            self.ui.borrow_mut().forget(&module.id);
        }
        self.listen_for_modules(after.clone());
        for module in after.iter().filter(|module| !is_among(module, &before)) {
            for entry in &module.manifest.startup {
                // A refusal is in the module's log.
                let _ = self.run(module, entry, &Occasion::startup());
            }
        }
        self.fleet.events.publish(Event::ModuleChanged {});
        self.fleet.events.publish(Event::UiChanged {});
    }

    /// Takes a subscriber's seat only while some module has a command for an event.
    fn listen_for_modules(self: &Rc<Self>, mut modules: Vec<Rc<Module>>) {
        modules.retain(|module| !module.manifest.events.is_empty());
        let listener = (!modules.is_empty())
            .then(|| spawn_local(self.clone().run_hooks(modules, self.fleet.events.sequence())));
        if let Some(earlier) = self.listener.replace(listener.map(|task| task.abort_handle())) {
            earlier.abort();
        }
    }

    async fn run_hooks(self: Rc<Self>, modules: Vec<Rc<Module>>, since: u64) {
        let mut since = Some(since);
        loop {
            let listeners = modules.clone();
            let wanted = move |it: &Published| {
                listeners.iter().any(|module| module.hooks(&it.event.event).next().is_some())
            };
            let Ok(mut events) = self.fleet.events.subscribe_to(since.take(), None, wanted) else {
                tracing::warn!("modules are missing events, for want of a free subscriber");
                tokio::time::sleep(std::time::Duration::from_secs(5)).await;
                continue;
            };
            while let Some(published) = events.next().await {
                let event = &published.event;
                let pane =
                    event.data["pane"].as_str().and_then(|id| self.fleet.find(&PaneRef(id.to_owned())).ok());
                let occasion = Occasion::event(event, pane);
                for module in &modules {
                    for hook in module.hooks(&event.event) {
                        let _ = self.run(module, hook, &occasion);
                    }
                }
            }
        }
    }

    pub fn module_of(&self, pane: PaneId) -> Option<String> {
        self.fleet.store.get::<ModulePane>(&pane.to_string()).map(|record| record.module)
    }
}
