wire! {
    /// Turns the connection into a stream of events.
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
}
