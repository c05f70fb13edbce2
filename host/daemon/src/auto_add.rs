//! Syncs the catalogs once, at the start, beside the daemon's own work.

use std::rc::Rc;

use hive_agents::{Providers, auto_add};
use hive_catalog::catalogs::Catalogs;
use serde_json::json;

use crate::daemon::Daemon;

pub async fn run(daemon: Rc<Daemon>) {
    let paths = daemon.places.paths.clone();
    let work = tokio::task::spawn_blocking(move || {
        let providers = Providers::new(paths.cache.clone());
        let catalogs = Catalogs::new(&paths, &providers);
        let synced = auto_add::sync(&catalogs, &std::env::var_os("PATH").unwrap_or_default());
        catalogs.leave_news(&synced.added);
        synced
    });
    let Ok(synced) = work.await else { return };
    for refusal in &synced.refused {
        tracing::warn!("the catalog {} is refused: {}", refusal.catalog, refusal.reason);
    }
    for skipped in &synced.skipped {
        tracing::info!("the agent {} is not added: {}", skipped.id, skipped.reason);
    }
    if !synced.added.is_empty() {
        daemon.reload_registries();
        tracing::info!("added agents whose programs were found: {}", synced.added.join(", "));
        daemon.events.publish("agents.added", json!({"agents": synced.added}));
    }
}
