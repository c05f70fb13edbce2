//! What all connections share, and the table of panes.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use hive_agents::Providers;
use hive_protocol::{Code, Error, PaneId, PaneRef};
use serde_json::json;
use tokio::sync::{Notify, RwLock};
use tokio::task::JoinSet;

use super::seats::Seats;
use super::tokens::Tokens;
use super::traffic::Traffic;
use super::uhp::backend::Streams;
use crate::Places;
use crate::base::events::Events;
use crate::base::program::Program;
use crate::base::store::{self, Store};
use crate::base::surroundings::Vault;
use crate::features::automations::Automations;
use crate::features::history::spending::Accounts;
use crate::features::modules::Modules;
use crate::features::modules::ui::Ui;
use crate::features::notifications::Attention;
use crate::features::tasks::Board;
use crate::features::together::{self, Together};
use crate::fleet::layout::{Layout, Placement};
use crate::fleet::worktrees::setup::Setups;
use crate::pane::{OutputTurns, Pane, PaneRecord, Stored, name};
use crate::registry::Registries;

pub struct Daemon {
    pub places: Places,
    /// New at each start.
    pub generation: String,
    pub program: Program,
    pub store: Store,
    pub vault: Vault,
    /// The panes that are restored once a command brings their variables.
    pub waiting: RefCell<BTreeSet<PaneId>>,
    pub events: Events,
    pub seats: Seats,
    pub tokens: Tokens,
    pub together: Together,
    pub traffic: Traffic,
    pub attention: Attention,
    pub streams: Streams,
    pub output_turns: OutputTurns,
    pub providers: Providers,
    pub accounts: Accounts,
    pub setups: Setups,
    pub tasks: Board,
    pub automations: Automations,
    pub modules: Modules,
    pub ui: RefCell<Ui>,
    pub layout: RefCell<Layout>,
    pub stop: Notify,
    /// The names of panes that are still starting.
    pub reserved_names: RefCell<HashSet<String>>,
    /// Shared by the launches whose holders may run but are not listed yet.
    pub launches: RwLock<()>,
    pub registries: Registries,
    panes: RefCell<BTreeMap<PaneId, Rc<Pane>>>,
}

impl Daemon {
    pub fn new(places: Places, store: Store) -> anyhow::Result<Daemon> {
        Ok(Daemon {
            generation: crate::base::random::hex(),
            program: Program::prepare()?,
            events: Events::default(),
            seats: Seats::default(),
            tokens: Tokens::default(),
            together: Together::load(&store)?,
            traffic: Traffic::default(),
            attention: Attention::default(),
            streams: Streams::default(),
            output_turns: OutputTurns::default(),
            providers: Providers::new(places.paths.cache.clone()),
            accounts: Accounts::default(),
            setups: Setups::default(),
            tasks: Board::load(&store)?,
            automations: Automations::load(&store)?,
            modules: Modules::default(),
            ui: RefCell::default(),
            layout: RefCell::new(store.all()?.pop().unwrap_or_default()),
            stop: Notify::new(),
            reserved_names: RefCell::default(),
            launches: RwLock::default(),
            registries: Registries::new(&places.paths),
            panes: RefCell::default(),
            waiting: RefCell::default(),
            places,
            store,
            vault: Vault::default(),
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

    /// Lists a pane that has a place already, or gives it a tab, and connects to its holder.
    pub fn open(self: &Rc<Self>, stored: Stored) -> Rc<Pane> {
        self.open_at(stored, &Placement::OwnTab, false)
    }

    pub fn open_at(self: &Rc<Self>, stored: Stored, placement: &Placement, focus: bool) -> Rc<Pane> {
        let PaneRecord { id, cwd, terminal_id, .. } = stored.record.clone();
        let pane = Pane::open(self, stored);
        self.panes.borrow_mut().insert(id, pane.clone());
        tokio::task::spawn_local(together::relay::pass_replies_on(pane.clone()));
        tokio::task::spawn_local(together::relay::tell_of_crash(pane.clone()));
        // Its facts are published before the tab that refers to it.
        pane.update(|_| ());
        if self.layout.borrow().spot_of(id).is_none() {
            self.arrange(|layout| {
                layout.place(id, &cwd, placement);
                if focus {
                    layout.focus(id);
                }
            });
            self.events.publish("pane.created", json!({"pane": id, "terminal_id": terminal_id}));
        }
        pane
    }

    pub async fn close_all(&self, panes: Vec<PaneId>) {
        let mut closings = JoinSet::new();
        for pane in panes.into_iter().filter_map(|id| self.pane(id)) {
            closings.spawn_local(store::as_part_of_this_request(async move { pane.close().await }));
            // Subscribers get to drain the events of one before the next comes.
            tokio::task::yield_now().await;
        }
        closings.join_all().await;
    }

    /// Takes a closed pane off every list.
    pub fn unlist(&self, id: PaneId) {
        self.panes.borrow_mut().remove(&id);
        self.waiting.borrow_mut().remove(&id);
        self.release_repositories();
        self.attention.folders_changed();
        together::forget(self, id);
        self.events.publish("pane.closed", json!({"pane": id}));
        self.arrange(|layout| layout.remove(id));
    }

    /// Gives a pane a name, or none. `name` must have been checked.
    pub fn rename(&self, pane: &Rc<Pane>, name: Option<String>) -> Result<(), Error> {
        if name != pane.state().record.name {
            name.as_deref().map(|name| self.check_name_is_free(name)).transpose()?;
            self.store.put(&PaneRecord { name: name.clone(), ..pane.state().record.clone() })?;
            pane.update(|state| state.record.name = name.clone());
        }
        self.events.publish("pane.renamed", json!({"pane": pane.id, "name": name}));
        Ok(())
    }

    pub fn check_name_is_free(&self, name: &str) -> Result<(), Error> {
        if self.pane_named(name).is_some() || self.reserved_names.borrow().contains(name) {
            return Err(
                Code::NameInUse.error(format!("the name {name:?} is in use; `hive ctl close` frees it"))
            );
        }
        Ok(())
    }
}
