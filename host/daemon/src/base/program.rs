//! Starting this same binary again, as a daemon or a holder.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use hive_os::limits::MOST_OPEN_FILES;
use hive_os::own::{installed_program, own_program};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// The first argument that makes the binary a holder.
pub const HOLDER_ARGUMENT: &str = "holder";
/// Beside the binary, a holder that takes less memory.
const HOLDER_PROGRAM: &str = "hive-holder";

pub struct Program {
    /// Where the binary was when the daemon started, for panes to call.
    pub path: PathBuf,
    open_files: Option<u64>,
}

impl Program {
    /// Also lifts the daemon's limit on open files, since each pane takes some.
    pub fn prepare() -> io::Result<Program> {
        let open_files = getrlimit(Resource::Nofile);
        // Some systems refuse an unlimited soft limit.
        let wanted = open_files.maximum.unwrap_or(u64::MAX).min(MOST_OPEN_FILES);
        if open_files.current.is_some_and(|current| current < wanted) {
            let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..open_files });
        }
        Ok(Program { path: installed_program()?, open_files: open_files.current })
    }

    pub fn holder(&self) -> io::Result<Command> {
        let small = self.path.with_file_name(HOLDER_PROGRAM);
        let mut command = Command::new(if small.is_file() { small } else { own_program()? });
        command.arg0("hive").arg(HOLDER_ARGUMENT).env_clear();
        // A holder needs only what the loader does.
        command.envs(std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"LD_")));
        // Programs that use `select` break under a high limit, so panes get the user's own. The holder sets it,
        // since setting it from here would take a fork of the whole daemon.
        command.envs(self.open_files.map(|limit| (hive_holder::OPEN_FILES_VARIABLE, limit.to_string())));
        Ok(command)
    }
}
