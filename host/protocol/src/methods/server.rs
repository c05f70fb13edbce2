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

    /// Gives the settings.
    pub struct ConfigGet {}

    /// Merges `patch` into the settings, at any depth; null removes a value. An unknown field refuses all.
    #[serde(deny_unknown_fields)]
    pub struct ConfigPatch {
        pub patch: serde_json::Map<String, serde_json::Value>,
    }

    pub struct Config {
        pub config: serde_json::Map<String, serde_json::Value>,
    }

    /// Reads the settings again.
    pub struct ServerReloadConfig {}

    /// Counts the screen rules, and names the agents that are known.
    pub struct ServerAgentManifests {}

    pub struct AgentManifests {
        pub rules: usize,
        pub agents: Vec<String>,
    }

    /// The same as `manifest.reload`.
    pub struct ServerReloadAgentManifests {}
}
