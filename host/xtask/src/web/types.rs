//! The page's TypeScript types, which `json-schema-to-typescript` writes from a schema of the Rust types.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hive_protocol::{Event, Method, methods};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

pub const TYPES: &str = "host/web/page/src/uhp/types.ts";
pub const METHODS: &str = "host/web/methods.txt";

/// The wire also takes these as numbers, but the daemon and the page write only strings.
const STRINGS: [&str; 3] = ["PaneId", "PaneRef", "Position"];

struct Generators {
    sent: SchemaGenerator,
    received: SchemaGenerator,
}

impl Generators {
    fn signature<M: Method>(&mut self) -> Value {
        let pair = [self.sent.subschema_for::<M>(), self.received.subschema_for::<M::Reply>()];
        json!({"type": "array", "items": pair, "minItems": 2, "maxItems": 2})
    }
}

macro_rules! define_signature_of {
    ($($name:literal $params:ident => $result:literal $reply:ident, $access:ident, $scope:ident;)*) => {
        fn signature_of(method: &str, generators: &mut Generators) -> Option<Value> {
            match method {
                $($name => Some(generators.signature::<methods::$params>()),)*
                _ => None,
            }
        }
    };
}

hive_protocol::for_all_methods!(define_signature_of);

pub(super) fn write(workspace: &Path) -> Result<()> {
    let (schema, file) = (schema(workspace)?, tempfile::NamedTempFile::new()?);
    fs::write(&file, schema.to_string())?;
    let input = format!("--input={}", file.path().display());
    let banner = format!("--bannerComment={}", banner(&schema));
    super::npm(workspace, &["run", "--silent", "types", "--", &input, &banner])
}

/// Whether the committed types were generated from today's methods and events.
pub fn is_fresh(workspace: &Path) -> Result<bool> {
    let banner = banner(&schema(workspace)?);
    Ok(fs::read_to_string(workspace.join(TYPES))?.lines().take(2).eq(banner.lines()))
}

fn banner(schema: &Value) -> String {
    let digest = super::hex(&Sha256::digest(schema.to_string()));
    format!(
        "// Generated from the types of host/protocol and host/web by `cargo xtask web`.\n// Schema: {digest}"
    )
}

/// `Methods`, with each one's parameters and result; `Event`; what the server itself sends; and a definition for each Rust type in them.
fn schema(workspace: &Path) -> Result<Value> {
    // Without the comments, rewording one does not make the page stale.
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(|schema: &mut Schema| {
        schema.remove("description");
    }));
    let mut generators = Generators {
        sent: settings.clone().for_deserialize().into_generator(),
        received: settings.for_serialize().into_generator(),
    };
    let mut signatures = Map::new();
    for method in fs::read_to_string(workspace.join(METHODS))?.lines() {
        let signature = signature_of(method, &mut generators);
        signatures.insert(method.to_owned(), signature.with_context(|| format!("{method} is no method"))?);
    }
    generators.received.subschema_for::<Event>();
    generators.received.subschema_for::<hive_web::wire::Update>();
    generators.received.subschema_for::<hive_web::wire::PushMessage>();

    let mut definitions = generators.received.take_definitions(true);
    for (name, sent) in generators.sent.take_definitions(true) {
        let received = definitions.entry(&name).or_insert_with(|| sent.clone());
        ensure!(*received == sent, "{name} is read and written differently, so one type cannot be both");
    }
    definitions.extend(STRINGS.map(|name| (name.to_owned(), json!({"type": "string"}))));
    definitions.sort_keys();
    let required: Vec<_> = signatures.keys().collect();
    Ok(
        json!({"title": "Methods", "type": "object", "properties": signatures, "required": required, "definitions": definitions}),
    )
}
