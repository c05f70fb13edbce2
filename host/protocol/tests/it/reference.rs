//! The pages of the manual that are written from the methods and the events.

use std::fmt::Write;
use std::fs;

use hive_protocol::Code;
use hive_protocol::access::Reach;
use hive_protocol::schema::{self, MethodSchema, alternatives, choices, types};
use serde_json::{Value, json};

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/reference");
/// Levels of nested objects that are described. `hive uhp schema` has the rest.
const DEEPEST: usize = 3;
const CURE: &str = "UPDATE_DOCS=1 cargo test -p hive-protocol reference";

#[test]
fn the_reference_pages_are_current() {
    for (name, page) in [("methods.md", methods_page()), ("events.md", events_page())] {
        let path = format!("{DOCS}/{name}");
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&path, &page).unwrap();
        }
        assert!(
            fs::read_to_string(path).is_ok_and(|text| text == page),
            "docs/reference/{name} is stale; run {CURE}"
        );
    }
}

fn events_page() -> String {
    let mut page = format!(
        "# UHP events\n\nThis page is generated from `hive_protocol::Event` by `{CURE}`.\n\
         [UHP](../uhp.md#events) explains how to follow them. `x?` may be left out. `hive uhp schema` gives each field's\n\
         type, under `events`.\n\n| Event | Meaning | Fields of `data` |\n|---|---|---|\n"
    );
    for event in schema::events()["oneOf"].as_array().unwrap() {
        let name = event["properties"]["event"]["const"].as_str().unwrap();
        let meaning = event["description"].as_str().unwrap().replace('\n', " ");
        let data = &event["properties"]["data"];
        let forms = data["anyOf"].as_array().map_or(vec![data], Vec::from_iter);
        let forms: Vec<_> = forms.into_iter().map(|form| format!("`{{{}}}`", field_names(form))).collect();
        writeln!(page, "| `{name}` | {meaning} | {} |", forms.join(" or ")).unwrap();
    }
    page
}

fn methods_page() -> String {
    let mut page = format!(
        "# UHP methods\n\nThis page is generated from the methods' types by `{CURE}`.\n\
         [UHP](../uhp.md) explains requests, events and tokens. `x?` may be left out. `hive uhp schema` gives every\n\
         field's type.\n"
    );
    let namespace = |method: &MethodSchema| method.contract.method.split('.').next().unwrap();
    let mut methods: Vec<_> = MethodSchema::all().collect();
    methods.sort_by_key(namespace);
    for group in methods.chunk_by(|a, b| namespace(a) == namespace(b)) {
        writeln!(page, "\n## {}", namespace(&group[0])).unwrap();
        page.extend(group.iter().map(section));
    }
    let codes = serde_json::to_value(schemars::schema_for!(Code)).unwrap();
    let codes: Vec<_> = alternatives(&codes, &codes)
        .into_iter()
        .flat_map(choices)
        .filter_map(Value::as_str)
        .map(|code| format!("`{code}`"))
        .collect();
    assert!(!codes.is_empty());
    page + &format!("\n## Errors\n\nAn error's `code` is one of {}.\n", codes.join(", "))
}

fn section(method: &MethodSchema) -> String {
    let MethodSchema { contract, params, result } = method;
    let mut traits = vec![format!("{:?}, scope `{}`", contract.access, contract.scope)];
    let notes = [
        (contract.is_stream(), "a stream"),
        (contract.takes_if_revision(), "takes `if_revision`"),
        (contract.reach() != Reach::Denied, "open to pane tokens"),
    ];
    traits.extend(notes.iter().filter(|(holds, _)| *holds).map(|(_, note)| note.to_string()));
    let about = params["description"].as_str().unwrap_or_default();
    let mut text = format!("\n### `{}`\n\n{about}\n\n- {}\n", contract.method, traits.join(", "));
    for (name, field) in fields(params) {
        writeln!(text, "- `{name}`: {}{}", shape(field, params), described(field).unwrap_or_default())
            .unwrap();
        text += &parts(field, &name, 1);
    }
    writeln!(text, "- Result: `{} {{{}}}`", contract.result, field_names(result)).unwrap();
    text + &parts(result, "", 0)
}

fn described(field: &Value) -> Option<String> {
    field["description"].as_str().map(|about| format!(". {}", about.replace('\n', " ")))
}

/// What lies within a value: the fields of its objects, and the meaning of those that have a doc comment.
fn parts(schema: &Value, path: &str, depth: usize) -> String {
    let inner = if schema["items"].is_object() { &schema["items"] } else { schema };
    let (path, inside) = (path.trim_end_matches('?'), nested_fields(inner));
    let mut text = String::new();
    if depth > 0 && !inside.is_empty() {
        let mut names: Vec<&str> = Vec::new();
        for (name, _) in &inside {
            names.extend((!names.contains(&name.as_str())).then_some(name.as_str()));
        }
        writeln!(text, "  - `{path}` has `{{{}}}`", names.join(", ")).unwrap();
    }
    for (name, field) in inside.iter().filter(|_| depth < DEEPEST) {
        let path = format!("{path}.{name}");
        let path = path.trim_start_matches('.').trim_end_matches('?');
        if let Some(about) = described(field).filter(|_| !path.ends_with("pane")) {
            writeln!(text, "  - `{path}`{about}").unwrap();
        }
        text += &parts(field, path, depth + 1);
    }
    text
}

/// Those of every form that it can take. A tag comes with its value.
fn nested_fields(schema: &Value) -> Vec<(String, &Value)> {
    let forms = ["anyOf", "oneOf"].iter().filter_map(|key| schema[key].as_array()).flatten();
    let own =
        schema["properties"].as_object().into_iter().flatten().map(|(name, field)| {
            match field["const"].as_str() {
                Some(tag) => (format!("{name}: {tag}"), field),
                None => (name.clone(), field),
            }
        });
    own.chain(forms.flat_map(nested_fields)).collect()
}

fn field_names(schema: &Value) -> String {
    fields(schema).into_iter().map(|(name, _)| name).collect::<Vec<_>>().join(", ")
}

fn fields(schema: &Value) -> Vec<(String, &Value)> {
    let is_required =
        |name: &str| schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
    let all =
        alternatives(schema, schema).into_iter().filter_map(|it| it["properties"].as_object()).flatten();
    all.filter(|(name, _)| !["type", "if_revision"].contains(&name.as_str()))
        .map(|(name, field)| (format!("{name}{}", if is_required(name) { "" } else { "?" }), field))
        .collect()
}

fn shape(schema: &Value, root: &Value) -> String {
    let mut words: Vec<String> = Vec::new();
    for it in alternatives(schema, root) {
        if choices(it).next().is_some() {
            words.extend(choices(it).filter(|choice| !choice.is_null()).map(|choice| format!("`{choice}`")));
        } else {
            words.extend(types(it).filter(|kind| *kind != "null").map(|kind| match kind {
                "array" => format!("list of {}", shape(&it["items"], root)),
                other => other.to_owned(),
            }));
        }
    }
    words.dedup();
    if words.is_empty() { "any value".to_owned() } else { words.join(" or ") }
}
