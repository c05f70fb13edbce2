//! Telling a spinner's next frame from news, by the output alone.

use std::hash::{DefaultHasher, Hash, Hasher};

const LONGEST_FRAME: usize = 2048;

#[derive(Default)]
pub struct Animation {
    /// Of the last output, if that could be a frame.
    wording: Option<u64>,
}

impl Animation {
    /// Whether `output` draws the same words as the output before it, with only digits and symbols changed.
    pub fn repeats(&mut self, output: &[u8]) -> bool {
        let wording = (output.len() <= LONGEST_FRAME && !output.contains(&b'\n')).then(|| wording(output));
        std::mem::replace(&mut self.wording, wording) == wording && wording.is_some()
    }

    /// What follows a key is an answer to it.
    pub fn interrupt(&mut self) {
        self.wording = None;
    }
}

fn wording(output: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for character in output.utf8_chunks().flat_map(|chunk| chunk.valid().chars()) {
        match character {
            // Rules take any Braille for a spinner, so its leaving is news.
            '\u{2800}'..='\u{28ff}' => '\u{2800}'.hash(&mut hasher),
            letter if letter.is_alphabetic() => letter.hash(&mut hasher),
            _ => {}
        }
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_words_again_are_a_frame() {
        let mut animation = Animation::default();
        let outputs =
            ["⠋ Working 1s", "⠙ Working 2s", "✓ Working 2s", "✓ 完了", "✓ 待機", "1\n", "2\n", "50%", "51%"];
        let frames: Vec<_> =
            outputs.into_iter().filter(|output| animation.repeats(output.as_bytes())).collect();
        assert_eq!(frames, ["⠙ Working 2s", "51%"]);
        animation.interrupt();
        assert!(!animation.repeats(b"52%"));
    }
}
