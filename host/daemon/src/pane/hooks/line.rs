//! The connection to a hook that waits for its answer.

use std::rc::Rc;
use std::time::Duration;

use hive_agents::observe::{Errand, Hook, HookAnswer};
use hive_protocol::frame;
use hive_protocol::methods::HookReply;
use tokio::io::AsyncWriteExt;
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::PROVIDER_PATIENCE;
use crate::pane::Pane;
use crate::server::connection::{Connection, Incoming};

/// How long a hook may take to read a frame, or to say that it has printed one.
const HOOK_PATIENCE: Duration = Duration::from_secs(10);

/// Dropping it lets the hook end with no answer.
pub struct Line {
    pane: Rc<Pane>,
    hook: Hook,
    /// None once the hook is known to have left.
    connection: Option<Connection>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Printed {
    Yes,
    No,
    /// The hook was sent the answer, and ended without a word.
    Perhaps,
}

impl Line {
    pub(super) fn new(pane: Rc<Pane>, hook: Hook, connection: Option<Connection>) -> Line {
        Line { pane, hook, connection }
    }

    /// Tells the hook to wait this long. False if it has left.
    pub async fn hold(&mut self, longest: Duration) -> bool {
        self.send(&HookReply { output: None, wait_ms: Some(longest.as_millis() as u64) }).await
    }

    /// What the hook must print to give this answer, if the agent can take it here.
    pub async fn word(&self, answer: HookAnswer) -> Option<String> {
        self.connection.as_ref()?;
        let (sender, output) = oneshot::channel();
        let encoded = Box::new(move |output| drop(sender.send(output)));
        self.pane.state().running()?.hear_hook(Errand::Encode(self.hook.clone(), answer, encoded));
        timeout(PROVIDER_PATIENCE, output).await.ok()?.ok()?
    }

    pub async fn print(mut self, output: String) -> Printed {
        self.send(&HookReply { output: Some(output), wait_ms: None }).await;
        let Some(connection) = &mut self.connection else { return Printed::No };
        match timeout(HOOK_PATIENCE, connection.reader.next()).await {
            Ok(Incoming::Frame(_)) => Printed::Yes,
            _ => Printed::Perhaps,
        }
    }

    /// Ends when the hook does.
    pub async fn hung_up(&self) {
        if let Some(connection) = &self.connection {
            connection.hung_up().await;
        }
    }

    async fn send(&mut self, reply: &HookReply) -> bool {
        let Some(connection) = &mut self.connection else { return false };
        let frame = frame::encode(reply);
        let is_sent = frame.len() <= frame::MAX_BYTES
            && matches!(timeout(HOOK_PATIENCE, connection.writer.write_all(&frame)).await, Ok(Ok(())));
        self.connection.take_if(|_| !is_sent);
        is_sent
    }
}
