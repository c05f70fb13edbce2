//! What differs by platform. It knows no agent, no repository and none of hive's folders.

pub mod confine;
pub mod files;
pub mod limits;
pub mod own;
pub mod peer;
pub mod process;
pub mod service;
pub mod watch;

/// As a manifest's `platforms` names it.
pub const PLATFORM: &str = std::env::consts::OS;
