//! What differs by platform. It knows no agent, no repository and none of hive's folders.
//!
//! What macOS needs and Linux can run is also compiled for the tests on Linux.

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
compile_error!("hive runs on Linux and macOS");

pub mod confine;
pub mod files;
pub mod limits;
pub mod own;
pub mod peer;
pub mod process;
pub mod service;
pub mod wait;
pub mod watch;

/// As a manifest's `platforms` names it.
pub const PLATFORM: &str = std::env::consts::OS;
