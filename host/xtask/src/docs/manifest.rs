//! The keys of a manifest and of a detection file, from the tables that the parser checks files against.

use serde_json::{Value, json};

use super::{heading, quoted, table};

pub fn page() -> String {
    heading("The manifest", "the tables of keys that the parser uses")
        + "`hive agents schema` prints the same as a JSON Schema, and [Add an agent](../add-an-agent.md) is the place to start.\n\
           Keys in bold are required. A duplicate key is refused.\n\n## `agent.yaml`\n"
        + &file(&hive_manifest::json_schema(), "")
        + "\n## Detection files\n\nThese are TOML, in Luvus's format. They add names and screen rules to an agent.\n"
        + &file(&hive_manifest::detection_schema(), "detection-")
}

/// `prefix` keeps the headings of two files apart.
fn file(schema: &Value, prefix: &str) -> String {
    let blocks = schema["$defs"].as_object().into_iter().flatten();
    blocks.fold(block(schema, prefix), |text, (name, it)| {
        text + &format!("\n### {prefix}{name}\n") + &block(it, prefix)
    })
}

fn block(block: &Value, prefix: &str) -> String {
    let row = |(key, it): (&String, &Value)| {
        let is_required = block["required"].as_array().is_some_and(|keys| keys.contains(&json!(key)));
        let key = if is_required { format!("**`{key}`**") } else { format!("`{key}`") };
        [key, shape(it, prefix), as_markdown(it["description"].as_str().unwrap_or_default())]
    };
    let rows = block["properties"].as_object().into_iter().flatten().map(row);
    let strictness =
        if block["additionalProperties"] == false { "\nAny other key is refused.\n" } else { "" };
    table(["Key", "Value", "Meaning"], rows) + strictness
}

/// A description is plain text but for its spans of code, so the signs outside them must not format anything.
fn as_markdown(text: &str) -> String {
    let escaped = |(index, part): (usize, &str)| match index % 2 {
        0 => part.replace('*', "\\*").replace('~', "\\~").replace('$', "\\$"),
        _ => part.to_owned(),
    };
    text.split('`').enumerate().map(escaped).collect::<Vec<_>>().join("`")
}

fn shape(schema: &Value, prefix: &str) -> String {
    if let Some(name) = schema["$ref"].as_str().and_then(|it| it.rsplit('/').next()) {
        return format!("[{name}](#{prefix}{})", name.to_lowercase());
    }
    if let Some(words) = schema["enum"].as_array() {
        return quoted(words.iter().filter_map(Value::as_str), ", ");
    }
    if let Some(forms) = schema["anyOf"].as_array() {
        return format!("{} or its name", shape(&forms[0], prefix));
    }
    let of_kind = |kind: &Value| match kind.as_str() {
        Some("array") => format!("list of {}", shape(&schema["items"], prefix)),
        Some("object") => format!("map of {}", shape(&schema["additionalProperties"], prefix)),
        Some("string") => "text".to_owned(),
        other => other.unwrap_or("any value").to_owned(),
    };
    let kinds = schema["type"].as_array().map_or(vec![&schema["type"]], Vec::from_iter);
    kinds.into_iter().map(of_kind).collect::<Vec<_>>().join(" or ")
}
