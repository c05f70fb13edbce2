//! Who is behind a request, as the kernel tells it.

use std::rc::Rc;

use hive_os::process;
use hive_protocol::methods::Origin;
use hive_protocol::registry::Contract;
use hive_protocol::{Code, Error, PaneId};
use serde_json::Map;

use super::connection::Call;
use super::listener::Door;
use crate::base::{Environment, own_environment};
use crate::fleet::limits::lineage_under;
use crate::fleet::{Caller, NewPane};
use crate::pane::Pane;

impl Call<'_> {
    /// The variables of the process that calls. A stranger's, which may be in a container, are never taken.
    pub fn own_environment(&self) -> Option<Environment> {
        self.peer()
            .filter(|_| self.door == Door::Owner)
            .map(process::environment)
            .filter(|env| !env.is_empty())
    }

    /// With the caller's environment, unless it has one, and within the caller's limits.
    pub async fn launch(&self, new: NewPane) -> Result<Rc<Pane>, Error> {
        self.fleet.launch(NewPane { origin: self.complete(new.origin), ..new }).await
    }

    /// None unless the caller is a command of hive's.
    pub fn commands_environment(&self) -> Option<Environment> {
        let program = process::facts(self.peer()?)?.executable?;
        self.own_environment().filter(|_| program.file_name() == self.fleet.program.path.file_name())
    }

    /// The pane that the caller runs in. One that has left its parents still has that pane's variables.
    pub fn pane(&self) -> Option<PaneId> {
        let (peer, panes) = (self.peer()?, self.fleet.panes());
        let held_by =
            |pid: u32| panes.iter().find(|pane| pane.state().hello().is_some_and(|it| it.holder_pid == pid));
        process::ancestors(peer)
            .into_iter()
            .find_map(held_by)
            .map(|pane| pane.id)
            .or_else(|| self.fleet.pane_of(&process::environment(peer)))
    }
}

impl Caller for Call<'_> {
    fn environment(&self, given: Option<Environment>) -> Environment {
        given.or_else(|| self.commands_environment()).unwrap_or_else(own_environment)
    }

    fn complete(&self, origin: Origin) -> Origin {
        let agent = self.pane().filter(|pane| lineage_under(self.fleet, Some(*pane)).is_some());
        Origin { env: Some(self.environment(origin.env)), parent: agent.or(origin.parent), ..origin }
    }

    fn authorize(&self, contract: &Contract) -> Result<(), Error> {
        self.token
            .iter()
            .try_for_each(|token| token.authorize(self.fleet, self.door, contract, &mut Map::new()))
    }

    async fn while_connected<T>(&self, wait: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        self.move_among_waits();
        tokio::select! {
            biased;
            result = wait => result,
            () = self.connection.hung_up() => Err(Code::Unavailable.error("the client disconnected")),
        }
    }

    async fn while_authorized<T>(&self, wait: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        self.move_among_waits();
        let Some(token) = &self.token else { return wait.await };
        tokio::select! {
            biased;
            () = token.ended() => Err(Code::Forbidden.error("the token expired or was revoked")),
            result = wait => result,
        }
    }
}
