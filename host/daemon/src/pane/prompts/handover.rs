//! Giving the next prompt to an agent through the hook that it runs as its turn ends.

use std::rc::Rc;
use std::time::Duration;

use hive_agents::observe::HookAnswer;
use hive_core::Status;
use hive_core::conversation::Body;
use hive_core::event::Role;
use hive_protocol::methods::Delivery;
use hive_protocol::{Code, Error};
use tokio::time::timeout;

use super::Typed;
use crate::base::clock::is_since;
use crate::base::now;
use crate::pane::hooks::{self, HookEnd, Line, Printed};
use crate::pane::turns::{LONGEST_HOLD, Occasion};
use crate::pane::{Pane, PaneState, Prompt, Resident};

/// Limit on prompts: bytes of a prompt that goes through a stop hook.
///
/// Agents cut what a hook prints, so a longer prompt is typed.
const LONGEST_BYTES: usize = 8000;
/// Limit on prompts: prompts in a row that go through a stop hook. The next is typed.
///
/// Agents stop obeying a hook that carries a turn on too often.
const MOST_IN_A_ROW: usize = 5;
/// How long the journal may trail the hook that ends the previous prompt's work.
const JOURNAL_LAG: Duration = Duration::from_secs(1);
/// Timing of prompts and turns: how long an agent may rest with no trace of a prompt that its stop hook took.
/// Then the prompt is in doubt.
const REST: Duration = Duration::from_secs(5);

/// Whether the hook printed a prompt. If not, the prompt is typed once the agent is idle.
pub async fn hand_over(pane: &Rc<Pane>, mut line: Line<impl HookEnd>) -> bool {
    let is_unconfirmed = |state: &PaneState| state.prompts.pending().next().is_some_and(Prompt::is_handed);
    let _ = pane.within(JOURNAL_LAG, |state| !is_unconfirmed(state)).await;
    // A turn that is carried on has only its last reply passed on.
    let is_relayed = pane.host.is_relayed(pane.id);
    let Some(prompt) = next_in(&pane.state()).filter(|_| !is_relayed) else { return false };
    let text = hive_term::keys::clean(&prompt.text);
    let Some(output) = line.word(HookAnswer::ContinueWith(text)).await else { return false };
    if !line.hold(LONGEST_HOLD + Duration::from_secs(5)).await {
        return false;
    }
    let checkpoint = pane.before_turn(Occasion::Sent(prompt.key.clone()), Some(prompt.text.clone()));
    if timeout(LONGEST_HOLD, checkpoint).await.is_err() {
        return false;
    }
    let store = &pane.context.store;
    let begun = pane.update(|state| {
        // It may have been edited, cancelled or typed meanwhile.
        next_in(state).filter(|next| next.is_as(&prompt))?;
        let typed = Typed {
            at: now(),
            turns_before: state.running()?.verdict().turns_started,
            by_hook: true,
            by_argument: false,
        };
        state.prompts.begin(store, &prompt.key, typed).ok().map(|()| typed.at)
    });
    let Some(at) = begun else { return false };
    let printed = line.print(output).await;
    match printed {
        Printed::Yes => hooks::note_going_on(pane, at),
        Printed::No => pane.update(|state| state.prompts.take_back(store, &prompt.key)),
        Printed::Perhaps => {}
    }
    printed == Printed::Yes
}

fn next_in(state: &PaneState) -> Option<Prompt> {
    let next = state.prompts.due()?;
    let in_a_row =
        state.prompts.all().iter().rev().filter(|it| it.typed.is_some()).take_while(|it| it.is_handed());
    // Only a journal can show that the agent took it.
    let has_journal = state.running()?.observed.conversation.main.items().next().is_some();
    // Some agents read a hook's answer as they read their input box.
    let is_plain = !next.is_command() && next.guard(&state.running()?.entry.agent.prompt).is_empty();
    let fits = next.typed.is_none() && is_plain && next.text.len() <= LONGEST_BYTES;
    (fits && has_journal && in_a_row.count() < MOST_IN_A_ROW).then(|| next.clone())
}

/// Waits for the journal to show that the agent went on. A new daemon can do this as well as the last.
pub(super) async fn confirm(pane: &Pane, prompt: &Prompt) -> Result<Delivery, Error> {
    let fate = |state: &PaneState| match state.running().filter(|_| state.is_next(prompt)) {
        Some(resident) => went_on(resident, prompt).then_some(Ok(Delivery::Started)),
        None => Some(Err(state.not_running())),
    };
    let rests = |state: &PaneState| {
        state.running().is_some_and(|it| it.verdict().status == Status::Idle && it.observed.is_current())
    };
    loop {
        pane.until(None, |state| (fate(state).is_some() || rests(state)).then_some(())).await?;
        if !pane.within(REST, |state| fate(state).is_some() || !rests(state)).await? {
            return Err(Code::Timeout.error(
                "the prompt was given to the agent's stop hook, but its journal does not show it; \
                 look before you send it again",
            ));
        }
        if let Some(fate) = fate(&pane.state()) {
            return fate;
        }
    }
}

/// The journal has the prompt, or else work that no other prompt led to.
fn went_on(resident: &Resident, prompt: &Prompt) -> bool {
    let since = prompt.typed.map_or(prompt.accepted, |typed| typed.at);
    let newer =
        resident.observed.conversation.main.items().rev().take_while(|item| !is_since(since, item.at));
    let first = newer.filter(|item| !matches!(item.body, Body::Message { role: Role::Notice, .. })).last();
    is_journalled(resident, prompt)
        || first.is_some_and(|item| !matches!(item.body, Body::Message { role: Role::User, .. }))
}

/// Whether the journal quotes a prompt since it went out.
pub(super) fn is_journalled(resident: &Resident, prompt: &Prompt) -> bool {
    let Some(typed) = prompt.typed else { return false };
    let newer =
        resident.observed.conversation.main.items().rev().take_while(|item| is_since(item.at, typed.at));
    newer.into_iter().any(|item| match &item.body {
        Body::Message { role: Role::User | Role::Notice, text, .. } => text.contains(prompt.text.trim()),
        _ => false,
    })
}
