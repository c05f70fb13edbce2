//! Running a program so that the kernel keeps it, and all that it starts, from changing what it may not.

mod holds;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(target_os = "macos", test))]
mod seatbelt;

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Duration;

/// Shorter than whoever sends a hang-up or a termination waits before killing the warden too.
const TIME_TO_LEAVE: Duration = Duration::from_millis(700);

/// Everything is readable and nothing is writable, but for what is listed. Paths are absolute, and only
/// the last part of a guarded one may be a link.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// The deepest one above a path decides. Of two for one path, the later.
    pub areas: Vec<(PathBuf, Area)>,
    /// What stays as it is, though it lies in a writable area.
    pub guards: Vec<Guard>,
    /// Files, with their texts, that only the program sees in a read-only folder that lacks them.
    pub inserts: Vec<(PathBuf, String)>,
    /// Files in a scratch area that are kept the same as the real ones, however either is replaced.
    pub mirrors: Vec<PathBuf>,
    /// Folders whose sockets may be connected to.
    pub sockets: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    Readable,
    Writable,
    /// Shows what is there and takes changes, which last only for this run. On macOS it takes none.
    Scratch,
    /// As `Scratch`, but it may start empty. On macOS, `TMPDIR` names a folder in its place.
    Temporary,
    Hidden,
}

/// On Linux, a name can be held only while something has it. So a missing one is taken for the time of the run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Guard {
    pub path: PathBuf,
    /// The text of the file that stands in for it. Without one, an empty folder does.
    pub stand_in: Option<String>,
}

/// The sticky bit tells a stand-in from the user's own, also to a run that did not make it.
const STAND_IN_MARK: u32 = 0o1000;

pub fn is_stand_in(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.mode() & STAND_IN_MARK != 0)
}

impl Policy {
    /// The files in a writable area that get a stand-in whenever they are missing.
    pub fn stand_in_files(&self) -> impl Iterator<Item = &Path> {
        let guarded = self.guards.iter().filter(|guard| guard.stand_in.is_some()).map(|guard| &guard.path);
        let files = guarded.chain(self.inserts.iter().map(|(path, _)| path)).map(PathBuf::as_path);
        let is_writable = |path: &&Path| self.area_of(path).is_some_and(|(_, area)| area == Area::Writable);
        files.filter(is_writable).filter(|_| cfg!(target_os = "linux"))
    }

    /// The area that decides for `path`, and where it begins.
    pub fn area_of(&self, path: &Path) -> Option<(&Path, Area)> {
        let above = self.areas.iter().filter(|(top, _)| path.starts_with(top));
        above.max_by_key(|(top, _)| top.components().count()).map(|(top, area)| (top.as_path(), *area))
    }
}

/// Runs `command` to its end, and then ends whatever it left running. Without a command, it only shows that
/// the policy can be enforced.
///
/// The calling process must have one thread, and is good for nothing else afterwards.
pub fn run(policy: &Policy, command: Option<Command>) -> std::io::Result<ExitStatus> {
    #[cfg(target_os = "linux")]
    return linux::run(policy, command);
    #[cfg(target_os = "macos")]
    return seatbelt::run(Path::new("/usr/bin/sandbox-exec"), policy, command);
}
