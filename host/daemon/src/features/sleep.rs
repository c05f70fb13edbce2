//! Putting agents to sleep: when asked to, and when they have rested for as long as the settings say.

use std::rc::Rc;

use hive_catalog::Registry;
use hive_protocol::Error;
use hive_protocol::methods::{AgentSleep, Done};
use tokio::sync::watch;
use tokio::task::spawn_local;

use super::Handle;
use crate::fleet::{Attendant, Caller, Fleet, restore};
use crate::pane::{Pane, PaneState};

pub struct Bedtime {
    fleet: Rc<Fleet>,
    changed: watch::Sender<()>,
}

impl Bedtime {
    pub fn new(fleet: &Rc<Fleet>) -> Bedtime {
        Bedtime { fleet: fleet.clone(), changed: watch::Sender::new(()) }
    }

    /// Until the pane is closed. A refusal starts the time anew.
    async fn keep(self: Rc<Self>, pane: Rc<Pane>) {
        let mut changes = self.changed.subscribe();
        while !pane.state().is_closed() {
            let after = self.fleet.agents.common().settings().sleep_after.as_ref().map(|it| it.duration());
            let rest = |state: &PaneState| after.and_then(|_| state.unwatched_rest());
            let seen = rest(&pane.state());
            tokio::select! {
                _ = changes.changed() => {}
                _ = pane.until(None, |state| (rest(state) != seen).then_some(())) => {}
                () = tokio::time::sleep(after.unwrap_or_default()), if seen.is_some() => {
                    if let Err(error) = restore::sleep(&self.fleet, &pane).await {
                        tracing::debug!("pane {} stays awake: {:?}", pane.id, error.code);
                    }
                }
            }
        }
    }
}

impl Attendant for Bedtime {
    fn opened(self: Rc<Self>, pane: &Rc<Pane>) {
        spawn_local(self.keep(pane.clone()));
    }

    fn settings_read(self: Rc<Self>, before: &Registry) {
        if before.settings().sleep_after != self.fleet.agents.common().settings().sleep_after {
            self.changed.send_replace(());
        }
    }
}

impl Handle<Fleet> for AgentSleep {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<Done, Error> {
        restore::sleep(fleet, &fleet.find(&self.pane)?).await.map(|()| Done {})
    }
}
