//! Reads typed values from a parsed file, and goes on after a fault so that all are reported at once.
//!
//! A reader that returns `None` has already noted why.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;

use crate::keys::{Block, Key, Unknown};
use crate::problem::Position;
use crate::{Parsed, Problem, Problems, Severity, near_miss};

/// Limit on manifests: errors, or warnings, for one file. More would only bury the first, and are not shown.
const MAX_NOTES: usize = 50;

/// A place in a file, which only its parser can turn into a position.
pub(crate) type Mark = usize;

#[derive(Debug)]
pub(crate) struct Node {
    pub mark: Mark,
    pub value: Value,
}

#[derive(Debug)]
pub(crate) enum Value {
    Null,
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

impl Node {
    fn size(&self) -> usize {
        2 + match &self.value {
            Value::Text(text) => text.len(),
            Value::List(nodes) => nodes.iter().map(Node::size).sum(),
            Value::Map(entries) => entries.iter().map(|(key, node)| key.size() + node.size()).sum(),
            Value::Null | Value::Bool(_) | Value::Integer(_) | Value::Float(_) => 0,
        }
    }
}

type Notes = RefCell<Vec<(Severity, Mark, String)>>;

pub(crate) fn read<T>(
    root: &Node,
    (file, text): (&Path, &str),
    locate: impl FnOnce(&[Mark]) -> Vec<Position>,
    reader: impl FnOnce(Item<'_>) -> Option<T>,
) -> Result<Parsed<T>, Problems> {
    let notes = Notes::default();
    let root = Item { node: root, name: "the file", key_mark: root.mark, notes: &notes };
    root.refuse_duplicate_keys();
    let value = reader(root);

    let mut notes = notes.into_inner();
    notes.sort_by_key(|(severity, mark, _)| (*severity, *mark));
    let marks: Vec<Mark> = notes.iter().map(|(_, mark, _)| *mark).collect();
    let positions = if marks.is_empty() { Vec::new() } else { locate(&marks) };
    let list = notes
        .iter()
        .zip(positions)
        .map(|((severity, _, message), at)| Problem::new(*severity, message, text, at));
    let problems = Problems { file: file.to_owned(), list: list.collect() };
    match value.filter(|_| problems.list.iter().all(|problem| problem.severity == Severity::Warning)) {
        Some(value) => Ok(Parsed { value, warnings: problems }),
        None => Err(problems),
    }
}

/// A value, with the key that it stands under.
#[derive(Clone, Copy)]
pub(crate) struct Item<'a> {
    node: &'a Node,
    pub name: &'a str,
    key_mark: Mark,
    notes: &'a Notes,
}

impl<'a> Item<'a> {
    pub fn value(self) -> &'a Value {
        &self.node.value
    }

    pub fn is_text(self) -> bool {
        matches!(self.value(), Value::Text(_))
    }

    /// About the bytes that it takes to write down.
    pub fn size(self) -> usize {
        self.node.size()
    }

    pub fn refuse<T>(self, message: impl Into<String>) -> Option<T> {
        self.note(Severity::Error, self.mark(), message.into());
        None
    }

    pub fn require(self, holds: bool, message: impl FnOnce() -> String) -> Option<()> {
        if holds { Some(()) } else { self.refuse(message()) }
    }

    pub fn warn(self, message: impl Into<String>) {
        self.note(Severity::Warning, self.mark(), message.into());
    }

    fn mark(self) -> Mark {
        if matches!(self.value(), Value::List(_) | Value::Map(_) | Value::Null) {
            self.key_mark
        } else {
            self.node.mark
        }
    }

    fn note(self, severity: Severity, mark: Mark, message: String) {
        let mut notes = self.notes.borrow_mut();
        let note = (severity, mark, message);
        // What has a name is read at each use.
        if !notes.contains(&note) && notes.iter().filter(|(other, ..)| *other == severity).count() < MAX_NOTES
        {
            notes.push(note);
        }
    }

    fn expected<T>(self, what: &str) -> Option<T> {
        let found = match self.value() {
            Value::Null => "empty".to_owned(),
            Value::Bool(value) => value.to_string(),
            Value::Integer(_) | Value::Float(_) => "a number".to_owned(),
            Value::Text(text) => format!("{text:?}"),
            Value::List(_) => "a list".to_owned(),
            Value::Map(_) => "a map".to_owned(),
        };
        self.refuse(format!("{} must be {what}, but is {found}", self.title()))
    }

    fn title(self) -> String {
        if self.name == "the file" { self.name.to_owned() } else { format!("`{}`", self.name) }
    }

    /// Any text, even empty, that can be an argument.
    pub fn any_text(self) -> Option<String> {
        match self.value() {
            Value::Text(text) if text.contains('\0') => {
                self.refuse(format!("`{}` holds a NUL character", self.name))
            }
            Value::Text(text) => Some(text.clone()),
            Value::Integer(number) => Some(number.to_string()),
            Value::Bool(value) => Some(value.to_string()),
            // Its digits as typed are lost: 1.10 has become 1.1.
            Value::Float(_) => self.expected("text in quotes"),
            _ => self.expected("text"),
        }
    }

