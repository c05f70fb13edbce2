//! Handing an agent's work to another.

use std::collections::BTreeMap;

use crate::PaneRef;

wire! {
    /// Starts another agent in a pane's folder, with a brief of its work and no wider permissions. The queue moves
    /// there, and the pane stays. An agent that is in a turn is refused.
    #[serde(deny_unknown_fields)]
    pub struct AgentHandoff {
        pub pane: PaneRef,
        /// Without it, the profile's agent.
        pub agent: Option<String>,
        pub profile: Option<String>,
        /// For the new pane.
        pub name: Option<String>,
        /// The new agent's whole environment. Without it, the caller's or the daemon's.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub env: Option<BTreeMap<String, String>>,
    }
}
