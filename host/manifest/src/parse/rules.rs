//! The `detect` and `input` blocks.

use hive_core::rules::{
    Expr, Folded, Glyph, InputRule, LineTest, Phrase, Region, Rule, RuleSet, Rules, Scope, State,
};

use super::names::{Kind, Names};
use super::rule_keys::{self as keys, COMPARISONS, HELPERS, SCOPES, STATES, ScopeKind};
use super::seq::{hint, seq};
use crate::tree::{Fields, Item};

/// The file's size is the only bound on a list of tests.
const UNLIMITED: usize = usize::MAX;
/// Limit on manifests: levels of tests, with names written out. More are refused.
///
/// As deep as a file can nest them without names.
const MAX_DEPTH: usize = 32;

pub(super) fn rules(manifest: &Fields<'_>) -> Option<Rules> {
    let fields = manifest.read("detect", |item| item.fields(&keys::DETECT));
    let names = Names::declared_in(fields.as_ref());
    let reader = Reader { names: &names, in_anchor: false, depth: 0 };
    let detect = fields.and_then(|fields| reader.detect(&fields));
    let input = manifest.read("input", |item| reader.input(item));
    (detect.is_some() || input.is_some()).then(|| Rules { input, ..detect.unwrap_or_default() })
}

/// Reads scopes and tests, and knows where they stand.
#[derive(Clone, Copy)]
struct Reader<'n, 'a> {
    names: &'n Names<'a>,
    /// In a scope's `from` or `until`, where a test is tried on one line at a time.
    in_anchor: bool,
    depth: usize,
}

impl<'a> Reader<'_, 'a> {
    fn detect(self, fields: &Fields<'a>) -> Option<Rules> {
        // A fault is reported even where nothing uses the name.
        self.names.definitions(Kind::Region).for_each(|item| drop(self.scope(item)));
        self.names.definitions(Kind::Test).for_each(|item| drop(self.test(item)));
        let usual_scope = fields.read("scope", |item| self.scope(item)).unwrap_or_default();
        let rules = ["live", "rules"]
            .into_iter()
            .flat_map(|key| fields.list(key, |item| self.rule(item, &usual_scope)));
        let sets = vec![RuleSet { rules: rules.collect() }];
        let options =
            fields.read("options", |item| item.entries(|item| self.option(item))).unwrap_or_default();
        Some(Rules { sets, options, default: fields.read("default", |item| item.word(STATES))?, input: None })
    }

    fn option(self, item: Item<'a>) -> Option<(String, Vec<(String, Expr)>)> {
        let value = |item: Item<'a>| Some((crate::printable(item.name), self.test(item)?));
        Some((item.name.to_owned(), item.entries(value)?))
    }

    fn rule(self, item: Item<'a>, usual_scope: &Scope) -> Option<Rule> {
        let fields = item.fields(&keys::RULE)?;
        let when = fields.read("when", |item| self.test(item));
        let then = fields.read("then", |item| item.word(STATES));
        Some(Rule {
            name: fields.read("name", Item::label),
            scope: fields.read("scope", |item| self.scope(item)).unwrap_or_else(|| usual_scope.clone()),
            dialog: fields.read("dialog", |item| self.scope(item)),
            priority: fields.read("priority", Item::priority).or(then.map(State::priority))?,
            when: when?,
            then: then?,
        })
    }

    fn input(self, item: Item<'a>) -> Option<InputRule> {
        let fields = item.fields(&keys::INPUT)?;
        Some(InputRule {
            when: fields.read("when", |item| self.test(item)),
            skip_first: fields.read("skipFirst", line_count).unwrap_or(0),
            skip_last: fields.read("skipLast", line_count).unwrap_or(0),
            prompt: fields.list("prompt", Item::text),
            placeholders: fields.list("placeholders", phrase),
            ignore: fields.list("ignore", glyph),
            cursor: fields.read("cursor", Item::boolean).unwrap_or(false),
            scope: fields.read("scope", |item| self.scope(item))?,
        })
    }

    fn scope(self, item: Item<'a>) -> Option<Scope> {
        if item.is_text() {
            let inner = self.deeper(item)?;
            return self.names.follow(Kind::Region, item, |item| inner.scope(item));
        }
        let fields = item.fields(&keys::SCOPE)?;
        let lines = || fields.need("n", line_count);
        Some(match fields.read("kind", |item| item.word(SCOPES))? {
            ScopeKind::Screen => Scope::Screen,
            ScopeKind::Tail => Scope::Tail(lines()?),
            ScopeKind::TailNonEmpty => Scope::TailNonEmpty(lines()?),
            ScopeKind::Bottom => Scope::Bottom(lines()?),
            ScopeKind::Cursor => Scope::Cursor(lines()?),
            ScopeKind::Title => Scope::Title,
            ScopeKind::Live => Scope::Live(self.region(&fields)?),
        })
    }

    fn region(self, fields: &Fields<'a>) -> Option<Region> {
        let anchor = |item| Reader { in_anchor: true, ..self }.test(item);
        Some(Region {
            until: fields.read("until", anchor).map(Box::new),
            lines: fields.read("n", line_count),
            from: fields.need("from", |item| item.filled_list(UNLIMITED, anchor))?,
        })
    }

    fn test(self, item: Item<'a>) -> Option<Expr> {
        let inner = self.deeper(item)?;
        let part = |item| inner.test(item);
        if item.is_text() {
            return self.names.follow(Kind::Test, item, part);
        }
        let fields = item.fields(&keys::EXPRESSION)?;
        let (test, item) = fields.choice(&["at", "ci"])?;
        Some(match test {
            "all" => Expr::All(item.filled_list(UNLIMITED, part)?),
            "any" => Expr::Any(item.filled_list(UNLIMITED, part)?),
            "not" => Expr::Not(Box::new(part(item)?)),
            "contains" => Expr::Contains(folded(item)?),
            "containsCS" => Expr::ContainsExact(item.text()?),
            "line" => Expr::Line(item.filled_list(UNLIMITED, line_test)?),
            "helper" => Expr::Helper(item.word(HELPERS)?),
            "seq" => Expr::Seq(seq(item, &fields)?),
            "phrase" => Expr::Phrase(phrase(item)?),
            "hint" => Expr::Seq(hint(item)?),
            "regex" => {
                fields.read("at", |item| item.refuse::<()>("`at` is for `seq`; start the pattern with ^"));
                fields.read("ci", |item| item.refuse::<()>("`ci` is for `seq`; start the pattern with (?i)"));
                Expr::Regex(self.names.pattern(item)?)
            }
            "within" if !self.in_anchor => inner.within(item)?,
            _ => return item.refuse(format!("`{test}` cannot stand in a scope's `from` or `until`")),
        })
    }

    fn within(self, item: Item<'a>) -> Option<Expr> {
        let fields = item.fields(&keys::WITHIN)?;
        let scope = fields.read("scope", |item| self.scope(item));
        let when = fields.read("when", |item| self.test(item));
        Some(Expr::Within { scope: scope?, when: Box::new(when?) })
    }

    fn deeper(self, item: Item<'_>) -> Option<Self> {
        item.require(self.depth < MAX_DEPTH, || {
            format!("with names written out, tests are nested more than {MAX_DEPTH} levels deep")
        })?;
        Some(Reader { depth: self.depth + 1, ..self })
    }
}

fn line_count(item: Item<'_>) -> Option<usize> {
    item.integer(1..=i32::MAX.into())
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
