//! Syncs the catalogs once, at the start, beside the daemon's own work, and adds an agent that a launch names.

use std::ffi::OsString;
use std::rc::Rc;

use hive_agents::Providers;
use hive_agents::auto_add::{self, Synced};
use hive_catalog::catalogs::Catalogs;
use serde_json::json;

use crate::server::daemon::Daemon;

pub async fn run(daemon: Rc<Daemon>) {
    let path = std::env::var_os("PATH").unwrap_or_default();
    add(&daemon, move |catalogs| auto_add::sync(catalogs, &path)).await;
}

/// For a launch that comes before the sync has ended, or whose program the daemon's `PATH` did not have then.
pub async fn one(daemon: &Daemon, id: String, path: OsString) {
    add(daemon, move |catalogs| auto_add::add_one(catalogs, &id, &path)).await;
}

async fn add(daemon: &Daemon, find: impl FnOnce(&Catalogs<'_>) -> Synced + Send + 'static) {
    let paths = daemon.places.paths.clone();
    let work = tokio::task::spawn_blocking(move || {
        let providers = Providers::new(paths.cache.clone());
        let catalogs = Catalogs::new(&paths, &providers);
        let synced = find(&catalogs);
        catalogs.leave_news(&synced.added);
        synced
    });
    let Ok(synced) = work.await else { return };
    for refusal in &synced.refused {
        tracing::warn!("the catalog {} is refused: {}", refusal.catalog, refusal.code);
    }
    for skipped in &synced.skipped {
        tracing::info!("the agent {} is not added; `hive catalog sync` says why", skipped.id);
    }
    if !synced.added.is_empty() {
        daemon.reload_registries();
        tracing::info!("added agents whose programs were found: {}", synced.added.join(", "));
        daemon.events.publish("agents.added", json!({"agents": synced.added}));
    }
}
