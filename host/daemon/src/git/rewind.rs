//! Making the change from one snapshot to another in files that may have changed since. All is worked out before
//! anything is written.

use std::collections::btree_map::Entry as Place;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use hive_protocol::Error;

use super::comparison::Entry;
use super::forward::remove_empty_folders;
use super::snapshot::{LARGEST_FILE, Snapshot, is_executable};
use super::{Git, location, path, shown, text};
use crate::base::off_the_loop;

#[derive(Clone, PartialEq)]
enum Content {
    Absent,
    File {
        bytes: Vec<u8>,
        is_executable: bool,
    },
    Link(PathBuf),
    /// Too large, unreadable or no file.
    Foreign,
}

impl Content {
    fn size(&self) -> Option<usize> {
        if let Content::File { bytes, .. } = self { Some(bytes.len()) } else { None }
    }
}

struct Edit {
    found: Content,
    wanted: Content,
    /// For a file that has to be made again.
    is_private: bool,
}

/// Whose change to a file it was.
#[derive(PartialEq)]
pub enum Claim {
    Ours,
    Unclear,
    NotOurs,
}

pub struct Rewind {
    git: Git,
    edits: BTreeMap<PathBuf, Edit>,
    /// The files in which the change cannot be told from a later one, or cannot be merged with it.
    pub clashes: BTreeSet<String>,
}

impl Rewind {
    /// `git` is at the top of the worktree.
    pub fn new(git: Git) -> Rewind {
        Rewind { git, edits: BTreeMap::new(), clashes: BTreeSet::new() }
    }

    /// Comes on top of the earlier steps.
    pub async fn step(
        &mut self,
        from: &Snapshot,
        to: &Snapshot,
        claim: impl Fn(&str) -> Claim,
    ) -> Result<(), Error> {
        let git = &self.git;
        let (exact_from, exact_to) = tokio::try_join!(exact_objects(git, from), exact_objects(git, to))?;
        for difference in git.differences(&from.tree, &to.tree).await? {
            let (name, claim) = (&difference.path, claim(&shown(&difference.path)));
            if claim == Claim::NotOurs || difference.is_submodule() || !is_inside(name) {
                continue;
            }
            let edit = match self.edits.entry(name.clone()) {
                Place::Occupied(edit) => edit.into_mut(),
                Place::Vacant(place) => {
                    let (root, name) = (git.folder.clone(), name.clone());
                    let found = off_the_loop(move || read(&root, &name)).await?;
                    place.insert(Edit { wanted: found.clone(), found, is_private: false })
                }
            };
            edit.is_private |= to.private.contains(&shown(name));
            let (mut old, new) = tokio::try_join!(
                load(git, name, difference.old.as_ref(), exact_from.get(name)),
                load(git, name, difference.new.as_ref(), exact_to.get(name))
            )?;
            if exact_from.contains_key(name) && !exact_to.contains_key(name) && difference.new.is_some() {
                // What Git's filters drop is missing from `new` too, though it may have been there.
                let filtered = load(git, name, difference.old.as_ref(), None).await?;
                old = if filtered.size() < old.size() { filtered } else { old };
            }
            match merge(git, &edit.wanted, old, new).await {
                Some(merged) if claim == Claim::Ours || merged == edit.wanted => edit.wanted = merged,
                _ => _ = self.clashes.insert(shown(name)),
            }
        }
        Ok(())
    }

    /// Comes after the last step, and gives the files that would change. None of them clashes.
    pub async fn conclude(mut self) -> Result<(Rewind, Vec<PathBuf>), Error> {
        off_the_loop(move || {
            self.edits.retain(|name, edit| edit.found != edit.wanted && !self.clashes.contains(&shown(name)));
            let written = self.edits.iter().filter(|(_, edit)| edit.wanted != Content::Absent);
            let blocked: Vec<_> =
                written.map(|(name, _)| name.clone()).filter(|it| self.is_blocked(it)).collect();
            self.edits.retain(|name, _| !blocked.contains(name));
            self.clashes.extend(blocked.iter().map(|it| shown(it)));
            let files = self.edits.keys().cloned().collect();
            (self, files)
        })
        .await
    }

