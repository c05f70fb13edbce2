//! Hearing of changes in folders, without polling. Reading a file is no change.

use std::io;
use std::path::{Path, PathBuf};

use notify::event::{CreateKind, ModifyKind, RemoveKind};
use notify::{
    Config, ErrorKind, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _,
};

/// Which changes are told, beside names that come and go.
#[derive(Clone, Copy, Debug)]
pub enum Interest {
    Contents,
    /// Also owners, modes and times.
    ContentsAndMetadata,
}

#[derive(Clone, Debug)]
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
pub struct Watcher(RecommendedWatcher);

impl Watcher {
    /// `hear` runs on the watcher's own thread, for which each call on the watcher waits.
    pub fn new(interest: Interest, hear: impl Fn(Notice) + Send + 'static) -> io::Result<Watcher> {
        let kinds = match interest {
            Interest::Contents => EventKindMask::CORE.difference(EventKindMask::MODIFY_META),
            Interest::ContentsAndMetadata => EventKindMask::CORE,
        };
        let config = Config::default().with_event_kinds(kinds);
        RecommendedWatcher::new(move |event| hear(notice(event)), config).map(Watcher).map_err(failure)
    }

    /// Covers the folder and its direct children. Fails with `QuotaExceeded` when the system has no watch left.
    pub fn watch(&mut self, folder: &Path) -> io::Result<()> {
        self.0.watch(folder, RecursiveMode::NonRecursive).map_err(failure)
    }

    pub fn unwatch(&mut self, folder: &Path) {
        // The watch of a removed folder is gone already.
        let _ = self.0.unwatch(folder);
    }
}

fn notice(event: notify::Result<Event>) -> Notice {
    let Some(event) = event.ok().filter(|event| !event.need_rescan()) else { return Notice::Lost };
    let is_file = matches!(
        event.kind,
        EventKind::Create(CreateKind::File)
            | EventKind::Remove(RemoveKind::File)
            | EventKind::Modify(ModifyKind::Data(_))
    );
    Notice::Changed { paths: event.paths, is_file }
}

fn failure(error: notify::Error) -> io::Error {
    match error.kind {
        ErrorKind::PathNotFound => io::ErrorKind::NotFound.into(),
        ErrorKind::MaxFilesWatch => {
            io::Error::new(io::ErrorKind::QuotaExceeded, "the system's file watches are exhausted")
        }
        ErrorKind::Io(error) => error,
        _ => io::Error::other(error.to_string()),
    }
}
