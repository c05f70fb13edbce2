//! Finding the last daemon's panes again: those whose holders live, and those to restore.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use hive_core::Millis;
use hive_protocol::PaneId;
use serde::{Deserialize, Serialize};
use tokio::task::{JoinHandle, spawn_local};
use tokio::time::{Instant, timeout, timeout_at};

use super::healing;
use crate::base::{now, record};
use crate::fleet::{Fleet, restore};
use crate::pane::link::means_no_holder;
use crate::pane::{PaneRecord, Stored};

/// A frozen holder delays the daemon's start by this much, and joins when it thaws.
const HOLDER_PATIENCE: Duration = Duration::from_secs(3);
/// Restoring may have to compile a provider. What takes longer joins later.
const RESTORE_PATIENCE: Duration = Duration::from_secs(20);

/// When the last daemon was stopped. A daemon that was killed leaves none.
#[derive(Serialize, Deserialize)]
pub struct Stopped {
    at: Millis,
}

record!(Stopped, "stopped", |_| "");

pub fn note_stop(fleet: &Fleet) {
    fleet.store.note(&Stopped { at: now() });
}

/// Returns once the panes have a status again.
pub async fn find_panes_again(fleet: &Rc<Fleet>) -> anyhow::Result<()> {
    let mut panes = stored_panes(fleet).await?;
    restore::upgrade::seal_old_records(fleet, panes.values_mut());
    healing::recall_holders(fleet, panes.values().map(|stored| &stored.record)).await;
    let placed: Vec<PaneId> = fleet.layout().workspaces.iter().flat_map(|it| it.panes()).collect();
    fleet.arrange(|layout| {
        placed.into_iter().filter(|id| !panes.contains_key(id)).for_each(|id| layout.remove(id))
    });
    let stopped = fleet.store.all::<Stopped>()?.pop();
    stopped.iter().for_each(|stopped| fleet.store.forget(stopped));

    let began = Instant::now();
    let mut arrivals: Vec<(Duration, JoinHandle<()>)> = Vec::new();
    for stored in panes.into_values() {
        arrivals.push(if fleet.connect(stored.record.id).await.is_err_and(|error| means_no_holder(&error)) {
            let shutdown = stopped.as_ref().map(|stopped| stopped.at);
            (RESTORE_PATIENCE, spawn_local(restore::after_reboot(fleet.clone(), stored, shutdown)))
        } else {
            let pane = fleet.reopen(stored);
            (HOLDER_PATIENCE, spawn_local(async move { pane.until_greeted().await }))
        });
    }
    for (patience, arrival) in arrivals {
        let _ = timeout_at(began + patience, arrival).await;
    }
    Ok(())
}

async fn stored_panes(fleet: &Fleet) -> anyhow::Result<BTreeMap<PaneId, Stored>> {
    let records = fleet.store.all::<PaneRecord>()?.into_iter();
    let mut panes: BTreeMap<_, _> = records.map(|record| (record.id, Stored::new(record))).collect();
    for id in fleet.places.holders().into_iter().map(PaneId) {
        // The state file lost it, but its holder still knows who it is.
        if !panes.contains_key(&id)
            && let Ok(Some(record)) = timeout(HOLDER_PATIENCE, fleet.ask_holder(id)).await
        {
            fleet.store.note(&record);
            panes.insert(id, Stored::new(record));
        }
    }
    Stored::complete(&fleet.store, &mut panes)?;
    Ok(panes)
}
