//! File patterns, matched one folder at a time so that a walk knows where not to go.

use globset::{Glob, GlobMatcher};

use crate::Denial;

/// Limit on providers: parts of a path or a pattern. More are denied.
pub(crate) const MAX_DEPTH: usize = 24;
/// Limit on providers: bytes of a path or a pattern. A longer one is denied.
const MAX_LENGTH: usize = 1024;
/// Limit on providers: pairs of braces in a pattern. More are denied.
const MAX_ALTERNATIONS: usize = 16;

/// Refuses a path or pattern that does not plainly stay beneath its root.
pub(crate) fn check_relative(path: &str) -> Result<(), Denial> {
    if path.len() > MAX_LENGTH || path.split('/').count() > MAX_DEPTH {
        return Err(Denial::Limit(format!("a path has at most {MAX_LENGTH} bytes and {MAX_DEPTH} parts")));
    }
    if path.contains('\0') || path.split('/').any(|part| matches!(part, "" | "." | "..")) {
        return Err(Denial::NotGranted(format!("{path:?} is not a plain relative path")));
    }
    Ok(())
}

enum Part {
    Name(String),
    /// What stands before and after a lone star. Most globs are so, and a listing tries each on every name.
    Around(String, String),
    Glob(GlobMatcher),
    AnyFolders,
}

impl Part {
    fn parse(text: &str) -> Result<Part, globset::Error> {
        let is_plain = |text: &str| !text.contains(['*', '?', '[', '{', '\\']);
        Ok(match text.split_once('*') {
            _ if text == "**" => Part::AnyFolders,
            Some((start, end)) if is_plain(start) && is_plain(end) => Part::Around(start.into(), end.into()),
            _ if is_plain(text) => Part::Name(text.to_owned()),
            _ => Part::Glob(Glob::new(text)?.compile_matcher()),
        })
    }
}

pub(crate) struct Pattern(Vec<Part>);

impl Pattern {
    pub fn parse(text: &str) -> Result<Pattern, Denial> {
        check_relative(text)?;
        // globset panics on a pattern that nests too deeply.
        if text.matches('{').count() > MAX_ALTERNATIONS {
            return Err(Denial::Limit(format!("a pattern has at most {MAX_ALTERNATIONS} pairs of braces")));
        }
        // A final `**` means every file beneath, and not the folder itself.
        let last = (text.rsplit('/').next() == Some("**")).then_some("*");
        let parts: Result<_, _> = text.split('/').chain(last).map(Part::parse).collect();
        parts
            .map(Pattern)
            .map_err(|error| Denial::NotGranted(format!("the pattern {text:?}: {}", error.kind())))
    }

    /// Matches only `path`, whatever characters it holds.
    pub fn exactly(path: &str) -> Result<Pattern, Denial> {
        check_relative(path)?;
        Ok(Pattern(path.split('/').map(|name| Part::Name(name.to_owned())).collect()))
    }

    pub fn matches(&self, path: &str) -> bool {
        self.positions(path) >> self.0.len() != 0
    }

    /// Whether anything beneath `folder` can match.
    pub fn reaches(&self, folder: &str) -> bool {
        self.next_parts(self.positions(folder)).next().is_some()
    }

    /// Whether anything in a subfolder of `folder` can match.
    pub fn passes_through(&self, folder: &str) -> bool {
        self.next_parts(self.positions(folder)).any(|(index, _)| index + 1 < self.0.len())
    }

    /// The one name that can match in `folder`, which then need not be listed.
    pub fn only_name_in(&self, folder: &str) -> Option<&str> {
        let mut parts = self.next_parts(self.positions(folder));
        match (parts.next(), parts.next()) {
            (Some((_, Part::Name(name))), None) => Some(name),
            _ => None,
        }
    }

    /// Bit `n` is set if the first `n` parts can match `path`.
    fn positions(&self, path: &str) -> u64 {
        path.split_terminator('/').fold(self.skipping_empty_folders(1), |positions, name| {
            let advanced = self.next_parts(positions).map(|(index, part)| match part {
                Part::AnyFolders => 1 << index,
                Part::Name(wanted) => u64::from(wanted == name) << (index + 1),
                Part::Around(start, end) => {
                    u64::from(name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end))) << (index + 1)
                }
                Part::Glob(glob) => u64::from(glob.is_match(name)) << (index + 1),
            });
            self.skipping_empty_folders(advanced.fold(0, |all, one| all | one))
        })
    }

    fn skipping_empty_folders(&self, mut positions: u64) -> u64 {
        for (index, part) in self.0.iter().enumerate() {
            if matches!(part, Part::AnyFolders) {
                positions |= (positions & (1 << index)) << 1;
            }
        }
        positions
    }

    fn next_parts(&self, positions: u64) -> impl Iterator<Item = (usize, &Part)> {
        self.0.iter().enumerate().filter(move |(index, _)| positions & (1 << index) != 0)
    }
}
