wire! {
    /// Says which daemon answers.
    pub struct Ping {}

    pub struct Pong {
        pub version: String,
        pub protocol: u32,
        pub session: String,
        pub pid: Option<u32>,
    }

    /// Stops the daemon. Its panes keep running, unless `panes` is set.
    pub struct ServerStop {
        #[serde(default)]
        pub panes: bool,
    }
}
