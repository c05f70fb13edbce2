//! Facts about running processes. A process that is gone, or hidden from this user, gives nothing.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod portable;
mod session;
#[cfg(any(target_os = "macos", test))]
mod start_block;

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::time::SystemTime;

#[cfg(target_os = "linux")]
use linux as system;
#[cfg(target_os = "macos")]
use macos as system;
pub use portable::own_pids;
pub use session::Session;
pub use system::{environment, facts, group_of, open_paths, resident_memory, restraints, terminal};

/// A build can have thousands of processes, and none of them is the agent.
const LARGEST_FAMILY: usize = 256;
const MOST_OPEN_FILES: usize = 4096;

#[derive(Clone, Debug)]
pub struct Facts {
    pub pid: u32,
    pub parent: u32,
    pub group: u32,
    /// The kernel's short name.
    pub name: String,
    pub executable: Option<PathBuf>,
    pub argv: Vec<String>,
    pub cwd: Option<PathBuf>,
    pub started: SystemTime,
    /// The start as the system counts it, which no change of the clock moves.
    pub start_marker: String,
}

/// A process's parent, then that one's, and so on.
pub fn ancestors(pid: u32) -> Vec<u32> {
    let line = std::iter::successors(Some(pid), |pid| system::parent_of(*pid).filter(|parent| *parent != 0));
    line.skip(1).take(LARGEST_FAMILY).collect()
}

/// Each of `roots` and those beneath it, parents first.
pub fn descendants(roots: &[u32]) -> Vec<u32> {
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

fn variables(assignments: Vec<String>) -> BTreeMap<String, String> {
    let pairs = assignments.iter().filter_map(|assignment| assignment.split_once('='));
    pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

/// A program that renames itself blanks the rest.
fn without_blanks(mut argv: Vec<String>) -> Vec<String> {
    while argv.pop_if(|word| word.is_empty()).is_some() {}
    argv
}
