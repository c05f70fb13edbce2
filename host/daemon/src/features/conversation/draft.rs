//! What a person has typed into a pane's chat and not yet sent, and what they sent before.

use hive_core::plain;
use hive_protocol::{Code, Error, PaneId};
use serde::{Deserialize, Serialize};

use crate::base::{Store, invalid, record};
use crate::pane::prompts::MAX_BYTES;

/// Limit on prompts: pictures of a prompt or a draft. More are refused.
const MOST_IMAGES: usize = 20;
const LONGEST_PATH: usize = 1024;
/// Limit on prompts: prompts in a chat's history, which together may be a quarter longer than one prompt may.
/// The oldest go.
const KEPT_PROMPTS: usize = 100;
/// Both in bytes of JSON, so that a draft and its history fit in one frame.
const LONGEST_DRAFT: usize = 2 * MAX_BYTES;
const KEPT_HISTORY: usize = MAX_BYTES + MAX_BYTES / 4;

#[derive(Serialize, Deserialize)]
pub struct Draft {
    pane: PaneId,
    pub text: String,
    pub images: Vec<String>,
    /// Oldest first.
    pub history: Vec<String>,
    /// A prompt that was stopped or is being edited, which the agent may put back into its own input box.
    pub recalled: Option<String>,
}

record!(Draft, "draft", |it| it.pane);

impl Draft {
    pub fn empty(pane: PaneId) -> Draft {
        Draft { pane, text: String::new(), images: Vec::new(), history: Vec::new(), recalled: None }
    }

    pub fn load(store: &Store, pane: PaneId) -> Draft {
        store.get(&pane.to_string()).unwrap_or_else(|| Draft::empty(pane))
    }

    pub fn check_images(images: &[String]) -> Result<(), Error> {
        if images.len() > MOST_IMAGES {
            return Err(Code::LimitExceeded.error(format!("a prompt has {MOST_IMAGES} pictures at most")));
        }
        let is_path =
            |it: &&String| it.starts_with('/') && it.len() <= LONGEST_PATH && !it.contains(plain::steers);
        match images.iter().find(|image| !is_path(image)) {
            Some(image) => Err(invalid(format!(
                "a picture is an absolute path of at most {LONGEST_PATH} bytes on one line, unlike {image:.100}"
            ))),
            None => Ok(()),
        }
    }

    pub fn set(&mut self, text: String, images: Vec<String>) -> Result<(), Error> {
        Draft::check_images(&images)?;
        if text.len() > MAX_BYTES || encoded(&text) > LONGEST_DRAFT {
            return Err(Code::InputTooLarge.error(format!("a draft is {} KiB at most", MAX_BYTES / 1024)));
        }
        (self.text, self.images) = (text, images);
        Ok(())
    }

    /// A draft that says something else stays: it may be the next prompt already.
    pub fn note_sent(&mut self, text: &str) {
        if self.text.trim() == text.trim() {
            (self.text, self.images) = Default::default();
        }
        self.recalled = None;
        if text.trim().is_empty() || encoded(text) > KEPT_HISTORY {
            return;
        }
        self.history.retain(|earlier| earlier != text);
        self.history.push(text.to_owned());
        let mut bytes = 0;
        let latest = self.history.iter().rev().take(KEPT_PROMPTS).take_while(|prompt| {
            bytes += encoded(prompt);
            bytes <= KEPT_HISTORY
        });
        let dropped = self.history.len() - latest.count();
        self.history.drain(..dropped);
    }
}

fn encoded(text: &str) -> usize {
    serde_json::to_string(text).map_or(usize::MAX, |json| json.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn history_keeps_the_latest_prompts_once_each_within_its_limits() {
        let mut draft = Draft::empty(PaneId(1));
        (0..150).chain([60]).for_each(|number| draft.note_sent(&number.to_string()));
        assert_eq!((draft.history.len(), &*draft.history[0], &*draft.history[99]), (100, "50", "60"));
        ["a", "b"].into_iter().for_each(|letter| draft.note_sent(&letter.repeat(MAX_BYTES)));
        assert_eq!(draft.history, ["b".repeat(MAX_BYTES)]);
    }
}
