//! Finding a name by a few of its letters.

use nucleo_matcher::pattern::{Atom, AtomKind, CaseMatching, Normalization};
use nucleo_matcher::{Config, Matcher, Utf32Str};

#[derive(Clone)]
pub struct Letters {
    atom: Atom,
    matcher: Matcher,
}

impl Letters {
    pub fn new(query: &str) -> Letters {
        let atom = Atom::new(query, CaseMatching::Respect, Normalization::Never, AtomKind::Fuzzy, false);
        Letters { atom, matcher: Matcher::new(Config::DEFAULT.match_paths()) }
    }

    pub fn count(&self) -> usize {
        self.atom.needle_text().len()
    }

    /// None unless `name` has them all, in order. Runs and the starts of words score higher.
    pub fn score(&mut self, name: &str) -> Option<u16> {
        self.atom.score(Utf32Str::new(name, &mut Vec::new()), &mut self.matcher)
    }
}
