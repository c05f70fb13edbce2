//! The `detect` and `input` blocks.

use hive_core::rules::{
    Comparison, Expr, Folded, Glyph, Helper, InputRule, LineTest, Phrase, Region, Rule, RuleSet, Rules,
    Scope, State,
};

use super::seq::seq;
use crate::keys;
use crate::tree::{Fields, Item};

pub(crate) const STATES: &[(&str, State)] = &[
    ("idle", State::Idle),
    ("working", State::Working),
    ("blocked", State::Blocked),
    ("permission", State::Permission),
    ("question", State::Question),
    ("menu", State::Menu),
    ("unknown", State::Unknown),
];
pub(crate) const HELPERS: &[(&str, Helper)] = &[
    ("hasBrailleSpinner", Helper::BrailleSpinner),
    ("hasConfirmationPrompt", Helper::ConfirmationPrompt),
    ("hasInterruptPattern", Helper::InterruptPattern),
    ("hasSpinner", Helper::Spinner),
];
pub(crate) const COMPARISONS: &[(&str, Comparison)] = &[
    ("gt", Comparison::Gt),
    ("gte", Comparison::Gte),
    ("lt", Comparison::Lt),
    ("lte", Comparison::Lte),
    ("eq", Comparison::Eq),
];
type ScopeReader = fn(&Fields<'_>) -> Option<Scope>;
pub(crate) const SCOPES: &[(&str, ScopeReader)] = &[
    ("screen", |_| Some(Scope::Screen)),
    ("tail", |fields| fields.need("n", line_count).map(Scope::Tail)),
    ("tailNonEmpty", |fields| fields.need("n", line_count).map(Scope::TailNonEmpty)),
    ("bottom", |fields| fields.need("n", line_count).map(Scope::Bottom)),
    ("cursor", |fields| fields.need("n", line_count).map(Scope::Cursor)),
    ("title", |_| Some(Scope::Title)),
    ("live", |fields| region(fields).map(Scope::Live)),
];

/// The file's size is the only bound on a list of tests.
const UNLIMITED: usize = usize::MAX;

/// Where an expression stands.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Rule,
    /// In a scope's `from` or `until`, where it is tried on one line at a time.
    Anchor,
}

pub(super) fn rules(manifest: &Fields<'_>) -> Option<Rules> {
    let (detect, input) = (manifest.read("detect", detect), manifest.read("input", input));
    (detect.is_some() || input.is_some()).then(|| Rules { input, ..detect.unwrap_or_default() })
}

fn detect(item: Item<'_>) -> Option<Rules> {
    let fields = item.fields(&keys::DETECT)?;
    let usual_scope = fields.read("scope", scope).unwrap_or_default();
    let rules =
        ["live", "rules"].into_iter().flat_map(|key| fields.list(key, |item| rule(item, &usual_scope)));
    let sets = vec![RuleSet { rules: rules.collect() }];
    Some(Rules { sets, default: fields.read("default", |item| item.word(STATES))?, input: None })
}

fn rule(item: Item<'_>, usual_scope: &Scope) -> Option<Rule> {
    let fields = item.fields(&keys::RULE)?;
    let when = fields.read("when", |item| expression(item, Place::Rule));
    let then = fields.read("then", |item| item.word(STATES));
    Some(Rule {
        name: fields.read("name", Item::label),
        scope: fields.read("scope", scope).unwrap_or_else(|| usual_scope.clone()),
        dialog: fields.read("dialog", scope),
        priority: fields.read("priority", Item::priority).or(then.map(State::priority))?,
        when: when?,
        then: then?,
    })
}

fn input(item: Item<'_>) -> Option<InputRule> {
    let fields = item.fields(&keys::INPUT)?;
    Some(InputRule {
        when: fields.read("when", |item| expression(item, Place::Rule)),
        skip_first: fields.read("skipFirst", line_count).unwrap_or(0),
        skip_last: fields.read("skipLast", line_count).unwrap_or(0),
        prompt: fields.list("prompt", Item::text),
        placeholders: fields.list("placeholders", phrase),
        ignore: fields.list("ignore", glyph),
        cursor: fields.read("cursor", Item::boolean).unwrap_or(false),
        scope: fields.read("scope", scope)?,
    })
}

