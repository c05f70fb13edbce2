//! The key that sends a prompt, where the user has given Enter another job.

use hive_term::keys::Key;
use serde_json::Value;

use super::{Site, texts};
use crate::pane::PaneState;

pub struct Submit {
    /// Pressed one after another.
    pub keys: Vec<Key>,
    /// The file that takes the job from Enter.
    pub rebound_in: Option<String>,
}

struct Binding<'a> {
    key: &'a str,
    /// Empty if the key is switched off, and after `-` if it is taken from that action.
    action: &'a str,
    /// It takes the place of the action's usual keys.
    replaces: bool,
}

impl Submit {
    pub fn of(state: &PaneState) -> Submit {
        let rebound = || {
            let settings = &state.running().filter(|it| it.bridge.is_none())?.entry.agent.settings;
            let action = settings.submit.as_ref()?;
            Site::of(state)?.sources(&settings.keys_from, "json").iter().find_map(|source| {
                let keys = instead_of_enter(&source.document()?, action)?;
                Some(Submit { keys, rebound_in: Some(source.to_string()) })
            })
        };
        rebound().unwrap_or(Submit { keys: vec![Key::Enter], rebound_in: None })
    }
}

/// None if Enter sends. Enter is also all that is left to try if no key that sends can be pressed.
fn instead_of_enter(document: &Value, submit: &str) -> Option<Vec<Key>> {
    let all = bindings(document);
    let is_enter = |binding: &&Binding| Key::parse(binding.key) == Some(Key::Enter);
    let own = || all.iter().filter(|binding| binding.action == submit);
    let takes_enter = |Binding { action, .. }: &Binding| {
        let action = action.to_lowercase();
        action.is_empty() || action.ends_with("newline") || action.strip_prefix('-') == Some(submit)
    };
    let is_taken = own().any(|it| it.replaces) || all.iter().filter(is_enter).any(takes_enter);
    let chord =
        |binding: &Binding| binding.key.split_whitespace().map(Key::parse).collect::<Option<Vec<_>>>();
    let keys = own().filter_map(chord).find(|keys| !keys.is_empty());
    (is_taken && own().find(is_enter).is_none()).then(|| keys.unwrap_or(vec![Key::Enter]))
}

/// At any depth, as `{"command": ACTION, "key": KEY}`, `KEY: ACTION` or `ACTION: KEYS`. The last two cannot be
/// told apart, so each pair is read both ways.
fn bindings(value: &Value) -> Vec<Binding<'_>> {
    if let Some((action, key)) = value["command"].as_str().zip(value["key"].as_str()) {
        return vec![Binding { key, action, replaces: false }];
    }
    let mut found: Vec<_> = value.as_array().into_iter().flatten().flat_map(bindings).collect();
    for (name, value) in value.as_object().into_iter().flatten() {
        let keys = texts(value).into_iter().flat_map(|keys| keys.split(','));
        found.extend(keys.map(|key| Binding { key: key.trim(), action: name, replaces: true }));
        let action = value.as_str().or(value.is_null().then_some(""));
        found.extend(action.map(|action| Binding { key: name, action, replaces: false }));
        found.extend(bindings(value));
    }
    found
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_key_that_sends_is_found_in_each_form_and_only_where_enter_does_not() {
        let keys = |names: &str| names.split(' ').map(Key::parse).collect::<Option<Vec<_>>>();
        for (document, expected) in [
            (json!([{"bindings": {"enter": "chat:newline", "ctrl+x ctrl+s": "send"}}]), keys("c-x c-s")),
            (json!([{"bindings": {"enter": null, "meta+enter": "send"}}]), keys("alt+enter")),
            (
                json!([{"command": "-send", "key": "enter"}, {"command": "send", "key": "ctrl+s"}]),
                keys("c-s"),
            ),
            (json!({"keys": {"send": ["super+k", "ctrl-enter"]}}), keys("ctrl+enter")),
            (json!({"send": "<leader>s, shift+return"}), keys("shift+enter")),
            (json!({"insert_newLine": "return"}), keys("enter")),
            (json!({"send": "ctrl+s,return"}), None),
            (json!([{"bindings": {"ctrl+s": "send", "enter": "list:accept"}}]), None),
        ] {
            assert_eq!(instead_of_enter(&document, "send"), expected, "{document}");
        }
    }
}
