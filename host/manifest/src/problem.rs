//! What is wrong with a file, and where.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::printable;

const LONGEST_MESSAGE: usize = 400;

#[derive(Clone, Debug)]
pub struct Parsed<T> {
    pub value: T,
    pub warnings: Problems,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub severity: Severity,
    /// Safe to print: it holds no control character.
    pub message: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    source_line: String,
}

/// The problems of one file, errors first. `Display` gives the first on one line; [`Problems::render`] all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Problems {
    pub file: PathBuf,
    pub list: Vec<Problem>,
}

/// A line and a column, both from 1.
pub(crate) type Position = (usize, usize);

pub(crate) fn position_of(text: &str, offset: usize) -> Position {
    let before = &text[..text.floor_char_boundary(offset)];
    (before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap_or_default().chars().count() + 1)
}

impl Problem {
    pub(crate) fn new(severity: Severity, message: &str, text: &str, (line, column): Position) -> Problem {
        let source_line = printable(text.lines().nth(line.saturating_sub(1)).unwrap_or_default());
        let message = printable(&message[..message.floor_char_boundary(LONGEST_MESSAGE)]);
        Problem { severity, message, line, column, source_line }
    }

    fn span(&self) -> Range<usize> {
        let line = &self.source_line;
        let start = line.char_indices().nth(self.column.saturating_sub(1)).map_or(line.len(), |(at, _)| at);
        start..line[start..].find([' ', ':', ',', ']', '}']).map_or(line.len(), |length| start + length)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl Problems {
    /// One error, at a range of bytes of `text` or else at its start.
    pub fn single(file: &Path, text: &str, span: Option<Range<usize>>, message: &str) -> Problems {
        let position = position_of(text, span.map_or(0, |span| span.start));
        Problems { file: file.to_owned(), list: vec![Problem::new(Severity::Error, message, text, position)] }
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Every problem with its source line.
    pub fn render(&self, colour: bool) -> String {
        let file = printable(&self.file.to_string_lossy());
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let render = |problem: &Problem| {
            let level = if problem.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
            let snippet = Snippet::source(&problem.source_line)
                .line_start(problem.line)
                .path(&file)
                .annotation(AnnotationKind::Primary.span(problem.span()));
            renderer.render(&[level.primary_title(&problem.message).element(snippet)]) + "\n"
        };
        self.list.iter().map(render).collect::<Vec<_>>().join("\n")
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((first, others)) = self.list.split_first() else { return Ok(()) };
        write!(formatter, "{}:{first}", printable(&self.file.to_string_lossy()))?;
        match others.iter().filter(|other| other.severity == first.severity).count() {
            0 => Ok(()),
            more => write!(formatter, " (and {more} more)"),
        }
    }
}

impl std::error::Error for Problems {}

/// The end of a message; empty if no name is close.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let meant = near_miss(typed, known).filter(|meant| *meant != typed);
    meant.map(|meant| format!("; did you mean {meant}?")).unwrap_or_default()
}

/// The known word that `typed` most likely meant.
pub fn near_miss<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let allowed = (typed.len() / 3).clamp(1, 3);
    let close = known.into_iter().filter(|word| word.len().abs_diff(typed.len()) <= allowed);
    let (distance, word) =
        close.map(|word| (strsim::osa_distance(&typed, &word.to_lowercase()), word)).min()?;
    (distance <= allowed).then_some(word)
}
