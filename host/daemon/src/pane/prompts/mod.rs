//! Prompts on their way into an agent: stored first, typed or handed to a hook once, and confirmed by what
//! the agent does next.

mod answers;
mod command;
mod courier;
mod first;
mod halt;
pub(super) mod handover;
pub(super) mod input_box;
mod moving;
mod obstacle;
mod queue;
mod reply;
mod submit;

use std::rc::Rc;
use std::time::Duration;

use hive_catalog::manifest::{PromptKeys, is_slash_command};
use hive_core::Millis;
use hive_protocol::methods::{Delivery, QueueState};
use hive_protocol::{Code, Error, Event, PaneId};
use serde::{Deserialize, Serialize};

pub use self::answers::turn_of;
pub use self::halt::Halt;
pub(super) use self::moving::handed_over;
pub use self::obstacle::Obstacle;
pub use self::queue::carry_over;
pub use self::submit::{Offer, Policy, Ticket};
use super::{Pane, PaneState};
use crate::base::{Chore, Store, invalid, now, random, record};

/// Limit on prompts: bytes of a prompt or a draft. A longer one is refused.
pub const MAX_BYTES: usize = 256 * 1024;
/// Limit on prompts: prompts that wait in a pane. More are refused.
pub const MAX_PENDING: usize = 100;
/// Limit on prompts: bytes of an idempotency key. A longer one is refused.
pub const MAX_KEY_BYTES: usize = 128;
/// Limit on prompts: started prompts that a pane remembers, with their replies and keys. The oldest go.
///
/// Prompts that started are kept, without their text, for their replies and to answer a repeated request.
const KEPT_RECEIPTS: usize = 256;
/// Limit on prompts: bytes of the replies that a pane keeps for `read --prompt`. The oldest go.
const KEPT_REPLY_BYTES: usize = 4 << 20;
/// Limit on prompts: prompts of a pane that failed or are in doubt. The oldest go.
///
/// The others are kept whole, to be retried.
const KEPT_FAILURES: usize = MAX_PENDING;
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
    /// It is typed although the agent's status is unknown.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub force: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reply: Option<reply::Ending>,
    /// It went to a process that has been replaced since, and is kept only for its reply.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_past: bool,
    /// A person or a script sent it, and no agent or schedule.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_personal: bool,
    /// It passes a halt.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    goes_first: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Typed {
    pub at: Millis,
    /// How many turns the agent had started by then.
    pub turns_before: u64,
    /// It went to the agent's stop hook, not to its terminal.
    #[serde(default)]
    pub by_hook: bool,
    /// It was on the agent's command line.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_argument: bool,
}

/// The prompts of one pane, oldest first.
pub struct Prompts {
    all: Vec<Prompt>,
    halt: Option<Halt>,
    /// They are about to move to another pane.
    is_frozen: bool,
    courier: Option<Chore>,
    /// Subscribers have yet to hear of it.
    has_changed: bool,
    /// The key of the last slash command that got its Enter.
    entered_command: Option<String>,
    /// The key of the last prompt whose leftover text hive tried to take out of the input box.
    swept: Option<String>,
    answered: answers::Progress,
    /// A prompt is between its paste and its Enter, so any other key would become part of it.
    pub(super) is_typing: bool,
    /// The last text was meant for an agent, and so is the next: a shell in its place must not get it.
    pub(super) expects_agent: bool,
}

record!(Prompt, "prompt", |it| format!("{}/{}", it.pane, it.key));

impl Prompt {
    fn new(pane: PaneId, text: String, key: Option<String>) -> Result<Prompt, Error> {
        check_prompt(&text)?;
        if key.as_ref().is_some_and(|key| key.is_empty() || key.len() > MAX_KEY_BYTES) {
            return Err(invalid(format!("an idempotency key has 1 to {MAX_KEY_BYTES} bytes")));
        }
        let key = key.unwrap_or_else(random::hex);
        Ok(Prompt { text, ..Prompt::blank(pane, key) })
    }

    fn blank(pane: PaneId, key: String) -> Prompt {
        Prompt {
            pane,
            key,
            text: String::new(),
            accepted: now(),
            patience: DEFAULT_PATIENCE,
            typed: None,
            result: None,
            force: false,
            reply: None,
            is_past: false,
            is_personal: false,
            goes_first: false,
        }
    }

