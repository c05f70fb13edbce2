//! Through `sysinfo`: for every system, and for looking at all processes.

use std::collections::BTreeMap;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

#[cfg(not(target_os = "linux"))]
pub use self::single::*;

fn look(at: ProcessesToUpdate<'_>, detail: ProcessRefreshKind) -> Option<System> {
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(at, true, detail.without_tasks());
    Some(system)
}

/// Every process of this user.
pub fn own_pids() -> Vec<u32> {
    let system = look(ProcessesToUpdate::All, ProcessRefreshKind::nothing().with_user(UpdateKind::Always));
    let user = rustix::process::getuid().as_raw();
    let own = system
        .iter()
        .flat_map(|system| system.processes().values())
        .filter(|process| process.user_id().is_some_and(|id| **id == user));
    own.map(|process| process.pid().as_u32()).collect()
}

pub(super) fn children(pid: u32) -> Vec<u32> {
    let system = look(ProcessesToUpdate::All, ProcessRefreshKind::nothing());
    let children = system
        .iter()
        .flat_map(|system| system.processes().values())
        .filter(|process| process.parent() == Some(Pid::from_u32(pid)));
    children.map(|process| process.pid().as_u32()).collect()
}

pub(super) fn variables(assignments: Vec<String>) -> BTreeMap<String, String> {
    let pairs = assignments.iter().filter_map(|assignment| assignment.split_once('='));
    pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

#[cfg(not(target_os = "linux"))]
mod single {
    use std::ffi::OsString;
    use std::path::PathBuf;
    use std::time::{Duration, SystemTime};

    use super::super::Facts;
    use super::*;

    fn with<T>(pid: u32, read: impl FnOnce(&sysinfo::Process) -> T) -> Option<T> {
        let pid = Pid::from_u32(pid);
        look(ProcessesToUpdate::Some(&[pid]), ProcessRefreshKind::everything())?.process(pid).map(read)
    }

    fn text(words: &[OsString]) -> Vec<String> {
        words.iter().map(|word| word.to_string_lossy().into_owned()).collect()
    }

    pub fn facts(pid: u32) -> Option<Facts> {
        let group = group_of(pid)?;
        with(pid, |process| Facts {
            pid,
            parent: process.parent().map_or(0, Pid::as_u32),
            group,
            name: process.name().to_string_lossy().into_owned(),
            executable: process.exe().map(PathBuf::from),
            argv: text(process.cmd()),
            cwd: process.cwd().map(PathBuf::from),
            started: SystemTime::UNIX_EPOCH + Duration::from_secs(process.start_time()),
            start_marker: process.start_time().to_string(),
        })
    }

    pub fn group_of(pid: u32) -> Option<u32> {
        let pid = rustix::process::Pid::from_raw(pid.try_into().ok()?)?;
        rustix::process::getpgid(Some(pid)).ok()?.as_raw_nonzero().get().try_into().ok()
    }

    pub fn environment(pid: u32) -> BTreeMap<String, String> {
        with(pid, |process| variables(text(process.environ()))).unwrap_or_default()
    }

    pub fn resident_memory(pid: u32) -> Option<u64> {
        with(pid, sysinfo::Process::memory)
    }

    pub fn terminal(_: u32) -> Option<i64> {
        None
    }

    /// `sysinfo` does not name open files.
    pub fn open_paths(_: u32) -> Vec<PathBuf> {
        Vec::new()
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn parent_of(pid: u32) -> Option<u32> {
    facts(pid).map(|process| process.parent)
}
