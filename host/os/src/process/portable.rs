//! Through `sysinfo`: for looking at all processes.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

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

#[cfg(target_os = "linux")]
pub(super) fn children(pid: u32) -> Vec<u32> {
    let system = look(ProcessesToUpdate::All, ProcessRefreshKind::nothing());
    let children = system
        .iter()
        .flat_map(|system| system.processes().values())
        .filter(|process| process.parent() == Some(sysinfo::Pid::from_u32(pid)));
    children.map(|process| process.pid().as_u32()).collect()
}
