//! What all connections share, and the table of panes.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use hive_agents::Providers;
use hive_protocol::{Code, Error, PaneId, PaneRef};
use serde_json::json;
use tokio::sync::Notify;

use crate::Places;
use crate::events::Events;
use crate::layout::Layout;
use crate::pane::{Pane, Stored, name};
use crate::program::Program;
use crate::registries::Registries;
use crate::seats::Seats;
use crate::store::Store;

pub struct Daemon {
    pub places: Places,
    pub program: Program,
    pub store: Store,
    pub events: Events,
    pub seats: Seats,
    pub providers: Providers,
    pub layout: RefCell<Layout>,
    pub stop: Notify,
    /// The names of panes that are still starting.
    pub reserved_names: RefCell<HashSet<String>>,
    pub registries: Registries,
    panes: RefCell<BTreeMap<PaneId, Rc<Pane>>>,
}

impl Daemon {
    pub fn new(places: Places, store: Store) -> anyhow::Result<Daemon> {
        Ok(Daemon {
            program: Program::prepare()?,
            events: Events::default(),
            seats: Seats::default(),
            providers: Providers::new(places.paths.cache.clone()),
            layout: RefCell::new(store.all()?.pop().unwrap_or_default()),
            stop: Notify::new(),
            reserved_names: RefCell::default(),
            registries: Registries::new(&places.paths),
            panes: RefCell::default(),
            places,
            store,
        })
    }

    pub fn panes(&self) -> Vec<Rc<Pane>> {
        self.panes.borrow().values().cloned().collect()
    }

    pub fn pane(&self, id: PaneId) -> Option<Rc<Pane>> {
        self.panes.borrow().get(&id).cloned()
    }

    pub fn pane_named(&self, name: &str) -> Option<Rc<Pane>> {
        self.panes.borrow().values().find(|pane| pane.state().record.name.as_deref() == Some(name)).cloned()
    }

    pub fn find(&self, PaneRef(wanted): &PaneRef) -> Result<Rc<Pane>, Error> {
        let found = match PaneId::parse(wanted) {
            Some(id) => self.pane(id),
            None => self.pane_named(name::shortened(wanted)),
        };
        found.ok_or_else(|| {
            Code::NotFound.error(format!("no pane is called {wanted:?}")).with("pane", wanted.as_str())
        })
    }

    /// For the methods in which UHP lets the pane be left out.
    pub fn find_or_focused(&self, wanted: Option<&PaneRef>) -> Result<Rc<Pane>, Error> {
        let focused = || self.layout.borrow().focused().and_then(|id| self.pane(id));
        wanted.map_or_else(
            || focused().ok_or_else(|| Code::NotFound.error("no pane is open")),
            |pane| self.find(pane),
        )
    }

    /// An id that no pane has had.
    pub fn next_pane_id(&self) -> Result<PaneId, Error> {
        let highest = self.panes.borrow().keys().next_back().map_or(0, |id| id.0);
        Ok(PaneId(self.store.next("pane", highest)?))
    }

    /// Lists a pane and connects to its holder.
    pub fn open(self: &Rc<Self>, stored: Stored) -> Rc<Pane> {
        let record = &stored.record;
        let mut layout = self.layout.borrow_mut();
        if layout.workspace_of(record.id).is_none() {
            layout.add(record.id, &record.cwd);
            self.store.note(&*layout);
            self.events
                .publish("pane.created", json!({"pane": record.id, "terminal_id": record.terminal_id}));
        }
        drop(layout);
        let pane = Pane::open(self, stored);
        self.panes.borrow_mut().insert(pane.id, pane.clone());
        pane
    }

    /// Takes a closed pane off every list.
    pub fn unlist(&self, id: PaneId) {
        self.panes.borrow_mut().remove(&id);
        self.release_repositories();
        let mut layout = self.layout.borrow_mut();
        layout.remove(id);
        self.store.note(&*layout);
        self.events.publish("pane.closed", json!({"pane": id}));
    }
}
