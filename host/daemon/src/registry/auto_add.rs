//! Adding the agents of catalogs whose programs are installed.

use std::ffi::OsString;

use hive_agents::{Providers, auto_add};
use hive_catalog::catalogs::Catalogs;

use super::Registries;
use crate::base::off_the_loop;

impl Registries {
    /// Looks on `path` for the agent `only`, or else syncs the catalogs and looks for all. Gives the ids added.
    pub async fn auto_add(&self, only: Option<String>, path: OsString) -> Vec<String> {
        let paths = self.paths.clone();
        let work = off_the_loop(move || {
            let providers = Providers::new(paths.cache.clone());
            let catalogs = Catalogs::new(&paths, &providers);
            let synced = match only {
                Some(id) => auto_add::add_one(&catalogs, &id, &path),
                None => auto_add::sync(&catalogs, &path),
            };
            catalogs.leave_news(&synced.added);
            synced
        });
        let Ok(synced) = work.await else { return Vec::new() };
        for refusal in &synced.refused {
            tracing::warn!("the catalog {} is refused: {}", refusal.catalog, refusal.code);
        }
        for skipped in &synced.skipped {
            tracing::info!("the agent {} is not added; `hive catalog sync` says why", skipped.id);
        }
        synced.added
    }
}
