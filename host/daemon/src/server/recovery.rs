//! Finding the last daemon's panes again: those whose holders live, and those to restore.

use std::collections::{BTreeMap, HashMap};
use std::io::ErrorKind;
use std::rc::Rc;
use std::time::Duration;

use hive_core::Millis;
use hive_protocol::PaneId;
use serde::{Deserialize, Serialize};
use tokio::net::UnixStream;
use tokio::task::{JoinHandle, spawn_local};
use tokio::time::{Instant, timeout, timeout_at};

use super::daemon::Daemon;
use crate::base::store::Record;
use crate::fleet::restore;
use crate::now;
use crate::pane::prompts::Prompt;
use crate::pane::{Memory, PaneRecord, Revival, Stored, approvals};

/// A frozen holder delays the daemon's start by this much, and joins when it thaws.
const HOLDER_PATIENCE: Duration = Duration::from_secs(3);
/// Restoring may have to compile a provider. What takes longer joins later.
const RESTORE_PATIENCE: Duration = Duration::from_secs(20);

/// When the last daemon was stopped. A daemon that was killed leaves none.
#[derive(Serialize, Deserialize)]
pub struct Stopped {
    at: Millis,
}

impl Record for Stopped {
    const KIND: &'static str = "stopped";

    fn key(&self) -> String {
        String::new()
    }
}

impl Daemon {
    pub fn note_stop(&self) {
        self.store.note(&Stopped { at: now() });
    }

    /// Returns once the panes have a status again.
    pub async fn find_panes_again(self: &Rc<Self>) -> anyhow::Result<()> {
        let mut panes = self.stored_panes().await?;
        restore::upgrade::seal_old_records(self, panes.values_mut());
        crate::server::healing::recall_holders(self, panes.values().map(|stored| &stored.record)).await;
        let placed: Vec<PaneId> = self.layout.borrow().workspaces.iter().flat_map(|it| it.panes()).collect();
        placed
            .into_iter()
            .filter(|id| !panes.contains_key(id))
            .for_each(|id| self.layout.borrow_mut().remove(id));
        let stopped = self.store.all::<Stopped>()?.pop();
        stopped.iter().for_each(|stopped| self.store.forget(stopped));

        let began = Instant::now();
        let mut arrivals: Vec<(Duration, JoinHandle<()>)> = Vec::new();
        for stored in panes.into_values() {
            arrivals.push(if self.has_lost_holder(stored.record.id).await {
                let shutdown = stopped.as_ref().map(|stopped| stopped.at);
                (RESTORE_PATIENCE, spawn_local(restore::after_reboot(self.clone(), stored, shutdown)))
            } else {
                let pane = self.open(stored);
                (HOLDER_PATIENCE, spawn_local(async move { pane.until_greeted().await }))
            });
        }
        for (patience, arrival) in arrivals {
            let _ = timeout_at(began + patience, arrival).await;
        }
        Ok(())
    }

    async fn stored_panes(&self) -> anyhow::Result<BTreeMap<PaneId, Stored>> {
        let records = self.store.all::<PaneRecord>()?.into_iter();
        let mut panes: BTreeMap<_, _> = records.map(|record| (record.id, Stored::new(record))).collect();
        for id in self.places.holders() {
            // The state file lost it, but its holder still knows who it is.
            if !panes.contains_key(&id)
                && let Ok(Some(record)) =
                    timeout(HOLDER_PATIENCE, PaneRecord::ask(self.places.holder_socket(id))).await
            {
                self.store.note(&record);
                panes.insert(id, Stored::new(record));
            }
        }
        let mut memories: HashMap<_, _> =
            self.store.all::<Memory>()?.into_iter().map(|it| (it.pane, it)).collect();
        let mut revivals: HashMap<_, _> =
            self.store.all::<Revival>()?.into_iter().map(|it| (it.pane, it)).collect();
        for (id, stored) in &mut panes {
            (stored.memory, stored.revival) = (memories.remove(id), revivals.remove(id));
        }
        for prompt in self.store.all::<Prompt>()? {
            match panes.get_mut(&prompt.pane).filter(|_| !approvals::is_outdated(&prompt)) {
                Some(stored) => stored.prompts.push(prompt),
                None => self.store.forget(&prompt),
            }
        }
        Ok(panes)
    }

    async fn has_lost_holder(&self, pane: PaneId) -> bool {
        let connection = UnixStream::connect(self.places.holder_socket(pane)).await;
        connection
            .is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused))
    }
}
