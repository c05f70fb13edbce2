//! What agents did to the files: shown, counted and taken back.

mod listing;
mod tally;
pub mod undo;

use std::path::Path;
use std::rc::Rc;

use hive_protocol::PaneId;
use hive_protocol::methods::Landed;
use tokio::task::spawn_local;

use crate::fleet::{Attendant, Fleet};
use crate::pane::Pane;

pub struct Turns {
    fleet: Rc<Fleet>,
    tallies: tally::Tallies,
}

impl Turns {
    pub fn new(fleet: &Rc<Fleet>) -> Turns {
        Turns { fleet: fleet.clone(), tallies: tally::Tallies::default() }
    }
}

impl Attendant for Turns {
    fn opened(self: Rc<Self>, pane: &Rc<Pane>) {
        let pane = pane.clone();
        spawn_local(async move {
            if let Err(error) = undo::resume(&self, &pane).await {
                tracing::warn!("finishing the undo of pane {}: {:?}", pane.id, error.code);
            }
            tally::follow(self, pane).await;
        });
    }

    fn closed(&self, pane: PaneId) {
        undo::forget(&self.fleet, pane);
        tally::forget(self, pane);
    }

    fn landed(self: Rc<Self>, root: &Path, _: &Landed) {
        tally::count_again(&self, root);
    }
}
