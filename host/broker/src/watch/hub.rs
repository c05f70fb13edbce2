//! The process's one watcher: the system allows each user only a few.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use notify::{Config, ErrorKind, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::Listener;
use crate::Denial;

struct Hub {
    watcher: Option<RecommendedWatcher>,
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
        none => {
            // Not metadata: a reader of a SQLite file may set the owner of its log.
            let kinds = EventKindMask::CORE.difference(EventKindMask::MODIFY_META);
            let watcher = RecommendedWatcher::new(deliver, Config::default().with_event_kinds(kinds));
            none.insert(watcher.map_err(denial)?)
        }
    };
    // Even if it is held already: this may be a new folder of the same name.
    watcher.watch(folder, RecursiveMode::NonRecursive).map_err(denial)?;
    *hub.holders.entry(folder.to_owned()).or_default() += 1;
    Ok(())
}

pub(super) fn release(folder: &Path) {
    let hub = &mut *lock(&HUB);
    let (Some(holders), Some(watcher)) = (hub.holders.get_mut(folder), &mut hub.watcher) else { return };
    *holders -= 1;
    if *holders == 0 {
        hub.holders.remove(folder);
        // The watch of a removed folder is gone already.
        let _ = watcher.unwatch(folder);
    }
}

fn deliver(event: notify::Result<Event>) {
    let event = event.ok().filter(|event| !event.need_rescan());
    let listeners = lock(&LISTENERS).clone();
    for listener in listeners {
        listener.hear(event.as_ref());
    }
}

fn denial(error: notify::Error) -> Denial {
    match error.kind {
        ErrorKind::PathNotFound => Denial::Missing,
        ErrorKind::MaxFilesWatch => Denial::Limit("the system's file watches are exhausted".into()),
        ErrorKind::Io(error) => error.into(),
        _ => Denial::Failed(error.to_string()),
    }
}
