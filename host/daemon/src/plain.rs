//! Text from agents and modules, made fit to show.

/// One line of at most `most` characters, with nothing that a terminal would obey.
pub fn line(text: &str, most: usize) -> String {
    let words = text.split(|it: char| it.is_whitespace() || is_control(it)).filter(|word| !word.is_empty());
    let mut characters = words.flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut line: String = characters.by_ref().take(most).collect();
    if characters.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// Control characters, and those that turn the direction of the text after them.
pub fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::line;

    #[test]
    fn a_line_has_no_escape_sequence_and_says_where_it_was_cut() {
        assert_eq!(line(" a\n\tb\x1b]9;c\x07\u{9c}\u{202e}d ", 20), "a b ]9;c d");
        assert_eq!(line("äöüß", 4), "äöüß");
        assert_eq!(line("äöüßx", 4), "äöü…");
    }
}
