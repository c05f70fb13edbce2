//! Output with its words masked, so that it can be shown to others. Its layout and its symbols stay.

use unicode_width::UnicodeWidthChar;

use crate::lexer::{self, Sequence};

/// What interfaces are made of, and rules look for. A word of one letter could be an echoed key.
const KEPT_WORDS: &str = "abort accept all allow allowed always an and answer any anything approval approve ask \
    auto background back bypass cancel cancelled changes choose command commands compacting confirm context \
    continue ctrl decline deny do don done down edit edits enter error esc escape execute exit failed file files \
    folder for generating help interrupt interrupted limit loading message mode model navigate no not of off on \
    once or permission permissions plan press proceed question queued quit ready reject retry retrying run running \
    select send session shift shortcuts skip stop submit tab the thinking this to tokens tool trust type up usage \
    wait waiting want working would yes you your";

#[derive(Default)]
pub struct Mask {
    /// An escape sequence that has yet to end.
    unfinished: Vec<u8>,
}

impl Mask {
    pub fn apply(&mut self, output: &str) -> String {
        let bytes = [&std::mem::take(&mut self.unfinished), output.as_bytes()].concat();
        let (mut masked, mut rest) = (String::new(), &bytes[..]);
        loop {
            let (text, escape) = rest.split_at(memchr::memchr(0x1b, rest).unwrap_or(rest.len()));
            masked += &words(&String::from_utf8_lossy(text));
            let Some((sequence, length)) = lexer::sequence(escape) else {
                self.unfinished = escape.to_vec();
                lexer::bound_unfinished(&mut self.unfinished);
                return masked;
            };
            match sequence {
                Sequence::Csi(_) | Sequence::Escape(_) => {
                    masked += &String::from_utf8_lossy(&escape[..length])
                }
                Sequence::String(b']', body) => masked.extend(command(&String::from_utf8_lossy(body))),
                Sequence::String(..) | Sequence::Broken => {}
            }
            rest = &escape[length..];
        }
    }
}

/// Titles and status reports bear on a status. Links, the clipboard and the rest are left out.
fn command(body: &str) -> Option<String> {
    let (number, text) = body.split_once(';')?;
    let is_state = |field: &&str| field.starts_with("state=") || field.starts_with("kind=");
    let text = match number {
        "0" | "1" | "2" => words(text),
        "7501" => text.split(':').filter(is_state).collect::<Vec<_>>().join(":"),
        _ => return None,
    };
    Some(format!("\x1b]{number};{text}\x07"))
}

/// Each letter becomes `x` and each digit `0`, but for the words of interfaces and the numbers of choices.
pub fn words(text: &str) -> String {
    let is_in_word = |it: char| it.is_alphanumeric() || it.width() == Some(0);
    let (mut masked, mut rest) = (String::new(), text);
    while let Some(start) = rest.find(is_in_word) {
        masked += &rest[..start];
        rest = &rest[start..];
        let word;
        (word, rest) = rest.split_at(rest.find(|it| !is_in_word(it)).unwrap_or(rest.len()));
        let is_choice = matches!(word.as_bytes(), [b'1'..=b'9']) && rest.starts_with(". ");
        if is_choice || KEPT_WORDS.split(' ').any(|kept| kept.eq_ignore_ascii_case(word)) {
            masked += word;
            continue;
        }
        for character in word.chars() {
            let cover = if character.is_numeric() { '0' } else { 'x' };
            masked.extend(std::iter::repeat_n(cover, character.width().unwrap_or(0)));
        }
    }
    masked + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_go_and_the_layout_stays() {
        let output = "\x1b[1;32m❯ 1. Yes\x1b[m, pay Zoë 秘密 4711\r\n\x1b]0;⠋ Payroll\x07Esc to interrupt";
        let masked = "\x1b[1;32m❯ 1. Yes\x1b[m, xxx xxx xxxx 0000\r\n\x1b]0;⠋ xxxxxxx\x07Esc to interrupt";
        assert_eq!(Mask::default().apply(output), masked);
    }

    #[test]
    fn nothing_private_is_left_in_a_sequence_however_it_is_split() {
        let output =
            "\x1b]8;;file:///srv/pay\x1b\\\x1b]52;c;cGF5\x07\x1bPpay\x1b\\\x1b]7501;state=done:msg=cGF5\x07k";
        for split in 0..output.len() {
            let mut mask = Mask::default();
            let masked = mask.apply(&output[..split]) + &mask.apply(&output[split..]);
            assert_eq!(masked, "\x1b]7501;state=done\x07x", "split at {split}");
        }
    }
}
