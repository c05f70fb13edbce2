//! This very process.

use std::io;
use std::path::PathBuf;
use std::process::Command;

use crate::files::name_before_deletion;

/// This very binary, even after an upgrade has replaced its file.
pub fn own_program() -> io::Result<PathBuf> {
    let path = std::env::current_exe()?;
    Ok(if cfg!(target_os = "linux") && !path.exists() { "/proc/self/exe".into() } else { path })
}

/// Where this binary was started from. After an upgrade, the newer one is there.
pub fn installed_program() -> io::Result<PathBuf> {
    let path = name_before_deletion(std::env::current_exe()?);
    if path.exists() { Ok(path) } else { own_program() }
}

/// The program gets `SIGTERM` when the thread that starts it ends, however it does. Only Linux offers this.
pub fn take_along(command: &mut Command) {
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call, and allocates nothing.
    unsafe {
        use std::os::unix::process::CommandExt;

        use rustix::process::{Signal, set_parent_process_death_signal};
        command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::TERM))?));
    }
    #[cfg(not(target_os = "linux"))]
    let _ = command;
}
