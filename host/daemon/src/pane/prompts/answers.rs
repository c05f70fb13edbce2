//! Which part of a journal answers which prompt.
//!
//! A reply is stored with its prompt, since the journal may be another by the time that somebody asks.

use std::time::Duration;

use hive_core::conversation::{Body, Item, Thread, Turn, Version};
use hive_core::event::Role;
use hive_core::{Millis, Outcome, Status};

use hive_protocol::methods::Delivery;

use super::Prompts;
use super::reply::Ending;
use crate::base::Store;
use crate::base::clock::is_since;
use crate::pane::{PaneState, Prompt, Resident};

/// A turn that starts later than this after a slash command is somebody else's.
const COMMAND_TO_TURN: Duration = Duration::from_secs(15);

/// What was known when replies were last looked for.
pub type Progress = Option<(Version, Status)>;

/// Stores each reply that the journal has whole by now.
pub(super) fn keep(store: &Store, state: &mut PaneState) {
    let Some(resident) = state.resident.as_ref().filter(|it| it.observed.is_current()) else { return };
    let prompts = &mut state.prompts;
    let progress = Some((resident.observed.conversation.version, resident.verdict().status));
    if std::mem::replace(&mut prompts.answered, progress) == progress && !prompts.has_changed {
        return;
    }
    let is_open = |prompt: &Prompt| prompt.reply.is_none() && matches!(prompt.result, Some(Ok(_)));
    let open = prompts.all.iter().enumerate().filter(|(_, prompt)| is_open(prompt));
    let found: Vec<_> =
        open.filter_map(|(index, it)| Some((index, ending(prompts, resident, it)?))).collect();
    for (index, ending) in found {
        prompts.all[index].reply = Some(ending);
        store.note(&prompts.all[index]);
    }
    prompts.forget_oldest(store);
}

fn ending(prompts: &Prompts, resident: &Resident, prompt: &Prompt) -> Option<Ending> {
    let thread = &resident.observed.conversation.main;
    let (turn, next) = (turn_of(prompts, thread, prompt)?, successor(prompts, prompt));
    let handed = next.filter(|next| next.is_handed());
    if handed.is_some_and(|next| next.result.is_none()) {
        return None;
    }
    let carrier = handed.filter(|next| turn_of(prompts, thread, next) == Some(turn));
    let is_own = |item: &&Item| {
        is_since(item.at, sent(prompt)) && carrier.is_none_or(|next| !is_since(item.at, sent(next)))
    };
    let text = thread.items_in(turn).rev().filter(is_own).find_map(Item::reply);
    let is_last = thread.turns().next_back() == Some(turn);
    // A turn that a hook carried on may have been closed once already.
    let may_go_on = !is_since(turn.started, sent(prompt))
        && is_last
        && (resident.verdict().status != Status::Idle
            || (text.is_none() && turn.outcome == Some(Outcome::Finished)));
    let (outcome, detail) = match turn.outcome {
        _ if carrier.is_some() => (Outcome::Finished, None),
        Some(outcome) if !may_go_on => (outcome, turn.detail.clone()),
        None if !is_last => (Outcome::Interrupted, Some("the journal does not say how it ended".to_owned())),
        _ => return None,
    };
    Some(Ending::new(outcome, text, detail, Some(turn)))
}

/// The turn that a prompt began, or that it carried on through a hook.
pub fn turn_of<'a>(prompts: &Prompts, thread: &'a Thread, prompt: &Prompt) -> Option<&'a Turn> {
    let asked = prompt.typed?.at;
    let is_work = |item: &Item| {
        is_since(item.at, asked)
            && !matches!(item.body, Body::Message { role: Role::User | Role::Notice, .. })
    };
    let carried_on = || {
        let earlier = thread.turns().rfind(|turn| prompt.is_handed() && !is_since(turn.started, asked));
        earlier.filter(|turn| thread.items_in(turn).any(is_work))
    };
    let is_its_own = |turn: &&Turn| {
        successor(prompts, prompt).is_none_or(|next| !is_since(turn.started, sent(next)))
            && (prompt.result != Some(Ok(Delivery::Entered)) || turn.started <= asked + COMMAND_TO_TURN)
    };
    carried_on().or_else(|| thread.turns().find(|turn| is_since(turn.started, asked)).filter(is_its_own))
}

/// The next prompt that went out.
pub(super) fn successor<'a>(prompts: &'a Prompts, prompt: &Prompt) -> Option<&'a Prompt> {
    prompts.all.iter().skip_while(|it| it.key != prompt.key).skip(1).find(|it| it.typed.is_some())
}

pub(super) fn sent(prompt: &Prompt) -> Millis {
    prompt.typed.map_or(prompt.accepted, |typed| typed.at)
}
