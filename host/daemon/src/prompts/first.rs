//! The prompt that a pane is launched with.

use std::rc::Rc;

use hive_protocol::methods::{AgentStatus, Delivery, Launched};

use super::{Prompt, Typed};
use crate::pane::{Pane, PaneState};
use crate::random;

/// For a pane that was just launched with a prompt. If none waits in it, that was an argument.
pub fn receipt(pane: &Rc<Pane>) -> Launched {
    pane.update(|state| {
        if state.prompts.all.is_empty() {
            let prompt = in_argument(state);
            pane.daemon.store.note(&prompt);
            state.prompts.all.push(prompt);
        }
        let first = &state.prompts.all[0];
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

fn in_argument(state: &PaneState) -> Prompt {
    let at = state.record.created;
    Prompt {
        accepted: at,
        typed: Some(Typed { at, turns_before: 0, by_hook: false, by_argument: true }),
        result: Some(Ok(Delivery::Started)),
        ..Prompt::blank(state.record.id, random::hex())
    }
}
