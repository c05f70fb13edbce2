//! The names that people give panes.

use hive_core::plain;
use hive_protocol::Error;

use crate::base::invalid;

/// Limit on panes: characters of a pane's name. The rest is cut.
const LONGEST: usize = 40;

/// A long name is cut, the same way wherever it is given.
pub fn shortened(name: &str) -> &str {
    let name = name.trim();
    name.char_indices().nth(LONGEST).map_or(name, |(end, _)| name[..end].trim_end())
}

pub fn checked(name: &str) -> Result<String, Error> {
    let name = shortened(name);
    let fault = if name.is_empty() {
        "is empty"
    } else if plain::first_hidden(name).is_some() {
        "holds a control character or an invisible one"
    } else if name.bytes().all(|byte| byte.is_ascii_digit()) {
        "is a number, which would read as a pane's id"
    } else {
        return Ok(name.to_owned());
    };
    Err(invalid(format!("the name {name:?} {fault}")))
}

/// UHP's stricter form, for the methods that are UHP's own.
pub fn check_word(field: &str, word: &str) -> Result<(), Error> {
    let is_valid = word.len() <= 32
        && word.starts_with(|first: char| first.is_ascii_lowercase())
        && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-'));
    let refusal = || invalid(format!("`{field}` is a small letter and up to 31 of a-z 0-9 _ -"));
    is_valid.then_some(()).ok_or_else(refusal)
}
