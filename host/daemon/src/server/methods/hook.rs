//! Taking in a hook, if it comes from the pane's own agent.

use std::time::Duration;

use hive_broker::process;
use hive_catalog::Registry;
use hive_core::Millis;
use hive_core::identity::Clues;
use hive_protocol::methods::{AgentHook, HookReply};
use hive_protocol::{Code, Error, frame};
use tokio::io::AsyncWriteExt;
use tokio::time::timeout;

use crate::base::now;
use crate::pane::PaneState;
use crate::pane::hooks::{self, HookEnd};
use crate::server::connection::{Call, Connection, Incoming};
use crate::server::dispatch::Serve;
use crate::server::listener::Door;

/// Between an agent and its hook there is a shell or two.
const MOST_BETWEEN: usize = 16;
/// How long a hook may take to read a frame, or to say that it has printed one.
const HOOK_PATIENCE: Duration = Duration::from_secs(10);

impl Serve for AgentHook {
    async fn serve(mut self, call: &Call<'_>) -> Result<HookReply, Error> {
        if call.door == Door::Hook {
            self.ancestry = call.peer().map(hive_os::process::ancestors).unwrap_or_default();
        }
        let pane = call.fleet.find(&self.pane.into())?;
        pane.until_greeted().await;
        let registry = call.fleet.agents.at(&pane.state().record().cwd);
        let is_own = |state: &PaneState| {
            state.running().and_then(|it| it.pid).is_some_and(|pid| leads_to(pid, &self.ancestry, &registry))
        };
        if !is_own(&pane.state()) {
            // An agent can fire a hook before it has drawn anything, and so before it is recognised.
            pane.recognise();
        }
        if !is_own(&pane.state()) {
            return Err(Code::Forbidden.error(format!("the hook is not from the agent of pane {}", pane.id)));
        }
        let heard = pane.hear_hook(self.event, self.payload.into_bytes(), Millis(self.at).min(now()));
        let Some(heard) = heard else { return Ok(HookReply::default()) };
        call.after_reply(|connection| hooks::answer(heard, connection));
        Ok(HookReply { output: None, wait_ms: Some(hooks::PROVIDER_PATIENCE.as_millis() as u64) })
    }
}

impl HookEnd for Connection {
    async fn send(&mut self, reply: &HookReply) -> bool {
        let frame = frame::encode(reply);
        frame.len() <= frame::MAX_BYTES
            && matches!(timeout(HOOK_PATIENCE, self.writer.write_all(&frame)).await, Ok(Ok(())))
    }

    async fn confirms(&mut self) -> bool {
        matches!(timeout(HOOK_PATIENCE, self.reader.next()).await, Ok(Incoming::Frame(_)))
    }

    async fn hung_up(&self) {
        Connection::hung_up(self).await;
    }
}

/// A pane's variables are inherited by other agents that its own starts, so they prove nothing.
fn leads_to(agent: u32, ancestry: &[u32], registry: &Registry) -> bool {
    let is_no_agent = |process| {
        let clues = Clues { given: None, processes: &[process], command: &[], screen: None, previous: None };
        registry.recognizer().identify(clues).is_none()
    };
    let between = ancestry.iter().take(MOST_BETWEEN).position(|pid| *pid == agent);
    between.is_some_and(|count| {
        ancestry[..count].iter().all(|pid| process::facts(*pid).is_some_and(is_no_agent))
    })
}
