//! The text of a scope, with each derived form made once and only if a test asks for it.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use super::expr::is_layout;
use super::{Region, Scope};
use crate::screen::Screen;

pub(super) struct View<'a> {
    pub lines: &'a [&'a str],
    text: OnceCell<String>,
    folded: OnceCell<Lowered>,
    squeezed: OnceCell<String>,
}

struct Lowered {
    text: String,
    lines: Vec<Range<usize>>,
}

impl<'a> View<'a> {
    pub fn new(lines: &'a [&'a str]) -> View<'a> {
        View { lines, text: OnceCell::new(), folded: OnceCell::new(), squeezed: OnceCell::new() }
    }

    pub fn text(&self) -> &str {
        self.text.get_or_init(|| self.lines.join("\n"))
    }

    pub fn folded(&self) -> &str {
        &self.lowered().text
    }

    pub fn folded_line(&self, index: usize) -> &str {
        let lowered = self.lowered();
        &lowered.text[lowered.lines[index].clone()]
    }

    /// In the form of a [`super::Phrase`].
    pub fn squeezed(&self) -> &str {
        self.squeezed.get_or_init(|| {
            let mut squeezed = String::with_capacity(self.folded().len());
            squeezed.extend(self.folded().chars().filter(|&character| !is_layout(character)));
            squeezed
        })
    }

    fn lowered(&self) -> &Lowered {
        self.folded.get_or_init(|| {
            let mut text = String::with_capacity(self.lines.iter().map(|line| line.len() + 1).sum());
            let mut lines = Vec::with_capacity(self.lines.len());
            for line in self.lines {
                let start = text.len();
                push_lowered(&mut text, line);
                lines.push(start..text.len());
                text.push('\n');
            }
            text.pop();
            Lowered { text, lines }
        })
    }
}

/// Screens are mostly ASCII, borders and symbols, none of which needs Unicode's case tables.
fn push_lowered(text: &mut String, line: &str) {
    let start = text.len();
    // In UTF-8, capitals beyond ASCII start with a byte above C2. Of those, E2 starts the borders and
    // symbols, and a capital only before one of the second bytes below.
    let may_be_capital = |(&first, &second): (&u8, &u8)| {
        (first > 0xc2) & ((first != 0xe2) | matches!(second, 0x84..=0x86 | 0x92 | 0x93 | 0xb0..=0xb3))
    };
    let bytes = line.as_bytes();
    let pairs = bytes.iter().zip(bytes.get(1..).unwrap_or_default());
    if !line.is_ascii() && pairs.fold(false, |found, pair| found | may_be_capital(pair)) {
        for character in line.chars() {
            if character.is_ascii() || is_layout(character) {
                text.push(character);
            } else {
                text.extend(character.to_lowercase());
            }
        }
    } else {
        text.push_str(line);
    }
    text[start..].make_ascii_lowercase();
}

/// A screen's lines, in the orders that scopes take them in.
pub(super) struct Lines<'a> {
    rows: Vec<&'a str>,
    title: [&'a str; 1],
    cursor: Option<usize>,
    non_blank_reversed: OnceCell<Vec<&'a str>>,
}

impl<'a> Lines<'a> {
    pub fn of(screen: &'a Screen) -> Lines<'a> {
        Lines {
            rows: screen.rows.iter().map(|row| row.text.as_str()).collect(),
            title: [&screen.title],
            cursor: Some(screen.cursor.row.into())
                .filter(|&row| screen.cursor.visible && row < screen.rows.len()),
            non_blank_reversed: OnceCell::new(),
        }
    }
}

/// One screen, and the views that rules have asked for so far.
pub(super) struct Page<'a> {
    lines: &'a Lines<'a>,
    views: RefCell<Vec<Rc<View<'a>>>>,
}

impl<'a> Page<'a> {
    pub fn new(lines: &'a Lines<'a>) -> Page<'a> {
        Page { lines, views: RefCell::default() }
    }

    /// `None` where a live region is not found.
    pub fn view(&self, scope: &Scope) -> Option<Rc<View<'a>>> {
        let lines: &'a [&'a str] = match scope {
            Scope::Title => &self.lines.title,
            Scope::TailNonEmpty(count) => {
                let reversed = self.lines.non_blank_reversed.get_or_init(|| {
                    self.lines.rows.iter().rev().copied().filter(|line| !is_blank(line)).collect()
                });
                &reversed[..reversed.len().min(*count)]
            }
            _ => &self.lines.rows[self.rows(scope)?],
        };
        let mut views = self.views.borrow_mut();
        if let Some(view) = views.iter().find(|view| std::ptr::eq(view.lines, lines)) {
            return Some(Rc::clone(view));
        }
        views.push(Rc::new(View::new(lines)));
        views.last().cloned()
    }

    /// The rows that a scope spans. `None` for the title, and where a live region is not found.
    pub fn rows(&self, scope: &Scope) -> Option<Range<usize>> {
        let rows = &self.lines.rows;
        let filled = || (0..rows.len()).rev().filter(|&index| !is_blank(rows[index]));
        let end = || filled().next().map_or(0, |last| last + 1);
        match scope {
            Scope::Screen => Some(0..rows.len()),
            Scope::Tail(count) => Some(end().saturating_sub(*count)..end()),
            Scope::TailNonEmpty(count) => Some(filled().take(*count).last().unwrap_or(end())..end()),
            Scope::Bottom(count) => Some(rows.len().saturating_sub(*count)..rows.len()),
            Scope::Cursor(count) => self.lines.cursor.map(|row| (row + 1).saturating_sub(*count)..row + 1),
            Scope::Title => None,
            Scope::Live(region) => self.region(region),
        }
    }

    fn region(&self, region: &Region) -> Option<Range<usize>> {
        let rows = &self.lines.rows;
        let passes =
            |anchor: &super::Expr, index: usize| anchor.holds(&View::new(&rows[index..=index]), None);
        let mut start = rows.len();
        for anchor in &region.from {
            start = (0..start).rev().find(|&index| passes(anchor, index))?;
        }
        let limit = region.lines.map_or(rows.len(), |count| rows.len().min(start.saturating_add(count)));
        let end =
            region.until.as_ref().and_then(|until| (start + 1..limit).find(|&index| passes(until, index)));
        Some(start..end.unwrap_or(limit))
    }
}

fn is_blank(line: &str) -> bool {
    line.trim_end().is_empty()
}
