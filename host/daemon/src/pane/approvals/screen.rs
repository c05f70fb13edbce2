//! Opening and closing requests as dialogs come and go.

use std::rc::Rc;
use std::time::Duration;

use hive_catalog::manifest::DialogPatch;
use hive_core::authority::Source;
use hive_core::rules::Dialog;
use hive_core::{Millis, Status, WaitKind};
use hive_protocol::methods::ApprovalKind;
use serde_json::Value;

use super::quotation::Quotation;
use super::{Approvals, Asked, Request, Tool, review_after, squeezed, tools};
use crate::base::now;
use crate::pane::{Pane, PaneState};

/// How long a dialog that has had its answer may take to go.
const HUSH: Duration = Duration::from_secs(2);

/// What tells one dialog from another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Look {
    pub text: String,
    choices: Vec<String>,
    /// Otherwise the agent only says that it waits, and the rules see nothing.
    pub is_drawn: bool,
}

#[derive(Clone)]
pub(super) struct Sighting {
    pub look: Look,
    pub since: Millis,
    /// Otherwise it only came up while a route waited, and may be about something else.
    pub is_certain: bool,
}

/// For a moment after an answer, its dialog is no new request.
pub(super) struct Hush {
    /// None if that dialog was never seen.
    look: Option<Look>,
    until: Millis,
}

/// The dialog that would take a key now.
pub(super) fn dialog_in(state: &PaneState) -> Option<(&Dialog, Look)> {
    let resident = state.running().filter(|resident| resident.bridge.is_none())?;
    let told = resident.verdict().dialog.as_ref()?;
    let drawn = resident.detector.reading().and_then(|reading| reading.dialog.as_ref());
    let dialog = drawn.unwrap_or(told);
    let choices = dialog.choices.iter().map(|choice| squeezed(choice)).collect();
    Some((dialog, Look { text: squeezed(&dialog.text), choices, is_drawn: drawn.is_some() }))
}

/// An agent that erases its dialog to draw it again leaves a screen without it. The verdict outlasts such a gap.
pub(super) fn is_between_frames(state: &PaneState) -> bool {
    let is_by_screen = state.running().is_some_and(|it| it.verdict().source() == Source::Screen);
    is_by_screen && dialog_in(state).is_some_and(|(_, look)| !look.is_drawn)
}

/// The dialog on the screen, if it is this request's.
pub(super) fn dialog_of<'a>(state: &'a PaneState, request: &Request) -> Option<&'a Dialog> {
    let (dialog, look) = dialog_in(state)?;
    (request.sighting.as_ref()?.look == look).then_some(dialog)
}

/// Whether a request from the screen is the very one that is asked. An answer to the one will go to the other.
pub(super) fn shows(request: &Request, asked: &Asked) -> bool {
    match (&request.tool, &asked.tool) {
        (Some(seen), Some(told)) => {
            seen.name == told.name && seen.summary == told.summary && is_same_input(seen, told)
        }
        (None, None) => request.sighting.as_ref().is_some_and(|it| it.look.text == squeezed(&asked.text)),
        _ => false,
    }
}

/// A summary that is cut fits many calls.
fn is_same_input(seen: &Tool, told: &Tool) -> bool {
    let parsed = |tool: &Tool| serde_json::from_str::<Value>(&tool.input).ok();
    !told.summary.ends_with('…') || parsed(seen) == parsed(told)
}

