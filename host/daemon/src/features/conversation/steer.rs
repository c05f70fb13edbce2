//! Stopping a turn from a chat, and the prompts that agents then put back into their input box.

use std::rc::Rc;
use std::time::Duration;

use hive_core::conversation::Body;
use hive_core::event::Role;
use hive_protocol::Error;

use super::{Draft, View};
use crate::base::Store;
use crate::pane::prompts::Obstacle;
use crate::pane::{Pane, PaneState};

/// How long a screen must show to be more than a redraw.
pub const STEADY: Duration = Duration::from_millis(700);

pub async fn stop(store: &Store, pane: &Rc<Pane>) -> Result<(), Error> {
    if !pane.state().is_busy() {
        return pane.interrupt().await;
    }
    let mut draft = Draft::load(store, pane.id);
    draft.recalled = last_prompt(&pane.state());
    store.note(&draft);
    pane.interrupt().await?;
    // A prompt that the agent puts back into its box would hold up those that wait, and the next.
    if pane.within(STEADY, |state| matches!(state.obstacle(), Some(Obstacle::Draft(_)))).await? {
        clear_recalled(store, pane).await?;
    }
    Ok(())
}

pub async fn clear_recalled(store: &Store, pane: &Pane) -> Result<Option<String>, Error> {
    let known = || [Draft::load(store, pane.id).recalled, last_prompt(&pane.state())];
    pane.clear_recalled(|| known().into_iter().flatten().collect()).await
}

/// The stopped prompt, if the agent has taken it out of the conversation.
pub fn withdrawn_prompt(store: &Store, pane: &Pane) -> Option<String> {
    let draft = Draft::load(store, pane.id);
    let is_latest = |prompt: &String| draft.history.last().is_some_and(|sent| prompt.starts_with(sent));
    draft
        .recalled
        .clone()
        .filter(|prompt| is_latest(prompt) && last_prompt(&pane.state()).as_ref() != Some(prompt))
}

fn last_prompt(state: &PaneState) -> Option<String> {
    View::of(state).conversation?.main.items().rev().find_map(|item| match &item.body {
        Body::Message { role: Role::User, text, .. } => Some(text.clone()),
        _ => None,
    })
}
