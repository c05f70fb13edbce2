//! Adding hive's entries to the text of a JSON config, and taking them out. Text in, text out.
//!
//! An entry is hive's if its command ends in the flag, so one that names an older binary is found too.

use std::ops::Range;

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
    let mut config = Config::parse(text)?;
    let earlier = Config::parse(before).and_then(|before| Ok((before.hooks()?, before))).ok();
    let earlier = earlier.as_ref().and_then(|(hooks, _root)| hooks.as_ref());
    while let Some((event, node)) = config.ours(flag)?.into_iter().next() {
        config.take_out(node)?;
        let was_there = earlier.is_some_and(|hooks| hooks.get(&event).is_some());
        let Some(list) = bare(config.hooks()?, &event).filter(|_| !was_there) else { continue };
        config.take_out(list)?;
        if let Some(table) = bare(config.root.object_value(), HOOKS).filter(|_| earlier.is_none()) {
            config.take_out(table)?;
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

    /// The library tidies the lines, but takes along the comments beside a node. Then only the node and its comma
    /// are cut from the text, which leaves no earlier node valid.
    fn take_out(&mut self, node: CstNode) -> Result<(), EditError> {
        let siblings = node.previous_siblings().chain(node.next_siblings());
        let comments: Vec<_> = siblings.filter(CstNode::is_comment).collect();
        let comma = node
            .trailing_comma()
            .map(CstNode::from)
            .or_else(|| node.previous_siblings().find(CstNode::is_comma));
        let (mut text, mut spans) =
            (self.root.to_string(), Vec::from_iter(comma.iter().chain([&node]).map(span)));
        node.remove();
        if comments.iter().any(|comment| comment.parent().is_none()) {
            spans.sort_by_key(|span| span.start);
            spans.into_iter().rev().for_each(|span| text.replace_range(span, ""));
            self.root = Config::parse(&text)?.root;
        }
        Ok(())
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

/// The property, if its list or table holds nothing, not even a comment.
fn bare(object: Option<CstObject>, key: &str) -> Option<CstNode> {
    let property = object?.get(key)?;
    let is_empty =
        property.value()?.children().iter().all(|it| it.is_token() || it.is_whitespace() || it.is_newline());
    (is_empty && !property.children().iter().any(CstNode::is_comment)).then(|| property.into())
}

/// Where a node is in the text of its root.
fn span(node: &CstNode) -> Range<usize> {
    let line = node.ancestors().map(CstNode::from).chain([node.clone()]);
    let start =
        line.flat_map(|it| it.previous_siblings().collect::<Vec<_>>()).map(|it| it.to_string().len()).sum();
    start..start + node.to_string().len()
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
    fn a_comment_beside_an_entry_outlives_it() {
        let ours = json!({"command": format!("hive hook Stop {FLAG}")});
        for (text, left) in [
            (
                "{\"hooks\": {\"Stop\": [/* a */ @ /* b */, 1]}}",
                r#"{"hooks": {"Stop": [/* a */ /* b */ 1]}}"#,
            ),
            ("{\"hooks\": {\"Stop\": [1, @ // a\n]}}", "{\"hooks\": {\"Stop\": [1 // a\n]}}"),
            ("{\"hooks\": {\"Stop\": [@] // a\n}}", "{\"hooks\": { // a\n}}"),
            ("{\"hooks\": {\"Stop\" /* a */: [@]}}", r#"{"hooks": {"Stop" /* a */: []}}"#),
            ("\u{feff}{\"é\": 1, \"hooks\": {\"Stop\": [@]} /* a */}", "\u{feff}{\"é\": 1 /* a */}"),
        ] {
            let removed = remove(&text.replace('@', &ours.to_string()), FLAG, "").unwrap();
            assert!(is_same(&removed, left), "{removed}");
        }
        let text = "{\n  \"hooks\": {\n    \"Other\": [\n    ]/**/}\n}";
        assert!(is_same(&remove(&add(text, &entries()).unwrap(), FLAG, text).unwrap(), text));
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
