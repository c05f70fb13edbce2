//! Who is behind a request, as the kernel tells it.

use hive_os::process;
use hive_protocol::PaneId;
use hive_protocol::methods::Origin;

use super::connection::Call;
use super::listener::Door;
use crate::base::surroundings::{Environment, own_environment};
use crate::fleet::limits::lineage_under;

impl Call<'_> {
    /// The variables of the process that calls. A stranger's, which may be in a container, are never taken.
    pub fn own_environment(&self) -> Option<Environment> {
        self.peer()
            .filter(|_| self.door == Door::Owner)
            .map(process::environment)
            .filter(|env| !env.is_empty())
    }

    /// What the request gives. Else hive's own commands mean theirs, and other clients the daemon's, as UHP has it.
    pub fn environment(&self, given: Option<Environment>) -> Environment {
        given.or_else(|| self.commands_environment()).unwrap_or_else(own_environment)
    }

    /// None unless the caller is a command of hive's.
    pub fn commands_environment(&self) -> Option<Environment> {
        let program = process::facts(self.peer()?)?.executable?;
        self.own_environment().filter(|_| program.file_name() == self.daemon.program.path.file_name())
    }

    /// Fills in the environment. An agent that calls is the parent, whatever it says.
    pub fn complete(&self, origin: Origin) -> Origin {
        let agent = self.pane().filter(|pane| lineage_under(self.daemon, Some(*pane)).is_some());
        Origin { env: Some(self.environment(origin.env)), parent: agent.or(origin.parent), ..origin }
    }

    /// The pane that the caller runs in. One that has left its parents still has that pane's variables.
    pub fn pane(&self) -> Option<PaneId> {
        let (peer, panes) = (self.peer()?, self.daemon.panes());
        let held_by = |pid: u32| {
            panes.iter().find(|pane| pane.state().hello.as_ref().is_some_and(|it| it.holder_pid == pid))
        };
        process::ancestors(peer)
            .into_iter()
            .find_map(held_by)
            .map(|pane| pane.id)
            .or_else(|| self.daemon.pane_of(&process::environment(peer)))
    }
}
