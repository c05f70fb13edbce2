//! Holding names in a writable area. A mount holds one, until someone outside replaces or removes the file.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rustix::fs::inotify::{self, WatchFlags};

use super::failed_at;
use super::mounts::{self, Tree};
use crate::confine::holds::{self, Hold};
use crate::confine::{Policy, STAND_IN_MARK, is_stand_in};

pub struct Guards<'a> {
    /// A folder comes before what is in it.
    holds: BTreeMap<PathBuf, Hold<'a>>,
    /// What has been held. Each run that relies on a stand-in has a shared lock on it.
    held: Mutex<BTreeMap<PathBuf, Option<File>>>,
}

impl<'a> Guards<'a> {
    pub fn new(policy: &'a Policy) -> Guards<'a> {
        Guards { holds: holds::of(policy), held: Mutex::default() }
    }

    /// Holds each name that is not held, and has `changes` tell when one may have come loose. A missing one is
    /// taken only with `may_stand_in`. Returns whether any was left missing.
    pub fn enforce(&self, changes: &impl AsFd, may_stand_in: bool) -> io::Result<bool> {
        let mut is_any_missing = false;
        for (path, hold) in &self.holds {
            if !may_stand_in && fs::symlink_metadata(path).is_err() {
                is_any_missing = true;
                continue;
            }
            match self.hold(path, *hold, changes, may_stand_in) {
                // Where the user cannot make it, the program cannot either.
                Err(error)
                    if matches!(error.kind(), ErrorKind::NotADirectory | ErrorKind::ReadOnlyFilesystem) => {}
                Err(error) if error.kind() == ErrorKind::PermissionDenied && is_foreign(path) => {}
                // It was removed this moment, which `changes` will tell.
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                held => held.map_err(failed_at(path))?,
            }
        }
        Ok(is_any_missing)
    }

    fn hold(&self, path: &Path, hold: Hold<'_>, changes: &impl AsFd, may_stand_in: bool) -> io::Result<()> {
        let events = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE | WatchFlags::MASK_ADD;
        inotify::add_watch(changes, path.parent().unwrap_or(path), events)?;
        if mounts::is_mount_point(path).unwrap_or(false) && self.has_been_held(path) {
            return Ok(());
        }
        let text = if let Hold::ReadOnly(text) = hold { text } else { None };
        match may_stand_in.then(|| make_stand_in(path, text)) {
            Some(Err(error)) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
        let lock = is_stand_in(path).then(|| File::open(path)).transpose()?;
        lock.iter().try_for_each(File::lock_shared)?;
        let tree = Tree::copy(path)?;
        if matches!(hold, Hold::Pinned) { tree } else { tree.read_only()? }.attach(path)?;
        self.held.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned(), lock);
        Ok(())
    }

    /// A mount that was there before may be a writable one.
    fn has_been_held(&self, path: &Path) -> bool {
        self.held.lock().unwrap_or_else(PoisonError::into_inner).contains_key(path)
    }

    /// Removes those that no other run relies on, unless someone has put something in them. Needs the real view.
    pub fn remove_stand_ins(self) {
        let held = self.held.into_inner().unwrap_or_else(PoisonError::into_inner);
        for (path, file) in held.into_iter().rev().filter_map(|(path, lock)| Some((path, lock?))) {
            if is_stand_in(&path) && file.unlock().is_ok() && file.try_lock().is_ok() {
                let removed = match self.holds[&path] {
                    Hold::ReadOnly(Some(text)) if fs::read(&path).is_ok_and(|it| it == text.as_bytes()) => {
                        fs::remove_file(&path)
                    }
                    _ => fs::remove_dir(&path),
                };
                if let (Err(_), Ok(found)) = (removed, file.metadata()) {
                    // It has become the user's own.
                    let _ = file.set_permissions(Permissions::from_mode(found.mode() & !STAND_IN_MARK));
                }
            }
        }
    }
}

/// The owner of a folder could give itself the right to write there.
fn is_foreign(path: &Path) -> bool {
    let folder = path.ancestors().skip(1).find_map(|above| fs::metadata(above).ok());
    folder.is_some_and(|found| found.uid() != rustix::process::geteuid().as_raw())
}

fn make_stand_in(path: &Path, text: Option<&str>) -> io::Result<()> {
    match text {
        Some(text) => {
            let mut file =
                File::options().write(true).create_new(true).mode(STAND_IN_MARK | 0o666).open(path)?;
            file.write_all(text.as_bytes())
        }
        None => DirBuilder::new().mode(STAND_IN_MARK | 0o777).create(path),
    }
}
