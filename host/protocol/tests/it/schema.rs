use hive_protocol::schema::{MethodSchema, alternatives, document, types};
use serde_json::{Value, json};

fn references(schema: &Value) -> Vec<&str> {
    match schema {
        Value::Object(fields) => {
            fields.values().flat_map(references).chain(schema["$ref"].as_str()).collect()
        }
        Value::Array(items) => items.iter().flat_map(references).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn every_schema_stands_alone_and_every_result_has_its_type() {
    for MethodSchema { contract, params, result } in MethodSchema::all() {
        for schema in [&params, &result] {
            for reference in references(schema) {
                assert!(schema.pointer(&reference[1..]).is_some(), "{}: {reference}", contract.method);
            }
        }
        let kind = &result["properties"]["type"];
        assert_eq!(*kind.get("const").unwrap_or(&kind["enum"][0]), contract.result);
        assert_eq!(
            result["required"].as_array().unwrap().contains(&json!("revision")),
            contract.has_revision()
        );
    }
}

#[test]
fn converted_and_flattened_types_are_described_as_they_are_written() {
    let layout = MethodSchema::named("layout.export").unwrap().result;
    let trees = alternatives(&layout["properties"]["tree"], &layout);
    let axis = trees.iter().find_map(|tree| tree.pointer("/properties/Split/properties/axis")).unwrap();
    assert_eq!((&axis["type"], &axis["enum"]), (&json!("integer"), &json!([0, 1])));
    let leaf = trees.iter().find_map(|tree| tree.pointer("/properties/Leaf")).unwrap();
    assert!(types(leaf).any(|kind| kind == "integer"), "{leaf}");

    let token = MethodSchema::named("uhp.token.create").unwrap();
    assert_eq!(token.result["required"], json!(["id", "scopes", "expires_at", "token", "type"]));
    assert_eq!(token.params["required"], json!(["scopes"]));
    assert_eq!(token.params["additionalProperties"], false);
}

#[test]
fn errors_list_their_codes_and_allow_details() {
    let error = &document()["error"];
    let codes = error["properties"]["code"]["enum"].as_array().unwrap();
    assert!(codes.contains(&json!("revision_conflict")) && !codes.contains(&json!("unknown")));
    assert_ne!(error["additionalProperties"], false);
}
