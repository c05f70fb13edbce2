//! The stored process of a pane's holder.

use hive_broker::process;
use hive_protocol::PaneId;
use serde::{Deserialize, Serialize};

use crate::base::record;
use crate::base::{Record, Store};

/// How a holder is found without its socket.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct HolderProcess {
    pane: PaneId,
    pub pid: u32,
    start_marker: String,
}

record!(HolderProcess, "holder", |it| it.pane, observed);

impl HolderProcess {
    pub(super) fn note(store: &Store, pane: PaneId, pid: u32) {
        let found = process::facts(pid).map(|it| HolderProcess { pane, pid, start_marker: it.start_marker });
        found.filter(|found| store.get(&found.key()).as_ref() != Some(found)).inspect(|it| store.note(it));
    }

    pub(super) fn forget(store: &Store, pane: PaneId) {
        store.forget(&HolderProcess { pane, pid: 0, start_marker: String::new() });
    }

    pub fn lives(&self) -> bool {
        process::facts(self.pid).is_some_and(|it| it.start_marker == self.start_marker)
    }
}
