use super::{AgentStatus, WhichWorkspace};
use crate::{PaneId, Position};

wire! {
    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "lowercase")]
    pub enum MissionScope {
        #[default]
        Workspace,
        All,
    }

    /// The running agents, with the tokens and cost of their sessions.
    ///
    /// A session's figures include its sub-agents', and `burn_usd_per_hour` is its cost in the past hour. If
    /// the records take long to read, it gives the earlier figures with `refreshing: true`.
    pub struct MissionSnapshot {
        #[serde(default)]
        pub scope: MissionScope,
        #[serde(flatten)]
        pub which: WhichWorkspace,
    }

    /// Answers once the running agents' counters have been read again.
    pub struct MissionRefresh(pub MissionSnapshot);

    pub struct MissionReport {
        pub scope: MissionScope,
        /// The counters are still being read, so the figures are earlier ones.
        pub refreshing: bool,
        pub summary: MissionSummary,
        /// To show beside the costs: what they mean, and the date of the prices. Null if there is no cost.
        pub cost_note: Option<String>,
        pub rows: Vec<MissionRow>,
        pub warnings: Vec<String>,
        pub truncated: bool,
    }

    /// The sums of the figures that are known.
    pub struct MissionSummary {
        pub agents: usize,
        #[serde(flatten)]
        pub spending: Spending,
    }

    /// A figure that the agent's records do not give is null.
    #[derive(Copy, Default)]
    pub struct Spending {
        pub tokens: Option<u64>,
        pub cost_usd: Option<f64>,
        /// The cost of the past hour.
        pub burn_usd_per_hour: Option<f64>,
    }

    pub struct MissionRow {
        pub pane: PaneId,
        pub name: Option<String>,
        pub agent: String,
        pub status: AgentStatus,
        pub workspace: Position,
        pub workspace_name: String,
        pub session: Option<String>,
        #[serde(flatten)]
        pub trouble: super::Trouble,
        /// Null where the agent records nothing of it.
        pub context: Option<super::ContextFill>,
        #[serde(flatten)]
        pub spending: Spending,
    }
}
