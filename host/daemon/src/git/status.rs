//! What differs between the last commit, the index and the files.

use std::path::PathBuf;

use hive_protocol::Error;
use hive_protocol::methods::DiffLayer;

use super::{Git, path, text};

#[derive(Default)]
pub struct Status {
    pub branch: Option<String>,
    pub upstream: Option<String>,
    pub ahead: u32,
    pub behind: u32,
    pub changes: Vec<Change>,
    pub is_cut: bool,
}

/// One path in one layer.
#[derive(Clone)]
pub struct Change {
    pub path: PathBuf,
    pub old_path: Option<PathBuf>,
    pub layer: DiffLayer,
    pub letter: char,
    pub is_submodule: bool,
    /// The modes and object names that Git has for it.
    pub objects: String,
}

impl Git {
    /// Paths are from the repository's root.
    pub async fn status(&self) -> Result<Status, Error> {
        let options =
            ["--porcelain=v2", "-z", "--branch", "--untracked-files=all", "--ignore-submodules=none"];
        let printed = self.run(["status"].iter().chain(&options)).await?;
        let mut status = Status { is_cut: printed.is_cut, ..Status::default() };
        let mut fields = printed.fields();
        while let Some(field) = fields.next() {
            match field.first() {
                Some(b'#') => status.read_header(&text(field)),
                Some(b'1') => status.read_entry(field, 8, None),
                Some(b'2') => status.read_entry(field, 9, fields.next().map(path)),
                Some(b'u') => status.read_entry(field, 10, None),
                Some(b'?') => status.read_entry(field, 1, None),
                _ => {}
            }
        }
        Ok(status)
    }
}

impl Status {
    fn read_header(&mut self, header: &str) {
        let count = |word: &str| word.trim_start_matches(['+', '-']).parse().unwrap_or(0);
        match header.split(' ').collect::<Vec<_>>()[..] {
            [_, "branch.head", name] if name != "(detached)" => self.branch = Some(name.to_owned()),
            [_, "branch.upstream", name] => self.upstream = Some(name.to_owned()),
            [_, "branch.ab", ahead, behind] => (self.ahead, self.behind) = (count(ahead), count(behind)),
            _ => {}
        }
    }

    fn read_entry(&mut self, entry: &[u8], words_before_path: usize, old_path: Option<PathBuf>) {
        let words: Vec<_> = entry.splitn(words_before_path + 1, |byte| *byte == b' ').collect();
        let Some((name, words)) = words.split_last() else { return };
        let layers = match words {
            [b"?"] => vec![(DiffLayer::Untracked, b'?', &[][..])],
            [b"u", ..] => vec![(DiffLayer::Conflict, b'U', &[3, 4, 5, 7, 8, 9][..])],
            [_, [staged, unstaged], ..] => {
                vec![
                    (DiffLayer::Staged, *staged, &[3, 4, 6, 7][..]),
                    (DiffLayer::Worktree, *unstaged, &[4, 5, 7]),
                ]
            }
            _ => return,
        };
        for (layer, letter, objects) in layers.into_iter().filter(|(_, letter, _)| *letter != b'.') {
            self.changes.push(Change {
                path: path(name),
                old_path: old_path.clone().filter(|_| matches!(letter, b'R' | b'C')),
                layer,
                letter: letter.into(),
                is_submodule: words.get(2).is_some_and(|word| word.starts_with(b"S")),
                objects: objects
                    .iter()
                    .filter_map(|index| words.get(*index))
                    .map(|word| text(word))
                    .collect(),
            });
        }
    }
}
