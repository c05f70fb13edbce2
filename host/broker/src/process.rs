//! Running processes, as identity and providers see them.

use std::path::{Path, PathBuf};

pub use hive_core::process::Process;
use hive_os::process::{self as system, Facts};

pub fn facts(pid: u32) -> Option<Process> {
    let facts = system::facts(pid)?;
    let script_target = script_target(&facts);
    let Facts { pid, parent, group, name, executable, argv, cwd, started, start_marker } = facts;
    let started = started.into();
    Some(Process { pid, parent, group, name, executable, argv, script_target, cwd, started, start_marker })
}

/// A process and those beneath it, parents first.
pub fn family(pid: u32) -> Vec<Process> {
    system::descendants(&[pid]).into_iter().filter_map(facts).collect()
}

/// The members of process group `group` on the terminal whose first process is `root`, the leader first.
pub fn foreground(root: u32, group: u32) -> Vec<Process> {
    let all = system::descendants(&[group, root]).into_iter();
    all.filter(|pid| system::group_of(*pid) == Some(group)).filter_map(facts).collect()
}

fn script_target(process: &Facts) -> Option<PathBuf> {
    let script = Path::new(process.argv.iter().skip(1).find(|argument| !argument.starts_with('-'))?);
    let script = if script.is_absolute() { script.to_owned() } else { process.cwd.as_ref()?.join(script) };
    script.is_symlink().then(|| script.canonicalize().ok())?
}
