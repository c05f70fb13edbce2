//! Luvus's detection files: identity and screen rules in TOML, and nothing that runs.

use std::path::Path;

use hive_core::identity::Identity;
use hive_core::rules::{Expr, Helper, Rule, RuleSet, Scope, State};

use crate::keys::Shape::{Boolean, Integer, List, Map, Text};
use crate::keys::{TEXTS, blocks};
use crate::problem::position_of;
use crate::tree::{self, Item, Mark, Node, Value};
use crate::{Parsed, Problems, decode};

blocks! {
    FILE "detection" Ignored {
        "agent"? Text, "The agent's id, or generic for every agent but never a plain shell.";
        "identity"? Map(&IDENTITY), "Names to add. This table registers a new agent.";
        "rule"? List(&Map(&RULE)), "The matching rule with the highest priority wins. On a tie the earlier one does. Matching ignores letter case.";
    }
    IDENTITY "identity" Ignored {
        "distinct"? TEXTS, "Unmistakable names.";
        "ambiguous"? TEXTS, "Ordinary words.";
        "replace"? Boolean, "First clears the agent's earlier names.";
    }
    RULE "rule" Ignored {
        "state"! Text, "working, blocked, idle or done.";
        "priority"? Integer, "0 by default.";
        "region"? Text, "screen, which is the bottom 14 rows, or title.";
        "any"? TEXTS, "At least one appears.";
        "all"? TEXTS, "Every one appears.";
        "not"? TEXTS, "None appears.";
        "spinner"? Boolean, "A line starts with a spinner.";
    }
}

const STATES: &[(&str, State)] =
    &[("working", State::Working), ("blocked", State::Blocked), ("idle", State::Idle), ("done", State::Done)];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Detection {
    /// `None` for rules that apply to every agent.
    pub agent: Option<String>,
    pub identity: Option<Identity>,
    pub replaces_identity: bool,
    pub rules: RuleSet,
}

impl Detection {
    /// Adds this file's names to those that the agent `id` has so far.
    pub fn merge_identity(&self, id: &str, known: &mut Identity) {
        let Some(added) = &self.identity else { return };
        if self.replaces_identity {
            *known = Identity::default();
        }
        known.distinct.extend_from_slice(&added.distinct);
        known.ambiguous.extend_from_slice(&added.ambiguous);
        if *known == Identity::default() {
            known.distinct.push(id.to_owned());
        }
    }
}

pub fn parse_detection(bytes: &[u8], file: &Path) -> Result<Parsed<Detection>, Problems> {
    let text = decode(bytes, file)?;
    let document = toml_edit::Document::parse(text.as_str())
        .map_err(|error| Problems::single(file, &text, error.span(), error.message()))?;
    let locate = |marks: &[Mark]| marks.iter().map(|offset| position_of(&text, *offset)).collect();
    let name = crate::printable(&file.file_name().unwrap_or_default().to_string_lossy());
    tree::read(&node_of(document.as_item(), 0), (file, &text), locate, |item| detection(item, &name))
}

fn detection(item: Item<'_>, file_name: &str) -> Option<Detection> {
    let fields = item.fields(&FILE)?;
    let agent = fields.read("agent", |item| {
        let is_name = |name: &str| name.len() <= 64 && !name.contains(['/', '\\']);
        item.label_that("a name of at most 64 bytes, not a path", is_name).map(|name| name.to_lowercase())
    });
    let agent = agent.filter(|agent| agent != "generic");
    let names = fields.read("identity", |item| item.fields(&IDENTITY)).filter(|_| agent.is_some());
    let mut number = 0;
    let rules = fields.list("rule", |item| {
        number += 1;
        Some(rule(item, format!("{file_name} rule {number}")))
    });
    Some(Detection {
        agent,
        replaces_identity: names
            .as_ref()
            .and_then(|names| names.read("replace", Item::boolean))
            .unwrap_or(false),
        identity: names.map(|names| Identity {
            distinct: names.list("distinct", crate::parse::identity_name),
            ambiguous: names.list("ambiguous", crate::parse::identity_name),
            ..Identity::default()
        }),
        rules: RuleSet::by_priority(rules.into_iter().flatten().collect()),
    })
}

