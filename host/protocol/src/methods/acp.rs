use crate::PaneRef;

wire! {
    /// How a pane runs its agent: in the agent's own terminal interface, or over the Agent Client Protocol.
    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "lowercase")]
    pub enum PaneMode {
        #[default]
        Terminal,
        Acp,
    }

    /// Starts a pane's agent again in the other mode, in the same session. The pane keeps its id.
    /// It is refused during a turn.
    #[serde(deny_unknown_fields)]
    pub struct AgentSwitch {
        pub pane: PaneRef,
        pub mode: PaneMode,
        /// The user has agreed to what `consent_required` named.
        #[serde(default)]
        pub fetch_adapter: bool,
    }
}

impl PaneMode {
    pub fn is_terminal(&self) -> bool {
        *self == PaneMode::Terminal
    }
}
