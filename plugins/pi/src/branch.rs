//! Records form a tree, and the conversation is the branch that ends at the last one.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

/// How many records back a jump is followed.
const DEPTH: usize = 512;

/// The latest records of the branch, each with the first message or tool call that it added.
#[derive(Default, Serialize, Deserialize)]
pub struct Branch(VecDeque<(String, Option<String>)>);

impl Branch {
    /// Adds a record beneath `parent`, and returns the first item that this leaves behind.
    /// A parent that is not on the branch leaves nothing behind.
    pub fn grow(&mut self, id: &str, parent: Option<&str>) -> Option<String> {
        let kept = match parent {
            Some(parent) => self.0.iter().rposition(|(id, _)| id == parent).map_or(self.0.len(), |at| at + 1),
            None => 0,
        };
        let abandoned = self.0.drain(kept..).find_map(|(_, item)| item);
        if self.0.len() == DEPTH {
            self.0.pop_front();
        }
        self.0.push_back((id.into(), None));
        abandoned
    }

    /// Notes an item of the last record.
    pub fn note(&mut self, item: &str) {
        if let Some((_, first)) = self.0.back_mut() {
            first.get_or_insert_with(|| item.into());
        }
    }
}
