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
    ///
    /// It is also refused at a dialog and while prompts wait. If the agent was typed into a shell, that shell
    /// ends too. Launch flags apply where ACP is a flag of the usual command, and otherwise only the model
    /// does. A start or a switch that would drop a flag which may restrict the agent is refused.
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
