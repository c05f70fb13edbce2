//! What is shown of a request: all that an answer would allow, or that a part is missing.

use hive_protocol::methods::{ApprovalKind, ApprovalRequest};
use serde_json::Value;

use super::deed::Deed;
use super::quotation::Quotation;
use super::{LONGEST_TEXT, Request, acp, choices, cut, grant, prefix, questions, screen, standing, tools};
use crate::pane::{Pane, PaneState};

pub(super) fn present(pane: &Pane, state: &PaneState, request: &Request) -> ApprovalRequest {
    let mut shown = request.shown.clone();
    let (text, is_cut) = whole_text(state, request);
    (shown.text, shown.cut) = (cut(&text, LONGEST_TEXT), is_cut || text.len() > LONGEST_TEXT);
    // A hook does not know the choices of a permission. Its dialog does.
    let is_certain = request.sighting.as_ref().is_some_and(|sighting| sighting.is_certain);
    if let Some(dialog) = screen::dialog_of(state, request).filter(|_| is_certain && shown.choices.is_empty())
        && shown.kind == ApprovalKind::Permission
    {
        shown.choices = choices(&dialog.choices);
    }
    if shown.kind == ApprovalKind::Question {
        let has_hook = request.route.as_ref().is_some_and(|(route, _)| route.name != acp::NAME);
        questions::complete(&mut shown, request.tool.as_ref(), has_hook);
    }
    let offer = standing::offer(pane, state, request).ok().filter(|_| !shown.cut);
    shown.prefixes = match (&offer, request.deed(state)) {
        (Some(_), Deed::Run { command, .. }) => prefix::offered(&command),
        _ => Vec::new(),
    };
    shown.always = offer.map(|grant| grant.covers);
    shown
}

/// And whether it may still lack a part.
fn whole_text(state: &PaneState, request: &Request) -> (String, bool) {
    let (asked, deed) = (request.text.clone(), request.deed(state));
    if request.shown.kind == ApprovalKind::Question {
        return (asked, false);
    }
    let quotation = Quotation::of(&request.text);
    let is_trust = request.shown.choices.iter().any(|choice| grant::is_trust(&choice.label));
    let is_excerpt = request.is_from_screen
        && !is_trust
        && quotation.is_cut(state.screen.rows.iter().map(|row| &*row.text));
    let tool = request.shown.tool.as_deref().unwrap_or_default();
    let is_its_own =
        !request.is_from_screen || request.route.is_some() || tools::is_quoted(&deed, &quotation);
    let unseen = || tools::out_of_sight(state, screen::dialog_of(state, request)?);
    let is_presumed =
        request.is_presumed || (!is_its_own && unseen().is_some_and(|it| it.deed(state) == deed));
    match &deed {
        Deed::Run { command, .. } if is_presumed => (format!("{tool}: {command}\n{asked}"), deed.is_cut()),
        Deed::Run { command, .. } if quotation.contains(command) && !is_excerpt => (asked, deed.is_cut()),
        Deed::Run { command, .. } if is_its_own => {
            // Rows that hold the whole command may hold more that matters, such as a reason.
            let is_enough = quotation.shows_command(command);
            (if is_enough { asked } else { format!("{tool}: {command}") }, deed.is_cut())
        }
        Deed::Files(paths) if is_excerpt => (format!("{tool}: {}\n{asked}", paths.join(", ")), deed.is_cut()),
        Deed::Other(input) if is_excerpt && !is_all_in(input, &quotation) => {
            let text = serde_json::from_str(input).unwrap_or_else(|_| input.clone());
            (format!("{tool}: {text}\n{asked}"), deed.is_cut())
        }
        Deed::Files(_) | Deed::Other(_) => (asked, false),
        Deed::Run { .. } => (asked, true),
        Deed::Unknown => (asked, is_excerpt),
    }
}

fn is_all_in(input: &str, dialog: &Quotation<'_>) -> bool {
    let input: Value = serde_json::from_str(input).unwrap_or_default();
    let values = input.as_object().map_or(vec![&input], |fields| fields.values().collect());
    values.iter().all(|value| value.as_str().is_some_and(|text| dialog.contains(text)))
}
