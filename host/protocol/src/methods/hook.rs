use crate::PaneId;

wire! {
    /// Forwards one run of an agent's hook. It is refused unless `ancestry` leads to the pane's agent.
    ///
    /// No other agent may stand between, so a copy that a tool call starts changes nothing. A hook is weighed
    /// by its own time, not by its arrival. One that fires while no daemon runs is lost.
    pub struct AgentHook {
        pub pane: PaneId,
        pub event: String,
        pub payload: String,
        /// When the hook started, in milliseconds since the Unix epoch.
        pub at: u64,
        /// The hook's parent process, then that one's, and so on.
        pub ancestry: Vec<u32>,
    }

    /// While `wait_ms` is set, another of these follows as a bare frame. A client that has printed an `output`
    /// says so with one more line.
    #[derive(Default)]
    pub struct HookReply {
        /// What the hook prints for the agent.
        pub output: Option<String>,
        /// A decision is under way, and takes this long at most.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub wait_ms: Option<u64>,
    }
}
