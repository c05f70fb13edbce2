//! Adding hive's entries to the text of a JSON config, and taking them out. Text in, text out.
//!
//! An entry is hive's if its command ends in the flag, so one that names an older binary is found too.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

pub(super) const BOM: &str = "\u{feff}";
pub(super) const HOOKS: &str = "hooks";

/// Comments and trailing commas, which agents accept, and nothing else beyond JSON.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("it is not valid {0}: {1}")]
    Syntax(&'static str, String),
    #[error("{0} is not {1}")]
    Shape(String, &'static str),
    #[error("it has the key {0:?} twice")]
    Repeated(String),
}

/// hive's entries in `text`, each with its event.
pub fn found(text: &str, flag: &str) -> Result<Vec<(String, Value)>, EditError> {
    let ours = Config::parse(text)?.ours(flag)?.into_iter();
    Ok(ours.filter_map(|(event, node)| Some((event, node.to_serde_value()?))).collect())
}

/// Puts each entry last in its event's list, so that the user's own keep their places.
pub fn add(text: &str, entries: &[(String, Value)]) -> Result<String, EditError> {
    let config = Config::parse(text)?;
    config.hooks()?;
    let hooks = config.root.object_value_or_set().object_value_or_set(HOOKS);
    for (event, entry) in entries {
        check_single(&hooks, event)?;
        let list = hooks.array_value_or_create(event);
        list.ok_or_else(|| EditError::Shape(format!("{HOOKS}.{event}"), "a list"))?.append(input(entry));
    }
    Ok(config.text())
}

/// Lists and tables that this empties go too, unless `before` had them or they hold a comment.
pub fn remove(text: &str, flag: &str, before: &str) -> Result<String, EditError> {
    let config = Config::parse(text)?;
    let (ours, Some(hooks)) = (config.ours(flag)?, config.hooks()?) else { return Ok(text.to_owned()) };
    let earlier = Config::parse(before).and_then(|before| Ok((before.hooks()?, before))).ok();
    let earlier = earlier.as_ref().and_then(|(hooks, _root)| hooks.as_ref());
    for (event, node) in ours {
        node.remove();
        let was_there = earlier.is_some_and(|hooks| hooks.get(&event).is_some());
        if !was_there && remove_if_bare(&hooks, &event) && earlier.is_none() {
            config.root.object_value().inspect(|root| _ = remove_if_bare(root, HOOKS));
        }
    }
    Ok(config.text())
}

pub(super) fn is_own_command(command: &str, flag: &str) -> bool {
    command.rsplit(' ').next() == Some(flag) && command.contains(" hook ")
}

/// Whether two texts differ only in white space.
pub fn is_same(one: &str, other: &str) -> bool {
    one.split_whitespace().collect::<String>() == other.split_whitespace().collect::<String>()
}

struct Config {
    bom: &'static str,
    root: CstRootNode,
}

impl Config {
    fn parse(text: &str) -> Result<Config, EditError> {
        let bom = if text.starts_with(BOM) { BOM } else { "" };
        let root = CstRootNode::parse(&text[bom.len()..], &SYNTAX);
        Ok(Config { bom, root: root.map_err(|error| EditError::Syntax("JSON", error.to_string()))? })
    }

    fn text(&self) -> String {
        format!("{}{}", self.bom, self.root)
    }

    fn hooks(&self) -> Result<Option<CstObject>, EditError> {
        let Some(top) = self.root.value() else { return Ok(None) };
        let top = top.as_object().ok_or_else(|| EditError::Shape("its content".into(), "an object"))?;
        check_single(&top, HOOKS)?;
        let table = |_| top.object_value(HOOKS).ok_or_else(|| EditError::Shape(HOOKS.into(), "an object"));
        top.get(HOOKS).map(table).transpose()
    }

    fn ours(&self, flag: &str) -> Result<Vec<(String, CstNode)>, EditError> {
        let mut ours = Vec::new();
        for property in self.hooks()?.iter().flat_map(CstObject::properties) {
            let (Some(event), Some(list)) = (property.decoded_name(), property.array_value()) else {
                continue;
            };
            let nodes = list.elements().into_iter().flat_map(|entry| ours_in(entry, flag));
            ours.extend(nodes.map(|node| (event.clone(), node)));
        }
        Ok(ours)
    }
}

/// The whole entry, or only hive's commands in a group to which the user has added others.
fn ours_in(entry: CstNode, flag: &str) -> Vec<CstNode> {
    let is_ours = |node: &CstNode| {
        let value = node.to_serde_value().unwrap_or_default();
        let mut commands = ["command", "bash"].into_iter().filter_map(|key| value.get(key)?.as_str());
        commands.any(|command| is_own_command(command, flag))
    };
    let group = entry.as_object().and_then(|entry| entry.array_value(HOOKS)).map(|it| it.elements());
    let (ours, theirs): (Vec<_>, Vec<_>) = group.into_iter().flatten().partition(is_ours);
    if is_ours(&entry) || (!ours.is_empty() && theirs.is_empty()) { vec![entry] } else { ours }
}

/// An agent reads the last of two keys, and an edit would change the first.
fn check_single(object: &CstObject, key: &str) -> Result<(), EditError> {
    let count = object.properties().iter().filter(|it| it.decoded_name().as_deref() == Some(key)).count();
    if count > 1 { Err(EditError::Repeated(key.to_owned())) } else { Ok(()) }
}

fn remove_if_bare(object: &CstObject, key: &str) -> bool {
    let is_bare = |value: CstNode| {
        value.children().iter().all(|it| it.is_token() || it.is_whitespace() || it.is_newline())
    };
    object.get(key).filter(|property| property.value().is_some_and(is_bare)).map(|it| it.remove()).is_some()
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(switch) => CstInputValue::Bool(*switch),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, field)| (key.clone(), input(field))).collect())
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const FLAG: &str = "--installed=wren";

    fn entries() -> Vec<(String, Value)> {
        let entry = |event| json!({"hooks": [{"command": format!(r#"'/a "b"\c' hook {event} {FLAG}"#)}]});
        ["Start", "Stop"].map(|event| (event.to_owned(), entry(event))).into()
    }

    #[test]
    fn what_is_added_is_found_and_comes_out_again() {
        for text in [
            "{}",
            "{\n  \"model\": \"m\" // mine\n}\n",
            "\u{feff}{\r\n\t/* why */\r\n\t\"a\": [1, 2,],\r\n}\r\n",
            "{\n  \"hooks\": {}\n}",
            "{\n  \"hooks\": {\n    \"Start\": [],\n    \"Stop\": [\n      {\"hooks\": [{\"command\": \"mine\"}]} // keep\n    ]\n  }\n}",
        ] {
            let added = add(text, &entries()).unwrap();
            let mut ours = found(&added, FLAG).unwrap();
            ours.sort_by(|one, other| one.0.cmp(&other.0));
            assert_eq!(ours, entries(), "{added}");
            assert_eq!(found(&added, "--installed=other").unwrap(), []);
            assert_eq!(added.starts_with(BOM), text.starts_with(BOM));
            assert!(!text.contains('\r') || !added.replace("\r\n", "").contains('\n'), "{added:?}");
            let removed = remove(&added, FLAG, text).unwrap();
            assert!(is_same(&removed, text), "{text:?} became {removed:?}");
        }
    }

    /// Found by fuzzing: the comma before the brace may go with hive's entries.
    #[test]
    fn a_trailing_comma_is_all_that_removal_can_cost() {
        let text = "{\"a\": 1,}";
        let removed = remove(&add(text, &entries()).unwrap(), FLAG, text).unwrap();
        assert_eq!(found(&removed, FLAG).unwrap(), []);
        assert!(is_same(&removed.replace(',', ""), "{\"a\": 1}"), "{removed}");
    }

    #[test]
    fn a_file_of_blanks_or_comments_takes_entries() {
        for text in ["", "\n\n", BOM, "// nothing yet", "/* a */\n"] {
            let added = add(text, &entries()).unwrap();
            assert_eq!(found(&added, FLAG).unwrap(), entries(), "{added}");
            assert!(added.contains(text.trim()));
        }
    }

    #[test]
    fn a_command_that_the_user_put_in_our_group_stays() {
        let text = json!({"hooks": {"Stop": [{"hooks": [{"command": format!("hive hook Stop {FLAG}")}, {"command": "mine"}]}]}});
        let removed: Value = serde_json::from_str(&remove(&text.to_string(), FLAG, "").unwrap()).unwrap();
        assert_eq!(removed, json!({"hooks": {"Stop": [{"hooks": [{"command": "mine"}]}]}}));
    }

    #[test]
    fn what_cannot_be_edited_safely_is_refused() {
        for (text, why) in [
            ("{\"a\": 1 \"b\": 2}", "line 1"),
            ("{a: 1}", "not valid JSON"),
            ("[]", "its content is not an object"),
            ("{\"hooks\": []}", "hooks is not an object"),
            ("{\"hooks\": {\"Stop\": \"x\"}}", "hooks.Stop is not a list"),
            ("{\"hooks\": {}, \"hooks\": {}}", "twice"),
            (&"[".repeat(100_000), "not valid JSON"),
        ] {
            let error = add(text, &entries()).unwrap_err().to_string();
            assert!(error.contains(why), "{error}");
        }
    }
}
