use std::cell::Cell;
use std::time::Duration;

use hive_protocol::event::ResyncReason;
use hive_protocol::methods::{AwaitedEvent, EventsSubscribe, EventsWait, Subscription};
use hive_protocol::{Code, Error, Event, Method, frame};
use tokio::io::AsyncWriteExt;
use tokio::time::timeout;

use crate::base::events::{QUEUE_CAPACITY, Subscriber};
use crate::fleet::Caller;
use crate::server::connection::{Call, Connection};
use crate::server::dispatch::Serve;

/// Limit on UHP: seconds of a `timeout_s`. More are refused.
pub const LONGEST_WAIT_S: usize = 3600;
const DEFAULT_WAIT_S: f64 = 30.0;
/// Limit on UHP: conditions of `events.wait`. More are refused.
const MAX_CONDITIONS: usize = 16;
/// How long a subscriber that overflowed has to read what was queued for it, and the notice.
const LAST_WORD_PATIENCE: Duration = Duration::from_secs(5);
const BYTES_PER_WRITE: usize = 64 * 1024;

impl Serve for EventsSubscribe {
    async fn serve(self, call: &Call<'_>) -> Result<Subscription, Error> {
        stream(
            call,
            self.after_sequence,
            "",
            Event::EventsResyncRequired { reason: ResyncReason::SubscriberOverflow },
        )
    }
}

/// Turns the connection into a stream of the events whose names start with `prefix`.
pub fn stream(
    call: &Call<'_>,
    after: Option<u64>,
    prefix: &'static str,
    overflow_event: Event,
) -> Result<Subscription, Error> {
    let subscriber = call.subscribe(after, move |published| published.event.event.starts_with(prefix))?;
    let subscription = Subscription {
        sequence: call.fleet.events.sequence(),
        replayed: subscriber.replayed(),
        queue_capacity: QUEUE_CAPACITY,
        loss_behavior: "resync_required_then_close".to_owned(),
    };
    call.after_reply(move |connection| forward(subscriber, connection, overflow_event));
    Ok(subscription)
}

impl Serve for EventsWait {
    async fn serve(self, call: &Call<'_>) -> Result<AwaitedEvent, Error> {
        let refuse = |reason: &str| Err(Self::CONTRACT.refuse_params(reason));
        let (conditions, seconds) =
            (self.r#where.unwrap_or_default(), self.timeout_s.unwrap_or(DEFAULT_WAIT_S));
        if self.event.is_empty() {
            return refuse("`event` must name an event");
        }
        if !(0.0..=LONGEST_WAIT_S as f64).contains(&seconds) {
            return refuse(&format!("`timeout_s` must be 0 to {LONGEST_WAIT_S}"));
        }
        if conditions.len() > MAX_CONDITIONS || conditions.values().any(|it| it.is_array() || it.is_object())
        {
            return refuse(&format!("`where` takes up to {MAX_CONDITIONS} fields, and no list or object"));
        }
        let sequence = call.fleet.events.sequence();
        let mut subscriber = call.subscribe(self.after_sequence, move |published| {
            let event = &published.event;
            event.event == self.event
                && conditions.iter().all(|(key, value)| event.data.get(key) == Some(value))
        })?;
        call.while_connected(async {
            let event = match timeout(Duration::from_secs_f64(seconds), subscriber.next()).await {
                Ok(Some(published)) => Some(published.event.clone()),
                Ok(None) => {
                    return Err(Code::ResyncRequired.error("events were lost").with("sequence", sequence));
                }
                Err(_) => None,
            };
            Ok(AwaitedEvent { matched: event.is_some(), sequence, event })
        })
        .await
    }
}

/// Writes events to the client until it leaves, or falls behind and gets the event `overflow_event`.
async fn forward(mut events: Subscriber, mut connection: Connection, overflow_event: Event) {
    let hung_up = connection.hung_up();
    let overflow = events.overflow();
    let lost_at = Cell::new(0);
    let run_out_of_patience = async {
        lost_at.set(overflow.await);
        tokio::time::sleep(LAST_WORD_PATIENCE).await;
    };
    let write = async {
        while let Some(first) = events.next().await {
            let mut frames = first.frame.clone();
            while frames.len() < BYTES_PER_WRITE
                && let Some(next) = events.next_at_hand()
            {
                frames.extend(&next.frame);
            }
            connection.writer.write_all(&frames).await?;
        }
        let notice = overflow_event.to_frame(lost_at.get());
        connection.writer.write_all(&frame::encode(&notice)).await
    };
    tokio::select! {
        biased;
        () = run_out_of_patience => {}
        _ = write => {}
        () = hung_up => {}
    }
}