/// A rule that cannot work is dropped with a warning, and the others stay.
fn rule(item: Item<'_>, name: String) -> Option<Rule> {
    let fields = item.fields(&RULE)?;
    let texts = |key| -> Vec<Expr> {
        let texts = fields.list(key, Item::any_text);
        texts
            .iter()
            .filter(|text| !text.is_empty())
            .map(|text| Expr::Contains(text.as_str().into()))
            .collect()
    };
    let any_of = |key| Some(texts(key)).filter(|tests| !tests.is_empty()).map(Expr::Any);
    let mut conditions = texts("all");
    conditions.extend(any_of("any"));
    conditions.extend(any_of("not").map(|any| Expr::Not(Box::new(any))));
    if fields.read("spinner", Item::boolean) == Some(true) {
        conditions.push(Expr::Helper(Helper::Spinner));
    }
    let priority = fields.read("priority", Item::priority).unwrap_or(0);
    let in_title = fields
        .get("region")
        .map_or(Some(false), |item| word_or_drop(item, &[("screen", false), ("title", true)]));
    let then = fields.read("state", |item| word_or_drop(item, STATES))?;
    if conditions.is_empty() {
        item.warn("this rule is dropped: it has no condition");
        return None;
    }
    let scope = if in_title? { Scope::Title } else { Scope::TOML_SCREEN };
    Some(Rule { name: Some(name), scope, priority, ..Rule::new(Expr::All(conditions), then) })
}

fn word_or_drop<T: Copy>(item: Item<'_>, words: &[(&str, T)]) -> Option<T> {
    item.known_word(words)
        .map_err(|why| why.map(|why| item.warn(format!("this rule is dropped: {why}"))))
        .ok()
}

/// Marks are byte offsets.
fn node_of(item: &toml_edit::Item, around: Mark) -> Node {
    let mark = item.span().map_or(around, |span| span.start);
    let value = match item {
        toml_edit::Item::None => Value::Null,
        toml_edit::Item::Table(table) => map_of(table, mark),
        toml_edit::Item::Value(value) => return node_of_value(value, mark),
        toml_edit::Item::ArrayOfTables(tables) => {
            let node = |table: &toml_edit::Table| {
                let mark = table.span().map_or(mark, |span| span.start);
                Node { mark, value: map_of(table, mark) }
            };
            Value::List(tables.iter().map(node).collect())
        }
    };
    Node { mark, value }
}

fn node_of_value(value: &toml_edit::Value, around: Mark) -> Node {
    let mark = value.span().map_or(around, |span| span.start);
    let value = match value {
        toml_edit::Value::String(text) => Value::Text(text.value().clone()),
        toml_edit::Value::Integer(number) => Value::Integer(*number.value()),
        toml_edit::Value::Float(number) => Value::Float(*number.value()),
        toml_edit::Value::Boolean(value) => Value::Bool(*value.value()),
        toml_edit::Value::Datetime(time) => Value::Text(time.value().to_string()),
        toml_edit::Value::Array(values) => {
            Value::List(values.iter().map(|value| node_of_value(value, mark)).collect())
        }
        toml_edit::Value::InlineTable(table) => map_of(table, mark),
    };
    Node { mark, value }
}

fn map_of(table: &dyn toml_edit::TableLike, around: Mark) -> Value {
    let entry = |(name, item): (&str, &toml_edit::Item)| {
        let mark = table.key(name).and_then(toml_edit::Key::span).map_or(around, |span| span.start);
        (Node { mark, value: Value::Text(name.to_owned()) }, node_of(item, mark))
    };
    Value::Map(table.iter().map(entry).collect())
}
