//! The life of the daemon's process.

use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, bail};
use hive_config::{Lock, Places};
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::{LocalSet, spawn_local};

use super::daemon::Daemon;
use super::doors::Doors;
use super::{healing, recovery};
use crate::base::{Store, log};
use crate::features::{automations, tasks};
use crate::fleet::{Fleet, restore};

/// The thread that started a holder wakes once more, to end. By default it would do so long after all is quiet.
const SPARE_THREAD_LIFE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    Foreground,
    /// Started for a client, which reads standard error until the daemon listens and lets go of it.
    Detached,
}

/// Serves until told to stop.
pub fn serve(places: Places, manner: Manner) -> anyhow::Result<()> {
    if manner == Manner::Detached {
        leave_the_caller()?;
    }
    places.create()?;
    let lock_file = places.lock_file();
    let lock = match Lock::take(&lock_file).with_context(|| format!("locking {}", lock_file.display()))? {
        Lock::Ours(lock) => lock,
        Lock::Taken { by } if manner == Manner::Detached => {
            // The client found no socket, which may have been deleted.
            by.parse().into_iter().for_each(healing::ask_to_listen);
            return Ok(());
        }
        Lock::Taken { by } => bail!("the daemon already runs, as process {by}"),
    };
    let state_file = places.state_file();
    let (store, warning) = Store::open(&state_file)
        .with_context(|| format!("opening the state file {}", state_file.display()))?;
    if let Some(warning) = warning {
        eprintln!("warning: {warning}");
    }

    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .thread_keep_alive(SPARE_THREAD_LIFE)
        .build()?;
    let tasks = LocalSet::new();
    let served = tasks.block_on(&runtime, run(places, store, manner));
    // The lock goes before the connections, so that whoever waits for a stop can start the next daemon.
    drop(lock);
    drop(tasks);
    runtime.shutdown_background();
    served
}

async fn run(mut places: Places, store: Store, manner: Manner) -> anyhow::Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    // A limit on the size of files then fails a write, as a full disk does, and does not kill.
    let _too_large = signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?;
    let mut doors = Doors::open(&mut places)?;
    let daemon = Rc::new(Daemon::new(places, store)?);
    let fleet = &daemon.fleet;
    log::start((manner == Manner::Detached).then(|| fleet.places.log_file()))?;
    tracing::info!("hive {} listens at {}", env!("CARGO_PKG_VERSION"), fleet.places.socket.display());

    recovery::find_panes_again(fleet).await?;
    restore::recall_variables(fleet);
    daemon.modules.sync();
    spawn_local(start_chores(fleet.clone()));
    daemon.handoffs.resume();
    daemon.landings.resume();
    tasks::watch::resume(&daemon.board);
    automations::runs::resume(&daemon.schedules);
    spawn_local(automations::clock::keep_time(daemon.schedules.clone()));
    tokio::select! {
        () = healing::stay_reachable(&daemon, &mut doors) => {}
        () = daemon.stop.notified() => {}
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    recovery::note_stop(fleet);
    fleet.store.checkpoint();
    Ok(())
}

async fn start_chores(fleet: Rc<Fleet>) {
    hive_os::own::release_spare_memory();
    let path = std::env::var_os("PATH").unwrap_or_default();
    tokio::join!(fleet.follow_files(), fleet.follow_branches(), fleet.auto_add(None, path));
}

/// Lets go of the caller's terminal, folder and descriptors, any of which could keep the caller waiting.
fn leave_the_caller() -> anyhow::Result<()> {
    rustix::process::setsid()?;
    std::env::set_current_dir("/")?;
    // SAFETY: a detached daemon starts here, and has opened nothing.
    unsafe { hive_os::own::close_inherited_descriptors() };
    Ok(())
}
