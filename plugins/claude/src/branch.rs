//! Records form a tree, and the conversation is the branch that ends at the last one.
//!
//! A rewind goes back to just before a prompt. Parallel tool calls fork the tree too, but leave nothing behind.

use std::hash::{DefaultHasher, Hash, Hasher};

use hive_sdk::keep_latest;
use serde::{Deserialize, Serialize};

use crate::record::Record;

/// How many prompts back a rewind is followed.
const MOST_PROMPTS: usize = 256;
/// A reply is followed by a few records of bookkeeping, and a rewind may name any of them.
const LEAD: usize = 6;
const START: Mark = 0;

/// Stands for a record's id, which would take three times the room.
type Mark = u32;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Branch {
    /// The latest records since the last prompt, from that prompt on.
    recent: Vec<Mark>,
    /// Each prompt, after the records that led up to it.
    prompts: Vec<(Vec<Mark>, String)>,
}

impl Branch {
    /// Adds a record, and gives the first prompt that it leaves behind.
    pub fn grow(&mut self, record: &Record) -> Option<String> {
        let id = record.uuid.filled().filter(|_| !record.is_sidechain)?;
        // A compaction has no parent either, but goes on from what it summed up.
        let is_root = self.recent.len() > 1
            && record.is_root()
            && &*record.kind == "user"
            && !record.is_compact_summary;
        let parent = record.parent().map(mark).or(is_root.then_some(START));
        let left = parent.filter(|parent| !self.recent.contains(parent)).and_then(|parent| {
            let first = self.prompts.iter().rposition(|(lead, _)| lead.contains(&parent))?;
            let (lead, prompt) = self.prompts.drain(first..).next()?;
            self.recent = lead;
            Some(prompt)
        });
        if self.prompts.is_empty() && self.recent.is_empty() {
            self.recent.push(START);
        }
        // Only a tree has records with parents.
        if record.parent().is_some() || self.recent == [START] {
            keep_latest(&mut self.recent, mark(id), LEAD);
        }
        left
    }

    /// The last record was the prompt `id`.
    pub fn note_prompt(&mut self, id: &str) {
        let own = self.recent.pop_if(|last| *last == mark(id));
        let lead = std::mem::replace(&mut self.recent, Vec::from_iter(own));
        keep_latest(&mut self.prompts, (lead, id.to_owned()), MOST_PROMPTS);
    }
}

fn mark(id: &str) -> Mark {
    let mut hasher = DefaultHasher::new();
    id.hash(&mut hasher);
    hasher.finish() as Mark
}
