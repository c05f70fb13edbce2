//! A worktree's files as a Git tree, made without its index, its head or its hooks.
//!
//! One `git status` says what differs from the last commit. Only that is read, and laid over the commit's tree.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use hive_core::Millis;
use hive_protocol::Error;
use serde::{Deserialize, Serialize};

use super::status::Change;
use super::unsaved::{Made, is_in_cache};
use super::{Git, shown, text};
use crate::base::{now, off_the_loop, random};

/// Limit on Git: bytes of a file in a checkpoint. A larger one is left out, and named.
pub const LARGEST_FILE: u64 = 10 << 20;
/// Limit on Git: files of a checkpoint that differ from the last commit. With more the turn has no
/// checkpoint, and says why.
const MOST_FILES: usize = 20_000;
/// Limit on Git: bytes of those files together. With more the turn has no checkpoint.
const MOST_BYTES: u64 = 1 << 30;
const REFS: &str = "refs/hive/checkpoints/";
/// `fast-import` builds on a branch. This one is never written.
const SCRATCH: &str = "refs/hive/scratch";
/// A file can go between being listed and being read.
const TRIES: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub head: Option<String>,
    /// As a commit would have it.
    pub tree: String,
    /// The files that differ from `head`, byte for byte. Git's filters and its conversion of line ends lose some.
    pub exact: String,
    /// Large files, nested repositories and what cannot be read.
    pub skipped: BTreeSet<String>,
    /// Those of `exact` that only their owner may read, which a tree cannot say.
    pub private: BTreeSet<String>,
}

pub struct Taken {
    pub snapshot: Snapshot,
    /// The tree on top of the head, for trying a merge. Nothing keeps it.
    pub commit: String,
    pub ignored: Vec<String>,
}

#[derive(Clone, Default)]
pub enum Reach {
    #[default]
    All,
    /// Without what the setup command made, as a landing would commit it.
    Work,
    /// With these files, even if they are ignored.
    Also(Vec<PathBuf>),
}

/// What is to be laid over the head's tree.
#[derive(Default)]
struct Overlay {
    gone: Vec<PathBuf>,
    /// With their modes.
    files: Vec<(PathBuf, &'static str)>,
    /// With their targets.
    links: Vec<(PathBuf, PathBuf)>,
    skipped: BTreeSet<String>,
    private: BTreeSet<String>,
    bytes: u64,
}

/// For the top of a worktree.
impl Git {
    pub async fn snapshot(&self, reach: Reach) -> Result<Taken, Error> {
        for _ in 1..TRIES {
            match self.try_snapshot(reach.clone()).await {
                Err(error) if error.message.contains("No such file") => {}
                ended => return ended,
            }
        }
        self.try_snapshot(reach).await
    }

    async fn try_snapshot(&self, reach: Reach) -> Result<Taken, Error> {
        let options = [
            "--untracked-files=all",
            "--ignored=matching",
            "--ignore-submodules=all",
            "--no-renames",
            "--no-ahead-behind",
        ];
        let (status, root) = (self.status_with(&options).await?, self.folder.clone());
        let overlay = off_the_loop(move || Overlay::of(&root, status.changes, reach)).await?;
        if status.is_cut || overlay.files.len() > MOST_FILES || overlay.bytes > MOST_BYTES {
            return Err(self.failure(format!(
                "over {MOST_FILES} files or {} GiB differ from the last commit; ignore or commit them",
                MOST_BYTES >> 30
            )));
        }
        let (filtered, exact) =
            tokio::try_join!(self.store(&overlay, "--filters"), self.store(&overlay, "--no-filters"))?;
        let mut script = overlay.as_commit(1, status.head.as_deref(), &filtered);
        script.extend(overlay.as_commit(2, None, &exact));
        script.extend(format!("get-mark :1\nls :1 \"\"\nls :2 \"\"\nreset {SCRATCH}\n").bytes());
        let printed = text(&self.feed(&["fast-import", "--quiet"], &script).await?.bytes);
        let [commit, _, "tree", tree, _, "tree", exact] = printed.split_whitespace().collect::<Vec<_>>()[..]
        else {
            return Err(self.failure(format!("git fast-import printed {printed:?}")));
        };
        let (tree, exact, commit) = (tree.to_owned(), exact.to_owned(), commit.to_owned());
        let snapshot =
            Snapshot { head: status.head, tree, exact, skipped: overlay.skipped, private: overlay.private };
        Ok(Taken { snapshot, commit, ignored: status.ignored.iter().map(|it| shown(it)).collect() })
    }

    pub async fn empty_tree(&self) -> Result<String, Error> {
        self.word(["hash-object", "-t", "tree", "/dev/null"]).await
    }

    /// A worktree that has nothing but this commit.
    pub async fn as_committed(&self, commit: &str) -> Result<Snapshot, Error> {
        let (tree, exact) = tokio::try_join!(self.tree_of(commit), self.empty_tree())?;
        let (skipped, private) = Default::default();
        Ok(Snapshot { head: Some(commit.to_owned()), tree, exact, skipped, private })
    }

