//! Pressing, for a chat, the keys that a person would press in the agent's terminal.

use std::rc::Rc;
use std::time::Duration;

use hive_catalog::Entry;
use hive_core::Status;
use hive_core::conversation::Body;
use hive_core::event::Role;
use hive_core::rules::Input;
use hive_protocol::{Code, Error};
use hive_term::keys::{self, Key};
use tokio::time::sleep;

use super::{Draft, View};
use crate::pane::prompts::{Obstacle, input_box};
use crate::pane::{Pane, PaneState};

/// Two Escapes in one read would be taken for one key with Alt.
const BETWEEN_KEYS: Duration = Duration::from_millis(200);
/// How long a key may take to have its effect.
const EFFECT: Duration = Duration::from_secs(3);
/// How long a screen must show to be more than a redraw.
pub const STEADY: Duration = Duration::from_millis(700);

/// Fails unless an agent runs there. A shell would run what a chat sends.
pub fn agent(pane: &Rc<Pane>) -> Result<Entry, Error> {
    pane.update(|state| state.recognise(pane));
    let state = pane.state();
    state.running().map(|resident| resident.entry.clone()).ok_or_else(|| state.not_running())
}

/// Returns once the turn has ended, or the agent has had time to end it.
pub async fn stop(pane: &Rc<Pane>) -> Result<(), Error> {
    let is_busy = |state: &PaneState| state.running().is_some_and(|it| it.verdict().status != Status::Idle);
    // In an agent at rest, the same keys may open a menu.
    if !is_busy(&pane.state()) {
        return Ok(());
    }
    let recalled = last_prompt(&pane.state());
    for (index, key) in agent(pane)?.agent.prompt.interrupt.iter().enumerate() {
        if index > 0 && pane.within(BETWEEN_KEYS, |state| !is_busy(state)).await? {
            break;
        }
        press(pane, key).await?;
    }
    let mut draft = Draft::load(&pane.daemon.store, pane.id);
    draft.recalled = recalled;
    pane.daemon.store.note(&draft);
    pane.within(EFFECT, |state| !is_busy(state)).await?;
    // A prompt that the agent puts back into its box would hold up those that wait.
    let has_queue = pane.state().prompts.pending().next().is_some();
    if has_queue && pane.within(STEADY, |state| matches!(obstacle(state), Some(Obstacle::Draft(_)))).await? {
        clear_recalled(pane).await?;
    }
    Ok(())
}

/// Empties the agent's input box if it holds only a prompt that the agent put back there, and gives that prompt.
pub async fn clear_recalled(pane: &Rc<Pane>) -> Result<Option<String>, Error> {
    // The box is filled again only as the turn ends.
    pane.within(EFFECT, |state| obstacle(state) != Some(Obstacle::Settling)).await?;
    let shown = |state: &PaneState| match state.running()?.detector.input() {
        Input::Draft(text) if state.prompts.pending().all(|it| it.typed.is_none()) => Some(text),
        _ => None,
    };
    let Some(text) = shown(&pane.state()).filter(|_| !pane.state().typing.is_unsent()) else {
        return Ok(None);
    };
    let known = [Draft::load(&pane.daemon.store, pane.id).recalled, last_prompt(&pane.state())];
    let Some(prompt) = known.into_iter().flatten().find(|prompt| input_box::is_shown_as(prompt, &text))
    else {
        return Ok(None);
    };
    input_box::empty(pane, &prompt).await?;
    Ok(Some(prompt))
}

/// The stopped prompt, if the agent has taken it out of the conversation.
pub fn withdrawn_prompt(pane: &Pane) -> Option<String> {
    let draft = Draft::load(&pane.daemon.store, pane.id);
    let is_latest = |prompt: &String| draft.history.last().is_some_and(|sent| prompt.starts_with(sent));
    draft
        .recalled
        .clone()
        .filter(|prompt| is_latest(prompt) && last_prompt(&pane.state()).as_ref() != Some(prompt))
}

/// Enters a command with a single Enter. The delivery of a prompt may press it again, and so choose
/// something on the screen that the command has opened.
pub async fn open_by_command(pane: &Rc<Pane>, command: &str) -> Result<(), Error> {
    await_rest(pane).await?;
    let paste = keys::paste(command, &pane.state().screen.modes);
    pane.type_in(paste).await?;
    pane.within(EFFECT, |state| obstacle(state).is_some_and(|it| it != Obstacle::Keys)).await?;
    sleep(agent(pane)?.agent.prompt.enter_pause.max(BETWEEN_KEYS)).await;
    if let Some(dialog @ Obstacle::Dialog(_)) = obstacle(&pane.state()) {
        return Err(dialog.refusal());
    }
    press(pane, "enter").await
}

pub async fn open_by_keys(pane: &Rc<Pane>, keys: &[String]) -> Result<(), Error> {
    await_rest(pane).await?;
    for key in keys {
        press(pane, key).await?;
        sleep(BETWEEN_KEYS).await;
    }
    Ok(())
}

/// Whether the agent shows something that only a person at its terminal can answer.
pub fn shows_own_screen(state: &PaneState) -> bool {
    !state.prompts.is_typing && matches!(obstacle(state), Some(Obstacle::Menu | Obstacle::NoInputBox))
}

async fn await_rest(pane: &Pane) -> Result<(), Error> {
    let is_at_rest = |state: &PaneState| state.is_at_rest() && obstacle(state).is_none();
    if pane.within(EFFECT, is_at_rest).await? {
        return Ok(());
    }
    let why =
        obstacle(&pane.state()).map_or("an earlier prompt has yet to start".to_owned(), |it| it.to_string());
    Err(Code::AgentNotReady.error(format!("nothing was sent: {why}")))
}

async fn press(pane: &Rc<Pane>, name: &str) -> Result<(), Error> {
    let unknown =
        || Code::UnsupportedCapability.error(format!("the agent's manifest names no key by {name:?}"));
    let bytes = Key::parse(name).ok_or_else(unknown)?.encode(&pane.state().screen.modes);
    pane.type_in(bytes).await
}

fn obstacle(state: &PaneState) -> Option<Obstacle> {
    Obstacle::in_pane(state, state.running()?)
}

fn last_prompt(state: &PaneState) -> Option<String> {
    View::of(state).conversation?.main.items().rev().find_map(|item| match &item.body {
        Body::Message { role: Role::User, text, .. } => Some(text.clone()),
        _ => None,
    })
}
