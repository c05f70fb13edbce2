//! Reading asciicast v2.

use std::fmt;

use hive_core::{Millis, Status};
use hive_term::Size;
use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CastError {
    /// From 1.
    pub line: usize,
    pub reason: String,
}

impl fmt::Display for CastError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "line {}: {}", self.line, self.reason)
    }
}

impl std::error::Error for CastError {}

pub(super) struct Cast {
    pub size: Size,
    pub steps: Vec<Step>,
}

pub(super) struct Step {
    pub line: usize,
    pub at: Millis,
    pub action: Action,
}

pub(super) enum Action {
    Output(String),
    Resize(Size),
    Marker(String),
    /// Such as input: it only shows that the recording went on.
    Other,
}

#[derive(Deserialize)]
struct Header {
    version: u64,
    width: Option<u16>,
    height: Option<u16>,
}

pub(super) fn parse(text: &str) -> Result<Cast, CastError> {
    let numbered = (1..).zip(text.trim_start_matches('\u{feff}').lines());
    let mut lines = numbered.filter(|(_, text)| !text.trim().is_empty());
    let (line, first) = lines.next().ok_or(CastError { line: 1, reason: "the recording is empty".into() })?;
    let size = header(first).map_err(|reason| CastError { line, reason })?;
    let mut steps: Vec<Step> = Vec::new();
    for (line, text) in lines {
        let (at, action) = event(text).map_err(|reason| CastError { line, reason })?;
        if let Some(last) = steps.last().filter(|last| at < last.at) {
            return Err(CastError { line, reason: format!("its time is before that of line {}", last.line) });
        }
        steps.push(Step { line, at, action });
    }
    Ok(Cast { size, steps })
}

fn header(text: &str) -> Result<Size, String> {
    let expected = r#"expected a header such as {"version": 2, "width": 80, "height": 24}"#;
    if !text.trim_start().starts_with('{') {
        return Err(expected.into());
    }
    match serde_json::from_str(text).map_err(|error| format!("{expected}: {}", cause(&error)))? {
        Header { version: 2, width: Some(columns), height: Some(rows) } => size(columns, rows),
        Header { version: 2, .. } => Err("the header needs a width and a height".into()),
        Header { version, .. } => {
            Err(format!("this is asciicast version {version}, and only version 2 is read"))
        }
    }
}

fn event(text: &str) -> Result<(Millis, Action), String> {
    let (seconds, code, data): (f64, String, String) = serde_json::from_str(text)
        .map_err(|error| format!(r#"expected an event such as [1.5, "o", "text"]: {}"#, cause(&error)))?;
    if !(0.0..1e12).contains(&seconds) {
        return Err(format!("{seconds} is not a time in a recording"));
    }
    let action = match code.as_str() {
        "o" => Action::Output(data),
        "m" => Action::Marker(data),
        "r" => {
            let numbers =
                data.split_once('x').and_then(|(columns, rows)| columns.parse().ok().zip(rows.parse().ok()));
            let (columns, rows) =
                numbers.ok_or_else(|| format!("expected a size such as 80x24, not {data:?}"))?;
            Action::Resize(Size::new(columns, rows))
        }
        _ => Action::Other,
    };
    Ok((Millis((seconds * 1000.0).round() as u64), action))
}

fn size(columns: u16, rows: u16) -> Result<Size, String> {
    let (size, min, max) = (Size::new(columns, rows), Size::MIN, Size::MAX);
    if size.clamped_or(min) == size {
        return Ok(size);
    }
    Err(format!(
        "the size {columns}x{rows} is outside {}x{} to {}x{}",
        min.columns, min.rows, max.columns, max.rows
    ))
}

/// Each line is parsed alone, so the parser's own line number would mislead.
fn cause(error: &serde_json::Error) -> String {
    error.to_string().replace(" at line 1 column ", " at column ")
}

/// The status in a marker of the form `STATE: why`.
pub(super) fn marked_status(marker: &str) -> Result<Status, String> {
    match marker.split(':').next().unwrap_or_default().trim().to_lowercase().as_str() {
        "idle" | "done" => Ok(Status::Idle),
        "working" => Ok(Status::Working),
        "blocked" | "permission" | "question" => Ok(Status::Blocked),
        _ => Err(format!("the marker {marker:?} does not start with idle, working or blocked")),
    }
}
