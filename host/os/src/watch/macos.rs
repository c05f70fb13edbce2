//! Through kqueue. FSEvents says nothing of a file until its writer closes it, and agents hold their journals open.
//! The kqueue of the `notify` crate does not look at the children of a folder unless it takes the whole tree.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;
use std::ptr::null_mut;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustix::buffer::spare_capacity;
use rustix::event::kqueue::{
    Event, EventFilter, EventFlags, UserDefinedFlags, UserFlags, VnodeEvents, kevent, kqueue,
};
use rustix::fs::{Mode, OFlags};
use rustix::io::retry_on_intr;

use super::folders::{Folders, Opener};
use super::{Interest, Notice};

const WRITES: VnodeEvents = VnodeEvents::WRITE.union(VnodeEvents::EXTEND);
/// A truncation shows only as a change of attributes.
const CHANGES: VnodeEvents = WRITES
    .union(VnodeEvents::ATTRIBUTES)
    .union(VnodeEvents::DELETE)
    .union(VnodeEvents::RENAME)
    .union(VnodeEvents::REVOKE);
const EVENTS_AT_ONCE: usize = 256;

/// Empty once the watcher is dropped.
type Shared = Mutex<Option<Folders<Queue>>>;

pub struct Watcher {
    queue: Queue,
    folders: Arc<Shared>,
}

#[derive(Clone)]
struct Queue(Arc<OwnedFd>);

impl Watcher {
    pub fn new(
        interest: Interest,
        matters: impl Fn(&Path) -> bool + Send + 'static,
        hear: impl Fn(Notice) + Send + 'static,
    ) -> io::Result<Watcher> {
        let queue = Queue(Arc::new(kqueue()?));
        queue.ring()?;
        let folders = Arc::new(Mutex::new(Some(Folders::new(queue.clone(), interest, matters))));
        let watcher = Watcher { queue: queue.clone(), folders: folders.clone() };
        std::thread::Builder::new().name("watch".into()).spawn(move || listen(&queue, &folders, hear))?;
        Ok(watcher)
    }

    pub fn watch(&mut self, folder: &Path) -> io::Result<()> {
        let mut folders = lock(&self.folders);
        let Some(folders) = folders.as_mut() else { return Ok(()) };
        let watched = folders.watch(folder);
        if !folders.notices.is_empty() {
            self.queue.ring()?;
        }
        watched
    }

    pub fn unwatch(&mut self, folder: &Path) {
        lock(&self.folders).iter_mut().for_each(|folders| folders.unwatch(folder));
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        *lock(&self.folders) = None;
        let _ = self.queue.ring();
    }
}

fn listen(queue: &Queue, folders: &Shared, hear: impl Fn(Notice)) {
    let mut events = Vec::with_capacity(EVENTS_AT_ONCE);
    // SAFETY: nothing is registered here, and closing a descriptor takes its events out of the queue.
    while retry_on_intr(|| unsafe { kevent(&queue.0, &[], spare_capacity(&mut events), None) }).is_ok() {
        let notices = {
            let mut folders = lock(folders);
            let Some(folders) = folders.as_mut() else { return };
            for event in events.drain(..) {
                if let EventFilter::Vnode { vnode, flags } = event.filter() {
                    folders.look_at(vnode, flags.intersects(WRITES));
                }
            }
            std::mem::take(&mut folders.notices)
        };
        notices.into_iter().for_each(&hear);
    }
    hear(Notice::Lost);
}

fn lock(folders: &Shared) -> MutexGuard<'_, Option<Folders<Queue>>> {
    folders.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Queue {
    /// Wakes the listening thread.
    fn ring(&self) -> io::Result<()> {
        self.add(EventFilter::User {
            ident: 0,
            flags: UserFlags::TRIGGER,
            user_flags: UserDefinedFlags::new(0),
        })
    }

    fn add(&self, filter: EventFilter) -> io::Result<()> {
        let change = Event::new(filter, EventFlags::ADD | EventFlags::CLEAR, null_mut());
        let no_events: &mut [Event] = &mut [];
        // SAFETY: a descriptor is open when it is registered, and closing it takes it out of the queue.
        unsafe { kevent(&self.0, &[change], no_events, None) }?;
        Ok(())
    }
}

impl Opener for Queue {
    fn open(&self, path: &Path, flags: OFlags) -> io::Result<File> {
        // Opened so, it does not keep its volume from being ejected.
        let for_events = OFlags::from_bits_retain(libc::O_EVTONLY.unsigned_abs());
        let file = rustix::fs::open(path, flags | for_events, Mode::empty())?;
        self.add(EventFilter::Vnode { vnode: file.as_raw_fd(), flags: CHANGES })?;
        Ok(file.into())
    }
}
