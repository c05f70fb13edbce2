//! Finding a project's files by a few of their letters. It blocks on the disk.

use std::path::Path;
use std::time::{Duration, Instant};

use hive_protocol::methods::ConversationFileList;

use crate::base::Letters;

pub const LONGEST_QUERY: usize = 256;
/// Limit on conversations: matches of a search for files. The rest are left out.
const MOST_MATCHES: usize = 50;
/// Limit on conversations: entries that a search for files visits. Then it stops.
const MOST_ENTRIES: usize = 200_000;
/// Limit on conversations: the time of a search for files. Then it stops.
const LONGEST_WALK: Duration = Duration::from_secs(2);
const LONGEST_PATH: usize = 1024;

pub fn find(root: &Path, query: &str) -> ConversationFileList {
    let query = query.trim().to_lowercase();
    let (mut letters, deadline) = (Letters::new(&query), Instant::now() + LONGEST_WALK);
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
            matches.extend(rank(path, &query, &mut letters).map(|rank| (rank, path.to_owned())));
        }
    }
    matches.sort_unstable();
    ConversationFileList {
        files: matches.into_iter().take(MOST_MATCHES).map(|(_, it)| it).collect(),
        truncated,
    }
}

/// Lower is better: how the query matches, how loosely, then depth and length.
fn rank(path: &str, text: &str, letters: &mut Letters) -> Option<[usize; 4]> {
    let path = path.to_lowercase();
    let name = path.rsplit('/').next().unwrap_or_default();
    let mut looseness = |text| Some(usize::from(u16::MAX - letters.score(text)?));
    let (manner, looseness) = match () {
        () if text.is_empty() => (usize::from(path.starts_with('.')), 0),
        () if name.starts_with(text) => (0, 0),
        () if name.contains(text) => (1, 0),
        () if path.contains(text) => (2, 0),
        () => looseness(name).map(|it| (3, it)).or_else(|| Some((4, looseness(&path)?)))?,
    };
    Some([manner, looseness, path.matches('/').count(), path.len()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_beats_a_folder_and_a_run_beats_scattered_letters() {
        let best_first = ["Main.rs", "src/main.rs", "domain.rs", "main/lib.rs", "my_train.rs", "m/a/i/n.rs"];
        let mut letters = Letters::new("main");
        assert!(best_first.map(|path| rank(path, "main", &mut letters).unwrap()).is_sorted());
        assert_eq!(rank("naim.rs", "main", &mut letters), None);
    }
}
