//! Reviewing a worktree's changes: its diff, read afresh for each request, and the notes on it.

mod anchor;
pub mod methods;
pub mod notes;
mod patch;

use std::collections::HashMap;
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use hive_protocol::methods::{DiffFile, DiffLayer, DiffStatus};
use hive_protocol::{Code, Error, PaneId};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub use self::patch::Patch;
use crate::base::{Environment, invalid, off_the_loop};
use crate::fleet::Fleet;
use crate::git::comparison::Difference;
use crate::git::status::Change;
use crate::git::{Git, path, shown, text};
use crate::pane::turns::Comparison;

/// Limit on Git: changed files. The rest are left out.
///
/// More could not be in one reply anyway.
const MOST_FILES: usize = 5000;
/// Once this much of the untracked files has been read, the rest are listed without counts.
const MOST_COUNTED_BYTES: usize = 64 << 20;

/// With any less than `dirty` ignored, Git would enter submodules and run what their config names.
const DIFF: [&str; 5] =
    ["diff", "--no-ext-diff", "--no-textconv", "--find-renames", "--ignore-submodules=dirty"];

pub struct Review {
    git: Git,
    /// None for what a workspace has not committed.
    subject: Option<(Subject, [String; 2])>,
    pub changes: Vec<Change>,
    pub is_cut: bool,
}

/// A pane's work, or one turn of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Subject {
    pub pane: PaneId,
    pub turn: Option<u32>,
}

#[derive(Clone, Copy)]
enum Size {
    Lines { added: u64, deleted: u64 },
    Binary,
}

impl Review {
    pub async fn of(folder: impl Into<PathBuf>, env: Environment) -> Result<Review, Error> {
        let git = Git::in_folder(folder, Code::DiffError, env).at_root().await?;
        let status = git.status().await?;
        Ok(Review { git, subject: None, changes: status.changes, is_cut: status.is_cut })
    }

    pub async fn of_pane(fleet: &Fleet, subject: Subject) -> Result<Review, Error> {
        let Comparison { git, from, to, .. } =
            fleet.find(&subject.pane.into())?.comparison(subject.turn).await?;
        let change = |it: Difference| Change {
            is_submodule: it.is_submodule(),
            objects: format!("{:?} {:?}", it.old, it.new),
            layer: DiffLayer::Work,
            letter: it.letter,
            path: it.path,
            old_path: it.old_path,
        };
        let changes = git.differences_with_renames(&from, &to).await?.into_iter().map(change).collect();
        Ok(Review { git, subject: Some((subject, [from, to])), changes, is_cut: false })
    }

    fn subject(&self) -> Option<Subject> {
        self.subject.as_ref().map(|(subject, _)| *subject)
    }

    fn arguments(&self, layer: DiffLayer, options: &[&str], paths: Vec<OsString>) -> Vec<OsString> {
        let against: &[&str] = match (&self.subject, layer) {
            (Some((_, [from, to])), _) => &[from, to],
            (None, DiffLayer::Staged) => &["--cached"],
            (None, DiffLayer::Conflict) => &["HEAD"],
            (None, _) => &[],
        };
        [&DIFF, options, against, &["--"]].concat().into_iter().map(OsString::from).chain(paths).collect()
    }

    pub fn root(&self) -> String {
        shown(&self.git.folder)
    }

