//! The lines beneath a checklist's item that give its gate, its paths and what it waits for.

use std::iter::Peekable;
use std::str::Lines;

const NAMES: [&str; 4] = ["gate", "paths", "path", "after"];

/// Its name in lower case and its value, of a line such as `gate: make` or `- **Gate:** make`.
pub fn field(line: &str) -> Option<(String, &str)> {
    let (name, value) = line.split_once(':')?;
    let opened = ["**", "__"].into_iter().find(|mark| name.matches(mark).count() == 1);
    let value = opened.and_then(|mark| value.strip_prefix(mark)).unwrap_or(value);
    let name = name.trim_matches([' ', '\t', '-', '*', '+', '_']).to_lowercase();
    NAMES.contains(&name.as_str()).then_some((name, value))
}

/// With the lines that a backslash joins to it. None if it may go on without one, since half a gate passes too much.
pub fn whole_value(line: &str, value: &str, rest: &mut Peekable<Lines<'_>>) -> Option<String> {
    let mut value = value.trim().to_owned();
    while let Some(start) = value.strip_suffix('\\') {
        value = format!("{start}{}", rest.next()?.trim());
    }
    let goes_on = rest.peek().is_some_and(|next| {
        let words = next.trim();
        words.starts_with("&&")
            || words.starts_with('|')
            || (!words.is_empty() && indent(next) > indent(line) && field(next).is_none())
    });
    (!value.is_empty() && !goes_on).then_some(value)
}

pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

pub fn unquoted(value: &str) -> &str {
    let value = value.trim();
    let inside = |quote| value.strip_prefix(quote)?.strip_suffix(quote).filter(|it| !it.contains(quote));
    ['`', '"', '\''].into_iter().find_map(inside).unwrap_or(value)
}

/// Commas part them, except in a glob's braces. The list may stand in quotes or brackets.
pub fn paths(list: &str) -> Result<Vec<String>, String> {
    let in_brackets =
        list.strip_prefix('[').and_then(|it| it.strip_suffix(']')).filter(|it| !it.contains(']'));
    let list = in_brackets.unwrap_or(if list.contains(',') { unquoted(list) } else { list });
    let mut depth = 0;
    let parts_them = |character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        character == ',' && depth <= 0
    };
    let path = |written: &str| match unquoted(written) {
        bare if bare == written && bare.contains(char::is_whitespace) => {
            Err(format!("put commas between the paths {bare:?}, or quotes around one that has a space"))
        }
        path => Ok(path.to_owned()),
    };
    list.split(parts_them).map(str::trim).filter(|it| !it.is_empty()).map(path).collect()
}
