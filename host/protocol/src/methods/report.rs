//! What clients say of a pane's agent.

use super::AgentStatus;
use crate::{PaneId, PaneRef};

wire! {
    /// Takes or renews a pane's lease. Its word overrides detection until it is released or expires.
    ///
    /// It may name an agent that no manifest knows, and may hold a plain shell. Meanwhile another source gets
    /// `authority_conflict`, and a `sequence` that does not rise gets `stale_report`. The lease survives a
    /// crash of the daemon. It ends on `agent.release`, after `ttl_s` (an hour by default), or when the
    /// pane's program or its detected agent exits, which is published as `expired`.
    #[serde(deny_unknown_fields)]
    pub struct AgentReport {
        pub pane: Option<PaneRef>,
        pub source: String,
        pub agent: String,
        pub status: AgentStatus,
        pub message: Option<String>,
        pub session_id: Option<String>,
        pub sequence: Option<u64>,
        pub ttl_s: Option<u64>,
    }

    pub struct AcceptedReport {
        pub pane: PaneId,
        pub agent: String,
        pub status: AgentStatus,
        pub source: String,
        pub sequence: u64,
        pub ttl_s: u64,
    }

    /// Returns a pane to detection.
    #[serde(deny_unknown_fields)]
    pub struct AgentRelease {
        pub pane: Option<PaneRef>,
        pub source: String,
    }

    pub struct LeaseHolder {
        pub source: String,
        pub sequence: u64,
        pub message: Option<String>,
        pub expires_in_ms: u64,
    }

    pub struct StateEvidence {
        pub source: String,
        pub confidence: String,
        pub rule_priority: Option<i32>,
        pub rule_region: Option<String>,
        pub blocked_hint: Option<String>,
    }

    /// Says which session a pane's agent has.
    ///
    /// It counts where hive does not know the session exactly. Restoring after a reboot does not use it.
    #[serde(deny_unknown_fields)]
    pub struct PaneReportSession {
        pub pane: Option<PaneRef>,
        pub agent: String,
        pub session_id: String,
        pub usage: Option<ReportedUsage>,
    }

    #[serde(deny_unknown_fields)]
    pub struct ReportedUsage {
        pub model: Option<String>,
        pub tokens_in: u64,
        pub tokens_out: u64,
        pub cache_read: u64,
        pub cache_write: u64,
        pub cost: Option<f64>,
        /// In Unix milliseconds.
        pub updated_at: u64,
    }

    /// Publishes `agent.hook`, and changes nothing.
    #[derive(Default)]
    #[serde(default)]
    pub struct PaneReportEvent {
        pub pane: Option<PaneRef>,
        pub agent: String,
        pub kind: String,
        pub message: String,
        pub tool: String,
    }
}
