//! The limits on what is pushed. Together they keep `ui.state` within one frame.

use hive_core::plain;
use hive_protocol::methods::{DockRow, Segment, SegmentShape, SegmentValue};
use hive_protocol::{Code, Error};
use serde::Serialize;
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use crate::base::invalid;
use crate::features::modules::Module;

/// Limit on modules: segments of a widget. More are refused.
const MOST_SEGMENTS: usize = 16;
/// Limit on modules: columns of a widget. More are refused.
const MOST_COLUMNS: usize = 256;
/// Limit on modules: bytes of a pushed text. A longer one is refused.
const FIELD_BYTES: usize = 256;
/// Limit on modules: bytes of a widget. More are refused.
const CONTENT_BYTES: usize = 3 * 1024;
/// Limit on modules: rows of a dock. More are refused.
const MOST_ROWS: usize = 256;
/// Limit on modules: bytes of a dock. More are refused.
const DOCK_BYTES: usize = 32 * 1024;

/// Every text in `pushed` must be one short line.
pub fn texts(pushed: &impl Serialize) -> Result<(), Error> {
    texts_in("", &json!(pushed))
}

fn texts_in(field: &str, value: &Value) -> Result<(), Error> {
    match value {
        Value::String(text) if text.contains(plain::steers) => {
            Err(invalid(format!("`{field}` holds a control character")))
        }
        Value::String(text) => at_most(&format!("bytes in `{field}`"), text.len(), FIELD_BYTES),
        Value::Array(items) => items.iter().try_for_each(|item| texts_in(field, item)),
        Value::Object(fields) => fields.iter().try_for_each(|(field, value)| texts_in(field, value)),
        _ => Ok(()),
    }
}

pub fn at_most(what: &str, count: usize, most: usize) -> Result<(), Error> {
    if count > most {
        return Err(Code::LimitExceeded.error(format!("that makes {count} {what}; the limit is {most}")));
    }
    Ok(())
}

pub fn action(owner: Option<&Module>, action: Option<&str>) -> Result<(), Error> {
    let why = match (owner, action.filter(|action| !action.is_empty())) {
        (Some(module), Some(action)) if module.action(action).is_none() => {
            format!("the module {} has no action {action:?}", module.id)
        }
        (None, Some(action)) => format!("the action {action:?} needs an `owner`, the module that has it"),
        _ => return Ok(()),
    };
    Err(invalid(why))
}

pub fn segments(owner: &Module, segments: &[Segment]) -> Result<(), Error> {
    at_most("segments", segments.len(), MOST_SEGMENTS)?;
    for segment in segments {
        action(Some(owner), segment.action.as_deref())?;
        if let SegmentShape::Progress { total, .. } = segment.shape
            && !matches!(segment.value, Some(SegmentValue::Fill(fill)) if fill <= total && total > 0)
        {
            return Err(invalid("a `progress` needs a `total` above 0, and a `value` up to it"));
        }
    }
    at_most("columns", segments.iter().map(|segment| segment.text().width()).sum(), MOST_COLUMNS)?;
    at_most("bytes of JSON", json!(segments).to_string().len(), CONTENT_BYTES)
}

pub fn rows(owner: Option<&Module>, rows: &[DockRow]) -> Result<(), Error> {
    at_most("rows", rows.len(), MOST_ROWS)?;
    for row in rows {
        action(owner, row.action.as_deref())?;
        row.menu.iter().try_for_each(|item| action(owner, Some(&item.action)))?;
    }
    at_most("bytes of JSON", json!(rows).to_string().len(), DOCK_BYTES)
}
