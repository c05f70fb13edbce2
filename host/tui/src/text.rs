//! Text from agents, files and users, made fit for a terminal.

use hive_protocol::plain;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// One line without any character that a terminal would act on, or that would reorder its neighbours.
pub fn safe(text: &str) -> String {
    plain::one_line(&text.replace('\r', ""))
}

/// Safe, and cut with an ellipsis to at most `width` cells.
pub fn fit(text: &str, width: usize) -> String {
    let text = safe(text);
    if text.width() <= width {
        return text;
    }
    let mut used = 1;
    let kept = text.chars().take_while(|character| {
        used += character.width().unwrap_or(0);
        used <= width
    });
    kept.chain((width > 0).then_some('…')).collect()
}

/// Safe lines of at most `width` cells, broken at spaces where there are any.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let mut line = String::new();
        for word in safe(paragraph).split_inclusive(' ') {
            if !line.is_empty() && line.width() + word.trim_end().width() > width {
                lines.push(std::mem::take(&mut line).trim_end().to_owned());
            }
            for character in word.chars() {
                if character != ' '
                    && !line.is_empty()
                    && line.width() + character.width().unwrap_or(0) > width
                {
                    lines.push(std::mem::take(&mut line));
                }
                line.push(character);
            }
        }
        lines.push(line.trim_end().to_owned());
    }
    lines
}

/// A number and its noun, as in "1 note" and "2 notes".
pub fn counted(number: impl ToString, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// A span of time in its largest unit. It changes at most once a minute.
pub fn age(milliseconds: u64) -> String {
    match milliseconds / 60_000 {
        0 => "<1m".to_owned(),
        minutes @ ..60 => format!("{minutes}m"),
        minutes @ ..1440 => format!("{}h", minutes / 60),
        minutes => format!("{}d", minutes / 1440),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sequences_become_text() {
        assert_eq!(safe("a\x1b]0;x\x07\u{9b}2J\u{202e}\r\nb"), "a\u{fffd}]0;x\u{fffd}\u{fffd}2J\u{fffd} b");
    }

    #[test]
    fn only_one_is_singular() {
        assert_eq!(
            ["0", "1", "1.00k"].map(|it| counted(it, "token")),
            ["0 tokens", "1 token", "1.00k tokens"]
        );
    }

    #[test]
    fn widths_are_counted_in_cells() {
        assert_eq!([fit("日本語", 6), fit("日本語", 4), fit("abc", 0)], ["日本語", "日…", ""]);
        assert_eq!(wrap("one two three\n\n日本語日本", 7), ["one two", "three", "", "日本語", "日本"]);
    }
}