    /// A path as the diff names it, from one that may be absolute or begin with `./`.
    pub fn relative<'a>(&self, wanted: &'a str) -> &'a str {
        let inside = Path::new(wanted).strip_prefix(&self.git.folder).ok().and_then(Path::to_str);
        inside.unwrap_or(wanted).trim_start_matches("./")
    }

    pub fn find(&self, wanted: &str, layer: Option<DiffLayer>) -> Result<&Change, Error> {
        let wanted = self.relative(wanted);
        let mut found = self
            .changes
            .iter()
            .filter(|it| layer.is_none_or(|layer| it.layer == layer) && shown(&it.path) == wanted);
        let name = &wanted[..wanted.floor_char_boundary(4096)];
        match (found.next(), found.next()) {
            (Some(only), None) => Ok(only),
            (None, _) => Err(Code::NotFound.error(format!("{name:?} is not in the diff"))),
            _ => Err(invalid(format!("{name:?} is in several layers; give `layer`"))),
        }
    }

    /// Describes the first of these changes, with no count of notes.
    pub async fn files(&self, mut changes: Vec<Change>) -> Result<Vec<DiffFile>, Error> {
        changes.truncate(MOST_FILES);
        let mut sizes = HashMap::new();
        for layer in [DiffLayer::Staged, DiffLayer::Worktree, DiffLayer::Conflict, DiffLayer::Work] {
            match changes.iter().filter(|it| it.layer == layer).collect::<Vec<_>>()[..] {
                [] => {}
                [only] => sizes.extend(self.sizes(layer, pathspecs(only)).await?),
                _ => sizes.extend(self.sizes(layer, Vec::new()).await?),
            }
        }
        let root = self.git.folder.clone();
        off_the_loop(move || {
            let mut counted = 0;
            let describe = |change: &Change| {
                let size = match change.layer {
                    DiffLayer::Untracked if counted < MOST_COUNTED_BYTES => {
                        let content = patch::content(&root.join(&change.path)).unwrap_or_default();
                        counted += content.len();
                        Size::of_new(&content)
                    }
                    layer => sizes.get(&(layer, change.path.clone())).copied(),
                };
                describe(&root, change, size)
            };
            changes.iter().map(describe).collect()
        })
        .await
    }

    pub async fn patch(&self, change: &Change) -> Result<Patch, Error> {
        if change.layer == DiffLayer::Untracked {
            let file = self.git.folder.join(&change.path);
            let patch = off_the_loop(move || patch::content(&file).map(|it| Patch::of_new(&it))).await?;
            return patch.map_err(|error| self.git.failure(format!("{:?}: {error}", change.path)));
        }
        let options = ["--no-color", "--unified=3", "--inter-hunk-context=0", "--submodule=short"];
        let args = self.arguments(change.layer, &options, pathspecs(change));
        let printed = self.git.with_most_bytes(patch::MOST_BYTES).run(args).await?;
        off_the_loop(move || Patch::parse(&printed)).await
    }

    async fn sizes(
        &self,
        layer: DiffLayer,
        paths: Vec<OsString>,
    ) -> Result<HashMap<(DiffLayer, PathBuf), Size>, Error> {
        let printed = self.git.run(self.arguments(layer, &["--numstat", "-z"], paths)).await?;
        let (mut fields, mut sizes) = (printed.fields(), HashMap::new());
        while let Some(field) = fields.next() {
            let [added, deleted, name] = field.splitn(3, |byte| *byte == b'\t').collect::<Vec<_>>()[..]
            else {
                continue;
            };
            // A rename has its two names in fields of their own.
            let name = if name.is_empty() { fields.nth(1).unwrap_or_default() } else { name };
            let size = match (text(added).parse(), text(deleted).parse()) {
                (Ok(added), Ok(deleted)) => Size::Lines { added, deleted },
                _ => Size::Binary,
            };
            sizes.insert((layer, path(name)), size);
        }
        Ok(sizes)
    }
}

impl Size {
    fn of_new(content: &[u8]) -> Option<Size> {
        let added = patch::lines(content).count() as u64;
        let lines = (content.len() <= patch::MOST_BYTES).then_some(Size::Lines { added, deleted: 0 });
        if patch::is_binary(content) { Some(Size::Binary) } else { lines }
    }
}

fn pathspecs(change: &Change) -> Vec<OsString> {
    let spec = |magic: &str, path: &Path, end: &str| {
        [magic.as_ref(), path.as_os_str(), end.as_ref()].into_iter().collect()
    };
    let mut specs: Vec<_> =
        change.old_path.iter().chain([&change.path]).map(|it| spec(":(literal)", it, "")).collect();
    // A file that took a folder's place, or left it to one, shares its name with the folder's files.
    if matches!(change.letter, 'A' | 'D') && !change.is_submodule {
        specs.push(spec(":(exclude,literal)", &change.path, "/"));
    }
    specs
}

fn describe(root: &Path, change: &Change, size: Option<Size>) -> DiffFile {
    let on_disk = root
        .join(&change.path)
        .symlink_metadata()
        .ok()
        .filter(|_| !matches!(change.layer, DiffLayer::Staged | DiffLayer::Work));
    let stamp = on_disk.map(|it| (it.len(), it.ino(), it.ctime(), it.ctime_nsec()));
    let (additions, deletions) = match size {
        Some(Size::Lines { added, deleted }) => (Some(added), Some(deleted)),
        _ => (None, None),
    };
    DiffFile {
        path: shown(&change.path),
        old_path: change.old_path.as_deref().map(shown),
        layer: change.layer,
        status: match change.letter {
            'A' => DiffStatus::Added,
            'C' => DiffStatus::Copied,
            'D' => DiffStatus::Deleted,
            'R' => DiffStatus::Renamed,
            'T' => DiffStatus::TypeChanged,
            'U' => DiffStatus::Conflict,
            '?' => DiffStatus::Untracked,
            _ => DiffStatus::Modified,
        },
        additions,
        deletions,
        binary: matches!(size, Some(Size::Binary)),
        notes: 0,
        viewed: false,
        fingerprint: format!("{:016x}", digest(&format!("{:?} {} {stamp:?}", change.path, change.objects))),
    }
}

/// Stable across releases, since notes store it.
fn digest(text: &str) -> u64 {
    Sha256::digest(text).iter().take(8).fold(0, |sum, byte| sum << 8 | u64::from(*byte))
}
