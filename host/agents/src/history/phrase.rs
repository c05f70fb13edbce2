//! What is searched for. Letter case and the kind of white space play no part.

/// Limit on history: bytes of a search's text. A longer one finds nothing.
pub const LONGEST_QUERY: usize = 1000;
/// Characters on each side of a match.
const CONTEXT: usize = 40;
/// More would narrow the search no further, and each costs a pass over its part of the index.
const MOST_TRIGRAMS: usize = 16;

pub(super) struct Phrase(String);

impl Phrase {
    pub fn new(text: &str) -> Option<Phrase> {
        Some(Phrase(lower(&one_line(text)))).filter(|it| !it.0.is_empty() && text.len() <= LONGEST_QUERY)
    }

    /// The full-text query for the messages that may hold it. None if it is too short to have one.
    pub fn trigrams(&self) -> Option<String> {
        let characters: Vec<char> = self.0.chars().collect();
        let quoted = |trigram: &[char]| format!("\"{}\"", String::from_iter(trigram).replace('"', "\"\""));
        let trigrams = characters.windows(3).step_by(characters.len().div_ceil(MOST_TRIGRAMS)).map(quoted);
        trigrams.reduce(|all, next| format!("{all} AND {next}"))
    }

    /// Its first match in a text that is [`one_line`], with the words around that.
    pub fn snippet(&self, line: &str) -> Option<String> {
        let lowered = lower(line);
        let at = lowered[..memchr::memmem::find(lowered.as_bytes(), self.0.as_bytes())?].chars().count();
        let (start, end) = (at.saturating_sub(CONTEXT), at + self.0.chars().count() + CONTEXT);
        let shown: String = line.chars().take(end).skip(start).collect();
        let mark = |is_cut: bool| if is_cut { "…" } else { "" };
        Some(format!("{}{shown}{}", mark(start > 0), mark(line.chars().nth(end).is_some())))
    }
}

/// SQLite would end a text at a null character.
pub(super) fn one_line(text: &str) -> String {
    let words = text.split(|it: char| it.is_whitespace() || it == '\0').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// One character for each character, so that a position holds in the original too.
pub(super) fn lower(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars().map(|c| if c == 'ς' { 'σ' } else { c.to_lowercase().next().unwrap_or(c) }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snippet_surrounds_its_match_where_lower_case_changes_lengths() {
        let snippet = |text: &str, query| Phrase::new(query).unwrap().snippet(&one_line(text));
        let text = format!("{}ÉCOLE\r\n  Ouverte{}", "İ".repeat(100), "ẞ".repeat(100));
        let expected = format!("…{}ÉCOLE Ouverte{}…", "İ".repeat(CONTEXT), "ẞ".repeat(CONTEXT));
        assert_eq!(snippet(&text, "école ouverte"), Some(expected));
        assert_eq!(snippet("a.c", "abc"), None);
    }
}
