//! What all connections share, and the table of panes.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;
use std::time::Duration;

use hive_agents::Providers;
use hive_protocol::{Code, Error, PaneId, PaneRef};
use serde_json::json;
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::Places;
use crate::events::Events;
use crate::layout::Layout;
use crate::pane::{Memory, Pane, PaneRecord, name};
use crate::program::Program;
use crate::prompts::Prompt;
use crate::registries::Registries;
use crate::seats::Seats;
use crate::store::Store;

/// A frozen holder delays the daemon's start by this much, and joins when it thaws.
const HOLDER_PATIENCE: Duration = Duration::from_secs(3);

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
    pub fn open(
        self: &Rc<Self>,
        record: PaneRecord,
        memory: Option<Memory>,
        prompts: Vec<Prompt>,
    ) -> Rc<Pane> {
        let mut layout = self.layout.borrow_mut();
        if layout.workspace_of(record.id).is_none() {
            layout.add(record.id, &record.cwd);
            self.store.note(&*layout);
            self.events
                .publish("pane.created", json!({"pane": record.id, "terminal_id": record.terminal_id}));
        }
        drop(layout);
        let pane = Pane::open(self, record, memory, prompts);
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

    /// Reconnects to the holders of the last daemon, and returns once their panes have a status again.
    pub async fn find_panes_again(self: &Rc<Self>) -> anyhow::Result<()> {
        let mut records: BTreeMap<_, _> =
            self.store.all::<PaneRecord>()?.into_iter().map(|it| (it.id, it)).collect();
        for id in self.places.holders().into_iter().filter(|id| !records.contains_key(id)).collect::<Vec<_>>()
        {
            // The state file lost it, but its holder still knows who it is.
            if let Ok(Some(record)) =
                timeout(HOLDER_PATIENCE, PaneRecord::ask(self.places.holder_socket(id))).await
            {
                self.store.note(&record);
                records.insert(id, record);
            }
        }
        let placed: Vec<PaneId> = self.layout.borrow().workspaces.iter().flat_map(|it| it.panes()).collect();
        placed
            .into_iter()
            .filter(|id| !records.contains_key(id))
            .for_each(|id| self.layout.borrow_mut().remove(id));

        let mut memories: HashMap<_, _> =
            self.store.all::<Memory>()?.into_iter().map(|it| (it.pane, it)).collect();
        let mut prompts: HashMap<PaneId, Vec<Prompt>> = HashMap::new();
        self.store
            .all::<Prompt>()?
            .into_iter()
            .for_each(|prompt| prompts.entry(prompt.pane).or_default().push(prompt));
        let mut greetings = JoinSet::new();
        for (id, record) in records {
            let pane = self.open(record, memories.remove(&id), prompts.remove(&id).unwrap_or_default());
            greetings.spawn_local(async move { pane.until_greeted().await });
        }
        let _ = timeout(HOLDER_PATIENCE, greetings.join_all()).await;
        Ok(())
    }
}
