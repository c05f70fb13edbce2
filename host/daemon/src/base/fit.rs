//! Keeping a reply within one frame.

use hive_protocol::frame;
use serde::Serialize;

/// Left for the envelope and for the fields beside a reply's lists.
const RESERVE: usize = 64 * 1024;

/// What is left of a frame for the lists of one reply.
pub struct Room {
    left: usize,
    pub is_exceeded: bool,
}

impl Room {
    pub fn of_frame() -> Room {
        Room { left: frame::MAX_BYTES - RESERVE, is_exceeded: false }
    }

    /// The first of `items` that fit.
    pub fn keep<T: Serialize>(&mut self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        items.into_iter().take_while(|item| self.admits(item)).collect()
    }

    pub fn admits(&mut self, item: &impl Serialize) -> bool {
        let size = serde_json::to_vec(item).map_or(usize::MAX, |json| json.len() + 1);
        let left = self.left.checked_sub(size);
        self.left = left.unwrap_or(0);
        self.is_exceeded |= left.is_none();
        left.is_some()
    }
}
