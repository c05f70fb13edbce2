//! The process's one watcher: the system allows each user only a few.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hive_os::watch::{Interest, Notice, Watcher};

use super::Listener;
use crate::Denial;

struct Hub {
    watcher: Option<Watcher>,
    holders: BTreeMap<PathBuf, usize>,
}

// Two locks, because a call on the watcher waits for the thread that delivers events.
static HUB: Mutex<Hub> = Mutex::new(Hub { watcher: None, holders: BTreeMap::new() });
static LISTENERS: Mutex<Vec<Arc<Listener>>> = Mutex::new(Vec::new());

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn join(listener: &Arc<Listener>) {
    lock(&LISTENERS).push(listener.clone());
}

pub(super) fn leave(listener: &Arc<Listener>) {
    lock(&LISTENERS).retain(|other| !Arc::ptr_eq(other, listener));
}

/// Watches `folder` until the matching [`release`].
pub(super) fn hold(folder: &Path) -> Result<(), Denial> {
    let hub = &mut *lock(&HUB);
    let watcher = match &mut hub.watcher {
        Some(watcher) => watcher,
        // Not metadata: a reader of a SQLite file may set the owner of its log.
        none => none.insert(Watcher::of_some_files(Interest::Contents, matters, deliver).map_err(denial)?),
    };
    // Even if it is held already: this may be a new folder of the same name.
    watcher.watch(folder).map_err(denial)?;
    *hub.holders.entry(folder.to_owned()).or_default() += 1;
    Ok(())
}

pub(super) fn release(folder: &Path) {
    let hub = &mut *lock(&HUB);
    let (Some(holders), Some(watcher)) = (hub.holders.get_mut(folder), &mut hub.watcher) else { return };
    *holders -= 1;
    if *holders == 0 {
        hub.holders.remove(folder);
        watcher.unwatch(folder);
    }
}

fn matters(file: &Path) -> bool {
    lock(&LISTENERS).iter().any(|listener| listener.wants(file))
}

fn deliver(notice: Notice) {
    let listeners = lock(&LISTENERS).clone();
    for listener in listeners {
        listener.hear(&notice);
    }
}

fn denial(error: io::Error) -> Denial {
    match error.kind() {
        io::ErrorKind::QuotaExceeded => Denial::Limit(error.to_string()),
        _ => error.into(),
    }
}
