//! The paths and globs of leases.

use hive_protocol::Error;

use crate::base::{check_text, invalid};

/// Limit on tasks and schedules: paths of a task or a lease. More are refused.
const MAX_PATHS: usize = 64;
/// Limit on tasks and schedules: bytes of such a path. A longer one is refused.
const MAX_PATH_BYTES: usize = 1024;
const WILD: [char; 6] = ['*', '?', '[', ']', '{', '}'];

pub fn check(paths: &[String]) -> Result<(), Error> {
    if paths.len() > MAX_PATHS {
        return Err(invalid(format!("give {MAX_PATHS} paths at most")));
    }
    for path in paths {
        check_text("a path", path, MAX_PATH_BYTES)?;
        if path.starts_with('/') || parts(path).any(|part| part == "..") {
            return Err(invalid(format!("{path:?} must be relative to the project, without `..`")));
        }
    }
    Ok(())
}

/// Whether some file could lie under both. In doubt, it could.
pub fn overlap<'a>(one: impl Iterator<Item = &'a str>, other: impl Iterator<Item = &'a str>) -> bool {
    let spans_folders = |part: &str| part.contains("**") || part.contains('{');
    one.zip(other)
        .take_while(|(a, b)| !spans_folders(a) && !spans_folders(b))
        .all(|(a, b)| a == b || could_match(a, b))
}

pub fn parts(path: &str) -> impl Iterator<Item = &str> + Clone {
    path.split('/').filter(|part| !["", "."].contains(part))
}

fn could_match(one: &str, other: &str) -> bool {
    match (fixed_ends(one), fixed_ends(other)) {
        (None, None) => one == other,
        (Some((start, end)), None) => other.starts_with(start) && other.ends_with(end),
        (None, Some(_)) => could_match(other, one),
        (Some((a, y)), Some((b, z))) => {
            (a.starts_with(b) || b.starts_with(a)) && (y.ends_with(z) || z.ends_with(y))
        }
    }
}

/// What comes before a glob's first wildcard and after its last.
fn fixed_ends(part: &str) -> Option<(&str, &str)> {
    Some((part.split_once(WILD)?.0, part.rsplit_once(WILD)?.1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_overlap_when_a_file_could_lie_under_both() {
        for (one, other, expected) in [
            ("src", "./src//a.rs", true),
            (".", "docs", true),
            ("src/**", "src/a/b.rs", true),
            ("**/*.md", "docs", true),
            ("src/*.rs", "src/a.rs", true),
            ("src/a*", "src/*.rs", true),
            ("{src/a,docs}/x", "docs/x", true),
            ("src", "src2", false),
            ("src/**", "docs/**", false),
            ("src/*.rs", "src/*.md", false),
            ("src/*.rs", "src/a.md", false),
            ("*/a", "src/b", false),
        ] {
            assert_eq!(
                (overlap(parts(one), parts(other)), overlap(parts(other), parts(one))),
                (expected, expected),
                "{one} and {other}"
            );
        }
    }
}
