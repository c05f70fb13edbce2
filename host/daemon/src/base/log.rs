//! The daemon's log. It is standard error, which for a detached daemon is two files that take turns.
//!
//! A line names ids, paths, codes and the system's errors. It never holds the message of a UHP error or what a
//! program printed, because those can quote a prompt or a screen.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// Limit on notifications and logs: bytes of the daemon's log. Then it replaces the file before it.
const FILE_BYTES: i64 = 1 << 20;

/// With a file, standard error goes there from now on.
pub fn start(file: Option<PathBuf>) -> io::Result<()> {
    if let Some(file) = &file {
        open(file)
            .or_else(|_| Ok::<_, io::Error>(rustix::stdio::dup2_stderr(File::create("/dev/null")?)?))?;
        std::panic::set_hook(Box::new(|panic| {
            // A message that was formatted at run time may quote the text that caused the panic.
            let message = panic.payload().downcast_ref::<&str>().unwrap_or(&"its message is left out");
            let place = panic.location().map(ToString::to_string).unwrap_or_default();
            tracing::error!("panicked at {place}: {message}");
        }));
    }
    let file = Mutex::new(file);
    let writer = move || {
        if let Ok(Some(file)) = file.lock().as_deref() {
            make_room(file);
        }
        io::stderr()
    };
    tracing_subscriber::fmt().with_writer(writer).with_target(false).log_internal_errors(false).init();
    Ok(())
}

fn open(file: &Path) -> io::Result<()> {
    let log = File::options().create(true).append(true).mode(0o600).open(file)?;
    Ok(rustix::stdio::dup2_stderr(log)?)
}

/// Runs before each line, so no timer is needed.
fn make_room(file: &Path) {
    let Ok(log) = rustix::fs::fstat(io::stderr()) else { return };
    let is_full = log.st_size >= FILE_BYTES;
    if is_full && fs::rename(file, file.with_added_extension("1")).is_err() {
        let _ = rustix::fs::ftruncate(io::stderr(), 0);
    }
    if is_full || log.st_nlink == 0 {
        let _ = open(file);
    }
}
