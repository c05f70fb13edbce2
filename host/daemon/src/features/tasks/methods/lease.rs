use hive_protocol::methods::{Done, LeaseAcquire, LeaseList, LeaseRelease, PathLeases, TheLease};
use hive_protocol::{Code, Error};

use super::task::live_pane;
use crate::base::fit::Room;
use crate::features::tasks::{leases, paths, wrong_status};
use crate::server::connection::Call;
use crate::server::methods::Serve;

impl Serve for LeaseAcquire {
    async fn serve(self, call: &Call<'_>) -> Result<TheLease, Error> {
        paths::check(&self.paths)?;
        if self.paths.is_empty() {
            return Err(Code::InvalidRequest.error("a lease needs a path"));
        }
        let task = call.daemon.tasks.tasks.get(&self.task)?;
        if task.status.is_finished() {
            return Err(wrong_status(&task, "it needs no lease"));
        }
        Ok(TheLease { lease: leases::acquire(&live_pane(call, self.pane.as_ref())?, &task, self.paths)? })
    }
}

impl Serve for LeaseList {
    async fn serve(self, call: &Call<'_>) -> Result<PathLeases, Error> {
        let mut room = Room::of_frame();
        let leases = room.keep(call.daemon.tasks.leases.rows().iter().cloned());
        Ok(PathLeases { leases, truncated: room.is_exceeded })
    }
}

impl Serve for LeaseRelease {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        call.daemon.tasks.leases.get(&self.id)?;
        leases::release(call.daemon, |lease| lease.id == self.id);
        Ok(Done {})
    }
}
