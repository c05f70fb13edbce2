//! `logs.json` lists what was typed in a project, each entry under the id that its process started with.

use std::{thread, time::Duration};

use hive_sdk::{Files, Millis, Place, Result, jsonl, rfc3339};
use serde::Deserialize;

use crate::store;

const TAIL_STEPS: [u32; 3] = [64 << 10, 512 << 10, 4 << 20];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Typed {
    session_id: String,
    pub message: String,
    timestamp: String,
}

impl Typed {
    pub fn at(&self) -> Millis {
        rfc3339(&self.timestamp).unwrap_or_default()
    }

    pub fn command(&self) -> Option<&str> {
        self.message.trim_start().strip_prefix('/')?.split_whitespace().next()
    }
}

/// What was typed under `session` from `start` on, in order.
pub fn since(files: &dyn Files, log: &Place, session: &str, start: Millis) -> Result<Vec<Typed>> {
    for length in TAIL_STEPS {
        let (bytes, is_whole) = tail(files, log, length)?;
        let text = jsonl::repair(&bytes);
        // The file is indented, and a string holds no line feed.
        let starts = text.match_indices("\n  {").map(|(at, _)| &text[at..]);
        let mut entries: Vec<Typed> = starts.filter_map(|rest| jsonl::parse_start(rest).ok()).collect();
        if is_whole || entries.first().is_some_and(|first| first.at() < start) {
            entries.retain(|entry| entry.session_id == session && entry.at() >= start);
            return Ok(entries);
        }
    }
    Err(format!("{} has grown by more than 4 MiB since the agent started", log.path).into())
}

/// The file is written in place, so it can be caught halfway.
fn tail(files: &dyn Files, log: &Place, length: u32) -> Result<(Vec<u8>, bool)> {
    for pause in [2, 8, 32, 128, 0] {
        let Some(entry) = files.entry(log)? else { return Ok((Vec::new(), true)) };
        let offset = entry.size.saturating_sub(length.into());
        let bytes = store::read(files, log, offset, length)?;
        if bytes.trim_ascii_end().ends_with(b"]") {
            return Ok((bytes, offset == 0));
        }
        thread::sleep(Duration::from_millis(pause));
    }
    Err(format!("{} is cut short", log.path).into())
}
