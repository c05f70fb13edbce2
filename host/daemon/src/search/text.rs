//! Matching a query against a line or a name.

const SHOWN_BEFORE: usize = 100;
const SHOWN_CHARACTERS: usize = 400;

#[derive(Clone)]
pub struct Needle {
    text: String,
    is_case_sensitive: bool,
}

impl Needle {
    pub fn new(query: &str, is_case_sensitive: bool) -> Needle {
        Needle { text: fold(query, is_case_sensitive), is_case_sensitive }
    }

    /// How many characters come before its first occurrence.
    pub fn column_in(&self, line: &str) -> Option<usize> {
        let line = fold(line, self.is_case_sensitive);
        line.find(&self.text).map(|start| line[..start].chars().count())
    }

    /// The whole name beats its start, then any part, then letters in order; a short name beats a long one.
    pub fn score(&self, name: &str) -> Option<u32> {
        let name = fold(name, self.is_case_sensitive);
        let mut letters = name.chars();
        let rank = match name.find(&self.text) {
            Some(_) if name == self.text => 4,
            Some(0) => 3,
            Some(_) => 2,
            None if self
                .text
                .chars()
                .filter(|it| *it != ' ')
                .all(|wanted| letters.any(|it| it == wanted)) =>
            {
                1
            }
            None => return None,
        };
        Some(1000 * rank + 999 - name.len().min(999) as u32)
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