    fn is_handed(&self) -> bool {
        self.typed.is_some_and(|typed| typed.by_hook)
    }

    /// Whether this is `earlier`, with the same text and on the same route.
    fn is_as(&self, earlier: &Prompt) -> bool {
        self.key == earlier.key && self.is_handed() == earlier.is_handed() && self.text == earlier.text
    }

    /// Such as `/clear`, which the agent handles without a turn.
    fn is_command(&self) -> bool {
        is_slash_command(&self.text)
    }

    /// What must go before its text, lest the agent run it or act on it.
    fn guard<'a>(&self, keys: &'a PromptKeys) -> &'a str {
        if self.is_command() { "" } else { keys.guard(&hive_term::keys::clean(&self.text)) }
    }
}

pub fn check_prompt(text: &str) -> Result<(), Error> {
    if text.len() > MAX_BYTES {
        return Err(Code::InputTooLarge.error(format!("a prompt is {} KiB at most", MAX_BYTES / 1024)));
    }
    if hive_term::keys::clean(text).trim().is_empty() {
        return Err(invalid("the prompt is empty"));
    }
    Ok(())
}

impl Prompts {
    pub(super) fn new(all: Vec<Prompt>, halt: Option<Halt>) -> Prompts {
        let expects_agent =
            all.iter().rfind(|it| !it.is_past).is_some_and(|it| it.result != Some(Ok(Delivery::Entered)));
        Prompts {
            all,
            halt,
            is_frozen: false,
            courier: None,
            has_changed: false,
            entered_command: None,
            swept: None,
            answered: None,
            is_typing: false,
            expects_agent,
        }
    }

    pub fn all(&self) -> &[Prompt] {
        &self.all
    }

    /// Those whose turn has yet to start.
    pub fn pending(&self) -> impl Iterator<Item = &Prompt> {
        self.all.iter().filter(|prompt| prompt.result.is_none())
    }

    /// The one whose turn it is, unless the queue holds.
    pub(in crate::pane) fn due(&self) -> Option<&Prompt> {
        self.pending().next().filter(|next| {
            next.typed.is_some() || (!self.is_frozen && (next.goes_first || self.holding().is_none()))
        })
    }

    pub fn latest(&self) -> Option<&Prompt> {
        self.all.iter().rfind(|prompt| !prompt.is_past)
    }

    pub fn get(&self, key: &str) -> Option<&Prompt> {
        self.all.iter().find(|prompt| prompt.key == key)
    }

    pub fn by_id(&self, id: &str) -> Option<&Prompt> {
        self.all.iter().rfind(|prompt| prompt.id() == id)
    }

    /// Puts a prompt, new or waiting, before all that wait.
    fn put_first(&mut self, store: &Store, prompt: Prompt) -> Result<(), Error> {
        let moves = |it: &Prompt| it.state() == Some(QueueState::Waiting);
        let others = self.all.iter().filter(|it| moves(it) && it.key != prompt.key).cloned();
        let waiting: Vec<_> =
            [Prompt { goes_first: true, ..prompt.clone() }].into_iter().chain(others).collect();
        store.put_last(&waiting)?;
        self.all.retain(|it| !moves(it));
        self.all.extend(waiting);
        self.has_changed = true;
        Ok(())
    }

    fn push(&mut self, store: &Store, prompt: Prompt) -> Result<(), Error> {
        if self.pending().count() >= MAX_PENDING {
            return Err(Code::LimitExceeded.error(format!("{MAX_PENDING} prompts wait in this pane already")));
        }
        store.put(&prompt)?;
        self.expects_agent = !prompt.is_command();
        self.all.push(prompt);
        self.has_changed = true;
        Ok(())
    }

    /// Stores that sending begins. If that fails, nothing may be sent, or a crash could repeat it.
    fn begin(&mut self, store: &Store, key: &str, typed: Typed) -> Result<(), Error> {
        let prompt =
            self.pending_mut(key).ok_or_else(|| Code::SendFailed.error("the prompt was withdrawn"))?;
        store.put(&Prompt { typed: Some(typed), ..prompt.clone() })?;
        prompt.typed = Some(typed);
        (self.is_typing, self.has_changed) = (!typed.by_hook, true);
        Ok(())
    }

