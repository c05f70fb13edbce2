//! The table of panes: their names and layout, starting them and bringing them back.
//!
//! It knows no task, schedule or client. Features hear from it as [`Attendant`]s.

mod agents;
mod branches;
mod caller;
mod host;
pub mod landing;
pub mod launch;
pub mod layout;
pub mod limits;
mod memory;
pub mod one_shot;
pub mod restore;
mod spawn;
pub mod worker;
pub mod worktrees;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashSet};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use hive_protocol::methods::PaneName;
use hive_protocol::{Code, Error, Event, PaneId, PaneRef};
use tokio::sync::{Notify, RwLock};
use tokio::task::JoinSet;

pub use self::caller::{Caller, Unattended};
pub use self::host::Attendant;
pub use self::launch::{Label, NewPane};
use self::layout::Layout;
pub use self::layout::Placement;
use crate::base::{Environment, Locks, Program, Surroundings, store};
use crate::pane::{Context, Pane, PaneRecord, Stored, name};

pub struct Fleet {
    context: Rc<Context>,
    pub program: Program,
    layout: RefCell<Layout>,
    panes: RefCell<BTreeMap<PaneId, Rc<Pane>>>,
    /// The names of panes that are still starting.
    reserved_names: RefCell<HashSet<String>>,
    /// Shared by the launches whose holders may run but are not listed yet.
    launches: RwLock<()>,
    starts: limits::Rate,
    memory: memory::Readings,
    /// By worktree. Each start there wants it, and the one whose setup command runs has it.
    setups: Locks<PathBuf>,
    /// By worktree, and by the Git data of a repository.
    landings: Locks<PathBuf>,
    /// A head has moved, or the folders of the panes have changed.
    stale_branches: Arc<Notify>,
    attendants: OnceCell<Vec<Rc<dyn Attendant>>>,
}

/// What its panes share, it shares with them.
impl Deref for Fleet {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.context
    }
}

impl Fleet {
    pub fn new(context: Context) -> anyhow::Result<Fleet> {
        let (panes, reserved_names, launches, starts, memory, setups, landings, stale_branches, attendants) =
            Default::default();
        let layout = RefCell::new(context.store.all()?.pop().unwrap_or_default());
        let (context, program) = (Rc::new(context), Program::prepare()?);
        Ok(Fleet {
            context,
            program,
            layout,
            panes,
            reserved_names,
            launches,
            starts,
            memory,
            setups,
            landings,
            stale_branches,
            attendants,
        })
    }

    pub fn panes(&self) -> Vec<Rc<Pane>> {
        self.panes.borrow().values().cloned().collect()
    }

    pub fn pane(&self, id: PaneId) -> Option<Rc<Pane>> {
        self.panes.borrow().get(&id).cloned()
    }

    fn pane_named(&self, name: &str) -> Option<Rc<Pane>> {
        self.panes.borrow().values().find(|pane| pane.state().record().name.as_deref() == Some(name)).cloned()
    }

    /// For a command that can run any agent, as a gate can, so that the accounts of all count.
    pub fn seal_for_any(&self, env: &Environment) -> Surroundings {
        let registry = self.agents.common();
        self.vault.seal(env, &registry.entries().iter().map(|entry| &*entry.agent).collect::<Vec<_>>())
    }

    pub fn pane_launched_as(&self, key: &str) -> Option<Rc<Pane>> {
        self.panes().into_iter().find(|pane| pane.state().record().launch_key.as_deref() == Some(key))
    }

    /// Those in the worktree whose top is `root`.
    pub fn panes_in(&self, root: &Path) -> Vec<Rc<Pane>> {
        self.panes().into_iter().filter(|pane| pane.git().is_ok_and(|git| git.folder == root)).collect()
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
        let focused = || self.layout().focused().and_then(|id| self.pane(id));
        wanted.map_or_else(
            || focused().ok_or_else(|| Code::NotFound.error("no pane is open")),
            |pane| self.find(pane),
        )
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

    pub fn check_name_is_free(&self, name: &str) -> Result<(), Error> {
        let is_held = self.pane_named(name).is_some_and(|pane| !pane.state().failed_to_start());
        if is_held || self.reserved_names.borrow().contains(name) {
            return Err(Code::NameInUse.error(format!("the name {name:?} is in use; `hive close` frees it")));
        }
        Ok(())
    }

    /// A pane whose agent failed to start stays for its output, and gives its name to whoever asks.
    fn free_name(&self, name: &str) -> Result<(), Error> {
        self.check_name_is_free(name)?;
        self.pane_named(name).map_or(Ok(()), |failed| self.rename(&failed, None))
    }

    /// The pane of this daemon that a command with these variables runs in.
    pub fn pane_of(&self, env: &Environment) -> Option<PaneId> {
        let is_ours = *env.get("HIVE_SOCKET_PATH")? == self.places.socket.display().to_string();
        PaneId::parse(env.get("HIVE_PANE_ID")?).filter(|_| is_ours)
    }

    /// Lists a pane and connects to its holder. It is placed unless it has a place already.
    fn open(self: &Rc<Self>, stored: Stored, placement: &Placement, focus: bool) -> Rc<Pane> {
        let PaneRecord { id, cwd, terminal_id, .. } = stored.record.clone();
        // Its facts are published before the tab that refers to it.
        let pane = Pane::open(&self.context, self.clone(), stored);
        self.panes.borrow_mut().insert(id, pane.clone());
        self.attendants().for_each(|attendant| attendant.opened(&pane));
        if self.layout().spot_of(id).is_none() {
            self.arrange(|layout| {
                layout.place(id, &cwd, placement);
                if focus {
                    layout.focus(id);
                }
            });
            self.events.publish(Event::PaneCreated { pane: id, terminal_id });
        }
        pane
    }

    /// Lists a pane that an earlier launch made.
    pub fn reopen(self: &Rc<Self>, stored: Stored) -> Rc<Pane> {
        self.open(stored, &Placement::OwnTab, false)
    }

    /// Closes every pane, and lets no other start.
    pub async fn disband(&self) {
        std::mem::forget(self.launches.write().await);
        self.close_all(self.panes().iter().map(|pane| pane.id).collect()).await;
        worker::stop_commands(self).await;
    }

    /// Gives a pane a name, or none. `name` must have been checked.
    pub fn rename(&self, pane: &Rc<Pane>, name: Option<String>) -> Result<(), Error> {
        if name != pane.state().record().name {
            name.as_deref().map(|name| self.free_name(name)).transpose()?;
            pane.rename(name.clone())?;
        }
        self.events.publish(Event::PaneRenamed(PaneName { pane: pane.id, name }));
        Ok(())
    }
}
