//! Taking the question and its choices out of a dialog's lines.

use super::Dialog;
use super::expr::is_layout;
use crate::WaitKind;

const POINTERS: [char; 7] = ['❯', '›', '>', '●', '▶', '→', '▸'];
/// A scope may be the whole screen, of which only the end is the question.
const MOST_LINES: usize = 12;
/// Text further to the right of a choice belongs to another panel.
const DEEPEST_INDENT: usize = 40;

/// A line without its borders and pointer.
struct Line<'a> {
    text: &'a str,
    column: usize,
    pointed: bool,
}

impl<'a> Line<'a> {
    fn of(row: &'a str) -> Line<'a> {
        let row = row.trim_end_matches(is_layout);
        let inner = row.trim_start_matches(is_layout);
        let after_pointer = inner.strip_prefix(POINTERS).filter(|rest| rest.starts_with(char::is_whitespace));
        let text = after_pointer.map_or(inner, str::trim_start);
        Line { text, column: row[..row.len() - text.len()].chars().count(), pointed: after_pointer.is_some() }
    }

    fn numbered(&self) -> Option<(u8, &'a str)> {
        let (number, label) = self.text.split_once(' ')?;
        let after_button = ["(●) ", "(○) "].iter().find_map(|button| label.strip_prefix(button));
        let (number, label) = match after_button {
            Some(label) => (number, label),
            None => (number.strip_suffix(['.', ')'])?, label),
        };
        Some((number.parse().ok()?, label.trim_start()))
    }
}

pub(super) fn read<'a>(kind: WaitKind, rows: impl Iterator<Item = &'a str>) -> Dialog {
    let lines: Vec<Line> = rows.map(Line::of).collect();
    let (first_choice, choices) = numbered(&lines)
        .or_else(|| pointed(&lines))
        .or_else(|| buttons(&lines))
        .unwrap_or((lines.len(), Vec::new()));
    let above: Vec<&str> =
        lines[..first_choice].iter().map(|line| line.text).filter(|text| !text.is_empty()).collect();
    Dialog { kind, text: above[above.len().saturating_sub(MOST_LINES)..].join("\n"), choices }
}

/// A row of buttons at the dialog's end, and where it is: short capitalised labels, exactly three spaces apart.
/// Key hints may follow, after a wider gap or on the next line.
fn buttons(lines: &[Line]) -> Option<(usize, Vec<String>)> {
    let is_label = |label: &&str| {
        label.starts_with(char::is_uppercase)
            && label.split(' ').count() <= 3
            && label.chars().all(|character| character.is_alphabetic() || character == ' ')
    };
    lines.iter().enumerate().rev().filter(|(_, line)| !line.text.is_empty()).take(2).find_map(
        |(index, line)| {
            let labels: Vec<String> =
                line.text.split("   ").take_while(is_label).map(str::to_owned).collect();
            (labels.len() > 1).then_some((index, labels))
        },
    )
}

/// The last list that counts up from 1, and where it starts. A choice takes in the lines indented under it.
fn numbered(lines: &[Line]) -> Option<(usize, Vec<String>)> {
    let first = lines.iter().rposition(|line| matches!(line.numbered(), Some((1, _))))?;
    let mut choices: Vec<String> = Vec::new();
    let mut continues = false;
    for line in &lines[first..] {
        match (line.numbered(), choices.len(), choices.last_mut()) {
            (Some((number, label)), count, _) if usize::from(number) == count + 1 => {
                choices.push(single_spaced(label));
                continues = true;
            }
            (_, _, Some(choice))
                if continues
                    && (1..=DEEPEST_INDENT).contains(&line.column.saturating_sub(lines[first].column)) =>
            {
                choice.push(' ');
                choice.push_str(&single_spaced(line.text));
            }
            _ => continues = false,
        }
    }
    Some((first, choices))
}

/// The last line with a pointer and the neighbours aligned with it, and where they start.
fn pointed(lines: &[Line]) -> Option<(usize, Vec<String>)> {
    let pointer = lines.iter().rposition(|line| line.pointed)?;
    let aligned = |line: &&Line| !line.text.is_empty() && line.column == lines[pointer].column;
    let first = pointer - lines[..pointer].iter().rev().take_while(aligned).count();
    let choices: Vec<_> =
        lines[first..].iter().take_while(aligned).map(|line| single_spaced(line.text)).collect();
    (choices.len() > 1).then_some((first, choices))
}

fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
