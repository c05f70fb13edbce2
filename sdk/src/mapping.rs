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
    source: &Source,
    state: &[u8],
    batch: &[u8],
    sink: &mut dyn Sink,
) -> Result<Vec<u8>> {
    let mut state = State::<J>::load(state)?;
    let mut reason = None;
    for line in jsonl::lines(batch) {
        match state.journal.record(&line, source, sink) {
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
    }
    Ok(serde_json::to_vec(&state)?)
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
