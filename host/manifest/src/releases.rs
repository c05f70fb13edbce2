//! The releases of an agent that a manifest was proven on, and the platforms that it runs on.

use std::fmt;

use crate::tree::{Item, Value};

/// The words are those of [`std::env::consts::OS`].
pub(crate) const PLATFORMS: &[(&str, &str)] =
    &[("linux", "linux"), ("macos", "macos"), ("windows", "windows"), ("freebsd", "freebsd")];

/// The numbers of a release. Agents do not keep to SemVer: `2026.07.08` and `1.4` are releases too.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Numbers(Vec<u64>);

impl Numbers {
    /// The first numbers with dots between them, as in `wren-cli 1.2.0 (beta)`.
    fn in_text(text: &str) -> Option<Numbers> {
        let runs = text.split(|it: char| !it.is_ascii_digit() && it != '.').map(|run| run.trim_matches('.'));
        let parse =
            |run: &str| run.split('.').map(|number| number.parse().ok()).collect::<Option<Vec<u64>>>();
        let mut numbers = runs.filter(|run| run.contains('.')).find_map(parse)?;
        while numbers.pop_if(|last| *last == 0).is_some() {}
        Some(Numbers(numbers))
    }
}

/// The `verified` key. It displays as `1.2.0`, or as `1.0.3 to 1.2.0`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verified {
    pub oldest: String,
    pub newest: String,
}

impl Verified {
    pub(crate) fn parse(item: Item<'_>) -> Option<Verified> {
        let release = |item: Item<'_>| {
            let text = item.label()?;
            if Numbers::in_text(&text).is_none() || text.contains(['<', '>', ',', '^', '~', '*', ' ']) {
                item.warn(
                    "`verified` takes one release, such as \"1.2.0\", or a list of the oldest and the newest",
                );
            }
            Some(text)
        };
        let mut releases = match matches!(item.value(), Value::List(_)) {
            true => item.filled_list(2, release)?,
            false => vec![release(item)?],
        };
        releases.sort_by_key(|release| Numbers::in_text(release));
        Some(Verified { oldest: releases.first()?.clone(), newest: releases.pop()? })
    }

    /// Whether `release`, as the agent words it, came after all of these.
    pub fn is_older_than(&self, release: &str) -> bool {
        Numbers::in_text(&self.newest).zip(Numbers::in_text(release)).is_some_and(|(newest, it)| newest < it)
    }

    /// Whether `release` came before all of these.
    pub fn is_newer_than(&self, release: &str) -> bool {
        Numbers::in_text(&self.oldest).zip(Numbers::in_text(release)).is_some_and(|(oldest, it)| oldest > it)
    }
}

impl fmt::Display for Verified {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.oldest == self.newest {
            true => formatter.write_str(&self.newest),
            false => write!(formatter, "{} to {}", self.oldest, self.newest),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_is_compared_by_its_numbers_however_it_is_worded() {
        let verified = Verified { oldest: "1.0.39".into(), newest: "1.9".into() };
        let place = |release| (verified.is_newer_than(release), verified.is_older_than(release));
        for within in ["1.0.39", "1.0.102", "wren2 v1.9.0.", "1.9.0-beta.7", "nightly"] {
            assert_eq!(place(within), (false, false), "{within}");
        }
        for newer in ["1.10", "1.9.1 (Wren Code)", "wren-cli 2026.07.08-0c04a8a"] {
            assert_eq!(place(newer), (false, true), "{newer}");
        }
        assert_eq!(place("1.0.4"), (true, false));
    }
}
