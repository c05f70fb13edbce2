//! The settings of notifications and modules.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// How an attached terminal passes a notification on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NotifyVia {
    /// The kind of notification that the terminal is known to show, else the bell.
    Auto,
    Bell,
    Osc9,
    Osc777,
    Osc99,
    Off,
}

impl NotifyVia {
    pub fn as_str(self) -> &'static str {
        match self {
            NotifyVia::Auto => "auto",
            NotifyVia::Bell => "bell",
            NotifyVia::Osc9 => "osc9",
            NotifyVia::Osc777 => "osc777",
            NotifyVia::Osc99 => "osc99",
            NotifyVia::Off => "off",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinkedModule {
    pub path: PathBuf,
    #[serde(default)]
    pub disabled: bool,
}
