//! Prompts on their way into an agent: stored first, typed once, and confirmed by the turn they start.

mod command;
mod courier;
mod obstacle;
pub mod reply;
pub mod send;

use std::rc::Rc;
use std::time::Duration;

use hive_core::Millis;
use hive_protocol::methods::Delivery;
use hive_protocol::{Code, Error, PaneId};
pub use obstacle::Obstacle;
use serde::{Deserialize, Serialize};
use tokio::task::spawn_local;

use crate::pane::{Pane, PaneState};
use crate::store::{Record, Store};
use crate::{now, random};

pub const MAX_BYTES: usize = 256 * 1024;
pub const MAX_PENDING: usize = 100;
pub const MAX_KEY_BYTES: usize = 128;
/// Ended prompts are kept, without their text, to answer a repeated request.
const KEPT_RECEIPTS: usize = 16;
const DEFAULT_PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Prompt {
    pub pane: PaneId,
    /// Unique within its pane.
    pub key: String,
    pub text: String,
    pub accepted: Millis,
    /// How long its turn may take to start once it is entered.
    pub patience: Duration,
    pub typed: Option<Typed>,
    pub result: Option<Result<Delivery, Error>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Typed {
    pub at: Millis,
    /// How many turns the agent had started by then.
    pub turns_before: u64,
}

/// The prompts of one pane, oldest first.
pub struct Prompts {
    all: Vec<Prompt>,
    has_courier: bool,
    /// The key of the last slash command that got its Enter.
    entered_command: Option<String>,
    /// A prompt is between its paste and its Enter, so any other key would become part of it.
    pub is_typing: bool,
    /// The last text was meant for an agent, and so is the next: a shell in its place must not get it.
    pub expects_agent: bool,
}

impl Record for Prompt {
    const KIND: &'static str = "prompt";

    fn key(&self) -> String {
        format!("{}/{}", self.pane, self.key)
    }
}

impl Prompt {
    pub fn new(pane: PaneId, text: String, key: Option<String>) -> Result<Prompt, Error> {
        check_text(&text)?;
        if key.as_ref().is_some_and(|key| key.is_empty() || key.len() > MAX_KEY_BYTES) {
            return Err(
                Code::InvalidRequest.error(format!("an idempotency key has 1 to {MAX_KEY_BYTES} bytes"))
            );
        }
        let key = key.unwrap_or_else(random::hex);
        Ok(Prompt { pane, key, text, accepted: now(), patience: DEFAULT_PATIENCE, typed: None, result: None })
    }

    /// Such as `/clear`, which the agent handles without a turn.
    fn is_command(&self) -> bool {
        let word = self.text.split_whitespace().next().unwrap_or_default();
        word.strip_prefix('/').is_some_and(|name| !name.contains('/'))
    }
}

pub fn check_text(text: &str) -> Result<(), Error> {
    if text.len() > MAX_BYTES {
        return Err(Code::InputTooLarge.error(format!("a prompt is {} KiB at most", MAX_BYTES / 1024)));
    }
    if hive_term::keys::clean(text).trim().is_empty() {
        return Err(Code::InvalidRequest.error("the prompt is empty"));
    }
    Ok(())
}

impl Prompts {
    pub fn new(all: Vec<Prompt>) -> Prompts {
        let expects_agent = all.last().is_some_and(|prompt| prompt.result != Some(Ok(Delivery::Entered)));
        Prompts { all, has_courier: false, entered_command: None, is_typing: false, expects_agent }
    }

    pub fn all(&self) -> &[Prompt] {
        &self.all
    }

    /// Those whose turn has yet to start.
    pub fn pending(&self) -> impl Iterator<Item = &Prompt> {
        self.all.iter().filter(|prompt| prompt.result.is_none())
    }

    pub fn latest(&self) -> Option<&Prompt> {
        self.all.last()
    }

    pub fn get(&self, key: &str) -> Option<&Prompt> {
        self.all.iter().find(|prompt| prompt.key == key)
    }

    fn push(&mut self, store: &Store, prompt: Prompt) -> Result<(), Error> {
        if self.pending().count() >= MAX_PENDING {
            return Err(Code::LimitExceeded.error(format!("{MAX_PENDING} prompts wait in this pane already")));
        }
        store.put(&prompt)?;
        self.expects_agent = !prompt.is_command();
        self.all.push(prompt);
        Ok(())
    }

    /// Stores that typing begins. If that fails, nothing may be typed, or a crash could repeat it.
    fn begin(&mut self, store: &Store, key: &str, typed: Typed) -> Result<(), Error> {
        let prompt = self.all.iter_mut().find(|prompt| prompt.key == key && prompt.result.is_none());
        let prompt = prompt.ok_or_else(|| Code::SendFailed.error("the prompt was withdrawn"))?;
        prompt.typed = Some(typed);
        self.is_typing = true;
        Ok(store.put(prompt)?)
    }

    fn conclude(&mut self, store: &Store, key: &str, result: Result<Delivery, Error>) {
        if let Some(prompt) = self.all.iter_mut().find(|prompt| prompt.key == key && prompt.result.is_none())
        {
            (prompt.text, prompt.result) = (String::new(), Some(result));
            store.note(prompt);
        }
        if self.all.get(KEPT_RECEIPTS).is_some_and(|prompt| prompt.result.is_some()) {
            store.forget(&self.all.remove(0));
        }
    }

    /// Fails all that are pending, so that none reaches whatever runs in the pane next.
    pub fn abandon(&mut self, store: &Store, why: &str) {
        for key in self.pending().map(|prompt| prompt.key.clone()).collect::<Vec<_>>() {
            // Leaving is what some commands are for.
            let result = match self.entered_command.as_ref() == Some(&key) {
                true => Ok(Delivery::Entered),
                false => Err(Code::AgentNotRunning.error(format!("the prompt did not start: {why}"))),
            };
            self.conclude(store, &key, result);
        }
    }

    pub fn forget(&mut self, store: &Store) {
        self.is_typing = false;
        self.all.drain(..).for_each(|prompt| store.forget(&prompt));
    }
}

/// Sees to it that a pane with pending prompts has a courier.
pub fn attend(pane: &Rc<Pane>, state: &mut PaneState) {
    if !state.prompts.has_courier && state.prompts.pending().next().is_some() {
        state.prompts.has_courier = true;
        spawn_local(courier::deliver_pending(pane.clone()));
    }
}
