//! What is searched for. Letter case and the kind of white space play no part.

use hive_runtime::plain::without_case;

/// Limit on history: bytes of a search's text. A longer one finds nothing.
pub const LONGEST_QUERY: usize = 1000;
/// Characters around a match. Few come before it, so that it shows in a narrow row.
const BEFORE: usize = 16;
const AFTER: usize = 64;
/// More would narrow the search no further, and each costs a pass over its part of the index.
const MOST_TRIGRAMS: usize = 16;

pub(super) struct Phrase(String);

impl Phrase {
    pub fn new(text: &str) -> Option<Phrase> {
        Some(Phrase(without_case(&one_line(text))))
            .filter(|it| !it.0.is_empty() && text.len() <= LONGEST_QUERY)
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
        let at = memchr::memmem::find(without_case(line).as_bytes(), self.0.as_bytes())?;
        // A character may have another length without its case.
        let characters_before = |end: usize| {
            let mut bytes = 0;
            let is_before = |it: &char| {
                let start = bytes;
                bytes += without_case(it.encode_utf8(&mut [0; 4])).len();
                start < end
            };
            line.chars().take_while(is_before).count()
        };
        let (start, end) =
            (characters_before(at).saturating_sub(BEFORE), characters_before(at + self.0.len()) + AFTER);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snippet_surrounds_its_match_where_lower_case_changes_lengths() {
        let snippet = |text: &str, query| Phrase::new(query).unwrap().snippet(&one_line(text));
        let text = format!("{}ÉCOLE\r\n  Ouverte{}", "İ".repeat(100), "ẞ".repeat(100));
        let expected = format!("…{}ÉCOLE Ouverte{}…", "İ".repeat(BEFORE), "ẞ".repeat(AFTER));
        assert_eq!(snippet(&text, "école ouverte"), Some(expected));
        assert_eq!(snippet("a.c", "abc"), None);
        for (text, query) in
            [("ışık", "IŞIK"), ("Straße", "STRASSE"), ("µm", "ΜM"), ("İzmir", "izmir"), ("ΟΣΟΣ", "οσος")]
        {
            assert_eq!(snippet(text, query).as_deref(), Some(text));
        }
    }
}
