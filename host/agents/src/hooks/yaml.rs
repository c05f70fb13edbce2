//! hive's entries in a YAML config, whose `hooks` hold a list for each event.
//!
//! Only that block is written anew. The lines of comment within it move above it.

use serde_json::{Map, Value, json};

use super::edit::{EditError, HOOKS, is_own_command};

type Hooks = Map<String, Value>;

pub fn found(text: &str, flag: &str) -> Result<Vec<(String, Value)>, EditError> {
    let mut ours = Vec::new();
    for (event, list) in parse(text)?.0 {
        let entries = list.as_array().into_iter().flatten().filter(|entry| is_ours(entry, flag));
        ours.extend(entries.map(|entry| (event.clone(), entry.clone())));
    }
    Ok(ours)
}

pub fn add(text: &str, entries: &[(String, Value)]) -> Result<String, EditError> {
    let (mut hooks, _) = parse(text)?;
    for (event, entry) in entries {
        match hooks.entry(event).or_insert(Value::Null) {
            Value::Array(list) => list.push(entry.clone()),
            unset @ Value::Null => *unset = json!([entry]),
            _ => return Err(EditError::Shape(format!("{HOOKS}.{event}"), "a list")),
        }
    }
    with_hooks(text, hooks)
}

pub fn remove(text: &str, flag: &str) -> Result<String, EditError> {
    let (mut hooks, _) = parse(text)?;
    hooks.retain(|_, list| {
        let Some(list) = list.as_array_mut().filter(|list| !list.is_empty()) else { return true };
        list.retain(|entry| !is_ours(entry, flag));
        !list.is_empty()
    });
    with_hooks(text, hooks)
}

fn is_ours(entry: &Value, flag: &str) -> bool {
    entry["command"].as_str().is_some_and(|command| is_own_command(command, flag))
}

/// The hooks, and all else.
fn parse(text: &str) -> Result<(Hooks, serde_yaml::Mapping), EditError> {
    let config: Option<serde_yaml::Mapping> = serde_yaml::from_str(text).map_err(invalid)?;
    let mut rest = config.unwrap_or_default();
    let hooks: Option<Hooks> = serde_yaml::from_value(rest.remove(HOOKS).unwrap_or_default())
        .map_err(|_| EditError::Shape(HOOKS.into(), "a map"))?;
    Ok((hooks.unwrap_or_default(), rest))
}

fn with_hooks(text: &str, hooks: Hooks) -> Result<String, EditError> {
    let lines: Vec<&str> = text.lines().collect();
    let start = lines.iter().position(|line| line.starts_with("hooks:")).unwrap_or(lines.len());
    let is_comment = |line: &&str| line.trim_start().starts_with('#');
    let is_filler = |line: &&str| line.trim().is_empty() || is_comment(line);
    let beneath =
        lines.iter().skip(start + 1).take_while(|line| is_filler(line) || line.starts_with(' ')).count();
    let mut block = &lines[start..lines.len().min(start + 1 + beneath)];
    while block.last().is_some_and(is_filler) {
        block = &block[..block.len() - 1];
    }
    let written = serde_yaml::to_string(&json!({HOOKS: hooks})).map_err(invalid)?;
    let within =
        block.iter().copied().filter(is_comment).chain(written.lines().filter(|_| !hooks.is_empty()));
    let all =
        lines[..start].iter().copied().chain(within).chain(lines[start + block.len()..].iter().copied());
    let edited: String = all.flat_map(|line| [line, "\n"]).collect();
    // Anchors, or a key in quotes, would make the lines mean something else.
    match parse(&edited).ok() == Some((hooks, parse(text)?.1)) {
        true => Ok(edited),
        false => Err(EditError::Shape(HOOKS.into(), "a plain block that hive can edit")),
    }
}

fn invalid(error: serde_yaml::Error) -> EditError {
    EditError::Syntax("YAML", error.to_string())
}
