//! The only module that names `serde_yaml`: text in, a bounded tree out.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::problem::{Position, position_of};
use crate::tree::{Mark, Node, Value};

/// Limit on manifests: levels of YAML. More are refused.
const MAX_DEPTH: usize = 32;
/// Limit on manifests: nodes of YAML, with aliases expanded. More are refused.
///
/// No file within the size limit comes near these, unless its aliases multiply.
const MAX_NODES: usize = 140_000;
/// Limit on manifests: bytes of text, with aliases expanded. More are refused.
const MAX_TEXT_BYTES: usize = 1 << 20;

/// Turns the tabs that YAML refuses, though their meaning is plain, into spaces.
pub(crate) fn forgive_tabs(text: String) -> String {
    if !text.contains('\t') {
        return text;
    }
    let forgive = |line: &str| {
        let (lead, rest) =
            line.split_at(line.find(|next| !matches!(next, ' ' | '\t' | '-')).unwrap_or(line.len()));
        let is_indented_by_tab =
            lead.trim_start_matches(' ').starts_with('\t') && !rest.starts_with(['\n', '#']);
        if is_indented_by_tab && !rest.is_empty() { line.to_owned() } else { lead.replace('\t', " ") + rest }
    };
    text.split_inclusive('\n').map(forgive).collect()
}

pub(crate) fn parse(text: &str) -> Result<Node, (Position, String)> {
    if let Some(offset) = too_many_open_brackets(text) {
        return Err((position_of(text, offset), too_deep()));
    }
    if let Some((offset, message)) = stray_character(text) {
        return Err((position_of(text, offset), message));
    }
    Walk::default().run(text).map_err(|error| {
        let (line, column) = error.location().map_or((1, 1), |at| (at.line(), at.column()));
        let message = error.to_string();
        let at_fault = text.lines().nth(line - 1).and_then(|source| source.chars().nth(column - 1));
        let is_fence =
            text.lines().nth(line - 1).is_some_and(|source| source.trim_start().starts_with("```"));
        let message = if is_fence {
            "this is a Markdown code fence, which is not YAML; delete the line".to_owned()
        } else if message.contains("more than one document") {
            "the file holds more than one YAML document; a line of `---` starts another".to_owned()
        } else if at_fault == Some('\t') {
            "YAML is indented with spaces, and this is a tab".to_owned()
        } else if message.contains("repetition limit") || message.contains(&too_big()) {
            too_big()
        } else if message.contains(&too_deep()) {
            too_deep()
        } else {
            message.replacen(&format!(" at line {line} column {column}"), "", 1)
        };
        ((line, column), message)
    })
}

/// YAML refuses these without saying where they are.
fn stray_character(text: &str) -> Option<(usize, String)> {
    let is_stray = |next: char| next.is_control() && !matches!(next, '\t' | '\n' | '\u{85}');
    let (offset, found) = text.char_indices().find(|(_, next)| is_stray(*next))?;
    let before = text[..offset].rsplit('\n').next().unwrap_or_default();
    let key = before.split_once(": ").map(|(key, _)| key.trim_start_matches([' ', '-']));
    let holder = key.filter(|key| key.len() <= 32 && key.chars().all(char::is_alphanumeric));
    let holder = holder.map_or("this line".to_owned(), |key| format!("`{key}`"));
    Some((offset, format!("{holder} holds the control character U+{:04X}", found as u32)))
}

/// The first no-break space, as pasted from a web page, where YAML needs a plain one: in an indent, or
/// after a dash, a colon or a comma. YAML takes it for a letter, so any error may come of it, on any line.
pub(crate) fn misplaced_space(text: &str) -> Option<(Position, String)> {
    let mut start = 0;
    text.split_inclusive('\n').find_map(|line| {
        let line_start = start;
        start += line.len();
        let unquoted = line.split(['"', '\'', '#']).next()?;
        let (at, found) =
            unquoted.char_indices().find(|(_, next)| !next.is_ascii() && next.is_whitespace())?;
        let before = unquoted[..at].trim_end();
        let ends_line = unquoted[at..].trim().is_empty();
        (before.is_empty() || before.ends_with(['-', ':', ',', '{', '[']) || ends_line).then(|| {
            let message = format!(
                "this is a no-break or other special space (U+{:04X}); YAML needs plain spaces",
                found as u32
            );
            (position_of(text, line_start + at), message)
        })
    })
}

/// `serde_yaml` tells a position only in an error, so a second walk raises one at each wanted scalar.
pub(crate) fn locate(text: &str, marks: &[Mark]) -> Vec<Position> {
    let walk =
        Walk { wanted: RefCell::new(marks.iter().map(|mark| (*mark, (1, 1))).collect()), ..Walk::default() };
    let _ = walk.run(text);
    marks.iter().map(|mark| walk.wanted.borrow()[mark]).collect()
}

fn too_deep() -> String {
    format!("the file is nested more than {MAX_DEPTH} levels deep")
}

fn too_big() -> String {
    "the file's YAML aliases expand beyond the limit".to_owned()
}