pub(super) fn follow(pane: &Rc<Pane>, state: &mut PaneState) {
    if is_between_frames(state) {
        return;
    }
    let (text, look) = dialog_in(state).map(|(dialog, look)| (dialog.text.clone(), look)).unzip();
    let verdict = state.running().map(|resident| resident.verdict());
    let is_settled = verdict.is_some_and(|verdict| !verdict.settling);
    let idle_since = verdict.filter(|verdict| verdict.status == Status::Idle).map(|verdict| verdict.since);
    let has_left = verdict.is_none();
    let patch = look.as_ref().and_then(|_| state.running()?.entry.agent.dialog.patch.clone());
    let approvals = &mut state.approvals;
    if idle_since.is_some() && approvals.requests.is_empty() && is_settled {
        approvals.tools.clear();
    }
    for request in &mut approvals.requests {
        request.route.take_if(|(_, rulings)| rulings.is_closed());
    }
    // A title can go on saying blocked for a moment after the dialog has gone. That is no new dialog.
    let is_vague = look.as_ref().is_some_and(|look| look.choices.is_empty());
    approvals.hush.take_if(|hush| {
        hush.until <= now()
            || hush.until > now() + HUSH
            || (!is_vague && hush.look.is_some() && hush.look != look)
    });
    let mut seen = approvals.requests.iter().filter_map(|request| request.sighting.as_ref());
    let gone = seen.find(|sighting| is_vague && !sighting.look.choices.is_empty()).map(|it| it.look.clone());
    if gone.is_some() && approvals.hush.is_none() {
        approvals.hush(pane, gone);
    }
    approvals.attach(look.as_ref().filter(|look| look.is_drawn), &text.unwrap_or_default(), patch.as_ref());
    approvals.close_unanswered(&pane.context, |request| match (&request.sighting, &request.route) {
        _ if has_left => true,
        (Some(Sighting { is_certain: false, .. }), None) => true,
        (Some(sighting), _) => Some(&sighting.look) != look.as_ref(),
        (None, Some(_)) => idle_since > Some(request.asked()),
        (None, None) => true,
    });
    let Some(look) = look.filter(|_| is_settled && approvals.hush.is_none()) else { return };
    // What the rules cannot see is most likely what a route waits for.
    let covers = |request: &Request| {
        request.is_being_answered
            || request.sighting.as_ref().map_or(!look.is_drawn, |sighting| sighting.look == look)
    };
    if !approvals.requests.iter().any(covers)
        && let Some(request) = request_for(pane, state, look)
    {
        state.approvals.add(pane, request);
    }
}

fn request_for(pane: &Pane, state: &PaneState, look: Look) -> Option<Request> {
    let (resident, (dialog, _)) = (state.running()?, dialog_in(state)?);
    let told = resident.verdict().dialog.as_ref()?;
    // An agent's report of one dialog can outlast the drawing of the next.
    let is_permission =
        if dialog.kind == WaitKind::Other { told.kind } else { dialog.kind } == WaitKind::Permission;
    let takes_words = |label: &String| resident.entry.agent.dialog.takes_words(label);
    let asked = Asked {
        kind: if is_permission { ApprovalKind::Permission } else { ApprovalKind::Question },
        text: if dialog.text.is_empty() { told.text.clone() } else { dialog.text.clone() },
        tool: tools::behind(state, &dialog.text),
        choices: dialog.choices.iter().filter(|label| !takes_words(label)).cloned().collect(),
        multiple: false,
        free_text: look.is_drawn && dialog.choices.iter().any(takes_words),
    };
    let mut request = Request::new(pane.id, asked);
    request.is_from_screen = true;
    request.shown.answerable = look.is_drawn && !dialog.choices.is_empty();
    request.sighting = Some(Sighting { look, since: now(), is_certain: true });
    Some(request)
}

impl Approvals {
    /// Ties a drawn dialog to the request that a route brought.
    fn attach(&mut self, look: Option<&Look>, text: &str, patch: Option<&DialogPatch>) {
        let is_new = |look: &&Look| {
            let has_it = |request: &Request| request.sighting.as_ref().is_some_and(|it| it.look == **look);
            self.hush.as_ref().is_none_or(|hush| hush.look.is_none()) && !self.requests.iter().any(has_it)
        };
        let Some(look) = look.filter(is_new) else { return };
        let said = Quotation::of(text);
        let likeness = |request: &Request| {
            let by_text = if said.contains(&request.text) { squeezed(&request.text).len() } else { 0 };
            by_text + request.tool.as_ref().map_or(0, |tool| tool.likeness(&said, patch))
        };
        let waiting = self.requests.iter_mut().filter(|request| {
            let has_dialog = request.route.as_ref().is_some_and(|(route, _)| !route.holds_dialog);
            // A dialog that was redrawn otherwise stays with its request only if it still quotes it.
            has_dialog && (request.sighting.is_none() || likeness(request) > 0)
        });
        // Of equals, the oldest that has no dialog yet.
        if let Some(request) = waiting.rev().max_by_key(|it| (likeness(it), it.sighting.is_none())) {
            let is_certain = said.contains(&request.text)
                || said.repeats(&request.text) > 0
                || request.tool.as_ref().is_some_and(|tool| said.repeats(&tool.summary) > 0);
            request.has_news = true;
            request.sighting = Some(Sighting { look: look.clone(), since: now(), is_certain });
        }
    }

    pub(super) fn hush(&mut self, pane: &Rc<Pane>, look: Option<Look>) {
        self.hush = Some(Hush { look, until: now() + HUSH });
        review_after(pane, HUSH + Duration::from_millis(10));
    }
}
