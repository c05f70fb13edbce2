use std::rc::Rc;

use hive_protocol::Error;
use hive_protocol::methods::{Done, LeaseAcquire, LeaseList, LeaseRelease, PathLeases, Task, TheLease};

use super::task::live_pane;
use crate::base::invalid;
use crate::features::Handle;
use crate::features::tasks::{Board, leases, paths, wrong_status};
use crate::fleet::Caller;

impl Handle<Board> for LeaseAcquire {
    async fn handle(self, board: &Rc<Board>, _: &impl Caller) -> Result<TheLease, Error> {
        paths::check(&self.paths)?;
        if self.paths.is_empty() {
            return Err(invalid("a lease needs a path"));
        }
        let wanted = || match board.tasks.get(&self.task)? {
            task if task.status.is_finished() => Err(wrong_status(&task, "it needs no lease")),
            task => Ok(Task { paths: self.paths.clone(), ..task }),
        };
        let task = leases::check_free(board, wanted).await?;
        let pane = live_pane(&board.fleet, self.pane.as_ref())?;
        Ok(TheLease { lease: leases::acquire(board, &pane, &task.id, task.paths)? })
    }
}

impl Handle<Board> for LeaseList {
    async fn handle(self, board: &Rc<Board>, _: &impl Caller) -> Result<PathLeases, Error> {
        Ok(PathLeases { leases: board.leases.rows().clone(), truncated: false })
    }
}

impl Handle<Board> for LeaseRelease {
    async fn handle(self, board: &Rc<Board>, _: &impl Caller) -> Result<Done, Error> {
        board.leases.get(&self.id)?;
        leases::release(board, |lease| lease.id == self.id);
        Ok(Done {})
    }
}
