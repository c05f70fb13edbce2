//! The pages of the manual that are written from the methods and the events.

use std::fmt::Write;
use std::fs;

use hive_protocol::access::Reach;
use hive_protocol::schema::{self, MethodSchema, alternatives, choices, types};
use serde_json::{Value, json};

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs");
const CURE: &str = "UPDATE_DOCS=1 cargo test -p hive-protocol reference";

#[test]
fn the_reference_pages_are_current() {
    for (name, page) in [("uhp-methods.md", methods_page()), ("uhp-events.md", events_page())] {
        let path = format!("{DOCS}/{name}");
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&path, &page).unwrap();
        }
        assert!(fs::read_to_string(path).is_ok_and(|text| text == page), "docs/{name} is stale; run {CURE}");
    }
}

fn events_page() -> String {
    let mut page = format!(
        "# UHP events\n\n<!-- Generated from `hive_protocol::Event` by: {CURE} -->\n\n\
         [UHP](uhp.md#events) explains how to follow them. `x?` may be left out. `hive uhp schema` gives each field's\n\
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
        "# UHP methods\n\n<!-- Generated from the registry by: {CURE} -->\n\n\
         [UHP](uhp.md) explains requests, events and tokens. `x?` may be left out. `hive uhp schema` gives every\n\
         nested field.\n"
    );
    let namespace = |method: &MethodSchema| method.contract.method.split('.').next().unwrap();
    let mut methods: Vec<_> = MethodSchema::all().collect();
    methods.sort_by_key(namespace);
    for group in methods.chunk_by(|a, b| namespace(a) == namespace(b)) {
        writeln!(page, "\n## {}", namespace(&group[0])).unwrap();
        page.extend(group.iter().map(section));
    }
    page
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
    let mut text =
        format!("\n### `{}`\n\n{}\n\n- {}\n", contract.method, method.description(), traits.join(", "));
    for (name, field) in fields(params) {
        let about = field["description"].as_str().map(|about| format!(". {}", about.replace('\n', " ")));
        writeln!(text, "- `{name}`: {}{}", shape(field, params), about.unwrap_or_default()).unwrap();
    }
    text + &format!("- Result: `{} {{{}}}`\n", contract.result, field_names(result))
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
