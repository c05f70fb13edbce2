use hive_protocol::Error;
use hive_protocol::methods::{ManifestReload, ManifestsReloaded};

use super::Serve;
use crate::connection::Call;

impl Serve for ManifestReload {
    async fn serve(self, call: &Call<'_>) -> Result<ManifestsReloaded, Error> {
        call.daemon.reload_registries();
        let registry = call.daemon.registry();
        let sets = registry.entries().iter().flat_map(|entry| &entry.rules.sets);
        Ok(ManifestsReloaded { rules: sets.map(|set| set.rules.len()).sum() })
    }
}
