//! The sockets of one daemon.

use std::rc::Rc;

use hive_config::Places;

use super::daemon::Daemon;
use super::listener::{Door, Listener};
use super::token_socket;

pub struct Doors {
    pub owner: Listener,
    hook: Listener,
    token: Option<Listener>,
}

impl Doors {
    pub fn open(places: &mut Places) -> anyhow::Result<Doors> {
        Ok(Doors {
            owner: Listener::bind(&places.socket, Door::Owner, places)?,
            hook: Listener::bind(&places.hook_socket(), Door::Hook, places)?,
            token: token_socket::open(places)?,
        })
    }

    pub async fn accept_forever(&self, daemon: &Rc<Daemon>) {
        tokio::join!(
            self.owner.accept_forever(daemon),
            self.hook.accept_forever(daemon),
            token_socket::accept_forever(self.token.as_ref(), daemon),
        );
    }

    /// Replaces those that were deleted.
    pub fn listen_again(&mut self, places: &Places) -> anyhow::Result<()> {
        let own = [
            (&mut self.owner, places.socket.clone(), Door::Owner),
            (&mut self.hook, places.hook_socket(), Door::Hook),
        ];
        for (listener, path, door) in own.into_iter().filter(|(listener, ..)| !listener.is_in_place()) {
            places.create()?;
            *listener = Listener::bind(&path, door, places)?;
            tracing::warn!("{} was deleted, and is back", path.display());
        }
        if let Some((token, path)) =
            self.token.as_mut().filter(|it| !it.is_in_place()).zip(places.token_socket.as_ref())
        {
            *token = token_socket::bind(path, places)?;
        }
        Ok(())
    }
}
