//! One JSON object and a line feed.

use std::collections::HashSet;
use std::fmt;

use schemars::JsonSchema;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::{Code, Error};

/// Limit on UHP: bytes of a frame, its line feed included. A longer one is `frame_too_large`.
pub const MAX_BYTES: usize = 1 << 20;

/// The id of the reply to a request whose own id cannot be read.
pub const NO_ID: &str = "0";

#[derive(Clone, PartialEq)]
pub struct Request {
    pub id: String,
    pub method: String,
    pub params: Map<String, Value>,
    pub auth: Option<String>,
}

/// A frame of an event stream.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Event {
    pub event: String,
    pub sequence: u64,
    pub data: Value,
}

impl Request {
    /// On failure, gives the id to answer with.
    pub fn parse(frame: &[u8]) -> Result<Request, (String, Error)> {
        let mut fields = parse_object(frame).map_err(|error| (NO_ID.to_owned(), error))?;
        let id = match fields.remove("id") {
            Some(Value::String(id)) if is_valid_id(&id) => id,
            _ => return Err((NO_ID.to_owned(), invalid("`id` must be 1 to 128 of A-Z a-z 0-9 . _ : -"))),
        };
        let Some(Value::String(method)) = fields.remove("method") else {
            return Err((id, invalid("`method` must be a string")));
        };
        let params = match fields.remove("params") {
            None | Some(Value::Null) => Map::new(),
            Some(Value::Object(params)) => params,
            Some(_) => return Err((id, invalid("`params` must be an object"))),
        };
        let auth = match fields.remove("auth") {
            None => None,
            Some(Value::String(auth)) if is_valid_auth(&auth) => Some(auth),
            Some(_) => return Err((id, invalid("`auth` must be 1 to 256 printable ASCII bytes"))),
        };
        match fields.keys().next() {
            Some(key) => Err((id, invalid(format!("a request has no key {key:?}")))),
            None => Ok(Request { id, method, params, auth }),
        }
    }
}

/// Reads a frame as an object in which no key is repeated at any depth.
pub fn parse_object(frame: &[u8]) -> Result<Map<String, Value>, Error> {
    serde_json::from_slice::<DistinctKeys>(frame)
        .and_then(|_| serde_json::from_slice(frame))
        .map_err(|error| invalid(format!("the frame is no valid JSON object: {error}")))
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut frame = serde_json::to_vec(value).expect("wire types have string keys");
    frame.push(b'\n');
    frame
}

pub fn encode_error(id: &str, error: &Error) -> Vec<u8> {
    encode(&serde_json::json!({"id": id, "error": error}))
}

/// A success, or `frame_too_large` if it would not fit. `revision` is left out when None.
pub fn encode_result(id: &str, kind: &str, result: &impl Serialize, revision: Option<u64>) -> Vec<u8> {
    #[derive(Serialize)]
    struct Reply<'a, T> {
        id: &'a str,
        result: Tagged<'a, T>,
    }
    #[derive(Serialize)]
    struct Tagged<'a, T> {
        #[serde(rename = "type")]
        kind: &'a str,
        #[serde(flatten)]
        result: &'a T,
        #[serde(skip_serializing_if = "Option::is_none")]
        revision: Option<u64>,
    }
    let frame = encode(&Reply { id, result: Tagged { kind, result, revision } });
    if frame.len() > MAX_BYTES {
        return encode_error(id, &Code::FrameTooLarge.error("the reply would be over 1 MiB"));
    }
    frame
}

fn invalid(message: impl Into<String>) -> Error {
    Code::InvalidRequest.error(message)
}

pub fn is_valid_id(id: &str) -> bool {
    (1..=128).contains(&id.len())
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._:-".contains(&byte))
}

fn is_valid_auth(auth: &str) -> bool {
    (1..=256).contains(&auth.len()) && auth.bytes().all(|byte| (b' '..=b'~').contains(&byte))
}

/// Two readers could each take a different one of two equal keys, so neither is accepted.
struct DistinctKeys;

impl<'de> Deserialize<'de> for DistinctKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(DistinctKeys)
    }
}

macro_rules! accept_scalars {
    ($($visit:ident($($scalar:ty)?)),*) => {$(
        fn $visit<E>(self $(, _: $scalar)?) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for DistinctKeys {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON")
    }

    accept_scalars!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<DistinctKeys>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self, A::Error> {
        let mut seen = HashSet::new();
        while let Some((key, DistinctKeys)) = entries.next_entry::<String, _>()? {
            if let Some(repeated) = seen.replace(key) {
                return Err(de::Error::custom(format!("the key {repeated:?} is repeated")));
            }
        }
        Ok(self)
    }
}
