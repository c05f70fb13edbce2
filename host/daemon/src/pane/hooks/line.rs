//! The connection to a hook that waits for its answer.

use std::rc::Rc;
use std::time::Duration;

use hive_agents::observe::{Errand, Hook, HookAnswer};
use hive_protocol::methods::HookReply;
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::PROVIDER_PATIENCE;
use crate::pane::Pane;

/// The hook's side.
pub trait HookEnd {
    /// False if it has left.
    async fn send(&mut self, reply: &HookReply) -> bool;
    /// Whether it says that it has printed its answer.
    async fn confirms(&mut self) -> bool;
    async fn hung_up(&self);
}

/// Dropping it lets the hook end with no answer.
pub struct Line<E> {
    pane: Rc<Pane>,
    hook: Hook,
    /// None once the hook is known to have left.
    end: Option<E>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Printed {
    Yes,
    No,
    /// The hook was sent the answer, and ended without a word.
    Perhaps,
}

impl<E: HookEnd> Line<E> {
    pub(super) fn new(pane: Rc<Pane>, hook: Hook, end: Option<E>) -> Line<E> {
        Line { pane, hook, end }
    }

    /// Tells the hook to wait this long. False if it has left.
    pub async fn hold(&mut self, longest: Duration) -> bool {
        self.send(&HookReply { output: None, wait_ms: Some(longest.as_millis() as u64) }).await
    }

    /// What the hook must print to give this answer, if the agent can take it here.
    pub async fn word(&self, answer: HookAnswer) -> Option<String> {
        self.end.as_ref()?;
        let (sender, output) = oneshot::channel();
        let encoded = Box::new(move |output| drop(sender.send(output)));
        self.pane.state().running()?.hear_hook(Errand::Encode(self.hook.clone(), answer, encoded));
        timeout(PROVIDER_PATIENCE, output).await.ok()?.ok()?
    }

    pub async fn print(mut self, output: String) -> Printed {
        self.send(&HookReply { output: Some(output), wait_ms: None }).await;
        let Some(end) = &mut self.end else { return Printed::No };
        if end.confirms().await { Printed::Yes } else { Printed::Perhaps }
    }

    /// Ends when the hook does.
    pub async fn hung_up(&self) {
        if let Some(end) = &self.end {
            end.hung_up().await;
        }
    }

    async fn send(&mut self, reply: &HookReply) -> bool {
        let Some(end) = &mut self.end else { return false };
        let is_sent = end.send(reply).await;
        self.end.take_if(|_| !is_sent);
        is_sent
    }
}
