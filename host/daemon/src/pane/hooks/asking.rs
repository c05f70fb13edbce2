//! Keeping a hook that asks for a permission or an answer open, until someone gives it.

use std::rc::Rc;
use std::time::Duration;

use hive_agents::observe::HookAnswer;
use hive_core::WaitKind;
use hive_core::event::{Event, EventKind};
use hive_protocol::methods::ApprovalKind;
use tokio::time::timeout;

use super::{HookEnd, Line, Printed, note_going_on};
use crate::base::now;
use crate::pane::Pane;
use crate::pane::approvals::{self, Asked, Route, Ruling, Tool, Verdict};

/// Lets an answer that comes at the last moment get through.
const SPARE: Duration = Duration::from_secs(15);
const USUAL_REASON: &str = "The request was denied.";

pub async fn ask(
    pane: &Rc<Pane>,
    mut line: Line<impl HookEnd>,
    wait: String,
    holds_dialog: bool,
    events: &[Event],
) {
    take_note(pane, events);
    let Some(mut asked) = asked_in(events, &wait) else { return };
    if holds_dialog && !approvals::is_decided_elsewhere(pane, &asked) {
        return;
    }
    let trial = match (asked.kind, asked.choices.first()) {
        (ApprovalKind::Permission, _) => HookAnswer::Allow,
        (ApprovalKind::Question, Some(choice)) => HookAnswer::Choose(vec![choice.clone()]),
        (ApprovalKind::Question, None) => match approvals::questions::asked_by(asked.tool.as_ref()).len() {
            count @ 2.. => HookAnswer::Choose(vec!["an answer".to_owned(); count]),
            _ => return,
        },
    };
    if line.word(trial).await.is_none() {
        return;
    }
    asked.free_text = asked.kind == ApprovalKind::Question
        && line.word(HookAnswer::Choose(vec!["in other words".to_owned()])).await.is_some();
    if line.hold(approvals::LONGEST_WAIT + SPARE).await {
        relay(pane, line, asked, Route { name: "hook", wait, holds_dialog }).await;
    }
}

async fn relay(pane: &Rc<Pane>, line: Line<impl HookEnd>, asked: Asked, route: Route) {
    let Some(mut pending) = approvals::open(pane, asked, route) else { return };
    let worded = async {
        loop {
            let Ruling { verdict, taken } = tokio::select! {
                biased;
                () = line.hung_up() => return None,
                ruling = pending.next() => ruling?,
            };
            // Without words for it, the answer goes to the dialog.
            if let Some(output) = line.word(to_hook(verdict)).await {
                return Some((output, taken));
            }
        }
    };
    let Ok(Some((output, taken))) = timeout(approvals::LONGEST_WAIT, worded).await else { return };
    let at = now();
    // An answer that may have arrived must not be given again with keys, which could meet the next dialog.
    let has_arrived = line.print(output).await != Printed::No;
    if has_arrived {
        note_going_on(pane, at);
    }
    let _ = taken.send(Ok(has_arrived));
}

/// Takes in what any hook says of tool calls and of waits that have ended.
pub fn take_note(pane: &Rc<Pane>, events: &[Event]) {
    use EventKind::{ToolEnded, ToolStarted, WaitEnded};
    if events
        .iter()
        .any(|event| matches!(event.kind, ToolStarted { .. } | ToolEnded { .. } | WaitEnded { .. }))
    {
        pane.update(|state| {
            state.approvals.note_tools(events);
            for event in events {
                if let WaitEnded { id } | ToolEnded { id, .. } = &event.kind {
                    state.approvals.end_wait(id);
                }
            }
        });
    }
}

fn asked_in(events: &[Event], wait: &str) -> Option<Asked> {
    events.iter().find_map(|event| match &event.kind {
        EventKind::WaitStarted { id, kind, text, choices } if id == wait => {
            let is_permission = *kind == WaitKind::Permission;
            Some(Asked {
                kind: if is_permission { ApprovalKind::Permission } else { ApprovalKind::Question },
                text: text.clone(),
                tool: events.iter().filter_map(Tool::started_in).next_back(),
                choices: choices.clone(),
                multiple: false,
                free_text: false,
            })
        }
        _ => None,
    })
}

fn to_hook(verdict: Verdict) -> HookAnswer {
    match verdict {
        Verdict::Allow => HookAnswer::Allow,
        Verdict::Deny(reason) => HookAnswer::Deny(reason.unwrap_or_else(|| USUAL_REASON.to_owned())),
        Verdict::Choose(labels) => HookAnswer::Choose(labels),
        Verdict::Words(words) => HookAnswer::Choose(vec![words]),
    }
}
