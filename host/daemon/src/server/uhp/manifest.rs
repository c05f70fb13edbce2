use hive_protocol::methods::*;
use hive_protocol::{Error, Event};

use crate::server::connection::Call;
use crate::server::dispatch::Serve;

impl Serve for ServerAgentManifests {
    async fn serve(self, call: &Call<'_>) -> Result<AgentManifests, Error> {
        let registry = call.fleet.agents.common();
        let sets = registry.entries().iter().flat_map(|entry| &entry.rules.sets);
        Ok(AgentManifests {
            rules: sets.map(|set| set.rules.len()).sum(),
            agents: registry.entries().iter().map(|entry| entry.id().to_owned()).collect(),
        })
    }
}

impl Serve for ManifestReload {
    async fn serve(self, call: &Call<'_>) -> Result<ManifestsReloaded, Error> {
        call.fleet.reload_registries();
        let reloaded = ManifestsReloaded { rules: ServerAgentManifests {}.serve(call).await?.rules };
        call.fleet.events.publish(Event::ServerAgentManifestsReloaded(reloaded.clone()));
        Ok(reloaded)
    }
}

impl Serve for ServerReloadAgentManifests {
    async fn serve(self, call: &Call<'_>) -> Result<ManifestsReloaded, Error> {
        ManifestReload {}.serve(call).await
    }
}
