//! What the input of a question's tool tells beyond its labels. The agents' tools agree on its shape.

use hive_protocol::methods::{ApprovalPart, ApprovalRequest};
use serde_json::Value;

use super::{LONGEST_LABEL, LONGEST_TEXT, MOST_CHOICES, Tool, choices, cut};

const LONGEST_DESCRIPTION: usize = 1 << 10;

pub(in crate::pane) fn asked_by(tool: Option<&Tool>) -> Vec<ApprovalPart> {
    let input: Value = tool.and_then(|tool| serde_json::from_str(&tool.input).ok()).unwrap_or_default();
    let part = |question: &Value| {
        let options = Vec::from_iter(question["options"].as_array().into_iter().flatten());
        let label =
            |option: &&Value| option.get("label").unwrap_or(option).as_str().unwrap_or_default().to_owned();
        let mut choices = choices(&Vec::from_iter(options.iter().map(label)));
        for (choice, option) in choices.iter_mut().zip(options) {
            choice.description = option["description"].as_str().map(|text| cut(text, LONGEST_DESCRIPTION));
        }
        let text = cut(question["question"].as_str().unwrap_or_default(), LONGEST_TEXT / MOST_CHOICES);
        ApprovalPart {
            text,
            choices,
            multiple: question["multiSelect"] == true || question["multiple"] == true,
        }
    };
    input["questions"].as_array().into_iter().flatten().take(MOST_CHOICES).map(part).collect()
}

/// Keys can take one choice of one question. Only a hook takes more at once.
pub(super) fn complete(shown: &mut ApprovalRequest, tool: Option<&Tool>, has_hook: bool) {
    let parts = asked_by(tool);
    let own = parts.iter().find(|part| shown.text.contains(&part.text)).or(parts.first());
    for choice in &mut shown.choices {
        let told =
            own.into_iter().flat_map(|part| &part.choices).filter(|it| choice.label.starts_with(&it.label));
        let description = told.max_by_key(|it| it.label.len()).and_then(|it| it.description.clone());
        // A label that was read from the screen may hold it already.
        choice.description = description.filter(|text| !choice.label.contains(&cut(text, LONGEST_LABEL)));
    }
    match &parts[..] {
        [only] if has_hook => shown.multiple = only.multiple,
        [_, _, ..] if has_hook && shown.choices.is_empty() => (shown.parts, shown.free_text) = (parts, false),
        _ => {}
    }
}