    /// Undoes [`Prompts::begin`], when it is certain that nothing went out.
    fn take_back(&mut self, store: &Store, key: &str) {
        if let Some(prompt) = self.pending_mut(key) {
            prompt.typed = None;
            store.note(prompt);
            self.has_changed = true;
        }
    }

    fn conclude(&mut self, store: &Store, key: &str, result: Result<Delivery, Error>) {
        let Some(prompt) = self.pending_mut(key) else { return };
        if result.is_ok() {
            prompt.text = String::new();
        }
        prompt.result = Some(result);
        store.note(prompt);
        self.has_changed = true;
        self.forget_oldest(store);
    }

    fn forget_oldest(&mut self, store: &Store) {
        let mut bytes = 0;
        let fits = |prompt: &&Prompt| {
            bytes += prompt.reply.as_ref().and_then(|reply| reply.text.as_ref()).map_or(0, String::len);
            bytes <= KEPT_REPLY_BYTES
        };
        let receipts = self.all.iter().rev().filter(|prompt| prompt.state().is_none());
        let receipts = receipts.take(KEPT_RECEIPTS).take_while(fits).count();
        for (has_text, kept) in [(false, receipts), (true, KEPT_FAILURES)] {
            let is_one = |prompt: &Prompt| prompt.result.is_some() && prompt.text.is_empty() != has_text;
            let excess = self.all.iter().filter(|prompt| is_one(prompt)).count().saturating_sub(kept);
            self.all.extract_if(.., |prompt| is_one(prompt)).take(excess).for_each(|it| store.forget(&it));
        }
    }

    fn pending_mut(&mut self, key: &str) -> Option<&mut Prompt> {
        self.all.iter_mut().find(|prompt| prompt.key == key && prompt.result.is_none())
    }

    /// Fails all that are pending, so that none reaches whatever runs in the pane next.
    pub(super) fn abandon(&mut self, store: &Store, why: &str) {
        self.forget_halt(store);
        for key in self.pending().map(|prompt| prompt.key.clone()).collect::<Vec<_>>() {
            // Leaving is what some commands are for.
            let result = match self.entered_command.as_ref() == Some(&key) {
                true => Ok(Delivery::Entered),
                false => Err(Code::AgentNotRunning.error(format!("the prompt did not start: {why}"))),
            };
            self.conclude(store, &key, result);
        }
    }

    /// The next one goes on from what is stored and what the holder remembers.
    pub(super) fn recall_courier(&mut self) {
        (self.courier, self.is_typing) = (None, false);
    }

    pub(super) fn forget(&mut self, store: &Store) {
        self.is_typing = false;
        self.forget_halt(store);
        self.all.drain(..).for_each(|prompt| store.forget(&prompt));
    }
}

impl PaneState {
    /// For the courier. Once the agent has gone, held prompts too are concluded, and so listed as failed.
    fn next_prompt(&self) -> Option<&Prompt> {
        if self.running().is_some() { self.prompts.due() } else { self.prompts.pending().next() }
    }

    /// Whether a copy of a prompt still stands: it has not ended, been edited, held, passed or taken another route.
    fn is_next(&self, copy: &Prompt) -> bool {
        self.next_prompt().is_some_and(|prompt| prompt.is_as(copy))
    }
}

/// Sees to it that a pane with pending prompts has a courier, and tells of changes.
pub(super) fn attend(pane: &Rc<Pane>, state: &mut PaneState) {
    queue::resolve_doubts(&pane.context.store, state);
    answers::keep(&pane.context.store, state);
    halt::attend(pane, state);
    if std::mem::take(&mut state.prompts.has_changed) {
        pane.context.events.publish(Event::QueueChanged { pane: pane.id });
    }
    if !state.awaits_restore && state.prompts.courier.is_none() && state.next_prompt().is_some() {
        state.prompts.courier = Some(Chore(pane.spawn(courier::deliver_pending(pane.clone()))));
    }
}
