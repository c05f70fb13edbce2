//! `docs/uhp-methods.md`, which is written from the registry.

use std::fmt::Write;
use std::fs;

use hive_protocol::access::Reach;
use hive_protocol::schema::{MethodSchema, alternatives, choices, types};
use serde_json::{Value, json};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/uhp-methods.md");
const CURE: &str = "UPDATE_DOCS=1 cargo test -p hive-protocol reference";

#[test]
fn the_reference_page_is_current() {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PAGE, page()).unwrap();
    }
    assert!(
        fs::read_to_string(PAGE).is_ok_and(|text| text == page()),
        "docs/uhp-methods.md is stale; run {CURE}"
    );
}

fn page() -> String {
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
    let names: Vec<_> = fields(result).into_iter().map(|(name, _)| name).collect();
    text + &format!("- Result: `{} {{{}}}`\n", contract.result, names.join(", "))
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
