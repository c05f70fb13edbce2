//! Whoever asks for something, as far as an operation needs to know.

use hive_protocol::methods::{Origin, PaneLaunch};
use hive_protocol::registry::Contract;
use hive_protocol::{Error, Method};

use crate::base::{Environment, own_environment};

pub trait Caller {
    /// What the request gives. Else hive's own commands mean theirs, and other clients the daemon's, as UHP has it.
    fn environment(&self, given: Option<Environment>) -> Environment;
    /// Fills in the environment. An agent that calls is the parent, whatever it says.
    fn complete(&self, origin: Origin) -> Origin;
    /// Fails unless it may call this other method too.
    fn authorize(&self, contract: &Contract) -> Result<(), Error>;
    /// Waits for something that may be given up when the caller leaves.
    async fn while_connected<T>(&self, wait: impl Future<Output = Result<T, Error>>) -> Result<T, Error>;
    /// Waits to make a change that stands even if the caller leaves, but not past its authority.
    async fn while_authorized<T>(&self, wait: impl Future<Output = Result<T, Error>>) -> Result<T, Error>;

    /// An environment chooses the programs that Git runs, so it is the caller's only if that may run any.
    fn git_environment(&self, given: Option<Environment>) -> Environment {
        self.authorize(&PaneLaunch::CONTRACT).map_or_else(|_| own_environment(), |()| self.environment(given))
    }
}

/// For work that was asked for earlier, by a caller who was entitled to it.
pub struct Unattended;

impl Caller for Unattended {
    fn environment(&self, given: Option<Environment>) -> Environment {
        given.unwrap_or_else(own_environment)
    }

    fn complete(&self, origin: Origin) -> Origin {
        origin
    }

    fn authorize(&self, _: &Contract) -> Result<(), Error> {
        Ok(())
    }

    async fn while_connected<T>(&self, wait: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        wait.await
    }

    async fn while_authorized<T>(&self, wait: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        wait.await
    }
}
