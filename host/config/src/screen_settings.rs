//! The settings of notifications and modules.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// How an attached terminal passes a notification on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NotifyVia {
    /// The sequence that the terminal is known to show, by `TERM` and `TERM_PROGRAM`, else the bell.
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

/// A module that `hive module link` added.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinkedModule {
    /// Its folder.
    pub path: PathBuf,
    /// Whether it is switched off.
    #[serde(default)]
    pub disabled: bool,
}
