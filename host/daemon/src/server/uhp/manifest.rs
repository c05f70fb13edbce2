use hive_protocol::Error;
use hive_protocol::methods::{
    AgentManifests, ManifestReload, ManifestsReloaded, ServerAgentManifests, ServerReloadAgentManifests,
};
use serde_json::json;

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
        call.fleet.events.publish("server.agent_manifests_reloaded", json!(reloaded));
        Ok(reloaded)
    }
}

impl Serve for ServerReloadAgentManifests {
    async fn serve(self, call: &Call<'_>) -> Result<ManifestsReloaded, Error> {
        ManifestReload {}.serve(call).await
    }
}
