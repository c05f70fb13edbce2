//! Keeping agents, and the rest of hive, from a worktree's files while a landing or an undo works on them.

use std::path::Path;
use std::rc::Rc;

use hive_protocol::methods::AgentStatus;
use hive_protocol::{Code, Error, PaneId};
use tokio::sync::OwnedMutexGuard;

use crate::fleet::Fleet;
use crate::pane::Pane;

/// No queued prompt goes to the worktree's panes until it is dropped.
pub struct Stillness {
    panes: Vec<Rc<Pane>>,
    _only: OwnedMutexGuard<()>,
}

impl Fleet {
    /// `root` is the top of the worktree. An agent that asks is in a turn, and does not count.
    pub fn hold_still(&self, root: &Path, asker: Option<PaneId>) -> Result<Stillness, Error> {
        let taken =
            |_| Code::Conflict.error(format!("a landing or an undo is under way in {}", root.display()));
        let _only = self.landings.of(root.to_owned()).try_lock_owned().map_err(taken)?;
        self.check_at_rest(root, asker)?;
        let panes = self.panes_in(root);
        panes.iter().for_each(|pane| pane.freeze_queue(true));
        Ok(Stillness { panes, _only })
    }

    pub fn check_at_rest(&self, root: &Path, asker: Option<PaneId>) -> Result<(), Error> {
        match self.panes_in(root).iter().find(|pane| pane.is_at_work() && Some(pane.id) != asker) {
            Some(pane) if pane.state().status() == Some(AgentStatus::Blocked) => Err(Code::AgentPaneBusy.error(format!(
                "the agent in pane {0} is in a turn there, and waits for an answer; `hive approve {0}`, or `hive stop {0}`",
                pane.id
            ))),
            Some(pane) => Err(Code::AgentPaneBusy.error(format!(
                "the agent in pane {0} is working there; wait for it, or `hive stop {0}`",
                pane.id
            ))),
            None => Ok(()),
        }
    }
}

impl Drop for Stillness {
    fn drop(&mut self) {
        self.panes.iter().for_each(|pane| pane.freeze_queue(false));
    }
}
