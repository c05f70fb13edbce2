//! This very process.

use std::io;
use std::path::PathBuf;
use std::process::Command;

use crate::files::name_before_deletion;

/// This very binary, even after an upgrade has replaced its file. macOS has no name for that, and gives the newer one.
pub fn own_program() -> io::Result<PathBuf> {
    let path = started_from()?;
    Ok(if cfg!(target_os = "linux") && !path.exists() { "/proc/self/exe".into() } else { path })
}

/// Where this binary was started from. After an upgrade, the newer one is there.
pub fn installed_program() -> io::Result<PathBuf> {
    let path = name_before_deletion(started_from()?);
    if path.exists() { Ok(path) } else { own_program() }
}

/// Behind any link, which macOS does not resolve by itself.
fn started_from() -> io::Result<PathBuf> {
    let path = std::env::current_exe()?;
    Ok(if cfg!(target_os = "macos") { path.canonicalize().unwrap_or(path) } else { path })
}

/// Lets the other threads go first. Programs that this one starts would inherit that. Only Linux offers it so.
pub fn give_way() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(15);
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

/// Closes all but the three standard descriptors.
///
/// # Safety
///
/// Nothing in this process may own another descriptor yet.
pub unsafe fn close_inherited_descriptors() {
    // SAFETY: nothing in this process owns a descriptor yet.
    #[cfg(target_os = "linux")]
    if unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) } == 0 {
        return;
    }
    for descriptor in further_descriptors() {
        // SAFETY: nothing in this process owns a descriptor yet.
        unsafe { libc::close(descriptor) };
    }
}

/// Those beyond the three standard ones, and the one that served to list them, which is closed again.
pub(crate) fn further_descriptors() -> Vec<i32> {
    let entries = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    open.filter(|descriptor| *descriptor > 2).collect()
}

/// Gives back the heap that a burst of work has used and freed.
pub fn release_spare_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}
