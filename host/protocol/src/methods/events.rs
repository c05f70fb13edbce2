wire! {
    /// Turns the connection into a stream of events.
    ///
    /// To reconnect, pass the last sequence seen as `after_sequence`. For events that are no longer kept the
    /// answer is `resync_required`. Treat any end of the stream as a loss.
    #[serde(deny_unknown_fields)]
    pub struct EventsSubscribe {
        /// Retained events after this one come first.
        pub after_sequence: Option<u64>,
    }

    pub struct Subscription {
        pub sequence: u64,
        pub replayed: usize,
        pub queue_capacity: usize,
        pub loss_behavior: String,
    }

    /// Waits for one event. A timeout is no error.
    #[serde(deny_unknown_fields)]
    pub struct EventsWait {
        pub event: String,
        /// Up to 16 scalars, each of which must equal the field of that name in the event's data.
        pub r#where: Option<serde_json::Map<String, serde_json::Value>>,
        /// 30 by default.
        #[schemars(range(min = 0, max = 3600))]
        pub timeout_s: Option<f64>,
        /// Retained events after this one count too.
        pub after_sequence: Option<u64>,
    }

    pub struct AwaitedEvent {
        pub matched: bool,
        /// The counter when the wait began.
        pub sequence: u64,
        pub event: Option<crate::frame::Event>,
    }
}
