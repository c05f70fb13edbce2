//! Typing a pane's pending prompts, one at a time.
//!
//! The paste and each Enter carry a token that the holder remembers, so a new daemon can tell how far the
//! last one came and go on from there.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::time::Duration;

use hive_catalog::manifest::Chat;
use hive_core::Status;
use hive_core::rules::Input;
use hive_protocol::methods::{AgentStatus, Delivery};
use hive_protocol::{Code, Error};
use hive_term::Snapshot;
use hive_term::keys::{self, Key};
use tokio::time::{Instant, sleep};

use super::command::{Before, await_fork};
use super::input_box::{self, Echo};
use super::{Obstacle, Typed, handover};
use crate::base::now;
use crate::pane::setup::Submit;
use crate::pane::steer::BETWEEN_KEYS;
use crate::pane::turns::Occasion;
use crate::pane::{Briefing, Pane, PaneState, Prompt, Resident};

/// Limit on prompts: the least time that pasted text gets to show, however short the timeout.
const PASTE_ECHO: Duration = Duration::from_secs(3);
/// Limit on prompts: the most time that pasted text gets to show. Then the send fails, and Enter is not
/// pressed.
///
/// A person's keys wait meanwhile.
const LONGEST_ECHO: Duration = Duration::from_secs(20);
/// Limit on prompts: the time that pasted text gets to show where no input box is seen.
const BLIND_ECHO: Duration = Duration::from_secs(6);
/// How long an Enter may take to have its effect before it counts as swallowed.
const ENTER_EFFECT: Duration = Duration::from_secs(1);
/// Limit on prompts: presses of Enter for one prompt. It is pressed again only if the agent redrew and kept
/// the text, since one that lags would take it for the answer to its next dialog.
const ENTERS: u32 = 3;

pub async fn deliver_pending(pane: Rc<Pane>) {
    loop {
        let Some(prompt) = pane.state().next_prompt().cloned() else { break };
        let courier = Courier { pane: &pane, prompt: &prompt, before_command: OnceCell::new() };
        let result = match prompt.is_handed() {
            true => handover::confirm(&pane, &prompt).await,
            false => courier.deliver().await,
        };
        let (may_still_run, is_a_turn) = (result == Ok(Delivery::Entered), result == Ok(Delivery::Started));
        pane.update(|state| {
            state.prompts.is_typing = false;
            if state.is_next(&prompt) {
                state.prompts.conclude(&pane.context.store, &prompt.key, result);
            }
        });
        if let Some(before) = courier.before_command.get().filter(|_| !is_a_turn) {
            if may_still_run {
                before.await_end(&pane).await;
            }
            before.note_output(&pane, &prompt);
        }
    }
    pane.update(|state| state.prompts.courier = None);
}

struct Courier<'a> {
    pane: &'a Rc<Pane>,
    prompt: &'a Prompt,
    before_command: OnceCell<Before>,
}

