//! The prompt that a pane is launched with.

use hive_protocol::methods::{AgentStatus, Delivery, Launched};
use hive_protocol::{Error, PaneId};

use super::Typed;
use crate::base::random;
use crate::pane::{Pane, Prompt};

impl Pane {
    /// For a pane that was launched with a prompt.
    pub fn receipt(&self) -> Launched {
        let state = self.state();
        state.prompts.all.first().map_or(self.id.into(), |first| {
            let note = (first.typed.is_none() && !state.can_come_to(&[AgentStatus::Idle])).then(|| {
                format!(
                    "the status of {} is unknown, so the prompt is typed only if it reports that it is idle; \
                 look at its screen, and then `hive ctl queue retry {} --force` types it anyway",
                    state.agent_or_command(),
                    first.id(),
                )
            });
            Launched { pane: self.id, prompt_id: Some(first.id()), note }
        })
    }
}

impl Prompt {
    /// It is stored before its pane is there. Without `text`, it stands for one on the agent's command line.
    pub fn first(pane: PaneId, text: Option<String>) -> Result<Prompt, Error> {
        let Some(text) = text else {
            let blank = Prompt::blank(pane, random::hex());
            let typed =
                Some(Typed { at: blank.accepted, turns_before: 0, by_hook: false, by_argument: true });
            return Ok(Prompt { typed, result: Some(Ok(Delivery::Started)), ..blank });
        };
        Prompt::new(pane, text, None)
    }
}
