//! What differs between the last commit, the index and the files.

use std::path::PathBuf;

use hive_protocol::Error;
use hive_protocol::methods::DiffLayer;

use super::location::Location;
use super::worktree::real;
use super::{Git, path, text};

const MOST_INDEX_BYTES: usize = 512 << 20;

#[derive(Default)]
pub struct Status {
    /// None before the first commit.
    pub head: Option<String>,
    pub branch: Option<String>,
    pub upstream: Option<String>,
    pub ahead: u32,
    pub behind: u32,
    pub changes: Vec<Change>,
    /// Only if they were asked for.
    pub ignored: Vec<PathBuf>,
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

pub struct Tracked {
    pub path: PathBuf,
    pub is_submodule: bool,
    /// Marked assume-unchanged or skip-worktree, so that a status is blind to it.
    pub is_overlooked: bool,
}

impl Git {
    /// Paths are from the repository's root.
    pub async fn status(&self) -> Result<Status, Error> {
        let mut status = self.own_status("all").await?;
        let Some(location) = Location::around(&real(&self.folder)) else { return Ok(status) };
        let top = self.in_other(&location.root);
        for name in top.declared_submodules().await? {
            let is_listed = status.changes.iter().any(|it| it.path == name && it.layer != DiffLayer::Staged);
            if !is_listed && top.is_submodule_dirty(&name, 0).await.unwrap_or(true) {
                let (layer, objects) = (DiffLayer::Worktree, String::new());
                let change =
                    Change { path: name, old_path: None, layer, letter: 'M', is_submodule: true, objects };
                status.changes.push(change);
            }
        }
        Ok(status)
    }

    /// For the top of a worktree.
    pub async fn index(&self) -> Result<Vec<Tracked>, Error> {
        let listed = self.with_most_bytes(MOST_INDEX_BYTES).run(["ls-files", "--stage", "-v", "-z"]).await?;
        let tracked = |field: &[u8]| {
            let name = field.splitn(2, |byte| *byte == b'\t').nth(1)?;
            let is_overlooked = matches!(field[0], b'a'..=b'z' | b'S');
            Some(Tracked {
                path: path(name),
                is_submodule: field[1..].starts_with(b" 160000"),
                is_overlooked,
            })
        };
        Ok(listed.fields().filter_map(tracked).collect())
    }

    /// What has been begun in the worktree and not concluded, such as "a rebase".
    pub async fn operation_under_way(&self) -> Result<Option<&'static str>, Error> {
        let git_dir = path(self.run(["rev-parse", "--absolute-git-dir"]).await?.line());
        let by_file = [
            ("rebase-merge", "a rebase"),
            ("rebase-apply", "a rebase"),
            ("MERGE_HEAD", "a merge"),
            ("BISECT_LOG", "a bisection"),
            ("sequencer", "a cherry-pick or revert"),
        ];
        if let Some((_, operation)) = by_file.iter().find(|(file, _)| git_dir.join(file).exists()) {
            return Ok(Some(operation));
        }
        let picked = ["rev-list", "-n1", "--ignore-missing", "CHERRY_PICK_HEAD", "REVERT_HEAD", "--"];
        Ok(self.lines(picked).await?.first().map(|_| "a cherry-pick or revert"))
    }

    /// Without what has changed among the files of submodules. `untracked` is `no`, `normal` or `all`.
    pub async fn own_status(&self, untracked: &str) -> Result<Status, Error> {
        self.status_with(&[&format!("--untracked-files={untracked}"), "--ignore-submodules=dirty"]).await
    }

    pub(super) async fn status_with(&self, options: &[&str]) -> Result<Status, Error> {
        let printed = self.run([&["status", "--porcelain=v2", "-z", "--branch"], options].concat()).await?;
        let mut status = Status { is_cut: printed.is_cut, ..Status::default() };
        let mut fields = printed.fields();
        while let Some(field) = fields.next() {
            match field.first() {
                Some(b'#') => status.read_header(&text(field)),
                Some(b'1') => status.read_entry(field, 8, None),
                Some(b'2') => status.read_entry(field, 9, fields.next().map(path)),
                Some(b'u') => status.read_entry(field, 10, None),
                Some(b'?') => status.read_entry(field, 1, None),
                Some(b'!') => status.ignored.push(path(&field[2..])),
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
            [_, "branch.oid", commit] if commit != "(initial)" => self.head = Some(commit.to_owned()),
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