    pub fn text(self) -> Option<String> {
        let text = self.any_text()?;
        self.require(!text.is_empty(), || format!("`{}` is empty", self.name))?;
        Some(text)
    }

    /// Text that will be shown on one line.
    pub fn shown(self) -> Option<String> {
        let text = self.any_text()?.trim_end_matches('\n').replace('\t', " ");
        match text.chars().find(|character| crate::plain::steers(*character)) {
            Some(found) => {
                self.refuse(format!("`{}` holds the control character U+{:04X}", self.name, found as u32))
            }
            None => Some(text),
        }
    }

    /// Shown text that is not blank, without the spaces around it.
    pub fn label(self) -> Option<String> {
        let label = self.shown()?.trim().to_owned();
        self.require(!label.is_empty(), || format!("`{}` is empty", self.name))?;
        Some(label)
    }

    /// A label that passes `test`; `rule` says what that takes.
    pub fn label_that(self, rule: &str, test: impl FnOnce(&str) -> bool) -> Option<String> {
        let label = self.label()?;
        if test(&label) { Some(label) } else { self.expected(rule) }
    }

    pub fn boolean(self) -> Option<bool> {
        match self.value() {
            Value::Bool(value) => Some(*value),
            _ => self.expected("true or false"),
        }
    }

    pub fn integer<T: TryFrom<i64>>(self, range: RangeInclusive<i64>) -> Option<T> {
        match self.value() {
            Value::Integer(number) if range.contains(number) => T::try_from(*number).ok(),
            Value::Integer(number) => self.refuse(format!(
                "`{}` must be from {} to {}, but is {number}",
                self.name,
                range.start(),
                range.end()
            )),
            _ => self.expected("a whole number"),
        }
    }

    pub fn priority(self) -> Option<i32> {
        self.integer(i32::MIN.into()..=i32::MAX.into())
    }

    /// One of some words, in any letter case.
    pub fn word<T: Copy>(self, words: &[(&str, T)]) -> Option<T> {
        self.known_word(words).map_or_else(|message| self.refuse(message?), Some)
    }

    /// As [`Item::word`], but an unknown word is left for the caller to report.
    pub fn known_word<T: Copy>(self, words: &[(&str, T)]) -> Result<T, Option<String>> {
        let typed = self.any_text().ok_or(None)?;
        let found = words.iter().find(|(word, _)| word.eq_ignore_ascii_case(typed.trim()));
        found.map(|(_, value)| *value).ok_or_else(|| {
            let names = || words.iter().map(|(word, _)| *word);
            let all = || format!("; use one of {}", names().collect::<Vec<_>>().join(", "));
            Some(format!(
                "`{}` cannot be {typed:?}{}",
                self.name,
                suggestion(&typed, names()).unwrap_or_else(all)
            ))
        })
    }

