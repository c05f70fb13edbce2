//! What each test means.

use memchr::memmem;

use super::view::{Page, View};
use super::{Comparison, Expr, Glyph, Helper, LineTest};

impl Expr {
    /// An anchor is tried on a line alone, with no `page` to look at.
    pub(super) fn holds(&self, view: &View, page: Option<&Page>) -> bool {
        let mut indices = 0..view.lines.len();
        match self {
            Expr::All(all) => all.iter().all(|expr| expr.holds(view, page)),
            Expr::Any(any) => any.iter().any(|expr| expr.holds(view, page)),
            Expr::Not(expr) => !expr.holds(view, page),
            Expr::Contains(text) => has(view.folded(), text.as_str()),
            Expr::ContainsExact(text) if text.contains('\n') => has(view.text(), text),
            Expr::ContainsExact(text) => view.lines.iter().any(|line| line.contains(text.as_str())),
            Expr::Phrase(phrase) => has(view.squeezed(), phrase.as_str()),
            Expr::Line(tests) => indices.any(|index| tests.iter().all(|test| test.passes(view, index))),
            Expr::Helper(helper) => helper.holds(view),
            Expr::Seq(seq) if seq.ignore_case => {
                seq.matches_any(indices.map(|index| view.folded_line(index)))
            }
            Expr::Seq(seq) => seq.matches_any(view.lines.iter().copied()),
            Expr::Regex(pattern) => pattern.matches_any(view.lines),
            Expr::Within { scope, when } => {
                page.and_then(|page| page.view(scope)).is_some_and(|view| when.holds(&view, page))
            }
        }
    }
}

fn has(text: &str, part: &str) -> bool {
    find(text, part).is_some()
}

fn find(text: &str, part: &str) -> Option<usize> {
    memmem::find(text.as_bytes(), part.as_bytes())
}

impl Helper {
    fn holds(self, view: &View) -> bool {
        let mut initials = view.lines.iter().filter_map(|line| line.trim_start().chars().next());
        match self {
            Helper::BrailleSpinner => initials.any(is_braille),
            Helper::Spinner => initials.any(|initial| {
                matches!(initial, '\u{2801}'..='\u{28ff}' | '\u{1f311}'..='\u{1f318}' | '\u{25d0}'..='\u{25d3}')
            }),
            Helper::ConfirmationPrompt => {
                let text = view.folded();
                let asked = find(text, "do you want").or_else(|| find(text, "would you like"));
                asked.is_some_and(|start| has(&text[start..], "yes") || has(&text[start..], "❯"))
            }
            Helper::InterruptPattern => {
                let text = view.folded();
                has(text, "interrupt") && (has(text, "esc") || has(text, "ctrl+c to interrupt"))
            }
        }
    }
}

impl LineTest {
    fn passes(&self, view: &View, index: usize) -> bool {
        let line = view.lines[index].trim_start();
        let folded = || view.folded_line(index).trim_start();
        match self {
            LineTest::Contains(text) => folded().contains(text.as_str()),
            LineTest::ContainsExact(text) => line.contains(text.as_str()),
            LineTest::StartsWith(text) => folded().starts_with(text.as_str()),
            LineTest::StartsWithAny(glyphs) => after_prefix(line, glyphs).is_some(),
            LineTest::GerundAfterPrefix(glyphs) => after_prefix(line, glyphs).is_some_and(starts_with_gerund),
            LineTest::LetterAfterPrefix(glyphs) => after_prefix(line, glyphs)
                .and_then(|rest| rest.trim_start().chars().next())
                .is_some_and(|letter| !letter.to_lowercase().eq(letter.to_uppercase())),
            LineTest::NumBeforeWord { word, op, value } => {
                number_before(folded(), word.as_str()).is_some_and(|number| op.holds(number, *value))
            }
            LineTest::AnyOf(tests) => tests.iter().any(|test| test.passes(view, index)),
        }
    }
}

impl Glyph {
    pub(super) fn is(self, character: char) -> bool {
        match self {
            Glyph::Char(listed) => listed == character,
            Glyph::Braille => is_braille(character),
        }
    }
}

impl Comparison {
    fn holds(self, left: i64, right: i64) -> bool {
        match self {
            Comparison::Gt => left > right,
            Comparison::Gte => left >= right,
            Comparison::Lt => left < right,
            Comparison::Lte => left <= right,
            Comparison::Eq => left == right,
        }
    }
}

fn is_braille(character: char) -> bool {
    ('\u{2800}'..='\u{28ff}').contains(&character)
}

/// What follows one listed character, or a whole run of braille.
fn after_prefix<'a>(line: &'a str, glyphs: &[Glyph]) -> Option<&'a str> {
    let first = line.chars().next()?;
    if is_braille(first) && glyphs.contains(&Glyph::Braille) {
        return Some(line.trim_start_matches(is_braille));
    }
    glyphs.contains(&Glyph::Char(first)).then(|| &line[first.len_utf8()..])
}

fn starts_with_gerund(text: &str) -> bool {
    let word = text.split_whitespace().next().unwrap_or_default();
    let word = word.trim_end_matches(|character: char| !character.is_ascii_alphabetic());
    word.as_bytes().last_chunk::<3>().is_some_and(|ending| ending.eq_ignore_ascii_case(b"ing"))
}

/// The number at the first place where digits, white space and `word` follow each other.
fn number_before(line: &str, word: &str) -> Option<i64> {
    if !line.contains(word) {
        return None;
    }
    let mut rest = line;
    loop {
        rest = &rest[rest.find(|character: char| character.is_ascii_digit())?..];
        let (digits, after) = rest.split_at(rest.find(|character: char| !character.is_ascii_digit())?);
        rest = after.trim_start();
        if rest.len() < after.len() && rest.starts_with(word) {
            return Some(digits.parse().unwrap_or(i64::MAX));
        }
    }
}
