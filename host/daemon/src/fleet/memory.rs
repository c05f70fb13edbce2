//! How much memory agents take. It is looked up only when a list is asked for.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::Duration;

use hive_os::process::{descendants, resident_memory};
use tokio::time::Instant;

use super::Fleet;
use crate::base::off_the_loop;

/// An interface asks for the list at every event.
const FRESH: Duration = Duration::from_secs(3);

/// In bytes, by a pane's first process, each with the time when it was read.
#[derive(Default)]
pub(super) struct Readings(RefCell<HashMap<u32, (Instant, u64)>>);

impl Fleet {
    /// By the first process of each pane that runs an agent: the resident memory of all its processes.
    pub async fn memory(&self) -> HashMap<u32, u64> {
        let readings = &self.memory.0;
        readings.borrow_mut().retain(|_, (at, _)| at.elapsed() < FRESH);
        let panes = self.panes();
        let roots =
            panes.iter().filter_map(|pane| Some(pane.state().running().and(pane.state().root())?.pid));
        let unread: Vec<u32> = roots.filter(|root| !readings.borrow().contains_key(root)).collect();
        if !unread.is_empty() {
            let read = |root| {
                (root, (Instant::now(), descendants(&[root]).into_iter().filter_map(resident_memory).sum()))
            };
            let read = off_the_loop(move || Vec::from_iter(unread.into_iter().map(read))).await;
            readings.borrow_mut().extend(read.into_iter().flatten());
        }
        readings.borrow().iter().map(|(root, (_, bytes))| (*root, *bytes)).collect()
    }
}
