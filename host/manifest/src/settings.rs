//! The `settings` block: what hive must know of the way that a user has set the agent up.

use serde_json::Value;

use crate::keys::Shape::Text;
use crate::keys::{TEXTS, blocks};
use crate::tree::Item;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// Where they are, as for the user's rules.
    pub from: Vec<String>,
    /// Those that a read-only access level makes up for.
    pub restricting: Vec<Setting>,
    /// Those that take tools away.
    pub denying: Vec<Setting>,
    /// Those that lift the permission prompts.
    pub lifting: Vec<Setting>,
    /// Those under which the agent takes no hooks from a launch.
    pub without_hooks: Vec<Setting>,
    /// Hooks that can send the model back to work after its reply.
    pub prolonging: Vec<Setting>,
    /// Where keys are bound.
    pub keys_from: Vec<String>,
    /// The name there of the action that sends a prompt.
    pub submit: Option<String>,
}

/// `a.b` for a key that is set and not off, or `a.b=value`. A `*` stands for any one name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting(String);

blocks! {
    SETTINGS "settings" Ignored {
        "from"? TEXTS, "The agent's settings files, in JSON or TOML, named as in dialog.userRules.";
        "restricting"? TEXTS, "Settings that keep it from changing things, each as a.b or a.b=value. * stands for any name.";
        "denying"? TEXTS, "Settings that take tools away.";
        "lifting"? TEXTS, "Settings that lift its permission prompts.";
        "withoutHooks"? TEXTS, "Settings under which it takes no hooks from a launch.";
        "prolonging"? TEXTS, "Hooks that can send the model back to work, where its journal would not tell in time. With one, a turn is over only once the screen shows no work.";
        "keysFrom"? TEXTS, "The files in which its keys are bound.";
        "submit"? Text, "The name there of the action that sends a prompt. hive presses that key in place of Enter.";
    }
}

impl Settings {
    pub(crate) fn parse(item: Item<'_>) -> Option<Settings> {
        let fields = item.fields(&SETTINGS)?;
        let settings = |name| fields.list(name, |item| item.label().map(Setting));
        Some(Settings {
            from: fields.list("from", Item::label),
            restricting: settings("restricting"),
            denying: settings("denying"),
            lifting: settings("lifting"),
            without_hooks: settings("withoutHooks"),
            prolonging: settings("prolonging"),
            keys_from: fields.list("keysFrom", Item::label),
            submit: fields.read("submit", Item::label),
        })
    }
}

impl Setting {
    /// The keys of `document` that are so set, each with its value.
    pub fn found_in<'a>(&self, document: &'a Value) -> Vec<(String, &'a Value)> {
        let (path, wanted) = self.0.split_once('=').map_or((&*self.0, None), |(path, it)| (path, Some(it)));
        let mut found = vec![(Vec::new(), document)];
        for step in path.split('.') {
            let beneath = |(names, value): (Vec<&'a str>, &'a Value)| {
                let fields = value.as_object().into_iter().flatten();
                let named = fields.filter(move |(name, _)| step == "*" || *name == step);
                named.map(move |(name, value)| ([&names[..], &[name.as_str()]].concat(), value))
            };
            found = found.into_iter().flat_map(beneath).collect();
        }
        let is_so = |value: &Value| match (value, wanted) {
            (Value::String(text), Some(wanted)) => text.eq_ignore_ascii_case(wanted),
            (_, Some(wanted)) => wanted.parse::<Value>().is_ok_and(|it| it == *value),
            (Value::Array(items), None) => !items.is_empty(),
            (_, None) => !value.is_null() && *value != false && *value != "",
        };
        found.into_iter().filter(|(_, value)| is_so(value)).map(|(names, it)| (names.join("."), it)).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_setting_is_found_by_its_path_and_its_value() {
        let document =
            json!({"mode": "Plan", "box": false, "drop": [], "tools": {"sh": false, "edit": true}});
        let found = |setting: &str| {
            Setting(setting.into()).found_in(&document).into_iter().map(|(key, _)| key).collect::<Vec<_>>()
        };
        assert_eq!([found("mode=plan"), found("mode")], [["mode"], ["mode"]]);
        assert_eq!([found("tools.*=false"), found("tools.*")], [["tools.sh"], ["tools.edit"]]);
        for absent in ["mode=auto", "box", "drop", "mode.deep", "other"] {
            assert!(found(absent).is_empty(), "{absent}");
        }
    }
}
