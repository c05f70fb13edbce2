use crate::PaneId;

wire! {
    /// Forwards one run of an agent's hook. It is refused unless `ancestry` leads to the pane's agent.
    pub struct AgentHook {
        pub pane: PaneId,
        pub event: String,
        pub payload: String,
        /// When the hook started, in milliseconds since the Unix epoch.
        pub at: u64,
        /// The hook's parent process, then that one's, and so on.
        pub ancestry: Vec<u32>,
    }

    pub struct HookReply {
        /// What the hook prints for the agent.
        pub output: Option<String>,
    }
}
