use serde_json::{Map, Value, json};

use crate::keys::{Block, Shape, Unknown};
use crate::parse::AGENT;

/// A JSON Schema of `agent.yaml`, for editors.
pub fn json_schema() -> Value {
    of_file(&AGENT, "hive agent manifest")
}

/// A JSON Schema of a detection file.
pub fn detection_schema() -> Value {
    of_file(&crate::detection::FILE, "hive detection file")
}

fn of_file(top: &Block, title: &str) -> Value {
    let mut definitions = Map::new();
    let mut schema = of_block(top, &mut definitions);
    schema["$schema"] = json!("https://json-schema.org/draft/2020-12/schema");
    schema["title"] = json!(title);
    schema["$defs"] = Value::Object(definitions);
    schema
}

fn of_block(block: &Block, definitions: &mut Map<String, Value>) -> Value {
    let mut properties = Map::new();
    for key in block.keys {
        let mut property = of_shape(&key.shape, definitions);
        property["description"] = json!(key.about);
        properties.insert(key.name.to_owned(), property);
    }
    json!({
        "type": "object",
        "properties": properties,
        "required": block.keys.iter().filter(|key| key.required).map(|key| key.name).collect::<Vec<_>>(),
        "additionalProperties": block.unknown == Unknown::Ignored,
    })
}

fn of_shape(shape: &Shape, definitions: &mut Map<String, Value>) -> Value {
    match shape {
        Shape::Text => json!({ "type": "string" }),
        Shape::Boolean => json!({ "type": "boolean" }),
        Shape::Integer => json!({ "type": "integer" }),
        Shape::TextOrNumber => json!({ "type": ["string", "number"] }),
        Shape::TextOrTexts => json!({ "type": ["string", "array"], "items": { "type": "string" } }),
        Shape::Anything => json!({}),
        Shape::Words(words) => json!({ "enum": words() }),
        Shape::List(item) => json!({ "type": "array", "items": of_shape(item, definitions) }),
        Shape::Dictionary(value) => {
            json!({ "type": "object", "additionalProperties": of_shape(value, definitions) })
        }
        Shape::MapOrName(block) => {
            json!({ "anyOf": [of_shape(&Shape::Map(block), definitions), { "type": "string" }] })
        }
        Shape::Map(block) => {
            if !definitions.contains_key(block.name) {
                // Reserved first, because a block can hold itself.
                definitions.insert(block.name.to_owned(), Value::Null);
                definitions[block.name] = of_block(block, definitions);
            }
            json!({ "$ref": format!("#/$defs/{}", block.name) })
        }
    }
}
