//! Listing the requests of an ACP tab, and passing their answers to its bridge.

use std::rc::Rc;
use std::time::Duration;

use hive_bridge::wire::{self, Choice, Command, Reply};
use hive_protocol::methods::ApprovalKind;

use super::{Asked, Route, Ruling, Tool, Verdict, grant, open};
use crate::pane::{Pane, PaneState};

pub(super) const NAME: &str = "acp";
const BRIDGE_PATIENCE: Duration = Duration::from_secs(10);

/// Ends with the pane.
pub async fn relay_to_bridge(pane: &Rc<Pane>) {
    while let Ok(Some(request)) = pane.until(None, |state| asking(state).cloned()).await {
        let is_over = |state: &PaneState| asking(state).is_none_or(|it| it.number != request.number);
        let route = Route { name: NAME, wait: request.number.to_string(), holds_dialog: false };
        let mut pending = open(pane, asked(&request), route);
        loop {
            let Ruling { verdict, taken } = tokio::select! {
                Some(ruling) = async { pending.as_mut()?.next().await } => ruling,
                _ = pane.until(None, |state| is_over(state).then_some(())) => break,
            };
            let Some(command) = command_for(&verdict, &request) else {
                if verdict == Verdict::Allow {
                    let _ =
                        taken.send(Err(grant::none_is_narrow(request.choices.iter().map(|it| &*it.label))));
                }
                continue;
            };
            if let Some(bridge) = pane.state().running().and_then(|resident| resident.bridge.as_ref()) {
                bridge.send(command);
            }
            let _ = taken.send(Ok(pane.within(BRIDGE_PATIENCE, is_over).await == Ok(true)));
        }
    }
}

fn asking(state: &PaneState) -> Option<&wire::Request> {
    state.running()?.bridge.as_ref()?.request.as_ref()
}

fn asked(request: &wire::Request) -> Asked {
    let wire::Tool { id, name, summary, input, .. } = request.tool.clone();
    let question = request.question.as_ref();
    Asked {
        kind: question.map_or(ApprovalKind::Permission, |_| ApprovalKind::Question),
        text: request.text(),
        // A rule about one tool must never answer for another.
        tool: (question.is_none() && name != wire::UNNAMED_TOOL).then_some(Tool { id, name, summary, input }),
        choices: request.choices.iter().map(|choice| choice.label.clone()).collect(),
        multiple: question.is_some_and(|it| it.multiple),
        free_text: question.is_some_and(|it| it.free_text),
    }
}

fn command_for(verdict: &Verdict, asked: &wire::Request) -> Option<Command> {
    let request = asked.number;
    let reply = match verdict {
        _ if asked.question.is_none() => {
            return Some(Command::Answer {
                request,
                choice: choice_for(verdict, &asked.choices)?.id.clone(),
            });
        }
        Verdict::Allow => return None,
        Verdict::Deny(_) => Reply::Declined,
        Verdict::Words(words) => Reply::Words(words.clone()),
        Verdict::Choose(labels) => {
            let id = |label: &String| Some(asked.choices.iter().find(|it| it.label == *label)?.id.clone());
            Reply::Choices(labels.iter().map(id).collect::<Option<_>>()?)
        }
    };
    Some(Command::Reply { request, reply })
}

/// An `allow` never picks what the agent would remember, nor a choice whose words widen whatever its kind says.
fn choice_for<'a>(verdict: &Verdict, choices: &'a [Choice]) -> Option<&'a Choice> {
    match verdict {
        Verdict::Allow => choices.iter().find(|it| it.allows && !it.lasts && !grant::widens(&it.label)),
        Verdict::Deny(_) => choices.iter().filter(|it| !it.allows).min_by_key(|it| it.lasts),
        Verdict::Choose(labels) => choices.iter().find(|it| labels.contains(&it.label)),
        Verdict::Words(_) => None,
    }
}
