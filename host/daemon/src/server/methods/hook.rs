//! Taking in a hook, if it comes from the pane's own agent.

use hive_broker::process;
use hive_catalog::Registry;
use hive_core::Millis;
use hive_core::identity::Clues;
use hive_protocol::methods::{AgentHook, HookReply};
use hive_protocol::{Code, Error};

use super::Serve;
use crate::now;
use crate::pane::{PaneState, hooks};
use crate::server::connection::Call;
use crate::server::listener::Door;

/// Between an agent and its hook there is a shell or two.
const MOST_BETWEEN: usize = 16;

impl Serve for AgentHook {
    async fn serve(mut self, call: &Call<'_>) -> Result<HookReply, Error> {
        if call.door == Door::Hook {
            self.ancestry = call.peer().map(hive_os::process::ancestors).unwrap_or_default();
        }
        let pane = call.daemon.find(&self.pane.into())?;
        pane.until_greeted().await;
        let registry = call.daemon.registry_in(&pane.state().record.cwd);
        let is_own = |state: &PaneState| {
            state.running().and_then(|it| it.pid).is_some_and(|pid| leads_to(pid, &self.ancestry, &registry))
        };
        if !is_own(&pane.state()) {
            // An agent can fire a hook before it has drawn anything, and so before it is recognised.
            pane.update(|state| state.recognise(&pane));
        }
        if !is_own(&pane.state()) {
            return Err(Code::Forbidden.error(format!("the hook is not from the agent of pane {}", pane.id)));
        }
        Ok(hooks::take(call, &pane, self.event, self.payload.into_bytes(), Millis(self.at).min(now())))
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
