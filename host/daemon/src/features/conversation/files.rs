//! Finding a project's files by a few of their letters. It blocks on the disk.

use std::path::Path;
use std::time::{Duration, Instant};

use hive_protocol::methods::ConversationFileList;
use nucleo_matcher::pattern::{Atom, AtomKind, CaseMatching, Normalization};
use nucleo_matcher::{Config, Matcher, Utf32Str};

pub const LONGEST_QUERY: usize = 256;
const MOST_MATCHES: usize = 50;
const MOST_ENTRIES: usize = 200_000;
const LONGEST_WALK: Duration = Duration::from_secs(2);
const LONGEST_PATH: usize = 1024;

pub fn find(root: &Path, query: &str) -> ConversationFileList {
    let ((query, mut matcher), deadline) = (letters(query), Instant::now() + LONGEST_WALK);
    let mut walk = ignore::WalkBuilder::new(root);
    walk.hidden(false).require_git(false).filter_entry(|entry| entry.file_name() != ".git");
    let (mut matches, mut truncated) = (Vec::new(), false);
    for (seen, entry) in walk.build().flatten().enumerate() {
        if seen == MOST_ENTRIES || Instant::now() > deadline {
            truncated = true;
            break;
        }
        let is_file = entry.file_type().is_some_and(|kind| !kind.is_dir());
        let path = entry.path().strip_prefix(root).ok().and_then(Path::to_str);
        if let Some(path) = path.filter(|path| is_file && path.len() <= LONGEST_PATH) {
            matches.extend(rank(path, &query, &mut matcher).map(|rank| (rank, path.to_owned())));
        }
    }
    matches.sort_unstable();
    ConversationFileList {
        files: matches.into_iter().take(MOST_MATCHES).map(|(_, it)| it).collect(),
        truncated,
    }
}

/// Lower is better: how the query matches, how loosely, then depth and length.
fn rank(path: &str, query: &Atom, matcher: &mut Matcher) -> Option<[usize; 4]> {
    let (path, text) = (path.to_lowercase(), query.needle_text().to_string());
    let name = path.rsplit('/').next().unwrap_or_default();
    let mut looseness =
        |text| Some(usize::from(u16::MAX - query.score(Utf32Str::new(text, &mut Vec::new()), matcher)?));
    let (manner, looseness) = match () {
        () if text.is_empty() => (usize::from(path.starts_with('.')), 0),
        () if name.starts_with(&text) => (0, 0),
        () if name.contains(&text) => (1, 0),
        () if path.contains(&text) => (2, 0),
        () => looseness(name).map(|it| (3, it)).or_else(|| Some((4, looseness(&path)?)))?,
    };
    Some([manner, looseness, path.matches('/').count(), path.len()])
}

fn letters(query: &str) -> (Atom, Matcher) {
    let atom = Atom::new(
        &query.trim().to_lowercase(),
        CaseMatching::Respect,
        Normalization::Never,
        AtomKind::Fuzzy,
        false,
    );
    (atom, Matcher::new(Config::DEFAULT.match_paths()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_beats_a_folder_and_a_run_beats_scattered_letters() {
        let best_first = ["Main.rs", "src/main.rs", "domain.rs", "main/lib.rs", "my_train.rs", "m/a/i/n.rs"];
        let (query, mut matcher) = letters("main");
        assert!(best_first.map(|path| rank(path, &query, &mut matcher).unwrap()).is_sorted());
        assert_eq!(rank("naim.rs", &query, &mut matcher), None);
    }
}
