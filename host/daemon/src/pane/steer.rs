//! Pressing the keys that a person would press in the agent's terminal.

use std::rc::Rc;
use std::time::Duration;

use hive_catalog::Entry;
use hive_protocol::{Code, Error};
use hive_term::keys::{self, Key};
use tokio::time::sleep;

use super::prompts::input_box;
use super::{Obstacle, Pane, PaneState};

/// Escape and the key after it, in one read, would be taken for one key with Alt.
pub(super) const BETWEEN_KEYS: Duration = Duration::from_millis(200);
/// A second Escape within this may open a menu.
const DOUBLE_PRESS: Duration = Duration::from_secs(1);
/// How long a key may take to have its effect.
pub(super) const EFFECT: Duration = Duration::from_secs(3);

impl Pane {
    /// Returns once the turn has ended, or the agent has had time to end it. The queue holds afterwards.
    pub async fn interrupt(self: &Rc<Self>) -> Result<(), Error> {
        self.halt();
        if self.state().is_asleep() {
            return Ok(());
        }
        let goes_on = self.state().last_ending().is_some_and(|end| end.failure.is_some_and(|it| it.goes_on));
        // The key that ends a turn also calls off the one that an agent means to start at a reset.
        if let Some(key) = self.agent()?.agent.prompt.interrupt.first().filter(|_| goes_on) {
            self.press_named(key).await?;
            sleep(DOUBLE_PRESS).await;
        }
        for (index, key) in self.agent()?.agent.prompt.interrupt.iter().enumerate() {
            // In an agent at rest, the same keys may open a menu.
            let pause = if index == 0 { Duration::ZERO } else { BETWEEN_KEYS };
            if self.within(pause, |state| !state.is_busy()).await? {
                break;
            }
            self.press_named(key).await?;
        }
        self.within(EFFECT, |state| !state.is_busy()).await.map(drop)
    }

    /// Empties the input box if it holds only one of the `known` prompts, which the agent put back. Gives that one.
    pub async fn clear_recalled(&self, known: impl FnOnce() -> Vec<String>) -> Result<Option<String>, Error> {
        // The box is filled again only as the turn ends.
        self.within(EFFECT, |state| state.obstacle() != Some(Obstacle::Settling)).await?;
        let shown = |state: &PaneState| {
            let is_nobodys =
                state.prompts.pending().all(|it| it.typed.is_none()) && !state.typing.is_unsent();
            input_box::draft(state.running().filter(|_| is_nobodys)?)
        };
        let Some(text) = shown(&self.state()) else { return Ok(None) };
        let Some(prompt) = known().into_iter().find(|it| input_box::is_shown_as(it, &text)) else {
            return Ok(None);
        };
        input_box::empty(self, &prompt).await.map(|_| Some(prompt))
    }

    /// Fails unless an agent runs there. A shell would run what a chat sends.
    pub fn agent(self: &Rc<Self>) -> Result<Entry, Error> {
        self.recognise();
        let state = self.state();
        state.running().map(|resident| resident.entry.clone()).ok_or_else(|| state.not_running())
    }

    /// Enters a command with a single Enter. The delivery of a prompt may press it again, and so choose
    /// something on the screen that the command has opened.
    pub async fn open_by_command(self: &Rc<Self>, command: &str) -> Result<(), Error> {
        self.await_rest().await?;
        let paste = keys::paste(command, &self.state().screen.modes);
        self.type_in(paste).await?;
        self.within(EFFECT, |state| state.obstacle().is_some_and(|it| it != Obstacle::Keys)).await?;
        sleep(self.agent()?.agent.prompt.enter_pause.max(BETWEEN_KEYS)).await;
        if let Some(dialog @ Obstacle::Dialog(_)) = self.state().obstacle() {
            return Err(dialog.refusal());
        }
        self.press_named("enter").await
    }

    pub async fn open_by_keys(self: &Rc<Self>, keys: &[String]) -> Result<(), Error> {
        self.await_rest().await?;
        for key in keys {
            self.press_named(key).await?;
            sleep(BETWEEN_KEYS).await;
        }
        Ok(())
    }

    async fn await_rest(self: &Rc<Self>) -> Result<(), Error> {
        self.wake().await?;
        let is_at_rest = |state: &PaneState| state.is_at_rest() && state.obstacle().is_none();
        if self.within(EFFECT, is_at_rest).await? {
            return Ok(());
        }
        let why = self
            .state()
            .obstacle()
            .map_or("an earlier prompt has yet to start".to_owned(), |it| it.to_string());
        Err(Code::AgentNotReady.error(format!("nothing was sent: {why}")))
    }

    pub(super) async fn press_named(self: &Rc<Self>, name: &str) -> Result<(), Error> {
        let unknown =
            || Code::UnsupportedCapability.error(format!("the agent's manifest names no key by {name:?}"));
        let bytes = Key::parse(name).ok_or_else(unknown)?.encode(&self.state().screen.modes);
        self.give_focus().await?;
        self.type_in(bytes).await
    }
}

impl PaneState {
    /// Whether the agent shows something that only a person at its terminal can answer.
    pub fn shows_own_screen(&self) -> bool {
        !self.prompts.is_typing && matches!(self.obstacle(), Some(Obstacle::Menu | Obstacle::NoInputBox))
    }
}
