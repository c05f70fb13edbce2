//! Putting back sockets that were deleted: the daemon's own, and its holders'.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use hive_broker::process;
use hive_protocol::PaneId;
use rustix::process::{Pid, Signal, kill_process};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};

use super::daemon::Daemon;
use super::doors::Doors;
use crate::base::{Watch, real_paths};
use crate::fleet::Fleet;
use crate::pane::{HolderProcess, PaneRecord};

/// Asks a daemon, a holder or a bridge to listen again. A process that does not know it ignores it.
const LISTEN_AGAIN: Signal = Signal::URG;
/// Whoever removes a folder gets this long to finish.
const REMOVAL_TIME: Duration = Duration::from_millis(100);
const RECALL_PATIENCE: Duration = Duration::from_secs(3);
const RECALL_PAUSE: Duration = Duration::from_millis(10);

pub fn ask_to_listen(pid: u32) {
    let _ = i32::try_from(pid).ok().and_then(Pid::from_raw).map(|pid| kill_process(pid, LISTEN_AGAIN));
}

/// Accepts clients, and listens anew whenever a socket is deleted. Ends if the session's lock went too,
/// since the next command then starts another daemon.
pub async fn stay_reachable(daemon: &Rc<Daemon>, doors: &mut Doors) {
    let (places, stale) = (&daemon.fleet.places, Arc::new(Notify::new()));
    // Without a watch, the next command that finds no socket sends the signal.
    let mut asked = signal(SignalKind::from_raw(LISTEN_AGAIN.as_raw())).ok();
    let mut watch = Watch::new(stale.clone()).ok();
    let watched = [Some(places.socket.clone()), Some(places.holder_folder()), places.token_socket.clone()];
    loop {
        if let Some(watch) = &mut watch {
            watch.set(real_paths(watched.iter().flatten().cloned().collect()));
        }
        let is_ousted = !doors.owner.is_in_place() && !places.lock_file().exists();
        if !is_ousted && let Err(error) = doors.listen_again(places) {
            tracing::warn!("replacing a deleted socket: {error:#}");
        }
        let panes = daemon.fleet.panes();
        recall(
            &daemon.fleet,
            panes
                .iter()
                .map(|pane| pane.state())
                .filter(|it| !it.is_closed())
                .map(|it| id_and_bridge(it.record())),
        );
        if is_ousted {
            return tracing::warn!("the state folder was deleted");
        }
        let change = async {
            tokio::select! {
                () = stale.notified() => {}
                Some(()) = async { asked.as_mut()?.recv().await } => {}
            }
            sleep(REMOVAL_TIME).await;
        };
        tokio::select! {
            () = doors.accept_forever(daemon) => {}
            () = change => {}
        }
    }
}

/// A pane's id, and whether it has a bridge.
fn id_and_bridge(record: &PaneRecord) -> (PaneId, bool) {
    (record.id, !record.mode.is_terminal())
}

/// Asks the live holders that lack a socket to listen again, and gives their panes.
fn recall(fleet: &Fleet, panes: impl Iterator<Item = (PaneId, bool)>) -> Vec<PaneId> {
    let (places, mut asked) = (&fleet.places, Vec::new());
    for (pane, has_bridge) in panes {
        let lacks_bridge = has_bridge && !places.bridge_socket(pane).exists();
        let lacks_holder = !places.holder_socket(pane).exists();
        if (lacks_holder || lacks_bridge)
            && let Some(holder) = fleet.store.get(&pane.to_string()).filter(HolderProcess::lives)
            && places.create().is_ok()
        {
            if lacks_bridge {
                let family = process::family(holder.pid);
                family.iter().filter(|it| it.parent == holder.pid).for_each(|it| ask_to_listen(it.pid));
            }
            if lacks_holder {
                ask_to_listen(holder.pid);
                asked.push(pane);
            }
        }
    }
    asked
}

/// For a daemon that starts: a holder without a socket would pass for dead, and its agent be started twice.
pub async fn recall_holders<'a>(fleet: &Fleet, records: impl Iterator<Item = &'a PaneRecord>) {
    let (asked, deadline) = (recall(fleet, records.map(id_and_bridge)), Instant::now() + RECALL_PATIENCE);
    // A socket has its name a moment before it listens, so a pause follows the last look.
    let mut is_pending = !asked.is_empty();
    while is_pending && Instant::now() < deadline {
        is_pending = asked.iter().any(|pane| !fleet.places.holder_socket(*pane).exists());
        sleep(RECALL_PAUSE).await;
    }
}
