//! The `seq` and `hint` tests. They never backtrack, so a sequence that would need to is refused.

use hive_core::rules::{CharSet, Seq, Term};

use crate::keys::Shape::{Boolean, Integer, Text};
use crate::keys::{TEXTS, blocks};
use crate::tree::{Fields, Item, Value};

/// In prose, a word, a quote or a full stop follows the words of a hint.
const PROSE: &str = "abcdefghijklmnopqrstuvwxyz.'\"`’”";

blocks! {
    TERM "term" Refused {
        "lit"? Text, "This text.";
        "any"? TEXTS, "The first of these that fits.";
        "run"? Text, "A run of space, digit, word or the listed characters. A leading ! negates.";
        "upTo"? Text, "Everything through the next occurrence.";
        "notNext"? Text, "The next character, if any, is outside this set.";
        "end"? Boolean, "The line ends.";
        "min"? Integer, "For run. 1 by default.";
        "max"? Integer, "For run.";
    }
}

pub(super) fn seq<'a>(item: Item<'a>, beside: &Fields<'_>) -> Option<Seq> {
    let at_start = beside.read("at", |item| item.word(&[("start", true)])).unwrap_or(false);
    let ignore_case = beside.read("ci", Item::boolean).unwrap_or(false);
    let terms = item.filled_list(12, |item: Item<'a>| Some((item, term(item, ignore_case)?)))?;
    for (index, (item, term)) in terms.iter().enumerate() {
        let Term::Run { set, max: None, .. } = term else { continue };
        let mut consuming =
            terms[index + 1..].iter().filter(|(_, next)| !matches!(next, Term::NotNext(_) | Term::End));
        item.require(!consuming.next().is_some_and(|(_, next)| can_begin_in(next, set)), || {
            "this run would swallow the start of the next term; give it a `max`".to_owned()
        });
    }
    Some(Seq { terms: terms.into_iter().map(|(_, term)| term).collect(), at_start, ignore_case })
}

/// One text or several, of which one stands apart from prose.
pub(super) fn hint(item: Item<'_>) -> Option<Seq> {
    let text = |item: Item<'_>| Some(item.text()?.to_lowercase());
    let texts = match item.value() {
        Value::List(_) => item.filled_list(8, text)?,
        _ => vec![text(item)?],
    };
    let maybe = |set: &str| Term::Run { set: set.into(), min: 0, max: Some(1) };
    let terms = vec![Term::Any(texts), maybe(","), maybe("space"), Term::NotNext(PROSE.into())];
    Some(Seq { terms, at_start: false, ignore_case: true })
}

fn term(item: Item<'_>, ignore_case: bool) -> Option<Term> {
    let fields = item.fields(&TERM)?;
    let (kind, item) = fields.choice(&["min", "max"])?;
    let text = |item: Item<'_>| {
        let text = item.text()?;
        let can_match = !ignore_case || text == text.to_lowercase();
        item.require(can_match, || format!("with `ci`, {text:?} must be in lower case"))?;
        Some(text)
    };
    let count = |key| fields.read(key, |item| item.integer::<usize>(0..=i32::MAX.into()));
    Some(match kind {
        "lit" => Term::Lit(text(item)?),
        "any" => Term::Any(item.filled_list(8, text)?),
        "run" => {
            let (min, max) = (count("min").unwrap_or(1), count("max"));
            item.require(max.is_none_or(|max| min <= max), || "`min` is above `max`".to_owned());
            Term::Run { set: text(item)?.as_str().into(), min, max }
        }
        "upTo" => Term::UpTo(text(item)?),
        "notNext" => Term::NotNext(text(item)?.as_str().into()),
        _ => item.require(item.boolean()?, || "`end` can only be true".to_owned()).map(|()| Term::End)?,
    })
}

fn can_begin_in(term: &Term, run: &CharSet) -> bool {
    let begins = |text: &String| text.starts_with(|first| run.contains(first));
    match term {
        Term::Lit(text) => begins(text),
        Term::Any(texts) => texts.iter().any(begins),
        Term::UpTo(_) => true,
        Term::Run { set, .. } => {
            // Two sets that overlap do so in ASCII, in a character that one lists, or in all the rest.
            let mut samples =
                ('\0'..='\x7f').chain(listed(run).chars()).chain(listed(set).chars()).chain([char::MAX]);
            samples.any(|sample| run.contains(sample) && set.contains(sample))
        }
        Term::NotNext(_) | Term::End => false,
    }
}

fn listed(set: &CharSet) -> &str {
    match set {
        CharSet::Listed(characters) => characters,
        CharSet::Not(inner) => listed(inner),
        CharSet::Space | CharSet::Digit | CharSet::Word => "",
    }
}