    pub fn list<T>(self, mut reader: impl FnMut(Item<'a>) -> Option<T>) -> Option<Vec<T>> {
        let Value::List(nodes) = self.value() else { return self.expected("a list") };
        let all: Vec<_> =
            nodes.iter().map(|node| reader(Item { node, key_mark: node.mark, ..self })).collect();
        all.into_iter().collect()
    }

    pub fn filled_list<T>(self, most: usize, reader: impl FnMut(Item<'a>) -> Option<T>) -> Option<Vec<T>> {
        let all = self.list(reader)?;
        self.require(!all.is_empty(), || format!("`{}` is an empty list", self.name))?;
        self.require(all.len() <= most, || format!("`{}` has more than {most} entries", self.name))?;
        Some(all)
    }

    /// Reads a map whose keys are the author's own. Each is its item's `name`.
    pub fn entries<T>(self, reader: impl FnMut(Item<'a>) -> Option<T>) -> Option<Vec<T>> {
        let all: Vec<_> = self.children()?.into_iter().map(reader).collect();
        all.into_iter().collect()
    }

    fn children(self) -> Option<Vec<Item<'a>>> {
        let Value::Map(entries) = self.value() else { return self.expected("a map") };
        let child = |(key, node): &'a (Node, Node)| match &key.value {
            Value::Text(name) => Some(Item { node, name, key_mark: key.mark, ..self }),
            Value::Bool(value) => {
                Some(Item { node, name: if *value { "true" } else { "false" }, key_mark: key.mark, ..self })
            }
            _ => Item { node: key, key_mark: key.mark, ..self }
                .refuse("this key must be text; put it in quotes"),
        };
        Some(entries.iter().filter_map(child).collect())
    }

    /// Reads a map with known keys, and reports those that are unknown or missing.
    pub fn fields(self, block: &'static Block) -> Option<Fields<'a>> {
        let mut fields = Fields { owner: self, block, found: Vec::new(), has_unknown: false };
        let (mut unknown, mut misspelt) = (Vec::new(), Vec::new());
        for child in self.children()? {
            match block.keys.iter().find(|key| key.name.eq_ignore_ascii_case(child.name)) {
                None => unknown.push(child),
                Some(_) if matches!(child.value(), Value::Null) => {}
                Some(key) => match fields.found.iter().find(|(name, _)| *name == key.name) {
                    None => fields.found.push((key.name, child)),
                    Some((_, first)) if first.name == child.name => {}
                    Some(_) => {
                        child.note(Severity::Error, child.key_mark, format!("duplicate key `{}`", key.name))
                    }
                },
            }
        }
        if unknown.is_empty() && block.keys.iter().all(|key| !key.required || fields.get(key.name).is_some())
        {
            return Some(fields);
        }
        let absent: Vec<&Key> = block.keys.iter().filter(|key| fields.get(key.name).is_none()).collect();
        for child in unknown {
            let meant = near_miss(child.name, absent.iter().map(|key| key.name));
            let is_fatal = block.unknown == Unknown::Refused
                || absent.iter().any(|key| key.required && Some(key.name) == meant);
            let hint = match meant {
                _ if matches!(child.name, "re" | "regex") => {
                    "; a regular expression is a test of its own in agent.yaml, `regex`".to_owned()
                }
                Some(meant) => format!("; did you mean `{meant}`?"),
                None if is_fatal => String::new(),
                None => "; it is ignored".to_owned(),
            };
            let severity = if is_fatal { Severity::Error } else { Severity::Warning };
            child.note(
                severity,
                child.key_mark,
                format!("unknown key `{}` in {}{hint}", child.name, self.title()),
            );
            misspelt.extend(meant);
            fields.has_unknown = true;
        }
        for key in absent.iter().filter(|key| key.required && !misspelt.contains(&key.name)) {
            self.refuse::<()>(format!("{} needs `{}`", self.title(), key.name));
        }
        Some(fields)
    }

    fn refuse_duplicate_keys(self) {
        match self.value() {
            Value::List(nodes) => nodes.iter().for_each(|node| Item { node, ..self }.refuse_duplicate_keys()),
            Value::Map(entries) => {
                let mut seen = BTreeSet::new();
                for (key, node) in entries {
                    if let Value::Text(name) = &key.value
                        && entries.len() > 1
                        && !seen.insert(name)
                    {
                        self.note(Severity::Error, key.mark, format!("duplicate key `{name}`"));
                    }
                    Item { node, ..self }.refuse_duplicate_keys();
                }
            }
            _ => {}
        }
    }
}

fn suggestion<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    near_miss(typed, known).map(|meant| format!("; did you mean `{meant}`?"))
}

/// A map with known keys. A key with an empty value counts as absent.
pub(crate) struct Fields<'a> {
    pub owner: Item<'a>,
    block: &'static Block,
    found: Vec<(&'static str, Item<'a>)>,
    has_unknown: bool,
}

impl<'a> Fields<'a> {
    pub fn get(&self, key: &str) -> Option<Item<'a>> {
        debug_assert!(
            self.block.keys.iter().any(|known| known.name == key),
            "`{key}` is missing from keys.rs"
        );
        self.found.iter().find(|(name, _)| *name == key).map(|(_, item)| *item)
    }

    pub fn read<T>(&self, key: &str, reader: impl FnOnce(Item<'a>) -> Option<T>) -> Option<T> {
        self.get(key).and_then(reader)
    }

    /// An optional list.
    pub fn list<T>(&self, key: &str, reader: impl FnMut(Item<'a>) -> Option<T>) -> Vec<T> {
        self.read(key, |item| item.list(reader)).unwrap_or_default()
    }

    /// Reads a key that is needed beside the others that are present.
    pub fn need<T>(&self, key: &str, reader: impl FnOnce(Item<'a>) -> Option<T>) -> Option<T> {
        self.get(key).map_or_else(|| self.owner.refuse(format!("`{key}` is needed here")), reader)
    }

    pub fn all(&self) -> impl Iterator<Item = (&'static str, Item<'a>)> {
        self.found.iter().copied()
    }

    /// The key that says what this map is: the first of the block's that is not among `companions`.
    pub fn choice(&self, companions: &[&str]) -> Option<(&'static str, Item<'a>)> {
        let choices = || self.block.keys.iter().map(|key| key.name).filter(|name| !companions.contains(name));
        let mut present = choices().filter_map(|name| Some((name, self.get(name)?)));
        let Some((name, item)) = present.next() else {
            let needs = || {
                format!("{} needs one of {}", self.owner.title(), choices().collect::<Vec<_>>().join(", "))
            };
            return self.owner.require(self.has_unknown, needs).and(None);
        };
        for (other, ignored) in present {
            ignored.warn(format!("`{other}` is ignored beside `{name}`; give each an entry of its own"));
        }
        Some((name, item))
    }
}
