//! Runs a [`Journal`] over one batch. The component and the test double share this.

use serde::{Deserialize, Serialize};

use crate::{Files, Journal, Result, Sink, Source, jsonl};

const VERSION: u8 = 1;

/// One bad record is damage; this many with no good one are another format.
const FOREIGN_RECORDS: u8 = 2;

#[derive(Serialize, Deserialize)]
struct State<J> {
    version: u8,
    understood: bool,
    skipped: u8,
    journal: J,
}

impl<J: Journal> State<J> {
    fn load(bytes: &[u8]) -> Result<Self> {
        if bytes.is_empty() {
            return Ok(Self { version: VERSION, understood: false, skipped: 0, journal: J::default() });
        }
        match serde_json::from_slice::<Self>(bytes) {
            Ok(state) if state.version == VERSION => Ok(state),
            _ => Err("the saved state is from another build of this provider".into()),
        }
    }
}

pub fn lines<J: Journal>(
    record: impl Fn(&mut J, &str, &Source, &mut dyn Sink) -> Result<()>,
    source: &Source,
    state: &[u8],
    batch: &[u8],
    sink: &mut dyn Sink,
) -> Result<Vec<u8>> {
    let mut state = State::<J>::load(state)?;
    let (mut reason, mut has_loss) = (None, false);
    for line in jsonl::lines(batch) {
        let mapped = record(&mut state.journal, &line, source, sink);
        has_loss |= mapped.is_err() && may_hold_counters(&line);
        match mapped {
            Ok(()) => state.understood = true,
            Err(error) if !state.understood && state.skipped < FOREIGN_RECORDS => {
                state.skipped += 1;
                reason = (state.skipped == FOREIGN_RECORDS).then_some(error);
            }
            Err(_) => {}
        }
    }
    state.journal.flush(source, sink);
    if let Some(reason) = reason.filter(|_| !state.understood) {
        sink.unreadable(&format!("{} is in an unknown format: {reason}", source.place.path));
    } else if has_loss {
        sink.about(None);
        sink.inherited(false);
        sink.incomplete(&format!("{} has a record that cannot be read", source.place.path));
    }
    Ok(serde_json::to_vec(&state)?)
}

/// Agents add kinds of records all the time. Skipping one loses nothing unless it is damaged or speaks of tokens.
fn may_hold_counters(line: &str) -> bool {
    ["tokens\"", "Tokens\"", "\"usage"].iter().any(|key| line.contains(key))
        || jsonl::parse::<serde::de::IgnoredAny>(line).is_err()
}

pub fn database<J: Journal>(
    source: &Source,
    state: &[u8],
    files: &dyn Files,
    sink: &mut dyn Sink,
) -> Result<(Vec<u8>, bool)> {
    let mut state = State::<J>::load(state)?;
    let more = state.journal.database(source, files, sink)?;
    Ok((serde_json::to_vec(&state)?, more))
}
