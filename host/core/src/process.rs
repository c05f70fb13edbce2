//! Facts about processes, gathered elsewhere.

use std::path::PathBuf;

use crate::Millis;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Process {
    pub pid: u32,
    pub parent: u32,
    pub group: u32,
    /// The kernel's short name, which a program may have changed.
    pub name: String,
    pub executable: Option<PathBuf>,
    pub argv: Vec<String>,
    /// Where the first argument that is no option leads, if it is a link, as an npm shim is.
    pub script_target: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    pub started: Millis,
    /// The system's own start time. With the pid it names one process for good.
    pub start_marker: String,
}
