//! Code in the colours of its language.

use std::path::Path;

use ratatui::style::{Color, Style};
use ratatui::text::Span;
use synoptic::{Highlighter, TokOpt};

use crate::theme::Theme;

/// A longer line is made by a program, and not worth the time.
const LONGEST_LINE: usize = 400;

pub struct Syntax(Option<Highlighter>);

impl Syntax {
    pub fn of(file: &str) -> Syntax {
        Syntax(Path::new(file).extension().and_then(|it| synoptic::from_extension(it.to_str()?, 4)))
    }

    /// Each line stands by itself, since a diff shows only some. `line` must be safe to draw.
    pub fn spans(&mut self, line: String, plain: Style, theme: &Theme) -> Vec<Span<'static>> {
        let has_colours = theme.good.fg.is_some();
        let Some(highlighter) = self.0.as_mut().filter(|_| has_colours && line.len() <= LONGEST_LINE) else {
            return vec![Span::styled(line, plain)];
        };
        highlighter.run(std::slice::from_ref(&line));
        let span = |token| match token {
            TokOpt::Some(text, kind) => Span::styled(text, style_of(&kind, theme).unwrap_or(plain)),
            TokOpt::None(text) => Span::styled(text, plain),
        };
        highlighter.line(0, &line).into_iter().map(span).collect()
    }
}

/// Red and green are left to the diff.
fn style_of(kind: &str, theme: &Theme) -> Option<Style> {
    let colour = match kind {
        "comment" => return Some(theme.muted),
        "keyword" | "tag" | "header" | "heading" => Color::Magenta,
        "string" | "character" | "link" => Color::Yellow,
        "digit" | "boolean" | "type" | "struct" => Color::Cyan,
        "function" | "macro" | "attribute" | "key" => Color::Blue,
        _ => return None,
    };
    Some(theme.text.fg(colour))
}
