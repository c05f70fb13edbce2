//! A pane's prompts as a list that people can see and change.

use std::rc::Rc;

use hive_protocol::methods::{Delivery, QueueState, QueuedPrompt};
use hive_protocol::{Code, Error};
use sha2::{Digest, Sha256};

use super::submit::admit;
use super::{Obstacle, Prompt, Prompts, check_text, handover};
use crate::base::random;
use crate::base::store::Store;
use crate::pane::{Pane, PaneState};

impl Prompt {
    /// Short enough to type, which a key is not.
    pub fn id(&self) -> String {
        let digest = Sha256::digest(&self.key);
        format!("{}-{:08x}", self.pane, u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]))
    }

    /// None once only its receipt is left.
    pub fn state(&self) -> Option<QueueState> {
        match (&self.result, self.typed) {
            (None, None) => Some(QueueState::Waiting),
            (None, Some(_)) => Some(QueueState::Sending),
            _ if self.text.is_empty() => None,
            (Some(_), Some(_)) => Some(QueueState::InDoubt),
            (Some(_), None) => Some(QueueState::Failed),
        }
    }
}

/// Stores a prompt whatever the agent is doing, and gives its key. It goes once nothing is in its way.
pub fn enqueue(pane: &Rc<Pane>, text: String) -> Result<String, Error> {
    let key = random::hex();
    enqueue_once(pane, text, key.clone()).map(|()| key)
}

/// As [`enqueue`]. A key that the pane has had lately changes nothing.
pub fn enqueue_once(pane: &Rc<Pane>, text: String, key: String) -> Result<(), Error> {
    admit(pane, Prompt::new(pane.id, text, Some(key))?)
}

pub fn list(state: &PaneState) -> Vec<QueuedPrompt> {
    let describe = |prompt: &Prompt| {
        let shown = prompt.state()?;
        let note = match &prompt.result {
            Some(Err(error)) => Some(error.message.clone()),
            _ if prompt.typed.is_none() => {
                state.running().and_then(|it| Obstacle::to(prompt, state, it)).map(|it| it.to_string())
            }
            _ => None,
        };
        Some(QueuedPrompt {
            state: shown,
            id: prompt.id(),
            pane: prompt.pane,
            text: prompt.text.clone(),
            cut: false,
            created_ms: prompt.accepted.0,
            note,
        })
    };
    state.prompts.all.iter().filter_map(describe).collect()
}

/// Gives the new prompt's key.
pub fn retry(pane: &Rc<Pane>, key: &str, force: bool) -> Result<String, Error> {
    let prompt = pane.state().prompts.get(key).filter(|prompt| prompt.result.is_some()).cloned();
    let prompt = prompt.ok_or_else(|| Code::Conflict.error("that prompt is still on its way"))?;
    let again = Prompt { force: force || prompt.force, ..Prompt::new(pane.id, prompt.text, None)? };
    let new_key = again.key.clone();
    admit(pane, again)?;
    pane.update(|state| state.prompts.cancel(&pane.daemon.store, key))?;
    Ok(new_key)
}

/// A prompt in doubt that turns up in the journal has started after all.
pub(super) fn resolve_doubts(store: &Store, state: &mut PaneState) {
    let Some(resident) = &state.resident else { return };
    for prompt in &mut state.prompts.all {
        if prompt.state() == Some(QueueState::InDoubt) && handover::is_journalled(resident, prompt) {
            (prompt.text, prompt.result) = (String::new(), Some(Ok(Delivery::Started)));
            store.note(prompt);
            state.prompts.has_changed = true;
        }
    }
}

/// What a restarted pane keeps. Prompts that cannot go on their way are listed, so that none is lost unseen.
pub fn carry_over(store: &Store, prompts: &mut Vec<Prompt>, is_same_session: bool) {
    prompts.retain(|prompt| prompt.state().is_some() || prompt.reply.is_some());
    for prompt in prompts.iter_mut().filter(|prompt| prompt.reply.is_some() && !prompt.is_past) {
        prompt.is_past = true;
        store.note(prompt);
    }
    for prompt in prompts.iter_mut().filter(|prompt| prompt.result.is_none()) {
        let why = match prompt.typed {
            Some(_) => "the pane went down while the prompt was being sent; look before you send it again",
            None if is_same_session => continue,
            None => "the prompt did not start: the session that it was meant for did not come back",
        };
        prompt.result = Some(Err(Code::AgentNotRunning.error(why)));
        store.note(prompt);
    }
}

impl Prompts {
    pub fn edit(&mut self, store: &Store, key: &str, text: String) -> Result<(), Error> {
        check_text(&text)?;
        let index = self.position_at_rest(key)?;
        let edited = Prompt { text, ..self.all[index].clone() };
        store.put(&edited)?;
        (self.all[index], self.has_changed) = (edited, true);
        Ok(())
    }

    pub fn cancel(&mut self, store: &Store, key: &str) -> Result<(), Error> {
        let index = self.position_at_rest(key)?;
        store.remove(&self.all[index])?;
        self.all.remove(index);
        self.has_changed = true;
        Ok(())
    }

    fn position_at_rest(&self, key: &str) -> Result<usize, Error> {
        let is_at_rest = |prompt: &Prompt| prompt.state().is_some_and(|state| state != QueueState::Sending);
        let found = self.all.iter().position(|prompt| prompt.key == key && is_at_rest(prompt));
        found.ok_or_else(|| Code::Conflict.error("it is too late: that prompt is being sent"))
    }
}