impl Courier<'_> {
    async fn deliver(&self) -> Result<Delivery, Error> {
        let (typed, before) = match self.prompt.typed.filter(|_| self.was_written("paste")) {
            Some(typed) => (typed, None),
            None => self.paste().await.map(|(typed, before)| (typed, Some(before)))?,
        };
        if before.is_none() {
            self.note_sent(typed);
        }
        let mut result = self.enter(typed, before).await;
        if result.as_ref().is_err_and(|error| matches!(error.code, Code::SendFailed | Code::Timeout)) {
            self.take_out(typed).await;
            if let (Err(error), Some(file)) = (&mut result, Submit::of(&self.pane.state()).rebound_in) {
                error.message +=
                    &format!("; {file} gives Enter another job, so bind a key such as ctrl+s to send");
            }
        }
        result
    }

    /// Text that stays in the box would hold up every later prompt.
    async fn take_out(&self, typed: Typed) {
        let is_ours = |state: &PaneState| {
            state.running().is_some_and(has_draft) && !state.typing.has_key_since(typed.at)
        };
        if is_ours(&self.pane.state()) {
            let _ = input_box::empty(self.pane, &self.prompt.text).await;
        }
    }

    async fn enter(&self, typed: Typed, before: Option<Snapshot>) -> Result<Delivery, Error> {
        let mut presses =
            (0..ENTERS).filter(|press| self.was_written(&format!("enter{press}"))).count() as u32;
        let echo = Echo::new(&keys::clean(&self.prompt.text), before);
        if presses == 0 {
            self.await_echo(&echo).await?;
            self.close_completions().await?;
        }
        let deadline = Instant::now() + self.prompt.patience.max(2 * ENTER_EFFECT);
        let draft = || self.pane.state().running().and_then(input_box::draft).unwrap_or_default();
        let pasted = draft();
        let mut is_swallowed = presses == 0;
        let mut screen_at_enter = self.pane.state().screen_revision;
        loop {
            if is_swallowed {
                if presses == ENTERS {
                    return Err(Code::SendFailed.error("the text is typed but unsent: Enter had no effect"));
                }
                if !self.prompt.is_command() && input_box::is_altered(&self.words(), &pasted, &draft()) {
                    let why = "the text is typed but unsent: the agent took Enter for an edit, and changed the words";
                    return Err(Code::SendFailed.error(why));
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
            if has_passed_unseen(&self.pane.state(), &echo) {
                return Ok(Delivery::Entered);
            }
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

    /// Also gives the screen as it was before.
    async fn paste(&self) -> Result<(Typed, Snapshot), Error> {
        self.await_readiness().await?;
        self.pane.give_focus().await?;
        let is_first = self.pane.state().prompts.all().first().is_some_and(|it| it.key == self.prompt.key);
        if is_first && self.pane.state().record.is_fork {
            await_fork(self.pane).await;
        }
        if !self.prompt.is_command() {
            self.await_readiness().await?;
            self.pane
                .before_turn(Occasion::Sent(self.prompt.key.clone()), Some(self.prompt.text.clone()))
                .await;
            self.add_asides();
        }
        let mut turns_before = self.await_readiness().await?;
        while self.pane.has_rival_for(&self.words()) {
            sleep(BETWEEN_KEYS).await;
            turns_before = self.await_readiness().await?;
        }
        if !takes_lines(&self.pane.state()) && keys::clean(&self.prompt.text).trim_end().contains('\n') {
            let why = "this agent takes no pastes, so each line would become a prompt of its own";
            return Err(Code::SendFailed.error(why));
        }
        if self.prompt.is_command() {
            self.before_command.get_or_init(|| Before::of(&self.pane.state()));
            self.pane.update(|state| {
                state.resident.iter_mut().for_each(|it| it.note_option_command(&self.prompt.text))
            });
        }
        let typed = Typed { at: now(), turns_before, by_hook: false, by_argument: false };
        let before = self.pane.state().screen.clone();
        self.pane.update(|state| state.prompts.begin(&self.pane.context.store, &self.prompt.key, typed))?;
        self.note_sent(typed);
        self.write_text("paste").await?;
        Ok((typed, before))
    }

    /// The prompt is then another, which the next courier takes up.
    fn add_asides(&self) {
        let Some(Briefing { text, told }) = self.pane.untold_asides() else { return };
        let gap = if takes_lines(&self.pane.state()) { "\n\n" } else { " " };
        let whole = format!("{}{gap}{text}", self.prompt.text.trim_end());
        let is_unchanged = self.pane.state().is_next(self.prompt);
        if is_unchanged && self.pane.edit_prompt(&self.prompt.key, whole).is_ok() {
            told();
        }
    }

    fn note_sent(&self, typed: Typed) {
        if !self.prompt.is_command() {
            let words = self.words();
            self.pane.update(|state| self.pane.note_sent(state, words, typed.at));
        }
    }

    /// Gives the number of turns so far.
    async fn await_readiness(&self) -> Result<u64, Error> {
        let obstacle = |state: &PaneState, resident: &Resident| Obstacle::to(self.prompt, state, resident);
        let turns_if_ready = |state: &PaneState, resident: &Resident| {
            obstacle(state, resident).is_none().then(|| resident.verdict().turns_started)
        };
        let may_dismiss = Cell::new(true);
        let needs_no_wait = |state: &PaneState, resident: &Resident| {
            Some(obstacle(state, resident)).filter(|obstacle| match obstacle {
                None | Some(Obstacle::Leftover) => true,
                Some(Obstacle::Menu) => may_dismiss.get() && shows_menu_of_failure(state, resident),
                Some(Obstacle::Unknown) => !resident.can_show(AgentStatus::Idle),
                Some(_) => false,
            })
        };
        loop {
            match self.until(None, needs_no_wait).await?.flatten() {
                Some(Obstacle::Leftover) => self.sweep().await?,
                Some(Obstacle::Menu) => {
                    may_dismiss.set(false);
                    let escape = Key::Escape.encode(&self.pane.state().screen.modes);
                    self.pane.write(None, escape).await?;
                    sleep(BETWEEN_KEYS).await;
                }
                Some(obstacle) => return Err(obstacle.refusal()),
                None => {}
            }
            let unechoed = self.pane.state().typing.echoed_by().since(now());
            if !unechoed.is_zero() {
                sleep(unechoed.min(ENTER_EFFECT)).await;
                continue;
            }
            // The agent may have left without a trace on the screen, and a shell would run the prompt.
            self.pane.recognise();
            if let Some(turns) = self.until(Some(Instant::now()), turns_if_ready).await? {
                return Ok(turns);
            }
        }
    }

    async fn sweep(&self) -> Result<(), Error> {
        let leftover =
            |state: &PaneState| input_box::leftover(state, &input_box::draft(state.running()?)?).cloned();
        let Some(earlier) = leftover(&self.pane.state()) else { return Ok(()) };
        self.pane.update(|state| state.prompts.is_typing = true);
        let emptied = input_box::empty(self.pane, &earlier.text).await;
        self.pane.update(|state| (state.prompts.swept, state.prompts.is_typing) = (Some(earlier.key), false));
        emptied.map(drop)
    }

    /// The text as it is typed, so that the agent hands it to its model as it is.
    fn words(&self) -> String {
        let (state, text) = (self.pane.state(), keys::clean(&self.prompt.text));
        // After white space, some agents take Enter for the choice of another command.
        let text = if self.prompt.is_command() { text.trim_start().to_owned() } else { text };
        let Some(resident) = state.running() else { return text };
        let agent = &resident.entry.agent;
        let guard = if Chat::is_only_pictures(&text) { "" } else { self.prompt.guard(&agent.prompt) };
        let ends_in_picture = text.lines().next_back().is_some_and(Chat::is_only_pictures);
        match (takes_lines(&state), &resident.bridge) {
            (true, None) if !ends_in_picture => format!("{guard}{text}{}", agent.prompt.closer(&text)),
            (true, _) => format!("{guard}{text}"),
            (false, _) => format!("{guard}{}", text.trim_end()),
        }
    }

    async fn write_text(&self, step: &str) -> Result<(), Error> {
        let (modes, text) = (self.pane.state().screen.modes, &self.words());
        let pastes = self.pane.state().running().map_or(vec![&**text], |it| it.entry.agent.chat.pastes(text));
        let bytes = pastes.into_iter().flat_map(|text| keys::paste(text, &modes)).collect();
        self.pane.write(Some(self.token(step)), bytes).await
    }

    /// Where the text does not show, something else has taken it, and would take Enter as its answer.
    async fn await_echo(&self, echo: &Echo) -> Result<(), Error> {
        let pause = self.pane.state().running().map(|resident| resident.entry.agent.prompt.enter_pause);
        let mut pasted = Instant::now();
        if self.input_leaves(Input::Ready).await? && self.was_paste_dropped().await? {
            self.write_text("repaste").await?;
            pasted = Instant::now();
            self.input_leaves(Input::Ready).await?;
        }
        let shows = |state: &PaneState, resident: &Resident| match resident.detector.input() {
            Input::Draft(_) => true,
            // It is drawn faint, or reads like a hint.
            Input::Ready => echo.has_redrawn(&state.screen),
            // A long text or a list of completions can hide the box's frame.
            Input::Absent => resident.verdict().status == Status::Blocked || echo.is_anywhere(&state.screen),
            Input::Unknown => resident.bridge.is_some() || echo.is_at_cursor(&state.screen),
        };
        let has_box = self.pane.state().running().is_some_and(|it| it.entry.rules.input.is_some());
        let patience = match (self.prompt.force, has_box) {
            (true, _) => ENTER_EFFECT,
            (false, true) => self.prompt.patience.clamp(PASTE_ECHO, LONGEST_ECHO),
            (false, false) => self.prompt.patience.clamp(PASTE_ECHO, BLIND_ECHO),
        };
        let has_ended = |state: &PaneState| state.running().is_none_or(|it| shows(state, it)).then_some(());
        if self.pane.until_drawn(Some(pasted + patience), has_ended).await?.is_none() && !self.prompt.force {
            if !has_box {
                // It may lie unseen in a line that the next Enter would send.
                let erase = Key::Ctrl('u').encode(&self.pane.state().screen.modes);
                self.pane.write(None, erase).await?;
            }
            return Err(Code::SendFailed.error(
                "the text is typed but unsent: it did not show where the agent takes input, so Enter could \
                 have answered a dialog",
            ));
        }
        // An agent counts this pause from when it read the text, which a busy one does late.
        sleep(pause.unwrap_or_default()).await;
        Ok(())
    }

    /// An agent that shows its input box and then loads a session takes the box away, and brings it back empty.
    async fn was_paste_dropped(&self) -> Result<bool, Error> {
        let is = |obstacle: Option<Obstacle>| {
            let state = self.pane.state();
            state.running().is_some_and(|resident| Obstacle::to(self.prompt, &state, resident) == obstacle)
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

    async fn close_completions(&self) -> Result<(), Error> {
        let keys = self.pane.state().running().filter(|it| it.bridge.is_none()).map(|resident| {
            resident.entry.agent.prompt.closing_keys(&keys::clean(&self.prompt.text)).to_vec()
        });
        for (index, key) in keys.iter().flatten().filter_map(|name| Key::parse(name)).enumerate() {
            sleep(BETWEEN_KEYS).await;
            self.check_no_dialog().await?;
            let bytes = key.encode(&self.pane.state().screen.modes);
            self.pane.write(Some(self.token(&format!("close{index}"))), bytes).await?;
            sleep(BETWEEN_KEYS).await;
        }
        Ok(())
    }

    async fn check_no_dialog(&self) -> Result<(), Error> {
        let is_blocked =
            |_: &PaneState, resident: &Resident| (resident.verdict().status == Status::Blocked).then_some(());
        match self.until(Some(Instant::now()), is_blocked).await? {
            Some(()) => {
                Err(Code::SendFailed.error("the text is typed but unsent: a dialog opened before Enter"))
            }
            None => Ok(()),
        }
    }

    async fn press_enter(&self, press: u32) -> Result<(), Error> {
        self.check_no_dialog().await?;
        let (submit, modes) = (Submit::of(&self.pane.state()), self.pane.state().screen.modes);
        let enter = submit.keys.iter().flat_map(|key| key.encode(&modes)).collect();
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
        let has_no_rules = resident.entry.rules.sets.is_empty() && !resident.is_observed();
        let shows_no_turns = has_no_rules || !resident.can_show(AgentStatus::Idle);
        (shows_no_turns || (self.prompt.is_command() && !has_draft(resident))).then_some(Delivery::Entered)
    }

    fn unconfirmed(&self) -> Error {
        let seen = match self.pane.state().running().is_some_and(has_draft) {
            true => "the text is typed but unsent so far: Enter has not taken it from the agent's input box",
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
            let is_pending = state.is_next(self.prompt);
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

/// A turn can end before any sign of work is drawn. Where only the screen tells, its trace is that the text has
/// moved from the input box to the messages.
fn has_passed_unseen(state: &PaneState, echo: &Echo) -> bool {
    let is_ready = |resident: &Resident| !resident.is_observed() && resident.detector.input() == Input::Ready;
    state.running().is_some_and(is_ready) && echo.is_anywhere(&state.screen)
}

/// Nobody has opened it, so nobody may come to close it.
fn shows_menu_of_failure(state: &PaneState, resident: &Resident) -> bool {
    let (screen, phrases) = (state.screen.text(), &resident.entry.agent.dialog.dismiss);
    state.trouble().cause.is_some() && phrases.iter().any(|phrase| screen.contains(phrase))
}

fn takes_lines(state: &PaneState) -> bool {
    state.screen.modes.bracketed_paste || state.running().is_some_and(|it| it.entry.agent.prompt.line_feeds)
}

fn has_draft(resident: &Resident) -> bool {
    input_box::draft(resident).is_some()
}
