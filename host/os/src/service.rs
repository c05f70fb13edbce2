//! The program that keeps a user's services running.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manager {
    Systemd,
    Launchd,
}

impl Manager {
    pub const NATIVE: Manager = if cfg!(target_os = "macos") { Manager::Launchd } else { Manager::Systemd };
}

impl fmt::Display for Manager {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if *self == Manager::Systemd { "systemd" } else { "launchd" })
    }
}

impl FromStr for Manager {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Manager, &'static str> {
        let known = [Manager::Systemd, Manager::Launchd];
        known.into_iter().find(|it| it.to_string() == name).ok_or("it is systemd or launchd")
    }
}
