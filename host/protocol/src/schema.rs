//! JSON Schema for everything on the wire. Each schema stands alone, so it can be lifted out of the document.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::frame::{self, MAX_BYTES};
use crate::methods::{self, AttachInput, AttachOutput, ProtocolVersion};
use crate::paging::{NEXT_OFFSET, OFFSET};
use crate::registry::{CONTRACTS, Contract};
use crate::{Code, Error, Event, Method};

const DIALECT: &str = "https://json-schema.org/draft/2020-12/schema";

pub struct MethodSchema {
    pub contract: Contract,
    pub params: Value,
    /// With `type`, and with `revision` where there is one.
    pub result: Value,
}

macro_rules! define_schemas {
    ($($name:literal $params:ident => $result:literal $reply:ident, $access:ident, $scope:ident;)*) => {
        const BUILDERS: &[fn() -> MethodSchema] = &[$(MethodSchema::of::<methods::$params>),*];
    };
}

crate::for_all_methods!(define_schemas);

impl MethodSchema {
    pub fn all() -> impl Iterator<Item = MethodSchema> {
        BUILDERS.iter().map(|build| build())
    }

    pub fn named(method: &str) -> Option<MethodSchema> {
        CONTRACTS.iter().position(|contract| contract.method == method).map(|index| BUILDERS[index]())
    }

    pub fn description(&self) -> String {
        self.params["description"].as_str().unwrap_or_default().replace('\n', " ")
    }

    fn of<M: Method>() -> MethodSchema {
        let name = M::CONTRACT.method;
        let (params, result) =
            (read::<M>(&format!("{name}:params")), written::<M::Reply>(&format!("{name}:result")));
        MethodSchema::complete(M::CONTRACT, params, result)
    }

    /// Adds the fields that dispatch handles for every method.
    fn complete(contract: Contract, mut params: Value, mut result: Value) -> MethodSchema {
        let counter = json!({"type": "integer", "minimum": 0});
        if contract.takes_if_revision() {
            params["properties"]["if_revision"] = counter.clone();
        }
        if let Some(list) = contract.list() {
            let described = |text: String| json!({"type": "integer", "minimum": 0, "description": text});
            params["properties"][OFFSET] =
                described(format!("Where `{list}` goes on: an earlier reply's `next_offset`."));
            result["properties"][NEXT_OFFSET] =
                described(format!("The `offset` of the rest, if `{list}` did not fit."));
        }
        let mut required = result["required"].as_array().cloned().unwrap_or_default();
        result["properties"]["type"] = json!({"const": contract.result});
        if contract.method == "task.next" {
            result["properties"]["type"] = json!({"enum": [contract.result, "none"]});
        }
        required.push("type".into());
        if contract.has_revision() {
            result["properties"]["revision"] = counter;
            required.push("revision".into());
        }
        result["required"] = required.into();
        MethodSchema { contract, params, result }
    }
}

/// What `hive uhp schema` prints.
pub fn document() -> Value {
    let describe = |schema: MethodSchema| {
        let Contract { method, access, scope, .. } = schema.contract;
        let entry = json!({
            "description": schema.description(),
            "access": access,
            "scope": scope,
            "stream": schema.contract.is_stream(),
            "params": schema.params,
            "result": schema.result,
        });
        (method.to_owned(), entry)
    };
    let id = json!({"type": "string", "pattern": "^[A-Za-z0-9._:-]{1,128}$"});
    json!({
        "protocol": ProtocolVersion::default(),
        "frame_bytes": MAX_BYTES,
        "request": {
            "$schema": DIALECT,
            "type": "object",
            "properties": {
                "id": id,
                "method": {"enum": CONTRACTS.iter().map(|contract| contract.method).collect::<Vec<_>>()},
                "params": {"type": ["object", "null"]},
                "auth": {"type": "string", "pattern": "^[ -~]{1,256}$"},
            },
            "required": ["id", "method"],
            "additionalProperties": false,
        },
        "response": {
            "$schema": DIALECT,
            "type": "object",
            "properties": {"id": id, "result": {"type": "object", "required": ["type"]}, "error": error("response:error")},
            "required": ["id"],
            "oneOf": [{"required": ["result"]}, {"required": ["error"]}],
            "additionalProperties": false,
        },
        "error": error("error"),
        "event": written::<frame::Event>("event"),
        "events": events(),
        "attach": {"input": read::<AttachInput>("attach:input"), "output": written::<AttachOutput>("attach:output")},
        "methods": MethodSchema::all().map(describe).collect::<Map<_, _>>(),
    })
}

/// One alternative for each event, which a frame of that event matches.
pub fn events() -> Value {
    written::<Event>("events")
}

fn error(name: &str) -> Value {
    let mut schema = written::<Error>(name);
    let codes = written::<Code>(name);
    let codes = alternatives(&codes, &codes).into_iter().flat_map(choices);
    // Only a client makes that one up, for a code that it does not know.
    let codes: Vec<_> = codes.filter(|code| **code != json!(Code::Unknown)).collect();
    schema["properties"]["code"] = json!({"type": "string", "enum": codes});
    schema
}

/// `schema` and all that it refers to or combines. `root` holds the definitions.
pub fn alternatives<'a>(schema: &'a Value, root: &'a Value) -> Vec<&'a Value> {
    let referred = schema["$ref"].as_str().and_then(|path| root.pointer(path.strip_prefix('#')?));
    let combined = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    [schema]
        .into_iter()
        .chain(referred.into_iter().chain(combined).flat_map(|it| alternatives(it, root)))
        .collect()
}

/// The values that `schema` lists as the only ones.
pub fn choices(schema: &Value) -> impl Iterator<Item = &Value> {
    schema["enum"].as_array().into_iter().flatten().chain(schema.get("const"))
}

/// The JSON types that `schema` names.
pub fn types(schema: &Value) -> impl Iterator<Item = &str> {
    schema["type"].as_array().into_iter().flatten().chain([&schema["type"]]).filter_map(Value::as_str)
}

fn read<T: JsonSchema>(name: &str) -> Value {
    generate::<T>(SchemaSettings::draft2020_12().for_deserialize(), name)
}

fn written<T: JsonSchema>(name: &str) -> Value {
    generate::<T>(SchemaSettings::draft2020_12().for_serialize(), name)
}

fn generate<T: JsonSchema>(mut settings: SchemaSettings, name: &str) -> Value {
    settings.inline_subschemas = true;
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    // With an id of its own, its references hold both inside the document and out of it.
    schema.insert("$id".to_owned(), format!("urn:hive:uhp:{name}").into());
    schema.to_value()
}
