//! What a bridge keeps for the next daemon that connects.

use std::collections::VecDeque;

use hive_core::Millis;
use hive_core::event::Edit;

use crate::wire::{self, Line, Record};

/// Limit on ACP: bytes of conversation that a bridge keeps. The oldest go.
const KEPT_BYTES: usize = 4 * 1024 * 1024;
const LINE_OVERHEAD: usize = 128;

#[derive(Default)]
pub struct Backlog {
    lines: VecDeque<Line>,
    bytes: usize,
    session: Option<Line>,
    asking: Option<Line>,
}

impl Backlog {
    pub fn add(&mut self, line: Line) {
        match &line.record {
            Record::Session(_) => return self.session = Some(line),
            Record::Asking { .. } => return self.asking = Some(line),
            _ => {}
        }
        self.bytes += weight(&line);
        match (&line.record, self.lines.back_mut().map(|last| &mut last.record)) {
            (Record::Text { id, text: more, .. }, Some(Record::Text { id: last, text, .. }))
                if id == last =>
            {
                text.push_str(more);
                self.bytes -= LINE_OVERHEAD;
            }
            (Record::Tool(tool), _) => {
                let is_it = |old: &&mut Line| matches!(&old.record, Record::Tool(old) if old.id == tool.id);
                match self.lines.iter_mut().rev().find(is_it) {
                    Some(old) => {
                        self.bytes -= weight(old);
                        old.record = line.record;
                    }
                    None => self.lines.push_back(line),
                }
            }
            _ => self.lines.push_back(line),
        }
        while self.bytes > KEPT_BYTES {
            // A reply is found by its turn, so the start of the last turn stays.
            let is_start = |line: &Line| matches!(line.record, Record::TurnStarted { .. });
            let is_kept = self.lines.iter().rposition(is_start) == Some(0);
            let Some(oldest) = self.lines.remove(usize::from(is_kept)) else { break };
            self.bytes -= weight(&oldest);
        }
    }

    pub fn greeting(&self, at: Millis) -> Vec<u8> {
        let hello = Line { at, record: Record::Hello { version: wire::VERSION } };
        let caught_up = Line { at, record: Record::CaughtUp };
        let known = self.session.iter().chain(&self.lines).chain(&self.asking);
        [&hello].into_iter().chain(known).chain([&caught_up]).flat_map(wire::encode).collect()
    }
}

fn weight(line: &Line) -> usize {
    LINE_OVERHEAD
        + match &line.record {
            Record::Text { text, .. } => text.len(),
            Record::Tool(tool) => {
                tool.summary.len() + tool.input.len() + Edit::bytes(&tool.edits) + tool.output.len()
            }
            _ => 0,
        }
}
