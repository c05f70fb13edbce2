//! Handing an agent's work and its queue to another agent, on request or at a usage limit.

mod brief;
mod fallback;
mod permissions;
mod target;
mod transfer;

use std::cell::Cell;
use std::rc::Rc;

use hive_catalog::Chosen;
use hive_protocol::methods::{AgentHandoff, AgentSpawn, Launched, Origin};
use hive_protocol::{Code, Error, PaneId};
use tokio::sync::Notify;
use tokio::task::spawn_local;

pub use self::fallback::Fallback;
use self::target::Target;
pub use self::transfer::Intent;
use super::Handle;
use crate::base::{StoreError, Table, invalid, store};
use crate::fleet::{Attendant, Caller, Fleet};
use crate::pane::Pane;

pub struct Handoffs {
    fleet: Rc<Fleet>,
    intents: Table<Intent>,
    fallbacks: Table<Fallback>,
    /// The last daemon's panes and variables have been looked for.
    is_resumed: Cell<bool>,
    variables_arrived: Notify,
}

impl Handoffs {
    pub fn load(fleet: &Rc<Fleet>) -> Result<Handoffs, StoreError> {
        let (intents, fallbacks) =
            (Table::<Intent>::load(&fleet.store)?, Table::<Fallback>::load(&fleet.store)?);
        intents.rows().iter().for_each(|it| fleet.vault.expect(&it.target.surroundings));
        fallbacks.rows().iter().for_each(|it| fleet.vault.expect(&it.target.surroundings));
        Ok(Handoffs {
            fleet: fleet.clone(),
            intents,
            fallbacks,
            is_resumed: Cell::new(false),
            variables_arrived: Notify::new(),
        })
    }

    pub fn resume(self: &Rc<Self>) {
        self.is_resumed.set(true);
        self.fleet.panes().iter().for_each(|pane| self.clone().opened(pane));
    }
}

impl Attendant for Handoffs {
    fn opened(self: Rc<Self>, pane: &Rc<Pane>) {
        let (pane, intent) = (pane.clone(), self.intents.get(&pane.id.to_string()).ok());
        if intent.is_some() {
            pane.freeze_queue(true);
        }
        if self.is_resumed.get() {
            spawn_local(async move {
                if let Some(intent) = intent {
                    transfer::take_up(&self, &pane, intent).await;
                }
                fallback::watch(&self, &pane).await;
            });
        }
    }

    fn check_spawn(&self, request: &AgentSpawn, chosen: &Chosen<'_>, argv: &[String]) -> Result<(), Error> {
        fallback::check(&self.fleet, request, chosen, argv)
    }

    fn spawned(&self, pane: &Rc<Pane>, request: &AgentSpawn) -> Result<(), Error> {
        fallback::arrange(self, pane, request)
    }

    fn closed(&self, pane: PaneId) {
        self.intents.remove(|it| it.pane == pane);
        self.fallbacks.remove(|it| it.pane == pane);
    }

    fn variables_arrived(self: Rc<Self>) {
        self.variables_arrived.notify_waiters();
    }
}

impl Handle<Handoffs> for AgentHandoff {
    async fn handle(self, handoffs: &Rc<Handoffs>, call: &impl Caller) -> Result<Launched, Error> {
        let pane = handoffs.fleet.find(&self.pane)?;
        if self.agent.is_none() && self.profile.is_none() {
            return Err(invalid("give `agent`, `profile` or both"));
        }
        let Origin { env, parent: caller, .. } = call.complete(Origin { env: self.env, ..Origin::default() });
        let cwd = pane.state().record().cwd.clone();
        let target = Target::new(
            &handoffs.fleet,
            &cwd,
            self.agent.as_deref(),
            self.profile,
            &env.unwrap_or_default(),
        )?;
        // A task of its own, so that nothing can leave it half done.
        let handoffs = handoffs.clone();
        let work = async move { transfer::begin(&handoffs, &pane, target, self.name, caller).await };
        let done = spawn_local(store::as_part_of_this_request(work)).await;
        done.map_err(|_| Code::Internal.error("the handoff met a bug in hive; the daemon's log says where"))?
    }
}
