//! The prompt that a pane is launched with.

use hive_protocol::PaneId;
use hive_protocol::methods::{AgentStatus, Delivery, Launched};

use super::{Prompt, Typed};
use crate::base::random;
use crate::now;
use crate::pane::Pane;

/// For a pane that was launched with a prompt.
pub fn receipt(pane: &Pane) -> Launched {
    let state = pane.state();
    state.prompts.all.first().map_or(pane.id.into(), |first| {
        let note = (first.typed.is_none() && !state.can_come_to(&[AgentStatus::Idle])).then(|| {
            format!(
                "the status of {} is unknown, so the prompt is typed only if it reports that it is idle; \
                 look at its screen, and then `hive ctl queue retry {} --force` types it anyway",
                state.agent_or_command(),
                first.id(),
            )
        });
        Launched { pane: pane.id, prompt_id: Some(first.id()), note }
    })
}

/// Stands for a prompt that goes on the agent's command line.
pub fn in_argument(pane: PaneId) -> Prompt {
    let at = now();
    Prompt {
        accepted: at,
        typed: Some(Typed { at, turns_before: 0, by_hook: false, by_argument: true }),
        result: Some(Ok(Delivery::Started)),
        ..Prompt::blank(pane, random::hex())
    }
}