    /// Whether a file that stays is where its folder would be, or in a folder where it would be.
    fn is_blocked(&self, name: &Path) -> bool {
        let stays = |name: &Path| self.edits.get(name).is_none_or(|edit| edit.wanted != Content::Absent);
        let whole = self.git.folder.join(name);
        let mut beneath = ignore::WalkBuilder::new(&whole).standard_filters(false).build().skip(1);
        let holds_a_file = whole.symlink_metadata().is_ok_and(|it| it.is_dir())
            && beneath.any(|found| {
                found.ok().is_none_or(|it| {
                    it.file_type().is_none_or(|kind| !kind.is_dir())
                        && it.path().strip_prefix(&self.git.folder).is_ok_and(stays)
                })
            });
        match file_above(&self.git.folder, name) {
            Some(file) => stays(file),
            None => holds_a_file,
        }
    }

    /// Each file is replaced whole. If this is cut short, the same steps do the rest.
    pub async fn write(self) -> Result<(), Error> {
        off_the_loop(move || {
            let root = &self.git.folder;
            let fail = |name: &Path, why: &dyn std::fmt::Display| {
                self.git.failure(format!("{}: {why}", shown(name)))
            };
            if let Some((name, _)) = self.edits.iter().find(|(name, edit)| read(root, name) != edit.found) {
                return Err(fail(name, &"it changed just now, so nothing was written"));
            }
            let (removed, written): (Vec<_>, Vec<_>) =
                self.edits.iter().partition(|(_, it)| it.wanted == Content::Absent);
            for (name, edit) in removed.into_iter().chain(written) {
                write(root, name, edit).map_err(|error| fail(name, &error))?;
            }
            Ok(())
        })
        .await?
    }
}

/// Objects lie where a confined agent can write, so a tree may name any path.
fn is_inside(name: &Path) -> bool {
    name.components().all(|part| matches!(part, Component::Normal(it) if !it.eq_ignore_ascii_case(".git")))
}

async fn exact_objects(git: &Git, snapshot: &Snapshot) -> Result<BTreeMap<PathBuf, String>, Error> {
    let listed = git.run(["ls-tree", "-r", "-z", &snapshot.exact]).await?;
    let entry = |field: &[u8]| {
        let mut halves = field.splitn(2, |byte| *byte == b'\t');
        let object = text(halves.next()?.rsplit(|byte| *byte == b' ').next()?);
        Some((path(halves.next()?), object))
    };
    Ok(listed.fields().filter_map(entry).collect())
}

/// As it was on the disk. One that was committed is as a checkout makes it.
async fn load(
    git: &Git,
    name: &Path,
    entry: Option<&Entry>,
    exact: Option<&String>,
) -> Result<Content, Error> {
    let Some(Entry { mode, object }) = entry else { return Ok(Content::Absent) };
    let is_link = mode == "120000";
    let args: Vec<OsString> = match exact.or(is_link.then_some(object)) {
        Some(object) => vec!["cat-file".into(), "blob".into(), object.into()],
        None => {
            let named = OsString::from_iter([OsStr::new("--path="), name.as_os_str()]);
            vec!["cat-file".into(), "--filters".into(), named, object.into()]
        }
    };
    let printed = git.with_most_bytes(LARGEST_FILE as usize).run(args).await?;
    Ok(match printed.bytes {
        _ if printed.is_cut => Content::Foreign,
        bytes if is_link => Content::Link(OsString::from_vec(bytes).into()),
        bytes => Content::File { bytes, is_executable: mode == "100755" },
    })
}

/// What becomes of `current` by the change from `old` to `new`. None if that cannot be said.
async fn merge(git: &Git, current: &Content, old: Content, new: Content) -> Option<Content> {
    use Content::{File, Foreign};
    match (current, old, new) {
        (Foreign, ..) | (_, Foreign, _) | (.., Foreign) => None,
        (_, old, new) if *current == old || *current == new => Some(new),
        (
            File { bytes, is_executable },
            File { bytes: old, is_executable: was },
            File { bytes: new, is_executable: will },
        ) => {
            let [old, new] = with_line_ends_of(bytes, [old, new]);
            let bytes = match () {
                () if *bytes == old => new,
                () if old == new => bytes.clone(),
                () => merge_lines(git, [bytes, &old, &new]).await?,
            };
            Some(File { bytes, is_executable: if *is_executable == was { will } else { *is_executable } })
        }
        _ => None,
    }
}