fn scope(item: Item<'_>) -> Option<Scope> {
    let fields = item.fields(&keys::SCOPE)?;
    fields.read("kind", |item| item.word(SCOPES))?(&fields)
}

fn line_count(item: Item<'_>) -> Option<usize> {
    item.integer(1..=i32::MAX.into())
}

fn region(fields: &Fields<'_>) -> Option<Region> {
    let anchor = |item: Item<'_>| expression(item, Place::Anchor);
    Some(Region {
        until: fields.read("until", anchor).map(Box::new),
        lines: fields.read("n", line_count),
        from: fields.need("from", |item| item.filled_list(UNLIMITED, anchor))?,
    })
}

fn expression(item: Item<'_>, place: Place) -> Option<Expr> {
    let fields = item.fields(&keys::EXPRESSION)?;
    let (test, item) = fields.choice(&["at", "ci"])?;
    let inner = |item: Item<'_>| expression(item, place);
    Some(match test {
        "all" => Expr::All(item.filled_list(UNLIMITED, inner)?),
        "any" => Expr::Any(item.filled_list(UNLIMITED, inner)?),
        "not" => Expr::Not(Box::new(inner(item)?)),
        "contains" => Expr::Contains(folded(item)?),
        "containsCS" => Expr::ContainsExact(item.text()?),
        "line" => Expr::Line(item.filled_list(UNLIMITED, line_test)?),
        "helper" => Expr::Helper(item.word(HELPERS)?),
        "seq" => Expr::Seq(seq(item, &fields)?),
        "phrase" => Expr::Phrase(phrase(item)?),
        "within" if place == Place::Rule => within(item)?,
        _ => return item.refuse(format!("`{test}` cannot stand in a scope's `from` or `until`")),
    })
}

fn within(item: Item<'_>) -> Option<Expr> {
    let fields = item.fields(&keys::WITHIN)?;
    let (scope, when) =
        (fields.read("scope", scope), fields.read("when", |item| expression(item, Place::Rule)));
    Some(Expr::Within { scope: scope?, when: Box::new(when?) })
}

fn line_test(item: Item<'_>) -> Option<LineTest> {
    let fields = item.fields(&keys::LINE_TEST)?;
    let (test, item) = fields.choice(&["op", "value"])?;
    let glyphs = || item.filled_list(UNLIMITED, glyph);
    Some(match test {
        "contains" => LineTest::Contains(folded(item)?),
        "containsCS" => LineTest::ContainsExact(item.text()?),
        "startsWith" => LineTest::StartsWith(folded(item)?),
        "startsWithAny" => LineTest::StartsWithAny(glyphs()?),
        "gerundAfterPrefix" => LineTest::GerundAfterPrefix(glyphs()?),
        "letterAfterPrefix" => LineTest::LetterAfterPrefix(glyphs()?),
        "numBeforeWord" => {
            let op = fields.need("op", |item| item.word(COMPARISONS));
            let value = fields.need("value", |item| item.integer(i64::MIN..=i64::MAX));
            LineTest::NumBeforeWord { word: folded(item)?, op: op?, value: value? }
        }
        _ => LineTest::AnyOf(item.filled_list(UNLIMITED, line_test)?),
    })
}

fn folded(item: Item<'_>) -> Option<Folded> {
    Some(item.text()?.as_str().into())
}

fn phrase(item: Item<'_>) -> Option<Phrase> {
    let phrase = Phrase::from(item.text()?.as_str());
    item.require(!phrase.as_str().is_empty(), || "a phrase needs more than spaces and borders".to_owned())?;
    Some(phrase)
}

fn glyph(item: Item<'_>) -> Option<Glyph> {
    let text = item.text()?;
    match text.parse() {
        Ok(character) => Some(Glyph::Char(character)),
        Err(_) if text.eq_ignore_ascii_case("braille") => Some(Glyph::Braille),
        Err(_) => item.refuse(format!("{text:?} is neither one character nor the word braille")),
    }
}
