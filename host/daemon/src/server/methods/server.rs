use std::rc::Rc;

use hive_config::{PatchError, Settings};
use hive_protocol::methods::*;
use hive_protocol::{Code, Error, Event};

use crate::base::{invalid, off_the_loop};
use crate::server::connection::Call;
use crate::server::dispatch::Serve;

impl Serve for Ping {
    async fn serve(self, call: &Call<'_>) -> Result<Pong, Error> {
        Ok(Pong {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            protocol: 1,
            session: call.fleet.places.session.clone(),
            pid: Some(std::process::id()),
        })
    }
}

impl Serve for ServerStop {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        if self.panes {
            call.fleet.disband().await;
        }
        let daemon = Rc::clone(call.daemon);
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
        let settings = Settings::load(&call.fleet.places.paths);
        Ok(Config {
            config: settings.map_err(|error| Code::PersistenceFailed.error(error.to_string()))?.to_json(),
        })
    }
}

impl Serve for ConfigPatch {
    async fn serve(self, call: &Call<'_>) -> Result<Config, Error> {
        let paths = call.fleet.places.paths.clone();
        // Another process may hold the file's lock.
        let patched = off_the_loop(move || Settings::patch(&paths, &self.patch)).await;
        patched?.map_err(|error| match error {
            PatchError::Refused(reason) => invalid(reason),
            PatchError::Settings(error) => Code::PersistenceFailed.error(error.to_string()),
        })?;
        ServerReloadConfig {}.serve(call).await
    }
}

impl Serve for ServerReloadConfig {
    async fn serve(self, call: &Call<'_>) -> Result<Config, Error> {
        let config = ConfigGet {}.serve(call).await?;
        call.fleet.reload_registries();
        call.fleet.events.publish(Event::ConfigChanged {});
        Ok(config)
    }
}
