//! hive's entries in a TOML config, whose `hooks` are one list for all events.

use serde_json::Value;
use toml_edit::{ArrayOfTables, DocumentMut, Item, TableLike};

use super::edit::{EditError, HOOKS, is_own_command};

pub fn found(text: &str, flag: &str) -> Result<Vec<(String, Value)>, EditError> {
    let config: Value = toml_edit::de::from_str(text).map_err(invalid)?;
    let ours = config[HOOKS].as_array().into_iter().flatten();
    let ours = ours.filter(|entry| entry["command"].as_str().is_some_and(|it| is_own_command(it, flag)));
    Ok(ours
        .filter_map(|entry| {
            Some((entry["event"].as_str().or(entry["type"].as_str())?.to_owned(), entry.clone()))
        })
        .collect())
}

pub fn add(text: &str, entries: &[(String, Value)]) -> Result<String, EditError> {
    let mut config: DocumentMut = text.parse().map_err(invalid)?;
    for (_, entry) in entries {
        let table = toml_edit::ser::to_document(entry).map_err(invalid)?.as_table().clone();
        match config.entry(HOOKS).or_insert(Item::ArrayOfTables(ArrayOfTables::new())) {
            Item::ArrayOfTables(list) => list.push(table.into_iter().collect()),
            Item::Value(toml_edit::Value::Array(list)) => list.push(table.into_inline_table()),
            _ => return Err(EditError::Shape(HOOKS.into(), "a list")),
        }
    }
    Ok(config.to_string())
}

pub fn remove(text: &str, flag: &str) -> Result<String, EditError> {
    let mut config: DocumentMut = text.parse().map_err(invalid)?;
    let is_ours = |entry: &dyn TableLike| {
        entry.get("command").and_then(Item::as_str).is_some_and(|it| is_own_command(it, flag))
    };
    match config.get_mut(HOOKS) {
        Some(Item::ArrayOfTables(list)) => list.retain(|entry| !is_ours(entry)),
        Some(Item::Value(toml_edit::Value::Array(list))) => {
            list.retain(|it| it.as_inline_table().is_none_or(|it| !is_ours(it)))
        }
        _ => {}
    }
    Ok(config.to_string())
}

fn invalid(error: impl ToString) -> EditError {
    EditError::Syntax("TOML", error.to_string())
}
