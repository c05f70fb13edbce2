//! Small dialogs that ask one thing.

use ratatui::text::Span;

use super::{Field, dialog, row};
use crate::key::Key;
use crate::screen::{Canvas, Context, Screen};
use crate::text::wrap;

type Then = Box<dyn Fn(&str, &mut Context)>;

/// Asks for a line of text.
pub struct Prompt {
    title: String,
    field: Field,
    then: Then,
}

impl Prompt {
    pub fn new(title: &str, text: &str, then: impl Fn(&str, &mut Context) + 'static) -> Prompt {
        Prompt { title: title.to_owned(), field: Field::new(text), then: Box::new(then) }
    }

    /// For a text that keeps its line breaks.
    pub fn of_lines(title: &str, text: &str, then: impl Fn(&str, &mut Context) + 'static) -> Prompt {
        Prompt { field: Field::of_lines(text), ..Prompt::new(title, "", then) }
    }
}

impl Screen for Prompt {
    fn draw(&mut self, canvas: &mut Canvas) {
        let area = dialog(canvas, &self.title, (60, 3), &[("Enter", "accept"), ("Esc", "cancel")]);
        self.field.draw(canvas, area, "", true);
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        match key {
            Key::Enter => {
                context.close();
                (self.then)(self.field.text().trim(), context);
            }
            Key::Esc | Key::Ctrl('c') => context.close(),
            _ => _ = self.field.key(key),
        }
    }

    fn paste(&mut self, text: &str, _: &mut Context) {
        self.field.paste(text);
    }
}

/// Asks before something that cannot be undone.
pub struct Confirm {
    title: String,
    text: String,
    then: Box<dyn Fn(&mut Context)>,
}

impl Confirm {
    pub fn new(title: &str, text: &str, then: impl Fn(&mut Context) + 'static) -> Confirm {
        Confirm { title: title.to_owned(), text: text.to_owned(), then: Box::new(then) }
    }
}

impl Screen for Confirm {
    fn draw(&mut self, canvas: &mut Canvas) {
        let lines = wrap(&self.text, usize::from(canvas.area.width.clamp(5, 60)) - 4);
        let area = dialog(canvas, &self.title, (60, lines.len() as u16 + 2), &[("y", "yes"), ("n", "no")]);
        for (index, line) in lines.into_iter().enumerate() {
            canvas.render(Span::styled(line, canvas.theme.text), row(area, index));
        }
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        match key {
            Key::Char('y' | 'Y') => {
                context.close();
                (self.then)(context);
            }
            Key::Char('n' | 'N' | 'q') | Key::Esc | Key::Ctrl('c') => context.close(),
            _ => {}
        }
    }
}
