//! A pane's prompts as a list that people can see and change.

use std::rc::Rc;

use hive_protocol::methods::{Delivery, QueueState, QueuedPrompt};
use hive_protocol::{Code, Error};
use sha2::{Digest, Sha256};

use super::{Obstacle, Prompts, handover};
use crate::base::Store;
use crate::pane::{Halt, Offer, Pane, PaneState, Prompt, Stored, Ticket, check_prompt};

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

impl PaneState {
    pub fn queue(&self) -> Vec<QueuedPrompt> {
        let describe = |prompt: &Prompt| {
            let shown = prompt.state()?;
            let note = match &prompt.result {
                Some(Err(error)) => Some(error.message.clone()),
                _ if prompt.typed.is_none() => {
                    self.why_held().or_else(|| Some(Obstacle::to(prompt, self, self.running()?)?.to_string()))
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
        self.prompts.all.iter().filter_map(describe).collect()
    }
}

impl Pane {
    pub fn edit_prompt(self: &Rc<Self>, key: &str, text: String) -> Result<(), Error> {
        check_prompt(&text)?;
        self.update(|PaneState { prompts, .. }| {
            let index = prompts.position_at_rest(key)?;
            let edited = Prompt { text, ..prompts.all[index].clone() };
            self.context.store.put(&edited)?;
            (prompts.all[index], prompts.has_changed) = (edited, true);
            Ok(())
        })
    }

    /// It is too late for one that is being sent.
    pub fn cancel_prompt(self: &Rc<Self>, key: &str) -> Result<(), Error> {
        self.update(|PaneState { prompts, .. }| {
            let index = prompts.position_at_rest(key)?;
            self.context.store.remove(&prompts.all[index])?;
            prompts.all.remove(index);
            prompts.has_changed = true;
            Ok(())
        })
    }

    /// Waits for a stored prompt to start or to fail.
    pub async fn await_start(&self, key: &str) -> Result<Delivery, Error> {
        let taken_out = || Some(Err(Code::SendFailed.error("its prompt was taken out of the queue")));
        let result =
            self.until(None, |state| state.prompts.get(key).map_or_else(taken_out, |it| it.result.clone()));
        result.await?.expect("there is no deadline")
    }

    /// Submits a prompt that was given up on again, as a new one.
    pub async fn retry_prompt(self: &Rc<Self>, key: &str, force: bool) -> Result<Ticket, Error> {
        let prompt = self.state().prompts.get(key).filter(|prompt| prompt.result.is_some()).cloned();
        let prompt = prompt.ok_or_else(|| Code::Conflict.error("that prompt is still on its way"))?;
        let ticket =
            self.submit(Offer { force: force || prompt.force, ..Offer::queued(prompt.text, None) }).await?;
        self.cancel_prompt(key).map(|()| ticket)
    }
}

impl Prompts {
    fn position_at_rest(&self, key: &str) -> Result<usize, Error> {
        let is_at_rest = |prompt: &Prompt| prompt.state().is_some_and(|state| state != QueueState::Sending);
        let found = self.all.iter().position(|prompt| prompt.key == key && is_at_rest(prompt));
        found.ok_or_else(|| Code::Conflict.error("it is too late: that prompt is being sent"))
    }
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
pub fn carry_over(store: &Store, Stored { record, prompts, .. }: &mut Stored, is_same_session: bool) {
    store.get::<Halt>(&record.id.to_string()).filter(|_| !is_same_session).inspect(|halt| store.forget(halt));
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
