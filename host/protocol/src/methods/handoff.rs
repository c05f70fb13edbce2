//! Handing an agent's work to another.

use std::collections::BTreeMap;

use crate::PaneRef;

wire! {
    /// Starts another agent in a pane's folder, with a brief of its work and no wider permissions. The queue moves
    /// there, and the pane stays. An agent that is in a turn is refused.
    ///
    /// The brief is made from the journal with no model call. It quotes the first and the latest requests,
    /// the last replies, the edited and uncommitted files, and last the request that was cut off, with the
    /// steps taken on it. Briefs never nest.
    ///
    /// Waiting prompts follow in order and once, under new ids that a read of the old id names. The new pane
    /// takes over the parent, supervision, connections and task. Failed prompts, those in doubt, standing
    /// answers, and whoever sends to the old pane stay behind. The old pane does not go on at the reset, and
    /// a prompt starts it again.
    ///
    /// The same agent keeps its flags. If the old one asks before it acts, only the new one's stored `model`
    /// and `effort` apply, and a profile that may widen permissions is refused. The new one is confined to
    /// `read_only` if the old one asks and it would not, or if the old one's mode or settings keep it from
    /// changing things. Any other restriction that cannot carry over refuses the handoff, as do rules that
    /// cannot be read and an agent that runs inside another program. A restriction that both have changes
    /// nothing. A token that is limited to some panes cannot call this.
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
