//! Matching a query against a line or a name.

use std::cell::RefCell;

use crate::base::Letters;

const SHOWN_BEFORE: usize = 100;
const SHOWN_CHARACTERS: usize = 400;

#[derive(Clone)]
pub struct Needle {
    text: String,
    is_case_sensitive: bool,
    letters: RefCell<Letters>,
}

impl Needle {
    pub fn new(query: &str, is_case_sensitive: bool) -> Needle {
        let text = fold(query, is_case_sensitive);
        Needle { letters: Letters::new(&text.replace(' ', "")).into(), text, is_case_sensitive }
    }

    /// How many characters come before its first occurrence.
    pub fn column_in(&self, line: &str) -> Option<usize> {
        let line = fold(line, self.is_case_sensitive);
        line.find(&self.text).map(|start| line[..start].chars().count())
    }

    /// The whole name beats its start, then any part, then letters in order. Among those last, runs and the
    /// starts of words count; otherwise a short name beats a long one.
    pub fn score(&self, name: &str) -> Option<u32> {
        let name = fold(name, self.is_case_sensitive);
        let (rank, closeness) = match name.find(&self.text) {
            Some(_) if name == self.text => (4, 999),
            Some(0) => (3, 999),
            Some(_) => (2, 999),
            None => (1, self.closeness(&name)?),
        };
        Some(1000 * rank + closeness - closeness.min(name.len() as u32))
    }

    /// Below 1000.
    fn closeness(&self, name: &str) -> Option<u32> {
        let mut letters = self.letters.borrow_mut();
        let score = letters.score(name)?;
        // A letter earns about 26 at best, so this weighs a query of any length alike against a name's.
        Some((32 * u32::from(score) / letters.count().max(1) as u32).min(999))
    }
}

/// One character for each, so that columns stay what they were.
fn fold(text: &str, is_case_sensitive: bool) -> String {
    match is_case_sensitive {
        true => text.to_owned(),
        false => text.chars().map(|it| it.to_lowercase().next().unwrap_or(it)).collect(),
    }
}

/// A line, or the part of a long one around `column`, and that column within it.
pub fn excerpt(line: &str, column: usize) -> (String, usize) {
    let is_long = line.chars().nth(SHOWN_CHARACTERS).is_some();
    let skipped = if is_long { column.saturating_sub(SHOWN_BEFORE) } else { 0 };
    (line.chars().skip(skipped).take(SHOWN_CHARACTERS).collect(), column - skipped)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_beats_letters_in_order_and_starts_of_words_beat_their_middles() {
        let best_first = ["Sea", "seal", "season", "nausea", "send-all", "send-all-of-it", "smetana"];
        let scores = best_first.map(|name| Needle::new("sea", false).score(name).unwrap());
        assert!(scores.is_sorted_by(|one, next| one > next), "{scores:?}");
    }

    #[test]
    fn letters_match_only_in_order_across_spaces_and_in_the_case_that_was_asked_for() {
        let matches =
            |query, is_case_sensitive, name| Needle::new(query, is_case_sensitive).score(name).is_some();
        assert!(
            matches("É t", false, "résultat")
                && matches("ét", false, "RÉSULTAT")
                && matches("rt", false, "résultat")
        );
        assert!(
            !matches("Ét", true, "résultat")
                && !matches("té", false, "résultat")
                && !matches("é", false, "e")
        );
    }
}
