//! Telling a running daemon that agents or settings have changed.

use std::sync::mpsc;
use std::time::Duration;

use hive_catalog::Registry;
use hive_config::Paths;
use hive_protocol::methods::ManifestReload;

use crate::host::Host;

/// A frozen daemon holds a command up for no longer.
const RESCAN_PATIENCE: Duration = Duration::from_secs(5);

/// Called after each change. Says whether a running daemon has taken it, and starts none.
pub fn rescan(paths: &Paths) -> bool {
    reload_with(paths, ManifestReload {})
}

/// Returns whether a running daemon has answered `request`.
pub fn reload_with(paths: &Paths, request: impl hive_protocol::Method + Send + 'static) -> bool {
    // Loading keeps the copies that stay in force if the next edit is broken.
    let registry = Registry::load(paths, None);
    hive_agents::hooks::take_out_unwanted(paths, &registry).iter().for_each(crate::hooks::warn_still_in);
    let Ok(host) = Host::find() else { return false };
    let (sender, answer) = mpsc::channel();
    std::thread::spawn(move || sender.send(host.client.call(&request).is_ok()));
    answer.recv_timeout(RESCAN_PATIENCE).unwrap_or(false)
}
