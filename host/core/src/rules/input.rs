//! Reading the input box.

use std::ops::Range;

use super::expr::is_layout;
use super::view::Page;
use super::{Input, InputRule, Phrase, Scope};
use crate::plain;
use crate::screen::{Row, Screen};

const SIDES: [char; 3] = ['│', '┃', '║'];
/// A shorter border is still being drawn, and must not cut a draft away.
const NARROWEST_BOX: usize = 8;

impl InputRule {
    pub(super) fn read(&self, screen: &Screen, page: &Page) -> Input {
        let Some(rows) = self.rows(screen, page) else { return Input::Absent };
        let width = screen.rows.get(rows.end + self.skip_last).and_then(border_width);
        let (mut drawn, mut typed) = (String::new(), String::new());
        let mut continued = false;
        for (index, row) in screen.rows[rows.clone()].iter().enumerate() {
            let cursor =
                (usize::from(screen.cursor.row) == rows.start + index).then_some(screen.cursor.column);
            let line = clipped(&row.text, width).trim_end_matches(SIDES);
            let start = self.text_start(line, index == 0, continued);
            let is_suggestion = index == 0 && cursor.is_some_and(|column| suggests(row, start, column));
            for (offset, character) in line[start..].char_indices() {
                let character = if self.is_margin(character) { ' ' } else { character };
                let faint = character != ' ' && (is_suggestion || is_faint(row, start + offset));
                drawn.push(character);
                typed.extend((!faint).then_some(character));
            }
            continued = row.wrapped;
            if !continued {
                typed.truncate(typed.trim_end_matches(' ').len());
                typed.push('\n');
            }
        }
        let drawn = Phrase::from(drawn.as_str());
        let is_placeholder =
            self.placeholders.iter().any(|listed| drawn.as_str().starts_with(listed.as_str()));
        match typed.trim() {
            // An invisible character can stay in a cell after its text has gone.
            draft if plain::line(draft, 1).is_empty() || is_placeholder => Input::Ready,
            draft => Input::Draft(draft.to_owned()),
        }
    }

    fn rows(&self, screen: &Screen, page: &Page) -> Option<Range<usize>> {
        let framed = page.rows(&self.scope)?;
        let mut rows =
            framed.start.saturating_add(self.skip_first)..framed.end.saturating_sub(self.skip_last);
        let whole = page.view(&Scope::Screen)?;
        if rows.is_empty() || self.when.as_ref().is_some_and(|when| !when.holds(&whole, Some(page))) {
            return None;
        }
        if self.cursor {
            let cursor = usize::from(screen.cursor.row);
            if !screen.cursor.visible || cursor < rows.start {
                return None;
            }
            rows.end = rows.end.max(cursor + 1);
        }
        (rows.end <= screen.rows.len()).then_some(rows)
    }

    fn is_margin(&self, character: char) -> bool {
        character.is_whitespace() || self.ignore.iter().any(|glyph| glyph.is(character))
    }

    /// The byte at which a line's text starts, after the box's side, its prompt and decoration.
    fn text_start(&self, line: &str, first: bool, continued: bool) -> usize {
        let mut text = line;
        if !continued {
            text =
                text.trim_start_matches(|character| self.is_margin(character) || SIDES.contains(&character));
        }
        if first && let Some(rest) = self.prompt.iter().find_map(|prompt| text.strip_prefix(prompt.as_str()))
        {
            text = rest.trim_start_matches(|character| self.is_margin(character));
        }
        line.len() - text.len()
    }
}

fn is_faint(row: &Row, byte: usize) -> bool {
    row.faint.iter().any(|range| range.contains(&byte))
}

/// An agent that paints its own cursor over a suggestion leaves that one character bright.
fn suggests(row: &Row, start: usize, cursor: u16) -> bool {
    let (before, text) = row.text.split_at(start);
    let mut rest = text.char_indices().skip(1).filter(|(_, character)| !is_layout(*character)).peekable();
    before.chars().count() == usize::from(cursor)
        && rest.peek().is_some()
        && rest.all(|(offset, _)| is_faint(row, start + offset))
}

/// The column at which a box's lower border ends. What is drawn beyond it, such as a sidebar, is not in the box.
fn border_width(row: &Row) -> Option<usize> {
    let border = row.text.trim_start().split("  ").next()?;
    let is_border =
        border.chars().count() >= NARROWEST_BOX && border.chars().all(|part| part != ' ' && is_layout(part));
    is_border
        .then(|| row.text.chars().take_while(|part| part.is_whitespace()).count() + border.chars().count())
}

fn clipped(line: &str, width: Option<usize>) -> &str {
    width.and_then(|width| line.char_indices().nth(width)).map_or(line, |(end, _)| line[..end].trim_end())
}