/// Git may have stored a file whose every line ends in CRLF with LF.
fn with_line_ends_of(current: &[u8], versions: [Vec<u8>; 2]) -> [Vec<u8>; 2] {
    let mut ended =
        current.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n")).peekable();
    let is_dos = ended.peek().is_some() && ended.all(|line| line.ends_with(b"\r\n"));
    match is_dos && versions.iter().all(|it| !it.contains(&b'\r')) {
        true => versions.map(|it| Vec::from_iter(it.split(|byte| *byte == b'\n')).join(&b"\r\n"[..])),
        false => versions,
    }
}

async fn merge_lines(git: &Git, versions: [&[u8]; 3]) -> Option<Vec<u8>> {
    let folder = tempfile::tempdir().ok()?;
    let files = ["current", "old", "new"].map(|name| folder.path().join(name));
    for (file, bytes) in files.iter().zip(versions) {
        tokio::fs::write(file, bytes).await.ok()?;
    }
    let args = ["merge-file", "--stdout", "--quiet"].map(PathBuf::from).into_iter().chain(files);
    git.run(args).await.ok().filter(|printed| !printed.is_cut).map(|printed| printed.bytes)
}

/// What stands in the place of one of its folders, such as a link that would lead out of the worktree.
fn file_above<'a>(root: &Path, name: &'a Path) -> Option<&'a Path> {
    let folders = name.ancestors().skip(1).filter(|it| it.parent().is_some());
    folders.filter(|it| root.join(it).symlink_metadata().is_ok_and(|it| !it.is_dir())).last()
}

fn read(root: &Path, name: &Path) -> Content {
    let file = root.join(name);
    let Some(facts) = file.symlink_metadata().ok().filter(|_| file_above(root, name).is_none()) else {
        return Content::Absent;
    };
    let content = match facts.file_type() {
        kind if kind.is_dir() => Some(Content::Absent),
        kind if kind.is_symlink() => fs::read_link(file).ok().map(Content::Link),
        kind if kind.is_file() && facts.len() <= LARGEST_FILE => {
            location::read(&file).map(|bytes| Content::File { bytes, is_executable: is_executable(&facts) })
        }
        _ => None,
    };
    content.unwrap_or(Content::Foreign)
}

fn write(root: &Path, name: &Path, Edit { wanted: content, is_private, .. }: &Edit) -> io::Result<()> {
    let file = root.join(name);
    if *content == Content::Absent {
        return fs::remove_file(file).map(|()| remove_empty_folders(root, name));
    }
    let (folder, earlier) = (file.parent().unwrap_or(root), file.symlink_metadata().ok());
    fs::create_dir_all(folder)?;
    if earlier.as_ref().is_some_and(fs::Metadata::is_dir) {
        fs::remove_dir(&file)?;
    }
    let mut drafts = tempfile::Builder::new();
    match content {
        Content::File { bytes, is_executable: runs } => {
            let usual = if *runs { 0o777 } else { 0o666 } & if *is_private { 0o700 } else { 0o777 };
            let usual = fs::Permissions::from_mode(usual);
            let mut draft = drafts.permissions(usual).tempfile_in(folder)?;
            if let Some(mode) = earlier.filter(fs::Metadata::is_file).map(|it| it.permissions().mode()) {
                let mode = if *runs { mode | (mode & 0o444) >> 2 } else { mode & !0o111 };
                draft.as_file().set_permissions(fs::Permissions::from_mode(mode))?;
            }
            draft.write_all(bytes)?;
            draft.persist(file).map(drop)?;
        }
        Content::Link(target) => drafts.make_in(folder, |draft| symlink(target, draft))?.persist(file)?,
        Content::Absent | Content::Foreign => {}
    }
    Ok(())
}
