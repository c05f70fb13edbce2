//! Telling a spinner's next frame from news: a frame leaves every row with the words that it had.

use std::hash::{DefaultHasher, Hash, Hasher};

use hive_term::{InputModes, Terminal};

/// What follows a key for this long may be the answer to it.
const ANSWER_MS: u64 = 1000;

#[derive(Default)]
pub struct Animation {
    /// The wording of the rows that were drawn since the whole screen last changed.
    rows: Vec<Option<u64>>,
    title: u64,
    modes: InputModes,
    answering_until: u64,
}

impl Animation {
    /// Whether only digits, symbols and colours have changed since the last call.
    pub fn is_frame(&mut self, terminal: &mut Terminal, now: u64) -> bool {
        let (damage, height) = (terminal.take_damage(), terminal.size().rows);
        let (title, modes) = (title_wording(terminal.title()), terminal.input_modes());
        let mut is_same = std::mem::replace(&mut self.title, title) == title;
        is_same &= std::mem::replace(&mut self.modes, modes) == modes;
        if damage == (0..height) {
            self.rows.clear();
            return false;
        }
        self.rows.resize(height.into(), None);
        for row in damage {
            let cells = terminal.cells(row).map(|(text, ..)| text.chars().next().unwrap_or(' '));
            let drawn = Some(wording(cells));
            is_same &= std::mem::replace(&mut self.rows[usize::from(row)], drawn) == drawn;
        }
        is_same && self.answering_until <= now
    }

    pub fn note_key(&mut self, now: u64) {
        self.answering_until = now + ANSWER_MS;
    }
}

/// The letters, and where among them the words start.
fn wording(text: impl Iterator<Item = char>) -> u64 {
    let (mut hasher, mut previous) = (DefaultHasher::new(), ' ');
    for character in text {
        if std::mem::replace(&mut previous, character) == ' ' && character != ' ' {
            ' '.hash(&mut hasher);
        }
        match character {
            // Rules take any Braille for a spinner, so its leaving is news.
            '\u{2800}'..='\u{28ff}' => '\u{2800}'.hash(&mut hasher),
            letter if letter.is_alphabetic() => letter.hash(&mut hasher),
            _ => {}
        }
    }
    hasher.finish()
}

/// In a title, one symbol may stand for the status. So all count but digits and the phases of a spinner.
fn title_wording(title: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    for character in title.chars().filter(|character| !character.is_ascii_digit()) {
        let is_phase = matches!(character, '\u{2801}'..='\u{28ff}' | '◐'..='◓');
        (!is_phase).then_some(character).hash(&mut hasher);
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use hive_term::Size;

    use super::*;

    /// Whether `then` is a frame, after `first` was drawn on the second row.
    fn is_frame(first: &str, then: &str, key_at: Option<u64>) -> bool {
        let (mut terminal, mut animation) = (Terminal::new(Size::new(40, 4)), Animation::default());
        key_at.inspect(|at| animation.note_key(*at));
        ["", first, then].into_iter().fold(false, |_, output| {
            terminal.feed(format!("\x1b[2H{output}").as_bytes(), 5000);
            animation.is_frame(&mut terminal, 5000)
        })
    }

    #[test]
    fn digits_symbols_and_colours_make_a_frame() {
        for (first, then) in [
            ("⠋ Working 1s", "\x1b[K⠙ Working 2s"),
            ("✻ Thinking…", "✽\x1b[3C\x1b[31min"),
            ("50%", "51%"),
            ("\x1b]0;◐ 1 task\x07", "\x1b]0;◑ 2 task\x07"),
            ("\x1b]0;⠋ a task\x07", "\x1b]0;⠙ a task\x07"),
        ] {
            assert!(is_frame(first, then, None), "{then:?}");
        }
    }

    #[test]
    fn words_rows_and_modes_make_news() {
        for (first, then) in [
            ("⠋ Working", "✓ Working"),
            ("⠋ Working", "\x1b[K"),
            ("✓ 完了", "✓ 待機"),
            ("", "$"),
            ("\x1b]0;◐ a task\x07", "\x1b]0;✳ a task\x07"),
            ("1", "\n2"),
            ("1", "\x1b[4H\n"),
            ("", "\x1b[?2004h"),
            ("\x1b]0;⠋ a task\x07", "\x1b]0;✳ a task\x07"),
        ] {
            assert!(!is_frame(first, then, None), "{then:?}");
        }
    }

    #[test]
    fn whatever_follows_a_key_closely_is_news() {
        assert!(!is_frame("> 1", "> 12", Some(4500)));
        assert!(is_frame("> 1", "> 12", Some(3000)));
    }
}
