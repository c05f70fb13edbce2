//! Tells what a fork copied from what it did itself.
//!
//! /branch marks every copy. `--fork-session` marks only replies, but stamps the copied prompts with the id
//! of its own first prompt while they keep their turn's.

use hive_sdk::Sink;
use serde::{Deserialize, Serialize};

use crate::record::Record;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Fork {
    /// The latest record is a copy.
    pub copying: bool,
    /// A prompt of this very session was seen. From then on only a record's own mark makes it a copy.
    past_copies: bool,
    parent: String,
}

impl Fork {
    /// Whether a reply tells by itself if it is a copy.
    pub fn is_past_copies(&self) -> bool {
        self.past_copies
    }

    pub fn note(&mut self, record: &Record, sink: &mut dyn Sink) {
        let author = record.author.filled().filter(|_| !self.past_copies && &*record.kind == "assistant");
        let origin = record.copied_from().or(author.filter(|&author| author != &*record.session_id));
        if record.is_sidechain {
            self.copying = false;
        } else if let Some(origin) = origin {
            self.copying = true;
            if origin != self.parent {
                origin.clone_into(&mut self.parent);
                sink.inherited(false);
                sink.forked_from(origin);
            }
        } else if let (Some(prompt), Some(turn)) = (record.prompt_id.filled(), record.turn_prompt_id.filled())
        {
            self.past_copies |= prompt == turn;
            self.copying = !self.past_copies;
        } else if self.past_copies || author.is_some() || self.copying && record.is_unstamped_prompt() {
            self.copying = false;
        }
    }
}
