//! Reading the input box.

use super::view::Page;
use super::{Input, InputRule, Phrase, Scope};
use crate::screen::{Row, Screen};

const SIDES: [char; 3] = ['│', '┃', '║'];

impl InputRule {
    pub(super) fn read(&self, screen: &Screen, page: &Page) -> Input {
        let Some(rows) = self.rows(screen, page) else { return Input::Absent };
        let (mut drawn, mut typed) = (String::new(), String::new());
        let mut continued = false;
        for (index, row) in rows.iter().enumerate() {
            for (character, faint) in self.content(row, index == 0, continued) {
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
            draft if draft.is_empty() || is_placeholder => Input::Ready,
            draft => Input::Draft(draft.to_owned()),
        }
    }

    fn rows<'a>(&self, screen: &'a Screen, page: &Page) -> Option<&'a [Row]> {
        let mut rows = page.rows(&self.scope)?;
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
        screen.rows.get(rows)
    }

    /// The characters of a row that are not the box, its prompt or decoration, and whether each is faint.
    fn content(&self, row: &Row, first: bool, continued: bool) -> impl Iterator<Item = (char, bool)> {
        let ignored = |character| self.ignore.iter().any(|glyph| glyph.is(character));
        let margin = move |character: char| character.is_whitespace() || ignored(character);
        let line = row.text.trim_end_matches(SIDES);
        let mut text = line;
        if !continued {
            text = text.trim_start_matches(|character| margin(character) || SIDES.contains(&character));
        }
        if first && let Some(rest) = self.prompt.iter().find_map(|prompt| text.strip_prefix(prompt.as_str()))
        {
            text = rest.trim_start_matches(margin);
        }
        let start = line.len() - text.len();
        text.char_indices().map(move |(offset, character)| {
            if margin(character) {
                (' ', false)
            } else {
                (character, row.faint.iter().any(|range| range.contains(&(start + offset))))
            }
        })
    }
}
