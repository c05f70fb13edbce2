//! How `hive web pair` learns where the page is served: each server holds a lock on a file with its origin.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::PathBuf;

use hive_config::files;
use hive_protocol::condition::now_ms;

use super::devices::{Devices, Terms};
use super::origin::Origin;

const PREFIX: &str = "serving-";

pub(super) struct Presence {
    path: PathBuf,
    _lock: File,
}

impl Presence {
    pub(super) fn declare(devices: &Devices, port: u16, origin: &Origin) -> io::Result<Presence> {
        let path = devices.folder().join(format!("{PREFIX}{port}"));
        let mut file = File::create(&path)?;
        file.lock()?;
        file.write_all(origin.to_string().as_bytes())?;
        Ok(Presence { path, _lock: file })
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Where a running server shows the page. One that a phone can reach comes first.
pub fn served_origin(devices: &Devices) -> Option<Origin> {
    let is_live = |path: &PathBuf| {
        files::name_of(path).starts_with(PREFIX)
            && File::open(path)
                .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    };
    let live = files::list(devices.folder()).ok()?.into_iter().filter(is_live);
    live.filter_map(|path| fs::read_to_string(path).ok()?.parse().ok()).max_by_key(Origin::is_secure)
}

/// An address that pairs one device, and when it expires, in Unix milliseconds.
pub fn invite(devices: &Devices, origin: &Origin, terms: Terms) -> io::Result<(String, u64)> {
    let (secret, expires_ms) = devices.invite(terms, now_ms())?;
    Ok((format!("{origin}/?pair={secret}"), expires_ms))
}
