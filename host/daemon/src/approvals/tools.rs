//! Finding out which tool call a dialog is about.

use hive_core::conversation::Body;
use hive_core::event::{Event, EventKind};
use serde_json::Value;

use super::{Approvals, cut, squeezed};
use crate::pane::PaneState;

const MOST_KEPT: usize = 32;
/// A dialog may show only the start of a long command.
const QUOTED_BYTES: usize = 60;
const LONGEST_KEPT_INPUT: usize = 64 << 10;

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
        let EventKind::ToolStarted { id, name, summary, input } = &event.kind else { return None };
        let input = cut(input, LONGEST_KEPT_INPUT);
        Some(Tool { id: id.clone(), name: name.clone(), summary: summary.clone(), input })
    }

    /// How many bytes of its summary and input a dialog's squeezed text repeats.
    pub(super) fn likeness(&self, dialog: &str) -> usize {
        let input = serde_json::from_str(&self.input).unwrap_or(Value::Null);
        let fields = input.as_object().into_iter().flat_map(|fields| fields.values());
        let texts = fields.chain([&input]).filter_map(Value::as_str).chain([self.summary.as_str()]);
        texts.map(|text| quoted(text, dialog)).sum()
    }

    pub(super) fn is_summed_up_in(&self, dialog: &str) -> bool {
        quoted(&self.summary, dialog) > 0
    }
}

/// The length of a text's start, or of a path's last part, if a dialog's squeezed text holds it.
fn quoted(text: &str, dialog: &str) -> usize {
    let is_path = !text.contains(char::is_whitespace);
    let text = squeezed(if is_path { text.rsplit('/').next().unwrap_or(text) } else { text });
    let start = &text[..text.floor_char_boundary(QUOTED_BYTES)];
    if start.len() > 1 && dialog.contains(start) { start.len() } else { 0 }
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
/// must never answer for another. Hooks go first: a journal may name the same tool otherwise.
pub(super) fn behind(state: &PaneState, dialog: &str) -> Option<Tool> {
    let conversation = &state.running()?.observed.conversation;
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
    let is_quoted = |tool: &Tool| tool.likeness(dialog) > 0;
    let mut quoted: Vec<Tool> = state.approvals.tools.iter().filter(|it| is_quoted(it)).cloned().collect();
    if quoted.is_empty() {
        quoted.extend(journalled.filter(is_quoted));
    }
    let best = quoted.iter().max_by_key(|tool| tool.likeness(dialog))?;
    quoted.iter().all(|tool| tool.name == best.name).then(|| best.clone())
}
