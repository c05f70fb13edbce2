use hive_protocol::Error;
use hive_protocol::methods::{Done, Ping, Pong, ServerStop};

use super::Serve;
use crate::connection::Call;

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
            call.daemon.close_all(call.daemon.panes().iter().map(|pane| pane.id).collect()).await;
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