/// The scanner takes time quadratic in the depth of brackets, and runs before any value is seen. So
/// they are counted first, outside quotes and comments.
fn too_many_open_brackets(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let (mut depth, mut at, mut starts_value) = (0, 0, true);
    while let Some(&byte) = bytes.get(at) {
        let blank_follows = bytes.get(at + 1).is_none_or(u8::is_ascii_whitespace);
        let end_of = |is_end: fn(&u8) -> bool| {
            bytes[at..].iter().position(is_end).map_or(bytes.len(), |end| at + end - 1)
        };
        match byte {
            b'[' | b'{' if depth == MAX_DEPTH => return Some(at),
            b'[' | b'{' if starts_value || depth > 0 => (depth, starts_value) = (depth + 1, true),
            b']' | b'}' if depth > 0 => (depth, starts_value) = (depth - 1, true),
            b'"' | b'\'' if starts_value => {
                at += 1;
                // Outside brackets, this may be prose in a block of text, whose quote never closes.
                while bytes.get(at).is_some_and(|next| *next != byte && (depth > 0 || *next != b'\n')) {
                    at += if byte == b'"' && bytes[at] == b'\\' { 2 } else { 1 };
                }
            }
            b'#' if at == 0 || bytes[at - 1].is_ascii_whitespace() => at = end_of(|next| *next == b'\n'),
            b'&' | b'!' if starts_value => {
                at = end_of(|next| next.is_ascii_whitespace() || b"[]{},".contains(next))
            }
            b'-' if at >= 2 && bytes[at - 2..at] == *b"--" && blank_follows => starts_value = true,
            b':' if blank_follows => starts_value = true,
            b',' if depth > 0 => starts_value = true,
            b'\n' if depth == 0 => starts_value = true,
            b'-' | b'?' if blank_follows => {}
            b':' | b' ' | b'\t' | b'\n' => {}
            _ => starts_value = false,
        }
        at += 1;
    }
    None
}

#[derive(Default)]
struct Walk {
    /// A scalar's mark is its number in the file.
    scalars: Cell<Mark>,
    nodes: Cell<usize>,
    text_bytes: Cell<usize>,
    wanted: RefCell<BTreeMap<Mark, Position>>,
    /// The scalar whose error is on its way up, to be caught by [`Level::deserialize`].
    raised: Cell<Option<Mark>>,
}

impl Walk {
    fn run(&self, text: &str) -> Result<Node, serde_yaml::Error> {
        Level { walk: self, depth: 0 }.deserialize(serde_yaml::Deserializer::from_str(text))
    }
}

#[derive(Clone, Copy)]
struct Level<'a> {
    walk: &'a Walk,
    depth: usize,
}

impl Level<'_> {
    fn scalar<E: de::Error>(self, value: Value) -> Result<Node, E> {
        let mark = self.walk.scalars.get() + 1;
        self.walk.scalars.set(mark);
        if self.walk.wanted.borrow().contains_key(&mark) {
            self.walk.raised.set(Some(mark));
            return Err(E::custom("here"));
        }
        Ok(Node { mark, value })
    }

    fn deeper<E: de::Error>(self) -> Result<Self, E> {
        if self.depth == MAX_DEPTH {
            return Err(E::custom(too_deep()));
        }
        Ok(Level { depth: self.depth + 1, ..self })
    }

    /// A collection is placed at its first scalar, or when empty at the one before it.
    fn collection(self, first: Option<&Node>) -> Mark {
        first.map_or(self.walk.scalars.get(), |first| first.mark)
    }
}

impl<'de> DeserializeSeed<'de> for Level<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        let walk = self.walk;
        walk.nodes.update(|nodes| nodes + 1);
        if walk.nodes.get() > MAX_NODES || walk.text_bytes.get() > MAX_TEXT_BYTES {
            return Err(de::Error::custom(too_big()));
        }
        deserializer.deserialize_any(self).or_else(|error| {
            let Some(mark) = walk.raised.take() else { return Err(error) };
            walk.wanted.borrow_mut().extend(position_in(&error.to_string()).map(|position| (mark, position)));
            Ok(Node { mark, value: Value::Null })
        })
    }
}

fn position_in(message: &str) -> Option<Position> {
    let (line, column) = message.rsplit_once(" at line ")?.1.split_once(" column ")?;
    Some((line.parse().ok()?, column.parse().ok()?))
}

impl<'de> Visitor<'de> for Level<'_> {
    type Value = Node;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a plain value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Node, E> {
        self.scalar(Value::Null)
    }

    fn visit_none<E: de::Error>(self) -> Result<Node, E> {
        self.scalar(Value::Null)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Node, E> {
        self.scalar(Value::Bool(value))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Node, E> {
        self.scalar(Value::Integer(value))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Node, E> {
        self.scalar(i64::try_from(value).map_or(Value::Float(value as f64), Value::Integer))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Node, E> {
        self.scalar(Value::Float(value))
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Node, E> {
        self.walk.text_bytes.update(|bytes| bytes + value.len());
        self.scalar(Value::Text(value.to_owned()))
    }

    fn visit_enum<A: de::EnumAccess<'de>>(self, _: A) -> Result<Node, A::Error> {
        Err(de::Error::custom("text that starts with `!` needs quotes"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let inner = self.deeper()?;
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(inner)? {
            items.push(item);
        }
        Ok(Node { mark: self.collection(items.first()), value: Value::List(items) })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let inner = self.deeper()?;
        let mut entries = Vec::new();
        while let Some(entry) = access.next_entry_seed(inner, inner)? {
            entries.push(entry);
        }
        Ok(Node { mark: self.collection(entries.first().map(|(key, _)| key)), value: Value::Map(entries) })
    }
}
