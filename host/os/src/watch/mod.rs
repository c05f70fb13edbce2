//! Hearing of changes in folders, without polling. Reading a file is no change.

#[cfg(any(target_os = "macos", test))]
mod folders;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;

use std::io;
use std::path::{Path, PathBuf};

#[cfg(target_os = "linux")]
use linux as system;
#[cfg(target_os = "macos")]
use macos as system;

/// Which changes are told, beside names that come and go.
#[derive(Clone, Copy, Debug)]
pub enum Interest {
    Contents,
    /// Also owners, modes and times.
    ContentsAndMetadata,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    Changed {
        paths: Vec<PathBuf>,
        /// False also where the system does not say.
        is_file: bool,
    },
    /// Notices were lost, so anything may have changed.
    Lost,
}

/// The system allows each user only a few.
pub struct Watcher(system::Watcher);

impl Watcher {
    /// `hear` runs on the watcher's own thread, for which each call on the watcher waits.
    pub fn new(interest: Interest, hear: impl Fn(Notice) + Send + 'static) -> io::Result<Watcher> {
        Watcher::of_some_files(interest, |_| true, hear)
    }

    /// For large folders, since macOS takes a descriptor for each file whose writes it tells. `matters` is asked
    /// when a file appears and whenever its folder is watched. Writes to other files may go untold.
    pub fn of_some_files(
        interest: Interest,
        matters: impl Fn(&Path) -> bool + Send + 'static,
        hear: impl Fn(Notice) + Send + 'static,
    ) -> io::Result<Watcher> {
        system::Watcher::new(interest, matters, hear).map(Watcher)
    }

    /// Covers the folder and its direct children. Fails with `QuotaExceeded` when the system has no watch left.
    pub fn watch(&mut self, folder: &Path) -> io::Result<()> {
        self.0.watch(folder)
    }

    pub fn unwatch(&mut self, folder: &Path) {
        self.0.unwatch(folder);
    }
}

fn exhausted() -> io::Error {
    io::Error::new(io::ErrorKind::QuotaExceeded, "the system's file watches are exhausted")
}
