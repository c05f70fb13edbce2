//! Typing a pane's pending prompts, one at a time.
//!
//! The paste and each Enter carry a token that the holder remembers, so a new daemon can tell how far the
//! last one came and go on from there.

use std::cell::OnceCell;
use std::rc::Rc;
use std::time::Duration;

use hive_core::Status;
use hive_core::rules::Input;
use hive_protocol::methods::Delivery;
use hive_protocol::{Code, Error};
use hive_term::keys::{self, Key};
use tokio::time::{Instant, sleep, sleep_until};

use super::command::{Before, await_fork};
use super::{Obstacle, Prompt, Typed, handover};
use crate::now;
use crate::pane::{Pane, PaneState, Resident};

/// How long pasted text may take to show before Enter is pressed anyway.
const PASTE_ECHO: Duration = Duration::from_secs(3);
/// How long an Enter may take to have its effect before it counts as swallowed.
const ENTER_EFFECT: Duration = Duration::from_secs(1);
const ENTERS: u32 = 3;

pub async fn deliver_pending(pane: Rc<Pane>) {
    loop {
        let Some(prompt) = pane.state().prompts.pending().next().cloned() else { break };
        let courier = Courier { pane: &pane, prompt: &prompt, before_command: OnceCell::new() };
        let result = match prompt.is_handed() {
            true => handover::confirm(&pane, &prompt).await,
            false => courier.deliver().await,
        };
        let may_still_run = result == Ok(Delivery::Entered);
        pane.update(|state| {
            state.prompts.is_typing = false;
            if state.prompts.is_pending(&prompt) {
                state.prompts.conclude(&pane.daemon.store, &prompt.key, result);
            }
        });
        if let Some(before) = courier.before_command.get().filter(|_| may_still_run) {
            before.await_end(&pane).await;
        }
    }
    pane.update(|state| state.prompts.has_courier = false);
}

struct Courier<'a> {
    pane: &'a Rc<Pane>,
    prompt: &'a Prompt,
    before_command: OnceCell<Before>,
}

