use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

/// A pane's number, never reused. It is written as a decimal string and read as a string or an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PaneId(pub u32);

/// A pane's id or its name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PaneRef(pub String);

impl PaneId {
    /// Only digits count, so that `+7` can never name pane 7.
    pub fn parse(text: &str) -> Option<PaneId> {
        text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok().map(PaneId)).flatten()
    }
}

impl fmt::Display for PaneId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl From<PaneId> for PaneRef {
    fn from(id: PaneId) -> PaneRef {
        PaneRef(id.to_string())
    }
}

impl Serialize for PaneId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for PaneId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<PaneId, D::Error> {
        let PaneRef(text) = PaneRef::deserialize(deserializer)?;
        PaneId::parse(&text).ok_or_else(|| D::Error::custom(format!("{text:?} is no pane id")))
    }
}

impl<'de> Deserialize<'de> for PaneRef {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<PaneRef, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => Ok(PaneRef(text)),
            Value::Number(number) if number.is_u64() => Ok(PaneRef(number.to_string())),
            _ => Err(D::Error::custom("a pane is a string or a whole number")),
        }
    }
}

impl JsonSchema for PaneId {
    fn schema_name() -> Cow<'static, str> {
        "PaneId".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["string", "integer"], "pattern": "^[0-9]+$", "minimum": 0})
    }
}

impl JsonSchema for PaneRef {
    fn schema_name() -> Cow<'static, str> {
        "PaneRef".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["string", "integer"], "description": "A pane's id or its name."})
    }
}

/// A workspace's place, counted from 0, or a tab's, counted from 1. It is written as a decimal string and
/// read as a string or an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position(pub usize);

impl Serialize for Position {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Position {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Position, D::Error> {
        let number = PaneId::deserialize(deserializer);
        number
            .map(|number| Position(number.0 as usize))
            .map_err(|_| D::Error::custom("a position is a whole number"))
    }
}

impl JsonSchema for Position {
    fn schema_name() -> Cow<'static, str> {
        "Position".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        PaneId::json_schema(generator)
    }
}
