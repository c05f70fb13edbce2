//! Keeping a file of a scratch area the same as the real one. A login that is renewed on one side would
//! otherwise be void on the other. A mount would not do, since it cannot be replaced by a rename.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rustix::fs::inotify::{self, WatchFlags};

use super::{failed_at, mounts};

const LARGEST: u64 = 1 << 20;

pub struct Mirrors(Mutex<Vec<Mirror>>);

struct Mirror {
    confined: PathBuf,
    /// Leads through `_folder`, and so to the real file from any view.
    real: PathBuf,
    _folder: File,
    /// What both last held.
    agreed: Option<Vec<u8>>,
}

impl Mirrors {
    /// Needs the real view.
    pub fn open(paths: &[PathBuf]) -> Mirrors {
        let open = |path: &PathBuf| {
            let target = path.canonicalize().unwrap_or_else(|_| path.clone());
            let folder = File::open(target.parent()?).ok()?;
            let real = mounts::path_of(&folder).join(target.file_name()?);
            Some(Mirror { confined: path.clone(), agreed: read(&real), real, _folder: folder })
        };
        Mirrors(Mutex::new(paths.iter().filter_map(open).collect()))
    }

    pub fn watch(&self, changes: &impl AsFd) -> io::Result<()> {
        let events = WatchFlags::CLOSE_WRITE | WatchFlags::MOVED_TO | WatchFlags::MASK_ADD;
        for mirror in self.0.lock().unwrap_or_else(PoisonError::into_inner).iter() {
            // In the place of a link, whose target could not be written.
            if let Some(bytes) = mirror.agreed.as_ref().filter(|_| mirror.confined.is_symlink()) {
                write(&mirror.confined, bytes).map_err(failed_at(&mirror.confined))?;
            }
            for folder in [&mirror.confined, &mirror.real].into_iter().filter_map(|it| it.parent()) {
                inotify::add_watch(changes, folder, events).map_err(failed_at(&mirror.confined))?;
            }
        }
        Ok(())
    }

    /// Copies each change to the other side. If both have changed, the real one wins. A removal is not copied.
    pub fn level(&self) {
        for mirror in self.0.lock().unwrap_or_else(PoisonError::into_inner).iter_mut() {
            let news = |path: &Path| read(path).filter(|bytes| Some(bytes) != mirror.agreed.as_ref());
            let (bytes, stale) = match (news(&mirror.real), news(&mirror.confined)) {
                (Some(bytes), _) => (bytes, &mirror.confined),
                (None, Some(bytes)) => (bytes, &mirror.real),
                (None, None) => continue,
            };
            if write(stale, &bytes).is_ok() {
                mirror.agreed = Some(bytes);
            }
        }
    }
}

/// None for what is no plain file, and for an empty one, which is being written.
fn read(path: &Path) -> Option<Vec<u8>> {
    let file =
        File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path).ok()?;
    file.metadata().ok().filter(|found| found.is_file() && found.len() <= LARGEST)?;
    let mut bytes = Vec::new();
    file.take(LARGEST).read_to_end(&mut bytes).ok()?;
    Some(bytes).filter(|bytes| !bytes.is_empty())
}

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = path.with_file_name(format!(".hive-{}", std::process::id()));
    let mut file = File::options().write(true).create_new(true).mode(0o600).open(&draft)?;
    let written =
        file.write_all(bytes).and_then(|()| file.sync_all()).and_then(|()| fs::rename(&draft, path));
    written.inspect_err(|_| drop(fs::remove_file(&draft)))
}
