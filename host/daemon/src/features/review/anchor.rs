//! Finding a note's lines again after the diff has moved.

use std::collections::BTreeMap;

use hive_protocol::methods::DiffSide;
use serde::{Deserialize, Serialize};

use super::{Patch, digest};

/// The digests of the lines that one side of a diff shows, by number.
pub struct Lines(BTreeMap<u32, u64>);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    lines: Vec<u64>,
    before: Option<u64>,
    after: Option<u64>,
    /// Lines that occur twice, such as a lone brace, are told apart by their neighbours.
    was_unique: bool,
}

impl Lines {
    pub fn of(patch: &Patch, side: DiffSide) -> Lines {
        Lines(patch.side(side).map(|(number, text)| (number, digest(text))).collect())
    }

    /// None unless all of the range is shown.
    pub fn anchor(&self, start: u32, end: u32) -> Option<Anchor> {
        let lines: Vec<u64> =
            (start..=end).map(|number| self.0.get(&number).copied()).collect::<Option<_>>()?;
        let (before, after) = self.around(start, lines.len());
        Some(Anchor { was_unique: self.starts_of(&lines).len() == 1, lines, before, after })
    }

    /// Where the anchor's lines start now, if they started at `earlier`.
    pub fn locate(&self, anchor: &Anchor, earlier: u32) -> Option<u32> {
        let starts = self.starts_of(&anchor.lines);
        if let ([only], true) = (&starts[..], anchor.was_unique) {
            return Some(*only);
        }
        let shared_neighbours = |start: u32| {
            let (before, after) = self.around(start, anchor.lines.len());
            u8::from(before.is_some() && before == anchor.before)
                + u8::from(after.is_some() && after == anchor.after)
        };
        let likely = starts.into_iter().filter(|start| *start == earlier || shared_neighbours(*start) > 0);
        likely.max_by_key(|start| (shared_neighbours(*start), std::cmp::Reverse(start.abs_diff(earlier))))
    }

    fn around(&self, start: u32, count: usize) -> (Option<u64>, Option<u64>) {
        let at = |number: Option<u32>| self.0.get(&number?).copied();
        (at(start.checked_sub(1)), at(start.checked_add(count as u32)))
    }

    fn starts_of(&self, lines: &[u64]) -> Vec<u32> {
        let is_start =
            |start: u32| (start..).zip(lines).all(|(number, line)| self.0.get(&number) == Some(line));
        let firsts = self.0.iter().filter(|(_, line)| Some(*line) == lines.first());
        firsts.map(|(number, _)| *number).filter(|start| is_start(*start)).collect()
    }
}
