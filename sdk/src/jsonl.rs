//! JSON lines as agents really write them.
//!
//! For speed, parse into a struct that names only the fields you need, with [`Text`] for strings and
//! [`Raw`] for parts whose shape depends on the record's type.

use std::{borrow::Cow, fmt, ops::Deref, sync::LazyLock};

use memchr::memmem::Finder;
use serde::{Deserialize, Deserializer, de};
/// A piece of JSON that is not parsed yet. Pass its `get()` to [`parse`].
pub use serde_json::value::RawValue as Raw;

use crate::Result;

static UNICODE_ESCAPE: LazyLock<Finder> = LazyLock::new(|| Finder::new(b"\\u"));

/// Parses one record, borrowing from it where it can.
pub fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T> {
    Ok(serde_json::from_str(json)?)
}

/// Parses the JSON value at the start of `text`, whatever follows it.
pub fn parse_start<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    Ok(T::deserialize(&mut serde_json::Deserializer::from_str(text))?)
}

/// Parses a part of a record. One that is missing or has another shape gives the default.
pub fn or_default<'a, T: Deserialize<'a> + Default>(part: Option<&'a Raw>) -> T {
    part.and_then(|part| parse(part.get()).ok()).unwrap_or_default()
}

/// A part's JSON, or `{}` if it is missing: a tool's input.
pub fn object(part: Option<&Raw>) -> &str {
    part.map_or("{}", Raw::get)
}

/// A part's text if it is a string, and otherwise its JSON: a tool's output.
pub fn shown(part: &Raw) -> String {
    parse(part.get()).unwrap_or_else(|_| part.get().to_owned())
}

/// `text` as a JSON string, with its quotes.
pub fn quote(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

/// The JSON of a value, such as the note of a [`Source`](crate::Source).
pub fn write(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

/// The lines that are not blank, each [repaired](repair).
pub fn lines(bytes: &[u8]) -> impl Iterator<Item = Cow<'_, str>> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', bytes)
        .chain([bytes.len()])
        .map(move |end| repair(&bytes[std::mem::replace(&mut start, end + 1)..end]))
        .filter(|line| !line.is_empty())
}

/// Whether a record holds `text`, or is too damaged to tell. It is much quicker than parsing.
pub fn may_be(record: &str, text: &str) -> bool {
    !(record.starts_with('{') && record.ends_with('}'))
        || memchr::memmem::find(record.as_bytes(), text.as_bytes()).is_some()
}

/// Drops a byte order mark and outer white space, and puts U+FFFD in place of invalid UTF-8 and of lone
/// surrogates, which JavaScript writes when it cuts a string inside an emoji.
pub fn repair(bytes: &[u8]) -> Cow<'_, str> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii();
    let mut text =
        simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
    let mut next = if UNICODE_ESCAPE.find(bytes).is_some() { 0 } else { text.len() };
    while let Some(found) = text.as_bytes().get(next..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        let escape = next + found;
        next = match escaped_unit(&text, escape) {
            Some(0xd800..0xdc00) if matches!(escaped_unit(&text, escape + 6), Some(0xdc00..0xe000)) => {
                escape + 12
            }
            Some(0xd800..0xe000) => {
                text.to_mut().replace_range(escape..escape + 6, "\\ufffd");
                escape + 6
            }
            _ => escape + 2,
        };
    }
    text
}

fn escaped_unit(text: &str, at: usize) -> Option<u16> {
    u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()
}

/// A string that is borrowed from the record unless it holds escapes. `null` reads as empty.
///
/// Mark such fields `#[serde(borrow)]`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text<'a>(Cow<'a, str>);

impl Text<'_> {
    /// The text, unless it is empty.
    pub fn filled(&self) -> Option<&str> {
        (!self.is_empty()).then_some(self)
    }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextVisitor)
    }
}

struct TextVisitor;

impl<'de> de::Visitor<'de> for TextVisitor {
    type Value = Text<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Text(text.to_owned().into()))
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Text::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        for (json, text) in [
            (r#""a\ud83d""#, "a\u{fffd}"),
            (r#""\uDE00\ud83d\ud83d\ude00""#, "\u{fffd}\u{fffd}😀"),
            (r#""\\ud83d é\n""#, "\\ud83d é\n"),
        ] {
            assert_eq!(&*parse::<Text>(&repair(json.as_bytes())).unwrap(), text);
        }
    }

    #[test]
    fn a_bom_crlf_blank_lines_and_bad_bytes_read_like_a_clean_file() {
        let found: Vec<_> = lines(b"\xef\xbb\xbf1\r\n\r\n\n\"\xff\"\n\\\xc3\xa9\\").collect();
        assert_eq!(found, ["1", "\"\u{fffd}\"", "\\é\\"]);
    }
}
