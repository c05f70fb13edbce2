//! Finding out which tool call a dialog is about.

use hive_catalog::manifest::{DialogKeys, DialogPatch};
use hive_core::conversation::Body;
use hive_core::event::{Event, EventKind};
use hive_core::rules::Dialog;
use serde_json::Value;

use super::deed::{Deed, paths_in};
use super::quotation::Quotation;
use super::{Approvals, squeezed};
use crate::pane::PaneState;
use crate::pane::setup::loose_json;

const MOST_KEPT: usize = 32;
/// How many closing brackets are tried as the end of a script's call.
const MOST_ENDS: usize = 16;

#[derive(Clone, Debug)]
pub struct Tool {
    pub id: String,
    pub name: String,
    pub summary: String,
    /// JSON.
    pub input: String,
}

impl Tool {
    pub fn started_in(event: &Event) -> Option<Tool> {
        let EventKind::ToolStarted { id, name, summary, input } = event.kind.clone() else { return None };
        Some(Tool { id, name, summary, input })
    }

    pub(super) fn deed(&self, state: &PaneState) -> Deed {
        state
            .running()
            .map_or(Deed::Unknown, |it| Deed::of(self, &it.entry.agent.dialog, it.bridge.is_some()))
    }

    /// How many bytes of its summary and input a dialog repeats.
    pub(super) fn likeness(&self, dialog: &Quotation<'_>, patch: Option<&DialogPatch>) -> usize {
        let input = serde_json::from_str(&self.input).unwrap_or(Value::Null);
        let (fields, paths) =
            (input.as_object().into_iter().flat_map(|fields| fields.values()), paths_in(&input, patch));
        let texts = fields.chain([&input]).filter_map(Value::as_str).chain([self.summary.as_str()]);
        texts.chain(paths.iter().map(String::as_str)).map(|text| dialog.repeats(text)).sum()
    }

    /// The call that a script makes, if it makes one, with its arguments written out.
    fn in_script(&self, dialog: &DialogKeys) -> Option<Tool> {
        let calls = &dialog.script.as_ref().filter(|script| script.tool == self.name)?.calls;
        let script: String = serde_json::from_str(&self.input).ok()?;
        let (name, rest) = script.split_once(calls)?.1.split_once('(')?;
        let mut ends = rest.rmatch_indices(')').take(MOST_ENDS);
        let (input, after) = ends.find_map(|(end, _)| Some((loose_json(&rest[..end])?, &rest[end..])))?;
        let is_name = name.chars().all(|it| it.is_alphanumeric() || it == '_');
        (is_name && !after.contains(calls)).then(|| Tool {
            name: name.to_owned(),
            input: input.to_string(),
            ..self.clone()
        })
    }
}

/// Whether a dialog repeats the command itself, and not only a remark on it.
pub(super) fn is_quoted(deed: &Deed, dialog: &Quotation<'_>) -> bool {
    matches!(deed, Deed::Run { command, .. } if dialog.repeats(command) > 0)
}

impl Approvals {
    /// Takes in what a hook says of tool calls.
    pub fn note_tools(&mut self, events: &[Event]) {
        for event in events {
            if let EventKind::ToolStarted { id, .. } | EventKind::ToolEnded { id, .. } = &event.kind {
                self.tools.retain(|tool| tool.id != *id);
            }
            self.tools.extend(Tool::started_in(event));
        }
        self.tools.drain(..self.tools.len().saturating_sub(MOST_KEPT));
    }
}

/// The unfinished call that a dialog quotes. None if it quotes calls of several tools, since a rule about one
/// must never answer for another. Of calls that it quotes alike, only the tool is known.
pub(super) fn behind(state: &PaneState, dialog: &str) -> Option<Tool> {
    let (dialog, keys) = (Quotation::of(dialog), &state.running()?.entry.agent.dialog);
    let quoted = quoted(state, &dialog);
    let likeness = |tool: &Tool| tool.likeness(&dialog, keys.patch.as_ref());
    let best = quoted.iter().max_by_key(|tool| likeness(tool))?;
    let is_tied = |tool: &Tool| likeness(tool) == likeness(best) && tool.deed(state) != best.deed(state);
    let input = if quoted.iter().any(is_tied) { String::new() } else { best.input.clone() };
    quoted
        .iter()
        .all(|tool| keys.is_same_tool(&tool.name, &best.name))
        .then(|| Tool { input, ..best.clone() })
}

/// The one unfinished command, for a dialog that has no room to quote it.
pub(super) fn out_of_sight(state: &PaneState, dialog: &Dialog) -> Option<Tool> {
    let calls =
        if state.approvals.tools.is_empty() { journalled(state) } else { state.approvals.tools.clone() };
    let mut commands = calls.into_iter().filter_map(|tool| match tool.deed(state) {
        Deed::Run { command, .. } => Some((tool, command)),
        _ => None,
    });
    let (tool, command) = commands.next().filter(|_| commands.next().is_none())?;
    let is_in_sight =
        !dialog.choices.is_empty() && squeezed(&state.screen.text()).contains(&squeezed(&command));
    (!is_in_sight).then_some(tool)
}

/// The unfinished calls that a dialog quotes. Hooks go first, since they tell of the very request.
pub(super) fn quoted(state: &PaneState, dialog: &Quotation<'_>) -> Vec<Tool> {
    let patch = state.running().and_then(|it| it.entry.agent.dialog.patch.as_ref());
    let is_quoted = |tool: &Tool| tool.likeness(dialog, patch) > 0;
    let told: Vec<Tool> = state.approvals.tools.iter().filter(|it| is_quoted(it)).cloned().collect();
    if told.is_empty() { journalled(state).into_iter().filter(is_quoted).collect() } else { told }
}

fn journalled(state: &PaneState) -> Vec<Tool> {
    let Some(resident) = state.running() else { return Vec::new() };
    let conversation = &resident.observed.conversation;
    let turn_began = conversation.main.turns().next_back().map(|turn| turn.started);
    let threads = conversation.subagents.values().map(|it| &it.thread).chain([&conversation.main]);
    let items = threads.flat_map(|thread| thread.items()).filter(|item| Some(item.at) >= turn_began);
    let journalled = items.filter_map(|item| match &item.body {
        Body::Tool { name, summary, input, outcome: None, .. } => Some(Tool {
            id: item.id.clone(),
            name: name.clone(),
            summary: summary.clone(),
            input: input.clone(),
        }),
        _ => None,
    });
    journalled.map(|tool| tool.in_script(&resident.entry.agent.dialog).unwrap_or(tool)).collect()
}

#[cfg(test)]
mod tests {
    use hive_catalog::manifest::DialogScript;

    use super::*;

    #[test]
    fn a_script_stands_for_its_one_call() {
        let script = Some(DialogScript { tool: "js".into(), calls: "tools.".into() });
        let call = |code: &str| {
            let input = Value::from(code).to_string();
            let tool = Tool { id: "1".into(), name: "js".into(), summary: String::new(), input };
            let call = tool.in_script(&DialogKeys { script: script.clone(), ..DialogKeys::default() })?;
            Some(format!("{} {}", call.name, call.input))
        };
        assert_eq!(
            call("const r = await tools.sh({cmd: 'f() tools.x'}); text(r)").unwrap(),
            r#"sh {"cmd":"f() tools.x"}"#
        );
        assert_eq!(call("tools.sh({cmd: 'a'}); tools.sh({cmd: 'b'})"), None);
        assert_eq!(call("tools.sh({cmd: 'a' + b})"), None);
    }
}
