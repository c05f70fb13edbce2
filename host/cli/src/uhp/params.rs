//! `key=value` words as the parameters of a method.

use hive_protocol::schema::{alternatives, choices, types};
use serde_json::{Map, Value};

use crate::{mistyped, time};

const MAX_DEPTH: usize = 32;

pub fn parse(schema: &Value, words: &[String]) -> Result<Map<String, Value>, String> {
    let mut params = Map::new();
    for word in words {
        let (key, text) = word.split_once('=').ok_or_else(|| format!("{word:?} is not KEY=VALUE"))?;
        let (key, value) = match key.strip_suffix(':') {
            Some(key) => (key, serde_json::from_str(text).map_err(|error| format!("not JSON: {error}"))),
            None => {
                (key, typed(&field(schema, key)?, schema, text).or_else(|why| timed(key, text).ok_or(why)))
            }
        };
        value
            .and_then(|value| insert(&mut params, key, value))
            .map_err(|reason| format!("`{key}`: {reason}"))?;
    }
    Ok(params)
}

/// The shapes that a dotted key may have; none if the schema leaves it open.
fn field<'a>(root: &'a Value, key: &str) -> Result<Vec<&'a Value>, String> {
    let mut shapes = alternatives(root, root);
    for name in key.split('.') {
        let named = |shape: &&'a Value| {
            shape["properties"].get(name).or(shape.get("additionalProperties").filter(|rest| **rest != false))
        };
        let found: Vec<_> = shapes.iter().filter_map(named).flat_map(|it| alternatives(it, root)).collect();
        // The daemon would ignore a misspelt `pane`, and act on the focused one.
        if found.is_empty() && shapes.iter().any(|shape| types(shape).next().is_some()) {
            let known = shapes.iter().filter_map(|shape| shape["properties"].as_object()).flat_map(Map::keys);
            let known: Vec<_> = known.map(String::as_str).collect();
            let hint = mistyped::hint(name, known.iter().copied());
            return Err(format!("there is no parameter `{key}`; known are [{}]{hint}", known.join(", ")));
        }
        shapes = found;
    }
    Ok(shapes)
}

fn typed(shapes: &[&Value], root: &Value, text: &str) -> Result<Value, String> {
    let kinds: Vec<&str> = shapes.iter().copied().flat_map(types).collect();
    let fits = |value: &Value| match value {
        Value::Null => kinds.is_empty() || kinds.contains(&"null"),
        Value::Bool(_) => kinds.is_empty() || kinds.contains(&"boolean"),
        Value::Number(number) => kinds.contains(&"number") || kinds.contains(&"integer") && !number.is_f64(),
        Value::Array(_) => kinds.contains(&"array"),
        Value::Object(_) => kinds.contains(&"object"),
        Value::String(_) => false,
    };
    if kinds.contains(&"string") {
        return Ok(text.into());
    }
    if let Some(value) = serde_json::from_str(text).ok().filter(fits) {
        return Ok(value);
    }
    if kinds.contains(&"array") {
        let items = shapes.iter().filter_map(|shape| shape.get("items"));
        let items: Vec<_> = items.flat_map(|item| alternatives(item, root)).collect();
        // A comma may belong to free text, but not to a choice or a number.
        let is_free =
            |item: &&Value| types(item).any(|kind| kind == "string") && choices(item).next().is_none();
        let splits = !items.iter().any(is_free) && !text.starts_with('{');
        return text.split(|c| splits && c == ',').map(|item| typed(&items, root, item)).collect();
    }
    match kinds.first() {
        None => Ok(text.into()),
        Some(kind) => Err(format!("{text:?} is no {kind}")),
    }
}

/// A time with its unit, for a number whose key names the unit that it counts.
fn timed(key: &str, text: &str) -> Option<Value> {
    match key.rsplit_once('_')?.1 {
        "ms" => time::milliseconds(text).ok().map(Value::from),
        "s" | "seconds" => time::seconds(text).ok().map(Value::from),
        _ => None,
    }
}

/// Puts `value` at a dotted key. Lists are joined.
pub fn insert(mut object: &mut Map<String, Value>, key: &str, value: Value) -> Result<(), String> {
    let names: Vec<&str> = key.split('.').collect();
    let Some((last, parents)) =
        names.split_last().filter(|_| names.len() <= MAX_DEPTH && !names.contains(&""))
    else {
        return Err(format!("a key is 1 to {MAX_DEPTH} names with dots between them"));
    };
    for name in parents {
        let inner = object.entry(*name).or_insert(Map::new().into()).as_object_mut();
        object = inner.ok_or_else(|| format!("`{name}` has a value already"))?;
    }
    match (object.get_mut(*last), value) {
        (None, value) => drop(object.insert((*last).to_owned(), value)),
        (Some(Value::Array(list)), Value::Array(more)) => list.extend(more),
        (Some(_), _) => return Err("it is given twice".to_owned()),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use hive_protocol::schema::MethodSchema;
    use serde_json::json;

    use super::*;

    fn read(method: &str, words: &str) -> Result<Value, String> {
        let words: Vec<String> = words.split(' ').map(str::to_owned).collect();
        parse(&MethodSchema::named(method).unwrap().params, &words).map(Value::Object)
    }

    #[test]
    fn values_take_the_type_that_the_schema_gives() {
        for (method, words, expected) in [
            ("pane.read", "pane=7 lines=7", json!({"pane": "7", "lines": 7})),
            ("pane.rename", "name=true if_revision=3", json!({"name": "true", "if_revision": 3})),
            ("pane.keys", "keys=a,b keys=1=2", json!({"keys": ["a,b", "1=2"]})),
            ("uhp.token.create", "scopes=read,agent", json!({"scopes": ["read", "agent"]})),
            (
                "pane.launch",
                "origin.size.rows=9 origin.env.A=1",
                json!({"origin": {"size": {"rows": 9}, "env": {"A": "1"}}}),
            ),
            ("events.wait", "where.pane=7 where.to:=7", json!({"where": {"pane": "7", "to": 7}})),
            ("uhp.token.create", "ttl_s=5m", json!({"ttl_s": 300})),
            ("agent.until", "timeout_ms=30s", json!({"timeout_ms": 30_000})),
            ("config.patch", "patch.restore=false", json!({"patch": {"restore": false}})),
        ] {
            assert_eq!(read(method, words), Ok(expected));
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (words, reason) in [
            ("pnae=1", "no parameter `pnae`"),
            ("lines=many", "\"many\" is no integer"),
            ("pane=1 pane=2", "given twice"),
            ("pane:={", "not JSON"),
            ("pane", "not KEY=VALUE"),
        ] {
            assert!(read("pane.read", words).unwrap_err().contains(reason), "{words}");
        }
    }
}
