//! Text that comes from outside.

use crate::Result;

const MAX_ID: usize = 256;
const MAX_LINE: usize = 120;

/// Passes an id that is safe inside a path or a pattern: letters, digits, `_` and inner `-`.
///
/// ```
/// assert!(hive_sdk::plain_id("ses_41-a").is_ok());
/// assert!(["", "*", "../x", "-rf"].iter().all(|id| hive_sdk::plain_id(id).is_err()));
/// ```
pub fn plain_id(id: &str) -> Result<&str> {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    if (1..=MAX_ID).contains(&id.len()) && !id.starts_with('-') && id.bytes().all(plain) {
        Ok(id)
    } else {
        Err(format!("\"{}\" is not a session id", one_line(id)).into())
    }
}

/// The first line of `text`, cut to 120 characters and without control characters: a title or a summary.
///
/// ```
/// assert_eq!(hive_sdk::one_line("\n fix\tthe tests\nthen push"), "fix the tests…");
/// ```
pub fn one_line(text: &str) -> String {
    let mut rest = text.trim().chars();
    let mut line = String::new();
    for character in rest.by_ref().take(MAX_LINE) {
        if matches!(character, '\n' | '\r') {
            break;
        }
        line.push(if character.is_control() { ' ' } else { character });
    }
    if rest.next().is_some() {
        line.push('…');
    }
    line
}

/// The text between the first `<name>` and the `</name>` after it.
///
/// ```
/// assert_eq!(hive_sdk::tagged("<id>7</id><state>", "id"), Some("7"));
/// assert_eq!(hive_sdk::tagged("<id>7</id><state>", "state"), None);
/// ```
pub fn tagged<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{name}>"))?.1.split_once(&format!("</{name}>"))?.0)
}
