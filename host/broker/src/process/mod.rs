//! Facts about running processes. A process that is gone, or hidden from this user, gives nothing.

#[cfg(target_os = "linux")]
mod linux;
mod portable;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub use hive_core::process::Process;
#[cfg(target_os = "linux")]
use linux as system;
#[cfg(not(target_os = "linux"))]
use portable as system;
pub use portable::own_pids;
pub use system::{environment, open_paths, terminal};

/// A build can have thousands of processes, and none of them is the agent.
const LARGEST_FAMILY: usize = 256;

pub fn facts(pid: u32) -> Option<Process> {
    let mut process = system::facts(pid)?;
    process.script_target = script_target(&process);
    Some(process)
}

/// A process's parent, then that one's, and so on.
pub fn ancestors(pid: u32) -> Vec<u32> {
    let line = std::iter::successors(Some(pid), |pid| system::parent_of(*pid).filter(|parent| *parent != 0));
    line.skip(1).take(LARGEST_FAMILY).collect()
}

/// A process and those beneath it, parents first.
pub fn family(pid: u32) -> Vec<Process> {
    descendants(&[pid]).into_iter().filter_map(facts).collect()
}

/// The members of process group `group` on the terminal whose first process is `root`, the leader first.
pub fn foreground(root: u32, group: u32) -> Vec<Process> {
    let members = descendants(&[group, root]).into_iter().filter(|pid| system::group_of(*pid) == Some(group));
    members.filter_map(facts).collect()
}

fn descendants(roots: &[u32]) -> Vec<u32> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for root in roots {
        let mut next = found.len();
        found.extend(seen.insert(*root).then_some(*root));
        while next < found.len() && found.len() < LARGEST_FAMILY {
            let children = system::children(found[next]);
            found.extend(children.into_iter().filter(|child| seen.insert(*child)).take(LARGEST_FAMILY));
            next += 1;
        }
    }
    found
}

fn script_target(process: &Process) -> Option<PathBuf> {
    let script = Path::new(process.argv.iter().skip(1).find(|argument| !argument.starts_with('-'))?);
    let script = if script.is_absolute() { script.to_owned() } else { process.cwd.as_ref()?.join(script) };
    script.is_symlink().then(|| script.canonicalize().ok())?
}
