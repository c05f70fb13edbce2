//! Keys on their way to a pane's terminal.

use std::rc::Rc;
use std::time::Duration;

use hive_holder::wire::{InputOutcome, Request};
use hive_protocol::{Code, Error};
use hive_term::keys::{self, Key};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::prompts::input_box;
use super::turns::{LONGEST_HOLD, Occasion};
use super::{HOLDER_PATIENCE, Pane, PaneState, Resident};
use crate::base::now;

const KEYS_PATIENCE: Duration = Duration::from_secs(5);
/// As a plain key, and in the keyboard protocol of kitty.
const ENTERS: [&[u8]; 3] = [b"\r", b"\n", b"\x1b[13u"];
/// Programs take keys that arrive together for a paste, or Escape and a letter for Alt.
const BETWEEN_KEYS: Duration = Duration::from_millis(40);

impl Pane {
    /// Writes what a client types.
    pub async fn type_in(self: &Rc<Self>, bytes: Vec<u8>) -> Result<(), Error> {
        if self.admit_keys(&bytes).await { self.write(None, bytes).await } else { Ok(()) }
    }

    /// Comes before a person's keys are written, and holds them while a prompt is being typed. False if the pane
    /// keeps them, to write them itself afterwards: when that takes long, and when the agent has to wake first.
    pub async fn admit_keys(self: &Rc<Self>, bytes: &[u8]) -> bool {
        !self.keep_while_waking(bytes).await && self.admit_to_running(bytes).await
    }

    pub(super) async fn admit_to_running(self: &Rc<Self>, bytes: &[u8]) -> bool {
        self.before_enter(bytes).await;
        if self.within(KEYS_PATIENCE, |state| !state.prompts.is_typing).await == Ok(false)
            && self.state().prompts.is_typing
        {
            self.update(|state| state.typing.held.extend(bytes));
            return false;
        }
        self.update(|state| self.note_keys(state, bytes));
        true
    }

    /// Enter may start a turn.
    async fn before_enter(self: &Rc<Self>, bytes: &[u8]) {
        let has_enter = ENTERS.iter().any(|enter| bytes.windows(enter.len()).any(|it| it == *enter));
        if has_enter && self.state().status().is_some() && !self.state().prompts.is_typing {
            let draft = self.state().running().and_then(input_box::draft);
            let _ = timeout(LONGEST_HOLD, self.before_turn(Occasion::Enter, draft)).await;
        }
    }

    pub(super) fn release_keys(self: &Rc<Self>, state: &mut PaneState) {
        if !state.prompts.is_typing && !state.typing.held.is_empty() {
            let (pane, bytes) = (self.clone(), std::mem::take(&mut state.typing.held));
            self.note_keys(state, &bytes);
            self.spawn(async move { pane.write(None, bytes).await });
        }
    }

    /// Writes to the terminal. Input that repeats a token is not written again.
    pub(super) async fn write(&self, token: Option<String>, bytes: Vec<u8>) -> Result<(), Error> {
        // A script can answer a dialog sooner than the agent listens.
        let is_too_soon = |it: &Resident| it.verdict().dialog.is_some() && it.verdict().settling;
        if self.state().running().is_some_and(is_too_soon) {
            self.until(None, |state| (!state.running().is_some_and(is_too_soon)).then_some(())).await?;
        }
        self.state().check_is_passed_on_whole(&bytes)?;
        // Input for a holder that is stuck would pile up without limit.
        if self.state().acknowledgements.front().is_some_and(oneshot::Sender::is_closed) {
            return Err(
                Code::SendFailed.error("nothing was sent: the pane's holder has yet to take earlier input")
            );
        }
        let (acknowledge, acknowledgement) = oneshot::channel();
        if self.state().connected && self.requests.send(Request::Input { token, bytes }).is_ok() {
            self.state.borrow_mut().acknowledgements.push_back(acknowledge);
        } else {
            drop(acknowledge);
        }
        match timeout(HOLDER_PATIENCE, acknowledgement).await {
            Ok(Ok(InputOutcome::Accepted | InputOutcome::Repeated)) => Ok(()),
            Ok(Ok(InputOutcome::QueueFull)) => {
                Err(Code::SendFailed.error("the program is not reading its input"))
            }
            Ok(Ok(InputOutcome::Exited) | Err(_)) => Err(self.state().not_running()),
            Err(_) => Err(Code::SendFailed.error("the pane's holder does not answer")),
        }
    }

    /// An agent that asks to be told of the focus may ignore keys until it hears that it has it.
    pub(super) async fn give_focus(&self) -> Result<(), Error> {
        if self.state().running().is_some_and(|it| !it.is_asleep) && self.state().screen.modes.focus_reports {
            self.write(None, keys::FOCUS_IN.to_vec()).await?;
            sleep(BETWEEN_KEYS).await;
        }
        Ok(())
    }

    /// Presses keys by their names, and types the words that name none.
    pub async fn press(self: &Rc<Self>, words: &[String]) -> Result<(), Error> {
        // Whoever presses keys knows what is in the pane.
        self.update(|state| state.prompts.expects_agent = false);
        self.give_focus().await?;
        for (index, word) in words.iter().enumerate() {
            if index > 0 {
                sleep(BETWEEN_KEYS).await;
            }
            let key = Key::parse(word.trim()).filter(|_| word.trim().chars().count() > 1);
            let modes = self.state().screen.modes;
            self.type_in(key.map_or_else(|| keys::clean(word).into_bytes(), |key| key.encode(&modes)))
                .await?;
        }
        Ok(())
    }

    /// Has its shell run the command of an agent that is told to use `session`.
    pub async fn start_in_shell(self: &Rc<Self>, line: &str, session: Option<String>) -> Result<(), Error> {
        self.update(|state| {
            state.record.launch_session = session;
            self.context.store.note(&state.record);
        });
        self.enter_line(line, None).await
    }

    /// The text and Enter, as one write.
    pub(super) async fn enter_line(self: &Rc<Self>, text: &str, token: Option<String>) -> Result<(), Error> {
        self.update(|state| state.last_request = now());
        let modes = self.state().screen.modes;
        let paste = if text.is_empty() { Vec::new() } else { keys::paste(text, &modes) };
        self.write(token, [paste, Key::Enter.encode(&modes)].concat()).await
    }
}
