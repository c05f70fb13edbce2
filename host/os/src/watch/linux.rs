//! Through inotify, where the watch on a folder also tells of writes to each file in it.

use std::io;
use std::path::Path;

use notify::event::{CreateKind, ModifyKind, RemoveKind};
use notify::{
    Config, ErrorKind, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _,
};

use super::{Interest, Notice, exhausted};

pub struct Watcher(RecommendedWatcher);

impl Watcher {
    pub fn new(
        interest: Interest,
        _matters: impl Fn(&Path) -> bool,
        hear: impl Fn(Notice) + Send + 'static,
    ) -> io::Result<Watcher> {
        let kinds = match interest {
            Interest::Contents => EventKindMask::CORE.difference(EventKindMask::MODIFY_META),
            Interest::ContentsAndMetadata => EventKindMask::CORE,
        };
        let config = Config::default().with_event_kinds(kinds);
        RecommendedWatcher::new(move |event| hear(notice(event)), config).map(Watcher).map_err(failure)
    }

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
        ErrorKind::MaxFilesWatch => exhausted(),
        ErrorKind::Io(error) => error,
        _ => io::Error::other(error.to_string()),
    }
}