impl Courier<'_> {
    async fn deliver(&self) -> Result<Delivery, Error> {
        let typed = match self.prompt.typed.filter(|_| self.was_written("paste")) {
            Some(typed) => typed,
            None => self.paste().await?,
        };
        let deadline = Instant::now() + self.prompt.patience.max(2 * ENTER_EFFECT);
        let mut presses =
            (0..ENTERS).filter(|press| self.was_written(&format!("enter{press}"))).count() as u32;
        if presses == 0 {
            self.await_echo().await?;
        }
        let mut is_swallowed = presses == 0;
        let mut screen_at_enter = self.pane.state().screen_revision;
        loop {
            if is_swallowed {
                if presses == ENTERS {
                    return Err(Code::SendFailed.error("the text is typed but unsent: Enter had no effect"));
                }
                screen_at_enter = self.pane.state().screen_revision;
                self.press_enter(presses).await?;
                self.pane.update(|state| state.prompts.is_typing = false);
                presses += 1;
            }
            let next_look = deadline.min(Instant::now() + ENTER_EFFECT);
            match self.until(Some(next_look), |_, resident| self.effect(resident, typed)).await {
                Ok(Some(delivery)) => return Ok(delivery),
                // Leaving is what some commands are for.
                Err(error) if error.code == Code::AgentNotRunning && self.prompt.is_command() => {
                    return Ok(Delivery::Entered);
                }
                other => other?,
            };
            if next_look == deadline {
                return Err(self.unconfirmed());
            }
            // Only an agent that has redrawn since is known to have read the Enter. One that merely lags would
            // take a second Enter as the answer to whatever it asks next.
            let state = self.pane.state();
            let is_still_ours =
                state.running().is_some_and(has_draft) && !state.typing.has_key_since(typed.at);
            is_swallowed = is_still_ours && state.screen_revision != screen_at_enter;
        }
    }

    async fn paste(&self) -> Result<Typed, Error> {
        let is_first = self.pane.state().prompts.all().first().is_some_and(|it| it.key == self.prompt.key);
        if is_first && self.pane.state().record.is_fork {
            self.await_readiness().await?;
            await_fork(self.pane).await;
        }
        let turns_before = self.await_readiness().await?;
        let modes = self.pane.state().screen.modes;
        if !modes.bracketed_paste && keys::clean(&self.prompt.text).trim_end().contains('\n') {
            let why = "this agent takes no pastes, so each line would become a prompt of its own";
            return Err(Code::SendFailed.error(why));
        }
        if self.prompt.is_command() {
            self.before_command.get_or_init(|| Before::of(&self.pane.state()));
        }
        let typed = Typed { at: now(), turns_before, by_hook: false };
        self.pane.update(|state| state.prompts.begin(&self.pane.daemon.store, &self.prompt.key, typed))?;
        self.write_text("paste").await?;
        Ok(typed)
    }

    /// Gives the number of turns so far.
    async fn await_readiness(&self) -> Result<u64, Error> {
        let turns_if_ready = |state: &PaneState, resident: &Resident| {
            Obstacle::in_pane(state, resident).is_none().then(|| resident.verdict().turns_started)
        };
        loop {
            self.until(None, turns_if_ready).await?;
            let unechoed = self.pane.state().typing.echoed_by().since(now());
            if !unechoed.is_zero() {
                sleep(unechoed.min(ENTER_EFFECT)).await;
                continue;
            }
            // The agent may have left without a trace on the screen, and a shell would run the prompt.
            self.pane.update(|state| state.recognise(self.pane));
            if let Some(turns) = self.until(Some(Instant::now()), turns_if_ready).await? {
                return Ok(turns);
            }
        }
    }

    async fn write_text(&self, step: &str) -> Result<(), Error> {
        let modes = self.pane.state().screen.modes;
        let text = if modes.bracketed_paste { &self.prompt.text } else { self.prompt.text.trim_end() };
        let pastes = self.pane.state().running().map_or(vec![text], |it| it.entry.agent.chat.pastes(text));
        let bytes = pastes.into_iter().flat_map(|text| keys::paste(text, &modes)).collect();
        self.pane.write(Some(self.token(step)), bytes).await
    }

    async fn await_echo(&self) -> Result<(), Error> {
        let pause = self.pane.state().running().map(|resident| resident.entry.agent.prompt.enter_pause);
        let mut pasted = Instant::now();
        if self.input_leaves(Input::Ready).await? && self.was_paste_dropped().await? {
            self.write_text("repaste").await?;
            pasted = Instant::now();
            self.input_leaves(Input::Ready).await?;
        }
        sleep_until(pasted + pause.unwrap_or_default()).await;
        Ok(())
    }

    /// An agent that shows its input box and then loads a session takes the box away, and brings it back empty.
    async fn was_paste_dropped(&self) -> Result<bool, Error> {
        let is = |obstacle: Option<Obstacle>| {
            let state = self.pane.state();
            state.running().is_some_and(|resident| Obstacle::in_pane(&state, resident) == obstacle)
        };
        Ok(is(Some(Obstacle::NoInputBox))
            && self.input_leaves(Input::Absent).await?
            && !self.input_leaves(Input::Ready).await?
            && is(None))
    }

    /// Whether the input box came to be other than this, in the time that a paste may take to show.
    async fn input_leaves(&self, input: Input) -> Result<bool, Error> {
        let differs = |_: &PaneState, resident: &Resident| (resident.detector.input() != input).then_some(());
        Ok(self.until(Some(Instant::now() + PASTE_ECHO), differs).await?.is_some())
    }

    async fn press_enter(&self, press: u32) -> Result<(), Error> {
        let is_blocked =
            |_: &PaneState, resident: &Resident| (resident.verdict().status == Status::Blocked).then_some(());
        if self.until(Some(Instant::now()), is_blocked).await?.is_some() {
            return Err(Code::SendFailed.error("the text is typed but unsent: a dialog opened before Enter"));
        }
        let enter = Key::Enter.encode(&self.pane.state().screen.modes);
        if self.prompt.is_command() {
            self.pane.update(|state| {
                state.last_request = now();
                state.prompts.entered_command = Some(self.prompt.key.clone());
            });
        }
        self.pane.write(Some(self.token(&format!("enter{press}"))), enter).await
    }

    fn effect(&self, resident: &Resident, typed: Typed) -> Option<Delivery> {
        let verdict = resident.verdict();
        if verdict.turns_started > typed.turns_before || verdict.status != Status::Idle {
            return Some(Delivery::Started);
        }
        let shows_no_turns = resident.entry.rules.sets.is_empty() && !resident.is_observed();
        (shows_no_turns || (self.prompt.is_command() && !has_draft(resident))).then_some(Delivery::Entered)
    }

    fn unconfirmed(&self) -> Error {
        let seen = match self.pane.state().running().is_some_and(has_draft) {
            true => "the text is typed but unsent so far: it is still in the agent's input box",
            false => "the text was entered, but no turn was seen to start",
        };
        Code::Timeout.error(format!("{seen}; it may yet start, so look before you send it again"))
    }

    /// As [`Pane::until`], for as long as the agent that the prompt is meant for runs.
    async fn until<T>(
        &self,
        deadline: Option<Instant>,
        test: impl Fn(&PaneState, &Resident) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let found = self.pane.until(deadline, |state| {
            let is_pending = state.prompts.is_pending(self.prompt);
            match state.running().filter(|_| is_pending) {
                Some(resident) => test(state, resident).map(Ok),
                None => Some(Err(state.not_running())),
            }
        });
        found.await?.transpose()
    }

    fn token(&self, step: &str) -> String {
        format!("{step}:{}", self.prompt.key)
    }

    /// Whether an earlier daemon came this far.
    fn was_written(&self, step: &str) -> bool {
        self.pane.state().hello.as_ref().is_some_and(|hello| hello.input_tokens.contains(&self.token(step)))
    }
}

fn has_draft(resident: &Resident) -> bool {
    matches!(resident.detector.input(), Input::Draft(_))
}
