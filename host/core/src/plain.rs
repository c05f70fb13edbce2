//! Text from agents, files and users, made fit to show. The page's `text/plain.ts` follows the same rule, and both
//! are tested against `fixtures/text/hidden.json`.
//!
//! A character is *hidden* if it acts on a terminal, reorders its neighbours or has no picture. Joiners and
//! selectors have no picture either, but they pass where they shape an emoji or a word of a script that needs them.

use std::fmt::Write;

use icu_properties::CodePointSetData;
use icu_properties::props::{DefaultIgnorableCodePoint, VariationSelector};

const MARK: char = char::REPLACEMENT_CHARACTER;
const KEYCAP: char = '\u{20e3}';
/// The only flags that are spelt with tags. Any other run of tags is text that nobody can see.
const TAGGED_FLAGS: [&str; 3] = [
    "🏴\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];

/// Whether it acts on a terminal, or turns the direction of the text after it.
pub fn steers(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// What keeps `text` from being a name: a line break or a tab counts too.
pub fn first_hidden(text: &str) -> Option<char> {
    judged(text).find_map(|(character, is_hidden)| is_hidden.then_some(character))
}

/// Keeps lines and tabs, and shows every other hidden character as `�`.
pub fn lines(text: &str) -> String {
    let shown = |(character, is_hidden)| {
        if is_hidden && !matches!(character, '\n' | '\t') { MARK } else { character }
    };
    judged(&text.replace("\r\n", "\n")).map(shown).collect()
}

/// One line, with one character for each of the original's: a space for a break or a tab, else as [`lines`].
pub fn one_line(text: &str) -> String {
    let shown = |(character, is_hidden)| match character {
        '\n' | '\t' | '\u{2028}' | '\u{2029}' => ' ',
        _ if is_hidden => MARK,
        _ => character,
    };
    judged(text).map(shown).collect()
}

/// A summary: the words of `text` in at most `most` characters. What is hidden only parts words.
pub fn line(text: &str, most: usize) -> String {
    let spaced: String = judged(text).map(|(it, is_hidden)| if is_hidden { ' ' } else { it }).collect();
    let mut characters =
        spaced.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut line: String = characters.by_ref().take(most).collect();
    if characters.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// At most `bytes` of it, with a mark if it was cut.
pub fn cut(text: &str, bytes: usize) -> String {
    match text.len() > bytes {
        true => format!("{}…", &text[..text.floor_char_boundary(bytes.saturating_sub('…'.len_utf8()))]),
        false => text.to_owned(),
    }
}

/// Without what wrapping and borders add, so that text can be found again on a screen of any width.
pub fn squeezed(text: &str) -> String {
    text.chars().filter(|it| !it.is_whitespace() && !('\u{2500}'..='\u{259f}').contains(it)).collect()
}

/// JSON of the same value, with each hidden character written as an escape.
pub fn json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for (character, is_hidden) in judged(json) {
        // Within a string these are escapes already, so they are the layout between values.
        if !is_hidden || character < ' ' {
            escaped.push(character);
            continue;
        }
        for unit in character.encode_utf16(&mut [0; 2]) {
            let _ = write!(escaped, "\\u{unit:04x}");
        }
    }
    escaped
}

/// Each character, and whether it is hidden.
fn judged(text: &str) -> impl Iterator<Item = (char, bool)> {
    let (mut before, mut flag_end) = (None, 0);
    text.char_indices().map(move |(at, character)| {
        if character == '🏴' {
            flag_end =
                at + TAGGED_FLAGS.iter().find(|it| text[at..].starts_with(**it)).map_or(0, |it| it.len());
        }
        let after = || text[at + character.len_utf8()..].chars().next();
        let is_hidden = has_no_picture(character) && at >= flag_end && !shapes(before, character, after());
        before = Some(character);
        (character, is_hidden)
    })
}

fn has_no_picture(character: char) -> bool {
    character.is_control()
        || !character.is_ascii()
            && (matches!(character, '\u{2028}' | '\u{2029}' | '\u{fff9}'..='\u{fffb}')
                || CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(character))
}

/// Whether it is a joiner or a selector with something to shape. Within ASCII it could only hide a difference.
fn shapes(before: Option<char>, character: char, after: Option<char>) -> bool {
    let takes_shape =
        |it: Option<char>| it.is_some_and(|it| !it.is_ascii() && !it.is_whitespace() && !has_no_picture(it));
    match character {
        '\u{200c}' | '\u{200d}' | '\u{34f}' | '\u{180e}' => takes_shape(before) || takes_shape(after),
        _ if CodePointSetData::new::<VariationSelector>().contains(character) => {
            takes_shape(before) || after == Some(KEYCAP)
        }
        _ => false,
    }
}

/// The same for texts that differ only in letter case, as `STRASSE` and `Straße` or `IŞIK` and `ışık` do.
pub fn without_case(text: &str) -> String {
    const DOT_OF_CAPITAL_I: char = '\u{307}';
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let upper = text.chars().flat_map(char::to_lowercase).flat_map(char::to_uppercase);
    upper.flat_map(char::to_lowercase).filter(|it| *it != DOT_OF_CAPITAL_I).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_hidden_is_marked_and_what_shapes_is_kept() {
        let cases: Vec<[String; 3]> =
            serde_json::from_str(include_str!("../../../fixtures/text/hidden.json")).unwrap();
        for [name, given, shown] in cases {
            assert_eq!(lines(&given), shown, "{name}");
            let escaped = json(&serde_json::to_string(&given).unwrap());
            assert_eq!(first_hidden(&escaped), None, "{name}");
            assert_eq!(serde_json::from_str::<String>(&escaped).unwrap(), given, "{name}");
        }
    }

    #[test]
    fn one_line_keeps_the_columns() {
        assert_eq!(one_line("a\n\tb\u{202e}\u{2028}c"), "a  b\u{fffd} c");
    }

    #[test]
    fn a_line_has_no_escape_sequence_and_says_where_it_was_cut() {
        assert_eq!(line(" a\n\tb\x1b]9;c\x07\u{9c}\u{202e}d ", 20), "a b ]9;c d");
        assert_eq!(line("äöüß", 4), "äöüß");
        assert_eq!(line("äöüßx", 4), "äöü…");
    }
}
