//! Reading asciicast v2 and v3.

use std::fmt;

use hive_core::{Millis, Status};
use hive_term::Size;
use serde::Deserialize;

/// In seconds.
const LONGEST: f64 = 1e12;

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
    term: Option<Term>,
}

#[derive(Deserialize)]
struct Term {
    cols: Option<u16>,
    rows: Option<u16>,
}

/// What an event's time counts from.
#[derive(PartialEq)]
enum Timing {
    FromStart,
    FromLastEvent,
}

pub(super) fn parse(text: &str) -> Result<Cast, CastError> {
    let numbered = (1..).zip(text.trim_start_matches('\u{feff}').lines());
    let mut lines = numbered.filter(|(_, text)| !text.trim().is_empty() && !text.starts_with('#'));
    let (line, first) = lines.next().ok_or(CastError { line: 1, reason: "the recording is empty".into() })?;
    let (size, timing) = header(first).map_err(|reason| CastError { line, reason })?;
    let (mut steps, mut elapsed) = (Vec::<Step>::new(), 0.0);
    for (line, text) in lines {
        let (seconds, action) = event(text).map_err(|reason| CastError { line, reason })?;
        elapsed = if timing == Timing::FromStart { seconds } else { LONGEST.min(elapsed + seconds) };
        let at = Millis((elapsed * 1000.0).round() as u64);
        if let Some(last) = steps.last().filter(|last| at < last.at) {
            return Err(CastError { line, reason: format!("its time is before that of line {}", last.line) });
        }
        steps.push(Step { line, at, action });
    }
    Ok(Cast { size, steps })
}

fn header(text: &str) -> Result<(Size, Timing), String> {
    let expected = r#"expected a header such as {"version": 2, "width": 80, "height": 24}"#;
    if !text.trim_start().starts_with('{') {
        return Err(expected.into());
    }
    match serde_json::from_str(text).map_err(|error| format!("{expected}: {}", cause(&error)))? {
        Header { version: 2, width: Some(columns), height: Some(rows), .. } => {
            Ok((size(columns, rows)?, Timing::FromStart))
        }
        Header { version: 3, term: Some(Term { cols: Some(columns), rows: Some(rows) }), .. } => {
            Ok((size(columns, rows)?, Timing::FromLastEvent))
        }
        Header { version: 3, .. } => Err("the header needs a term with cols and rows".into()),
        Header { version: 2, .. } => Err("the header needs a width and a height".into()),
        Header { version, .. } => {
            Err(format!("this is asciicast version {version}, and only versions 2 and 3 are read"))
        }
    }
}

fn event(text: &str) -> Result<(f64, Action), String> {
    let (seconds, code, data): (f64, String, String) = serde_json::from_str(text)
        .map_err(|error| format!(r#"expected an event such as [1.5, "o", "text"]: {}"#, cause(&error)))?;
    if !(0.0..LONGEST).contains(&seconds) {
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
    Ok((seconds, action))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_3_has_comments_and_counts_from_the_last_event() {
        let text = "{\"version\": 3, \"term\": {\"cols\": 90, \"rows\": 20}}\n# a note\n\
                    [1.5, \"o\", \"a\"]\n[0.25, \"m\", \"idle\"]\n[0, \"x\", \"0\"]";
        let cast = parse(text).unwrap();
        assert_eq!(cast.size, Size::new(90, 20));
        assert_eq!(cast.steps.iter().map(|step| step.at.0).collect::<Vec<_>>(), [1500, 1750, 1750]);
    }
}
