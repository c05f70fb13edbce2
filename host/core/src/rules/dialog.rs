//! Taking the question and its choices out of a dialog's lines.

use super::Dialog;
use super::expr::is_layout;
use crate::WaitKind;

/// What marks the chosen row.
pub const POINTERS: [char; 7] = ['❯', '›', '>', '●', '▶', '→', '▸'];
const REFUSALS: [&str; 2] = ["Deny", "Reject"];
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
        if let Some(label) = label.strip_prefix("(●) ").or_else(|| label.strip_prefix("(○) ")) {
            return Some((number.parse().ok()?, label));
        }
        let bracketed = || number.strip_prefix('[')?.strip_suffix(']');
        Some((number.strip_suffix(['.', ')']).or_else(bracketed)?.parse().ok()?, label.trim_start()))
    }
}

pub(super) fn read<'a>(kind: WaitKind, rows: impl Iterator<Item = &'a str>) -> Dialog {
    let mut lines: Vec<Line> = framed(rows.collect()).into_iter().map(Line::of).collect();
    // What stands above a row of answers, such as a command, may hold a list of its own.
    let (first_choice, choices) = after_question(&mut lines)
        .or_else(|| buttons(&lines).filter(|(_, labels)| labels.iter().any(|it| REFUSALS.contains(&&**it))))
        .or_else(|| numbered(&lines))
        .or_else(|| pointed(&lines))
        .or_else(|| buttons(&lines))
        .unwrap_or((lines.len(), Vec::new()));
    let above: Vec<&str> =
        lines[..first_choice].iter().map(|line| line.text).filter(|text| !text.is_empty()).collect();
    Dialog { kind, text: above[above.len().saturating_sub(MOST_LINES)..].join("\n"), choices }
}

/// Leaves out what shows beside a box that floats over other text, and the line above a dialog that has only a bar.
fn framed(mut rows: Vec<&str>) -> Vec<&str> {
    let has_bar = |row: &&str| row.trim_start().starts_with('┃');
    if rows.len() > 1 && !has_bar(&rows[0]) && rows[1..].iter().all(has_bar) {
        rows.remove(0);
    }
    let inside = || {
        let (top, rest) = rows.split_first()?;
        let column = |corner| Some(top[..top.rfind(corner)?].chars().count());
        let (left, right) = (column('╭')?, column('╮')?);
        // A wide character moves a side to an earlier index, never to a later one.
        let side = |row: &str, column: usize| {
            row.char_indices().take(column + 1).filter(|(_, it)| *it == '│').last().map(|(byte, _)| byte)
        };
        let inner = rest.iter().map(|&row| row.get(side(row, left)?..side(row, right)?));
        std::iter::once(top.get(top.rfind('╭')?..top.rfind('╮')?)).chain(inner).collect::<Option<Vec<_>>>()
    };
    inside().unwrap_or(rows)
}

/// Answers that follow the question on its own line, as in `Go on? (Y)es/(N)o [Yes]:`. They are cut from it.
fn after_question(lines: &mut [Line]) -> Option<(usize, Vec<String>)> {
    let last = lines.iter().rposition(|line| !line.text.is_empty())?;
    let index = (last.saturating_sub(2)..=last).rfind(|&index| lines[index].text.contains('?'))?;
    let (question, start) = lines[index].text.split_at(lines[index].text.rfind('?')? + 1);
    let rest: String = [start].into_iter().chain(lines[index + 1..].iter().map(|line| line.text)).collect();
    let label = |answer: &str| {
        let (initial, rest) = answer.trim().strip_prefix('(')?.split_once(')')?;
        (initial.len() == 1).then(|| format!("{initial}{rest}"))
    };
    let labels = rest.split_once('[')?.0.split('/').map(label).collect::<Option<_>>()?;
    lines[index].text = question;
    Some((index + 1, labels))
}

/// A row of buttons at the dialog's end, and where it is: short capitalised labels, exactly three or six spaces
/// apart, each perhaps after its key in brackets. Key hints may follow, after a wider gap or on the next line.
fn buttons(lines: &[Line]) -> Option<(usize, Vec<String>)> {
    let is_label = |label: &&str| {
        label.starts_with(char::is_uppercase)
            && label.split(' ').count() <= 3
            && label.chars().all(|character| character.is_alphabetic() || character == ' ')
    };
    lines.iter().enumerate().rev().filter(|(_, line)| !line.text.is_empty()).take(2).find_map(
        |(index, line)| {
            ["   ", "      "].into_iter().find_map(|gap| {
                let labels = line.text.split(gap).map(without_key).take_while(is_label);
                let labels: Vec<String> = labels.map(str::to_owned).collect();
                (labels.len() > 1).then_some((index, labels))
            })
        },
    )
}

fn without_key(label: &str) -> &str {
    let keyed = label.strip_prefix('[').and_then(|rest| rest.split_once("] "));
    keyed.filter(|(key, _)| key.len() == 1).map_or(label, |(_, label)| label)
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
