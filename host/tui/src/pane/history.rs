//! A pane's scrollback as rows of the pane's width.

use std::ops::Range;

use hive_term::Pen;
use unicode_width::UnicodeWidthChar;

#[derive(Default)]
pub struct Row {
    pub text: String,
    /// Where in `text` each pen begins.
    pens: Vec<(usize, Pen)>,
    /// The line goes on in the next row.
    wraps: bool,
}

/// A row, and a cell in it.
pub type Spot = (usize, usize);

impl Row {
    /// Each character with its marks: the cells that it takes, and its bytes in `text`.
    pub fn glyphs(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let (mut characters, mut column) = (self.text.char_indices().peekable(), 0);
        std::iter::from_fn(move || {
            let (start, first) = characters.next()?;
            while characters.next_if(|(_, mark)| mark.width() == Some(0)).is_some() {}
            let cells = column..column + first.width().unwrap_or(1).max(1);
            column = cells.end;
            Some((cells, start..characters.peek().map_or(self.text.len(), |(end, _)| *end)))
        })
    }

    pub fn pen_at(&self, byte: usize) -> Pen {
        self.pens.iter().rev().find(|(start, _)| *start <= byte).map(|(_, pen)| *pen).unwrap_or_default()
    }

    pub fn last_column(&self) -> usize {
        self.glyphs().last().map_or(0, |(cells, _)| cells.start)
    }
}

/// `text` is as the daemon gives it: lines with SGR sequences.
pub fn rows(text: &str, width: usize) -> Vec<Row> {
    let mut rows = Vec::new();
    for mut rest in text.lines() {
        let (mut row, mut pen, mut column) = (Row::default(), Pen::default(), 0);
        while let Some(character) = rest.chars().next() {
            let Some(cells) = character.width().filter(|_| !character.is_control()) else {
                rest = &rest[pen.read(rest.as_bytes()).unwrap_or(character.len_utf8())..];
                continue;
            };
            if column + cells > width && column > 0 {
                rows.push(Row { wraps: true, ..std::mem::take(&mut row) });
                column = 0;
            }
            if row.pens.last().map(|(_, last)| *last).unwrap_or_default() != pen {
                row.pens.push((row.text.len(), pen));
            }
            row.text.push(character);
            column += cells;
            rest = &rest[character.len_utf8()..];
        }
        rows.push(row);
    }
    rows
}

/// Where `query` starts and ends, also across a wrap. Case counts only if the query has a capital.
pub fn find(rows: &[Row], query: &str) -> Vec<Range<Spot>> {
    let ignores_case = !query.chars().any(char::is_uppercase);
    // Bytes must keep their places.
    let fold = |character: char| {
        let lower = character
            .to_lowercase()
            .next()
            .filter(|it| ignores_case && it.len_utf8() == character.len_utf8());
        lower.unwrap_or(character)
    };
    let (mut found, mut first) = (Vec::new(), 0);
    for line in rows.split_inclusive(|row| !row.wraps).filter(|_| !query.is_empty()) {
        let text: String = line.iter().flat_map(|row| row.text.chars()).map(fold).collect();
        let spot = |mut byte: usize| {
            let mut index = 0;
            while index + 1 < line.len() && byte >= line[index].text.len() {
                byte -= line[index].text.len();
                index += 1;
            }
            let before = line[index].glyphs().take_while(|(_, bytes)| bytes.start < byte);
            (first + index, before.last().map_or(0, |(cells, _)| cells.end))
        };
        found.extend(text.match_indices(query).map(|(start, _)| spot(start)..spot(start + query.len())));
        first += line.len();
    }
    found
}

/// The first and last cell of the word there, also across a wrap. A path or an address is one word.
pub fn word_at(rows: &[Row], (row, column): Spot) -> Option<(Spot, Spot)> {
    let first = rows.get(..row)?.iter().rposition(|it| !it.wraps).map_or(0, |index| index + 1);
    let line = rows[first..].split_inclusive(|it| !it.wraps).next()?.iter().zip(first..);
    let glyphs = line
        .flat_map(|(row, index)| row.glyphs().map(move |(cells, bytes)| (index, cells, &row.text[bytes])));
    let glyphs: Vec<_> = glyphs.collect();
    let is_gap =
        |text: &str| text.starts_with(|it: char| !it.is_alphanumeric() && !"_-./~:@%+=#?&".contains(it));
    let mut words = glyphs.split(|(.., text)| is_gap(text));
    let word =
        words.find(|word| word.iter().any(|(index, cells, _)| *index == row && cells.contains(&column)))?;
    // A sentence's own punctuation is no part of its last word.
    let (start, end) = (word.first()?, word.iter().rfind(|(.., text)| !".:?".contains(text))?);
    Some(((start.0, start.1.start), (end.0, end.1.start)))
}

/// The text from one spot to another, both included, with wraps joined.
pub fn text_between(rows: &[Row], first: Spot, last: Spot) -> String {
    let mut text = String::new();
    for (index, row) in rows.iter().enumerate().take(last.0 + 1).skip(first.0) {
        let chosen =
            row.glyphs().filter(|(cells, _)| (index, cells.end) > first && (index, cells.start) <= last);
        text.extend(chosen.map(|(_, bytes)| &row.text[bytes]));
        text.extend((index < last.0 && !row.wraps).then_some('\n'));
    }
    text
}
