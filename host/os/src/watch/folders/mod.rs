//! Notices from a system that tells only that something happened to an open descriptor. Each watched folder is
//! held open with the files in it that matter, and a new listing tells which of its names came or went.

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::{DirEntryExt, MetadataExt};
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;

use super::{Interest, Notice, exhausted};

pub trait Opener {
    /// From then on, what happens to it is brought to [`Folders::look_at`].
    fn open(&self, path: &Path, flags: OFlags) -> io::Result<File>;
}

pub struct Folders<O> {
    /// What is yet to be told.
    pub notices: Vec<Notice>,
    opener: O,
    interest: Interest,
    matters: Box<dyn Fn(&Path) -> bool + Send>,
    folders: HashMap<PathBuf, Folder>,
    open: HashMap<RawFd, Open>,
}

struct Folder {
    descriptor: RawFd,
    names: BTreeMap<OsString, Named>,
    files: HashMap<OsString, RawFd>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Named {
    inode: u64,
    is_file: bool,
}

struct Open {
    file: File,
    path: PathBuf,
    seen: Metadata,
}

impl<O: Opener> Folders<O> {
    pub fn new(opener: O, interest: Interest, matters: impl Fn(&Path) -> bool + Send + 'static) -> Self {
        let (folders, open) = Default::default();
        Folders { notices: Vec::new(), opener, interest, matters: Box::new(matters), folders, open }
    }

    pub fn watch(&mut self, path: &Path) -> io::Result<()> {
        self.drop_if_replaced(path);
        if !self.folders.contains_key(path) {
            // Opened before it is listed, so that nothing appears unseen in between.
            let descriptor = self.hold(path, OFlags::DIRECTORY)?;
            let names = list(path).inspect_err(|_| drop(self.open.remove(&descriptor))).map_err(failure)?;
            self.folders.insert(path.to_owned(), Folder { descriptor, names, files: HashMap::new() });
        }
        let names: Vec<_> = self.folders[path].names.keys().cloned().collect();
        names.iter().try_for_each(|name| self.follow(path, name))
    }

    pub fn unwatch(&mut self, path: &Path) {
        if let Some(folder) = self.folders.remove(path) {
            for descriptor in folder.files.into_values().chain([folder.descriptor]) {
                self.open.remove(&descriptor);
            }
        }
    }

    /// The number may since have gone to another file, which costs at most a needless notice.
    pub fn look_at(&mut self, descriptor: RawFd, was_written: bool) {
        let Some(open) = self.open.get_mut(&descriptor) else { return };
        let path = open.path.clone();
        if open.seen.is_dir() {
            self.drop_if_replaced(&path);
            return self.list_again(&path);
        }
        let Ok(now) = open.file.metadata() else { return self.notices.push(Notice::Lost) };
        let before = std::mem::replace(&mut open.seen, now.clone());
        // A mere read can change an attribute too, the time of access.
        let contents = |it: &Metadata| (it.len(), it.mtime(), it.mtime_nsec());
        let metadata = |it: &Metadata| (it.mode(), it.uid(), it.gid());
        let counts_metadata = matches!(self.interest, Interest::ContentsAndMetadata);
        if was_written
            || contents(&before) != contents(&now)
            || (counts_metadata && metadata(&before) != metadata(&now))
        {
            self.notices.push(Notice::Changed { paths: vec![path], is_file: true });
        }
    }

    fn drop_if_replaced(&mut self, path: &Path) {
        let Some(folder) = self.folders.get(path) else { return };
        let held = &self.open[&folder.descriptor].seen;
        if !fs::metadata(path).is_ok_and(|found| (found.dev(), found.ino()) == (held.dev(), held.ino())) {
            self.unwatch(path);
            self.notices.push(Notice::Changed { paths: vec![path.to_owned()], is_file: false });
        }
    }

    fn list_again(&mut self, path: &Path) {
        let Some(folder) = self.folders.get_mut(path) else { return };
        let Ok(names) = list(path) else { return self.notices.push(Notice::Lost) };
        let before = std::mem::replace(&mut folder.names, names);
        let mut changed = BTreeMap::new();
        for (these, others) in [(&before, &folder.names), (&folder.names, &before)] {
            for (name, named) in these.iter().filter(|(name, named)| others.get(*name) != Some(named)) {
                *changed.entry(name.clone()).or_insert(true) &= named.is_file;
            }
        }
        for descriptor in changed.keys().filter_map(|name| folder.files.remove(name)) {
            self.open.remove(&descriptor);
        }
        for (name, is_file) in changed {
            // Followed before it is told, so that a write comes either before the reader's look or with a notice.
            let notice = match self.follow(path, &name) {
                Ok(()) => Notice::Changed { paths: vec![path.join(name)], is_file },
                Err(_) => Notice::Lost,
            };
            self.notices.push(notice);
        }
    }

    /// Holds a file open for as long as it matters.
    fn follow(&mut self, path: &Path, name: &OsStr) -> io::Result<()> {
        let (file, folder) = (path.join(name), &self.folders[path]);
        let matters = folder.names.get(name).is_some_and(|it| it.is_file) && (self.matters)(&file);
        let held = match (folder.files.get(name).copied(), matters) {
            (Some(descriptor), false) => self.open.remove(&descriptor).and(None),
            (None, true) => match self.hold(&file, OFlags::NOFOLLOW) {
                Err(error) if error.kind() == ErrorKind::QuotaExceeded => return Err(error),
                // One that is gone, or that cannot be read, has nothing to tell.
                held => held.ok(),
            },
            (held, _) => held,
        };
        if let Some(folder) = self.folders.get_mut(path) {
            match held {
                Some(descriptor) => folder.files.insert(name.to_owned(), descriptor),
                None => folder.files.remove(name),
            };
        }
        Ok(())
    }

    fn hold(&mut self, path: &Path, flags: OFlags) -> io::Result<RawFd> {
        // A pipe may have taken the name since it was listed.
        let file = self.opener.open(path, flags | OFlags::NONBLOCK | OFlags::CLOEXEC).map_err(failure)?;
        let (descriptor, seen) = (file.as_raw_fd(), file.metadata()?);
        self.open.insert(descriptor, Open { file, path: path.to_owned(), seen });
        Ok(descriptor)
    }
}

fn list(folder: &Path) -> io::Result<BTreeMap<OsString, Named>> {
    let named = |entry: fs::DirEntry| {
        let is_file = entry.file_type().is_ok_and(|kind| kind.is_file());
        (entry.file_name(), Named { inode: entry.ino(), is_file })
    };
    fs::read_dir(folder)?.map(|entry| entry.map(named)).collect()
}

fn failure(error: io::Error) -> io::Error {
    match error.raw_os_error() {
        Some(libc::EMFILE | libc::ENFILE) => exhausted(),
        Some(libc::ENOTDIR) => ErrorKind::NotFound.into(),
        _ => error,
    }
}

#[cfg(test)]
mod tests;