    /// Gives the object of each file.
    async fn store(&self, overlay: &Overlay, filters: &str) -> Result<Vec<String>, Error> {
        if overlay.files.is_empty() {
            return Ok(Vec::new());
        }
        let names: Vec<u8> = overlay.files.iter().flat_map(|(name, _)| line("", name)).collect();
        let args = ["-c", "core.safecrlf=false", "hash-object", "-w", "--stdin-paths", filters];
        Ok(text(&self.feed(&args, &names).await?.bytes).lines().map(str::to_owned).collect())
    }

    /// Keeps it from `git gc`, under the name that this gives.
    pub async fn keep(&self, Snapshot { tree, exact, .. }: &Snapshot) -> Result<String, Error> {
        let name = format!("{REFS}{}-{:.8}", now().0, random::hex());
        let orders = format!("create {name} {tree}\ncreate {name}-exact {exact}\n");
        self.feed(&["update-ref", "--stdin"], orders.as_bytes()).await.map(|_| name)
    }

    pub async fn release(&self, name: &str) -> Result<(), Error> {
        self.delete_refs([name.to_owned(), format!("{name}-exact")]).await
    }

    /// Those of every worktree and session, since their names hold their age.
    pub async fn release_older(&self, than: Millis) -> Result<(), Error> {
        let is_old = |name: &String| {
            let made = name.strip_prefix(REFS).and_then(|it| it.split('-').next()?.parse().ok());
            made.is_some_and(|made| Millis(made) < than)
        };
        let all = self.lines(["for-each-ref", "--format=%(refname)", REFS]).await?;
        self.delete_refs(all.into_iter().filter(is_old)).await
    }

    async fn delete_refs(&self, names: impl IntoIterator<Item = String>) -> Result<(), Error> {
        let orders: String = names.into_iter().map(|name| format!("delete {name}\n")).collect();
        // A confined agent can write references, and could make one of these lead to a branch.
        self.feed(&["update-ref", "--no-deref", "--stdin"], orders.as_bytes()).await.map(drop)
    }
}

impl Overlay {
    fn of(root: &Path, changes: Vec<Change>, reach: Reach) -> Overlay {
        let made = matches!(reach, Reach::Work).then(|| Made::load(root));
        let counts = |it: &Change| {
            !is_in_cache(root, it) && !made.as_ref().is_some_and(|made| made.accounts_for(root, it))
        };
        // A status goes from the index outwards, so its last word on a path is about the file.
        let mut paths: BTreeMap<_, _> =
            changes.into_iter().filter(counts).map(|it| (it.path, it.letter != 'D')).collect();
        if let Reach::Also(more) = reach {
            paths.extend(more.into_iter().map(|name| (name, true)));
        }
        let mut overlay = Overlay::default();
        for (name, may_exist) in paths {
            let file = root.join(&name);
            match file.symlink_metadata().ok().filter(|_| may_exist) {
                Some(facts) if facts.is_symlink() => {
                    overlay.links.extend(fs::read_link(file).map(|to| (name, to)))
                }
                Some(facts)
                    if facts.is_file() && facts.len() <= LARGEST_FILE && fs::File::open(&file).is_ok() =>
                {
                    overlay.bytes += facts.len();
                    overlay.private.extend((facts.permissions().mode() & 0o077 == 0).then(|| shown(&name)));
                    overlay.files.push((name, if is_executable(&facts) { "100755" } else { "100644" }));
                }
                Some(facts) if facts.is_file() || file.join(".git").exists() => {
                    _ = overlay.skipped.insert(shown(&name))
                }
                _ => overlay.gone.push(name),
            }
        }
        overlay
    }

    /// In the language of `git fast-import`.
    fn as_commit(&self, mark: u8, parent: Option<&str>, objects: &[String]) -> Vec<u8> {
        let from = parent.map(|parent| format!("from {parent}\n")).unwrap_or_default();
        let mut script = format!(
            "reset {SCRATCH}\ncommit {SCRATCH}\nmark :{mark}\ncommitter hive <> 0 +0000\ndata 0\n{from}"
        )
        .into_bytes();
        script.extend(self.gone.iter().flat_map(|name| line("D ", name)));
        for ((name, mode), object) in self.files.iter().zip(objects) {
            script.extend(line(&format!("M {mode} {object} "), name));
        }
        for (name, target) in &self.links {
            let target = target.as_os_str().as_bytes();
            script.extend(line("M 120000 inline ", name));
            script.extend(format!("data {}\n", target.len()).as_bytes().iter().chain(target).chain(b"\n"));
        }
        script.push(b'\n');
        script
    }
}

pub(super) fn is_executable(file: &fs::Metadata) -> bool {
    file.permissions().mode() & 0o100 != 0
}

/// `start`, and then the path in Git's quotes.
fn line(start: &str, name: &Path) -> Vec<u8> {
    let escaped = name.as_os_str().as_bytes().iter().flat_map(|byte| match byte {
        b'"' | b'\\' | ..b' ' => format!("\\{byte:03o}").into_bytes(),
        plain => vec![*plain],
    });
    start.bytes().chain(*b"\"").chain(escaped).chain(*b"\"\n").collect()
}
