//! Matching a `seq` against a line.

use std::ops::RangeInclusive;

use super::{CharSet, Seq, Term};

/// The stretch that a term last scanned: from anywhere inside, its scan stops at the stretch's end. Keeping
/// it makes the tries from every column linear in the line.
type Scanned = Option<RangeInclusive<usize>>;

impl Seq {
    pub(super) fn matches_any<'a>(&self, mut lines: impl Iterator<Item = &'a str>) -> bool {
        if self.at_start {
            return lines.any(|line| {
                self.terms.iter().try_fold(0, |at, term| term.advance(line, at, &mut None)).is_some()
            });
        }
        let mut lines = lines.filter(|line| self.terms.iter().all(|term| term.may_match(line))).peekable();
        // An anchor asks about one line at a time, and most have none of the texts.
        if lines.peek().is_none() {
            return false;
        }
        let openers = self.openers();
        let mut scanned = vec![None; self.terms.len()];
        lines.any(|line| {
            scanned.fill(None);
            let opens =
                |&(column, byte): &(usize, u8)| openers[usize::from(byte)] && line.is_char_boundary(column);
            line.bytes().enumerate().filter(opens).map(|(column, _)| column).chain([line.len()]).any(
                |column| {
                    let mut terms = self.terms.iter().zip(&mut scanned);
                    terms.try_fold(column, |at, (term, scanned)| term.advance(line, at, scanned)).is_some()
                },
            )
        })
    }

    /// The bytes with which a match may start, so that most columns are never tried.
    fn openers(&self) -> [bool; 256] {
        let mut openers = [false; 256];
        let mut allow = |text: &str| match text.bytes().next() {
            Some(byte) => openers[usize::from(byte)] = true,
            None => openers = [true; 256],
        };
        match self.terms.first() {
            Some(Term::Lit(text)) => allow(text),
            Some(Term::Any(texts)) => texts.iter().for_each(|text| allow(text)),
            Some(Term::Run { set: CharSet::Listed(listed), min: 1.., .. }) => {
                listed.char_indices().for_each(|(index, _)| allow(&listed[index..]));
            }
            Some(Term::Run { set, min: 1.., .. }) => {
                return std::array::from_fn(|byte| byte >= 0x80 || set.contains(char::from(byte as u8)));
            }
            _ => allow(""),
        }
        openers
    }
}

impl Term {
    fn may_match(&self, line: &str) -> bool {
        match self {
            Term::Lit(text) | Term::UpTo(text) => line.contains(text.as_str()),
            Term::Any(texts) => texts.iter().any(|text| line.contains(text.as_str())),
            Term::Run { .. } | Term::NotNext(_) | Term::End => true,
        }
    }

    /// Where the next term starts, if this one matches at byte `at`.
    fn advance(&self, line: &str, at: usize, scanned: &mut Scanned) -> Option<usize> {
        let rest = &line[at..];
        let mut scan = |find: &dyn Fn() -> Option<usize>| match scanned {
            Some(stretch) if stretch.contains(&at) => *stretch.end(),
            _ => *scanned.insert(at..=at + find().unwrap_or(rest.len())).end(),
        };
        match self {
            Term::Lit(text) => rest.starts_with(text.as_str()).then(|| at + text.len()),
            Term::Any(texts) => {
                texts.iter().find(|text| rest.starts_with(text.as_str())).map(|text| at + text.len())
            }
            Term::Run { set, min, max } => {
                let run = &line[at..scan(&|| rest.find(|character| !set.contains(character)))];
                let cut = max.filter(|&max| max < run.len()).and_then(|max| run.char_indices().nth(max));
                let run = cut.map_or(run, |(end, _)| &run[..end]);
                (run.len() >= *min && run.chars().take(*min).count() == *min).then(|| at + run.len())
            }
            Term::UpTo(text) => {
                let found = scan(&|| rest.find(text.as_str()));
                line[found..].starts_with(text.as_str()).then(|| found + text.len())
            }
            Term::NotNext(set) => (!rest.starts_with(|character| set.contains(character))).then_some(at),
            Term::End => rest.is_empty().then_some(at),
        }
    }
}
