use hive_config::{PatchError, Settings};
use hive_protocol::methods::{
    Config, ConfigGet, ConfigPatch, Done, Ping, Pong, ServerReloadConfig, ServerStop,
};
use hive_protocol::{Code, Error};
use serde_json::json;

use super::Serve;
use crate::server::connection::Call;

impl Serve for Ping {
    async fn serve(self, call: &Call<'_>) -> Result<Pong, Error> {
        Ok(Pong {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            protocol: 1,
            session: call.daemon.places.session.clone(),
            pid: Some(std::process::id()),
        })
    }
}

impl Serve for ServerStop {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        if self.panes {
            // For good, or a pane that is starting would outlive the stop.
            std::mem::forget(call.daemon.launches.write().await);
            call.daemon.close_all(call.daemon.panes().iter().map(|pane| pane.id).collect()).await;
            crate::fleet::worker::stop_commands(call.daemon).await;
        }
        let daemon = call.daemon.clone();
        call.after_reply(|connection| async move {
            daemon.stop.notify_one();
            // The connection ends with the daemon, which is how the client knows that it is gone.
            let _connection = connection;
            std::future::pending().await
        });
        Ok(Done {})
    }
}

impl Serve for ConfigGet {
    async fn serve(self, call: &Call<'_>) -> Result<Config, Error> {
        let settings = Settings::load(&call.daemon.places.paths);
        Ok(Config {
            config: settings.map_err(|error| Code::PersistenceFailed.error(error.to_string()))?.to_json(),
        })
    }
}

impl Serve for ConfigPatch {
    async fn serve(self, call: &Call<'_>) -> Result<Config, Error> {
        let paths = call.daemon.places.paths.clone();
        // Another process may hold the file's lock.
        let patched = tokio::task::spawn_blocking(move || Settings::patch(&paths, &self.patch)).await;
        patched.map_err(|error| Code::Internal.error(error.to_string()))?.map_err(|error| match error {
            PatchError::Refused(reason) => Code::InvalidRequest.error(reason),
            PatchError::Settings(error) => Code::PersistenceFailed.error(error.to_string()),
        })?;
        ServerReloadConfig {}.serve(call).await
    }
}

impl Serve for ServerReloadConfig {
    async fn serve(self, call: &Call<'_>) -> Result<Config, Error> {
        let config = ConfigGet {}.serve(call).await?;
        call.daemon.reload_registries();
        call.daemon.events.publish("config.changed", json!({}));
        Ok(config)
    }
}
