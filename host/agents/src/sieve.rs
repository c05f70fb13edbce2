//! Skipping the lines that a provider does not need, before they reach its sandbox.

use hive_runtime::Need;
use memchr::memmem::Finder;

pub(crate) struct Sieve(Vec<(Finder<'static>, Option<Finder<'static>>)>);

impl Sieve {
    pub fn new(needs: &[Need]) -> Sieve {
        let finder = |text: &String| Finder::new(text).into_owned();
        Sieve(needs.iter().map(|need| (finder(&need.holds), need.lacks.as_ref().map(finder))).collect())
    }

    /// `lines` are whole, each with its line feed.
    pub fn sift(&self, lines: &[u8]) -> Vec<u8> {
        let (mut kept, mut start) = (Vec::with_capacity(lines.len() / 3), 0);
        for end in memchr::memchr_iter(b'\n', lines) {
            let line = &lines[std::mem::replace(&mut start, end + 1)..=end];
            if self.keeps(line.trim_ascii()) {
                kept.extend_from_slice(line);
            }
        }
        kept
    }

    /// A damaged line may have lost what would tell that it is needed.
    fn keeps(&self, line: &[u8]) -> bool {
        let holds = |finder: &Finder<'_>| finder.find(line).is_some();
        !(line.starts_with(b"{") && line.ends_with(b"}"))
            || self.0.iter().any(|(wanted, unwanted)| holds(wanted) && !unwanted.as_ref().is_some_and(holds))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_what_is_needed_and_what_is_damaged() {
        let need =
            |holds: &str, lacks: Option<&str>| Need { holds: holds.into(), lacks: lacks.map(Into::into) };
        let sieve = Sieve::new(&[need("a", None), need("b", Some("c"))]);
        let sifted = sieve.sift(b"{a}\n{b}\r\n{bc}\n{abc}\n{d}\r\n{d\nd}\n");
        assert_eq!(sifted, b"{a}\n{b}\r\n{abc}\n{d\nd}\n");
    }
}
