//! Who may use the page: the owner, who has the printed address, and the devices that were paired.

pub mod devices;
pub mod guard;
mod guesses;
pub mod origin;
pub mod presence;
pub mod secret;

use std::io;
use std::sync::Arc;

use hive_os::watch::{Interest, Watcher};
use hive_protocol::{Code, Error};
use tokio::sync::watch;

use self::devices::{Device, Devices};
use self::guesses::Guesses;
use self::origin::Origin;
use self::presence::Presence;
use self::secret::Credential;
use crate::Setup;

#[derive(Clone)]
pub enum Visitor {
    Owner,
    Device(Arc<Device>),
}

impl Visitor {
    pub fn device(&self) -> Option<&Device> {
        match self {
            Visitor::Owner => None,
            Visitor::Device(device) => Some(device),
        }
    }

    pub fn only_watches(&self) -> bool {
        self.device().is_some_and(|device| device.watch_only)
    }

    pub fn check_may_act(&self) -> Result<(), Error> {
        match self.only_watches() {
            true => Err(Code::Forbidden.error("This device is paired to watch only.")),
            false => Ok(()),
        }
    }
}

pub struct Door {
    pub devices: Devices,
    /// Rings when the file of devices may have changed.
    pub changes: watch::Sender<()>,
    loopback: Origin,
    /// In the printed address. It buys `owner`, and both end with this process.
    address_secret: String,
    owner: Credential,
    guesses: Guesses,
    _watcher: Option<Watcher>,
    _presence: Presence,
}

impl Door {
    pub fn open(setup: &Setup, port: u16) -> io::Result<Door> {
        let (devices, loopback) = (Devices::of(&setup.places), Origin::loopback(port));
        devices.create_folder()?;
        let changes = watch::Sender::new(());
        let bell = changes.clone();
        // Without a watch, a revoked device is found out at its next message or heartbeat.
        let watcher = Watcher::new(Interest::Contents, move |_| bell.send_replace(()))
            .and_then(|mut watcher| watcher.watch(devices.folder()).map(|()| watcher));
        Ok(Door {
            _presence: Presence::declare(&devices, port, setup.origins.first().unwrap_or(&loopback))?,
            _watcher: watcher.ok(),
            address_secret: secret::new(&secret::new_id()?)?,
            owner: Credential::new()?,
            guesses: Guesses::default(),
            devices,
            changes,
            loopback,
        })
    }

    pub fn owners_url(&self) -> String {
        format!("{}/?secret={}", self.loopback, self.address_secret)
    }

    /// While the file cannot be read, no device is let in.
    pub fn still_admits(&self, visitor: &Visitor) -> bool {
        visitor.device().is_none_or(|device| matches!(self.devices.find(&device.id), Ok(Some(_))))
    }

    pub async fn until_revoked(&self, visitor: &Visitor) {
        let mut changes = self.changes.subscribe();
        while self.still_admits(visitor) {
            let _ = changes.changed().await;
        }
    }

    pub fn note_seen(&self, visitor: &Visitor) {
        if let Some(device) = visitor.device() {
            let (devices, id) = (self.devices.clone(), device.id.clone());
            // A full disk must not keep a device out.
            tokio::task::spawn_blocking(move || drop(devices.note_seen(&id)));
        }
    }
}
