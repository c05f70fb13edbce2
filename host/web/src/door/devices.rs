//! The paired devices and the open invitations: one file, which the commands and every server change under a lock.

use std::fs::{DirBuilder, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use hive_config::Places;
use hive_config::files::{self, FileError};
use hive_protocol::condition::now_ms;
use serde::{Deserialize, Serialize};

use super::secret::{self, Credential, Hashed};
use crate::push::Subscription;

const VERSION: u64 = 1;
const MAX_BYTES: usize = 1 << 20;
/// Limit on other devices and machines: milliseconds for which a pairing code works, once.
const INVITATION_MS: u64 = 5 * 60 * 1000;
/// Limit on other devices and machines: paired devices. With more `web pair` fails.
const MOST_DEVICES: usize = 100;
/// Limit on other devices and machines: open pairing codes. The oldest ends.
const MOST_INVITATIONS: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Device {
    pub id: String,
    pub name: String,
    pub watch_only: bool,
    pub paired_ms: u64,
    pub last_seen_ms: u64,
    pub(crate) cookie: Hashed,
    pub(crate) key: Hashed,
    pub(crate) push: Option<Subscription>,
}

/// What an invitation grants.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    /// Without it, the device is named after its browser.
    pub name: Option<String>,
    pub watch_only: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Invitation {
    id: String,
    pub secret: Hashed,
    expires_ms: u64,
    terms: Terms,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Stored {
    version: u64,
    devices: Vec<Device>,
    invitations: Vec<Invitation>,
}

#[derive(Clone)]
pub struct Devices {
    folder: PathBuf,
}

impl Device {
    pub fn gets_push(&self) -> bool {
        self.push.is_some()
    }
}

impl Invitation {
    /// A clock that is set back does not lengthen it.
    fn is_open(&self, now_ms: u64) -> bool {
        (self.expires_ms.saturating_sub(INVITATION_MS)..self.expires_ms).contains(&now_ms)
    }
}

impl Devices {
    pub fn of(places: &Places) -> Devices {
        Devices { folder: places.session_folder().join("web") }
    }

    /// Oldest first.
    pub fn list(&self) -> io::Result<Vec<Device>> {
        Ok(self.read()?.devices)
    }

    pub fn revoke(&self, id: &str) -> io::Result<()> {
        self.change(|stored| {
            stored.devices.retain(|device| device.id != id);
            Ok(())
        })
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn create_folder(&self) -> io::Result<()> {
        let created = DirBuilder::new().recursive(true).mode(0o700).create(&self.folder);
        created.map_err(FileError::at(&self.folder)).map_err(io::Error::other)
    }

    pub(crate) fn find(&self, id: &str) -> io::Result<Option<Device>> {
        Ok(self.list()?.into_iter().find(|device| device.id == id))
    }

    pub(crate) fn note_seen(&self, id: &str) -> io::Result<()> {
        self.change_each(|device| {
            if device.id == id {
                device.last_seen_ms = now_ms();
            }
        })
    }

    pub(crate) fn change_each(&self, change: impl FnMut(&mut Device)) -> io::Result<()> {
        self.change(|stored| {
            stored.devices.iter_mut().for_each(change);
            Ok(())
        })
    }

    /// Gives the secret and when it expires.
    pub(super) fn invite(&self, terms: Terms, now_ms: u64) -> io::Result<(String, u64)> {
        let (id, expires_ms) = (secret::new_id()?, now_ms + INVITATION_MS);
        let secret = secret::new(&id)?;
        self.change(|stored| {
            if stored.devices.len() >= MOST_DEVICES {
                return Err(io::Error::other(format!("{MOST_DEVICES} devices are paired; revoke one first")));
            }
            stored.invitations.retain(|invitation| invitation.is_open(now_ms));
            stored.invitations.push(Invitation { id, secret: Hashed::of(&secret), expires_ms, terms });
            stored.invitations.drain(..stored.invitations.len().saturating_sub(MOST_INVITATIONS));
            Ok(())
        })?;
        Ok((secret, expires_ms))
    }

    pub(super) fn invitation(&self, id: &str, now_ms: u64) -> io::Result<Option<Invitation>> {
        Ok(self.read()?.invitations.into_iter().find(|it| it.id == id && it.is_open(now_ms)))
    }

    /// Turns an invitation into a device. None if another request has done so first.
    pub(super) fn redeem(&self, invitation: &Invitation, browser: String) -> io::Result<Option<Credential>> {
        self.change(|stored| {
            let Some(at) = stored.invitations.iter().position(|open| open == invitation) else {
                return Ok(None);
            };
            let (Terms { name, watch_only }, credential) =
                (stored.invitations.remove(at).terms, Credential::new()?);
            stored.devices.push(Device {
                id: secret::id_of(&credential.cookie).to_owned(),
                name: name.unwrap_or(browser),
                watch_only,
                paired_ms: now_ms(),
                last_seen_ms: now_ms(),
                cookie: Hashed::of(&credential.cookie),
                key: Hashed::of(&credential.key),
                push: None,
            });
            Ok(Some(credential))
        })
    }

    /// Held by whoever changes a file of the folder.
    pub(crate) fn lock(&self) -> io::Result<File> {
        self.create_folder()?;
        let folder = File::open(&self.folder)?;
        folder.lock().map(|()| folder)
    }

    fn file(&self) -> PathBuf {
        self.folder.join("devices.json")
    }

    fn read(&self) -> io::Result<Stored> {
        let file = self.file();
        let Some(bytes) = files::optional(files::read(&file, MAX_BYTES)).map_err(io::Error::other)? else {
            return Ok(Stored { version: VERSION, devices: Vec::new(), invitations: Vec::new() });
        };
        let refuse = |why: String| {
            io::Error::other(FileError::refused(
                &file,
                format!("{why}; move it away, and pair the devices again"),
            ))
        };
        let stored: serde_json::Value =
            serde_json::from_slice(&bytes).map_err(|it| refuse(it.to_string()))?;
        if stored["version"] != VERSION {
            return Err(refuse(format!("has version {}, but this hive reads {VERSION}", stored["version"])));
        }
        serde_json::from_value(stored).map_err(|error| refuse(error.to_string()))
    }

    /// A file that cannot be read is left as it is.
    fn change<T>(&self, change: impl FnOnce(&mut Stored) -> io::Result<T>) -> io::Result<T> {
        let (_lock, before) = (self.lock()?, self.read()?);
        let mut after = before.clone();
        let result = change(&mut after)?;
        if after != before {
            files::replace(&self.file(), &serde_json::to_vec_pretty(&after)?).map_err(io::Error::other)?;
        }
        Ok(result)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_invitation_works_once_and_for_five_minutes() {
        let folder = tempfile::tempdir().unwrap();
        let (devices, start) = (Devices { folder: folder.path().into() }, 1_000_000);
        let (secret, expires) = devices.invite(Terms::default(), start).unwrap();
        let at = |time| devices.invitation(secret::id_of(&secret), time).unwrap();
        assert_eq!(expires, start + 300_000);
        assert!(at(expires).is_none() && at(start - 1).is_none());
        let invitation = at(expires - 1).unwrap();
        assert!(devices.redeem(&invitation, "first".into()).unwrap().is_some());
        assert!(devices.redeem(&invitation, "second".into()).unwrap().is_none() && at(start).is_none());
        assert_eq!(devices.list().unwrap().iter().map(|it| &*it.name).collect::<Vec<_>>(), ["first"]);
    }

    #[test]
    fn a_file_that_cannot_be_read_is_named_and_kept() {
        let folder = tempfile::tempdir().unwrap();
        let devices = Devices { folder: folder.path().into() };
        for (text, why) in [("{\"version\": 2}", "has version 2"), ("{\"vers", "devices.json: EOF")] {
            std::fs::write(devices.file(), text).unwrap();
            assert!(devices.invite(Terms::default(), 0).unwrap_err().to_string().contains(why));
            assert_eq!(std::fs::read_to_string(devices.file()).unwrap(), text);
        }
    }
}
