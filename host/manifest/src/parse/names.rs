//! What a manifest's rules share: named regions, named tests and patterns. A short file could multiply these
//! without end, so this also keeps count of what they come to.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use hive_core::rules::Pattern;

use crate::near_miss;
use crate::tree::{Fields, Item};

/// Limit on manifests: named regions, or named tests. More are refused.
const MAX_NAMES: usize = 256;
/// Limit on manifests: bytes of all the different patterns together, as typed. More are refused.
const MAX_PATTERN_BYTES: usize = 4 << 10;
/// Limit on manifests: bytes of the rules, with names and repeats written out. More are refused.
///
/// Of every use of a name or a pattern, by [`Item::size`] and [`Pattern::size`].
const MAX_WRITTEN_OUT: usize = 256 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Region,
    Test,
}

impl Kind {
    fn noun(self) -> &'static str {
        match self {
            Kind::Region => "region",
            Kind::Test => "test",
        }
    }

    fn key(self) -> &'static str {
        match self {
            Kind::Region => "regions",
            Kind::Test => "tests",
        }
    }
}

#[derive(Default)]
pub(super) struct Names<'a> {
    defined: Vec<(Kind, Item<'a>)>,
    /// The names that are being followed, outermost first.
    open: RefCell<Vec<(Kind, &'a str)>>,
    patterns: RefCell<BTreeMap<String, Result<Pattern, String>>>,
    pattern_bytes: Cell<usize>,
    written_out: Cell<usize>,
}

impl<'a> Names<'a> {
    pub fn declared_in(detect: Option<&Fields<'a>>) -> Names<'a> {
        let declared = |kind: Kind| {
            let map = detect?.get(kind.key())?;
            let entries = map.entries(|item| Some((kind, item)))?;
            map.require(entries.len() <= MAX_NAMES, || {
                format!("`{}` has more than {MAX_NAMES} entries", map.name)
            })?;
            Some(entries)
        };
        let defined = [Kind::Region, Kind::Test].into_iter().filter_map(declared).flatten().collect();
        Names { defined, ..Names::default() }
    }

    pub fn definitions(&self, kind: Kind) -> impl Iterator<Item = Item<'a>> {
        self.defined.iter().filter(move |(other, _)| *other == kind).map(|(_, item)| *item)
    }

    /// Reads what the name in `usage` stands for.
    pub fn follow<T>(
        &self,
        kind: Kind,
        usage: Item<'_>,
        reader: impl FnOnce(Item<'a>) -> Option<T>,
    ) -> Option<T> {
        let name = usage.text()?;
        let Some(definition) = self.definitions(kind).find(|item| item.name == name) else {
            return usage.refuse(self.describe_unknown(kind, &name));
        };
        usage.require(!self.open.borrow().contains(&(kind, definition.name)), || {
            format!("the {} `{name}` depends on itself", kind.noun())
        })?;
        self.write_out(usage, || definition.size())?;
        self.open.borrow_mut().push((kind, definition.name));
        let value = reader(definition);
        self.open.borrow_mut().pop();
        value
    }

    /// Equal patterns are one, and so are compiled once.
    pub fn pattern(&self, item: Item<'_>) -> Option<Pattern> {
        let source = item.shown()?;
        item.require(!source.is_empty(), || "`regex` is empty".to_owned())?;
        let check = |source: &String| {
            self.pattern_bytes.update(|bytes| bytes + source.len());
            if self.pattern_bytes.get() > MAX_PATTERN_BYTES {
                return Err(format!("the file has more than {} KiB of patterns", MAX_PATTERN_BYTES >> 10));
            }
            Pattern::new(source).map_err(|fault| format!("bad pattern: {fault}"))
        };
        match self.patterns.borrow_mut().entry(source).or_insert_with_key(check) {
            Ok(pattern) => self.write_out(item, || pattern.size()).map(|()| pattern.clone()),
            Err(message) => item.refuse(message.as_str()),
        }
    }

    /// Only the use that passes the limit is reported.
    fn write_out(&self, usage: Item<'_>, size: impl FnOnce() -> usize) -> Option<()> {
        if self.written_out.get() > MAX_WRITTEN_OUT {
            return None;
        }
        self.written_out.update(|total| total + size());
        usage.require(self.written_out.get() <= MAX_WRITTEN_OUT, || {
            format!("with names and repeats written out, the rules pass {} KiB", MAX_WRITTEN_OUT >> 10)
        })
    }

    fn describe_unknown(&self, kind: Kind, name: &str) -> String {
        let other = self.defined.iter().find(|(_, item)| item.name == name);
        let advice = match (other, near_miss(name, self.definitions(kind).map(|item| item.name))) {
            (Some((other, _)), _) => format!("that is a {}", other.noun()),
            (None, Some(meant)) => format!("did you mean `{meant}`?"),
            (None, None) => {
                format!("add it to `detect.{}`, or write the {} out here", kind.key(), kind.noun())
            }
        };
        format!("unknown {} `{name}`; {advice}", kind.noun())
    }
}
