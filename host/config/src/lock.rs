//! The lock that lets one daemon at a time have a session.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::Path;

pub enum Lock {
    /// Held until the file is closed, as it is when the process dies.
    Ours(File),
    Taken {
        by: String,
    },
}

impl Lock {
    pub fn take(path: &Path) -> io::Result<Lock> {
        let mut file = File::options().create(true).truncate(false).write(true).open(path)?;
        match file.try_lock() {
            Ok(()) => {
                // The pid only serves a message, so a full disk need not stop the daemon here.
                let pid = std::process::id().to_string();
                let _ = file.write_all(pid.as_bytes()).and_then(|()| file.set_len(pid.len() as u64));
                Ok(Lock::Ours(file))
            }
            Err(TryLockError::WouldBlock) => Ok(Lock::Taken { by: fs::read_to_string(path)? }),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}
