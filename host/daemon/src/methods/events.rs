use std::time::Duration;

use hive_protocol::Error;
use hive_protocol::frame::{self, Event};
use hive_protocol::methods::{EventsSubscribe, Subscription};
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::time::timeout;

use super::Serve;
use crate::connection::Call;
use crate::events::QUEUE_CAPACITY;

const LAST_WORD_PATIENCE: Duration = Duration::from_secs(1);

impl Serve for EventsSubscribe {
    async fn serve(self, call: &Call<'_>) -> Result<Subscription, Error> {
        let daemon = call.daemon.clone();
        let mut subscriber = daemon.events.subscribe(self.after_sequence)?;
        let subscription = Subscription {
            sequence: daemon.events.sequence(),
            replayed: subscriber.replayed(),
            queue_capacity: QUEUE_CAPACITY,
            loss_behavior: "resync_required_then_close".to_owned(),
        };
        call.after_reply(|mut connection| async move {
            let hung_up = connection.hung_up();
            let stream = async {
                while let Some(published) = subscriber.next().await {
                    connection.writer.write_all(&published.frame).await.ok()?;
                }
                let (sequence, data) = (daemon.events.sequence(), json!({"reason": "subscriber_overflow"}));
                let resync =
                    frame::encode(&Event { event: "events.resync_required".to_owned(), sequence, data });
                timeout(LAST_WORD_PATIENCE, connection.writer.write_all(&resync)).await.ok()
            };
            tokio::select! {
                _ = stream => {}
                () = hung_up => {}
            }
        });
        Ok(subscription)
    }
}
