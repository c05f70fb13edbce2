use std::collections::BTreeMap;

use super::AgentStatus;
use crate::{PaneId, PaneRef};

wire! {
    /// Lists the sessions that agents have stored, newest first, under every profile too. Those of agents that are
    /// switched off are left out.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct HistoryList {
        pub agent: Option<String>,
        /// Only the sessions of this folder.
        pub cwd: Option<String>,
        /// Only those whose agent, profile, title, folder or id holds each of these words, in any letter case.
        pub query: Option<String>,
        /// Also those in which `query` was typed or replied, as `hive history search` finds them.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub in_messages: bool,
        /// 200 without it.
        pub limit: Option<usize>,
        /// The environment that says where sessions are stored. Without it, the daemon's.
        pub env: Option<BTreeMap<String, String>>,
    }

    pub struct PastSessions {
        pub sessions: Vec<PastSession>,
        /// Older ones were left out.
        pub more: bool,
        /// How many sessions' messages have yet to be indexed. Each call with `in_messages` indexes more.
        #[serde(default)]
        pub unread: usize,
        pub warnings: Vec<String>,
    }

    /// `agent.spawn` goes on with one, given `continues`, its `cwd` and its `profile`.
    pub struct PastSession {
        pub agent: String,
        /// Null unless it is stored under a profile's environment alone.
        pub profile: Option<String>,
        pub id: String,
        pub cwd: Option<String>,
        pub title: Option<String>,
        pub updated_ms: u64,
        /// The pane in which it is open now.
        pub pane: Option<PaneId>,
        pub can_resume: bool,
        pub can_fork: bool,
        /// The words around the match, if only a message matches.
        pub snippet: Option<String>,
    }

    /// Gives the end of a stored session.
    #[serde(deny_unknown_fields)]
    pub struct HistoryShow {
        pub agent: String,
        pub profile: Option<String>,
        /// The session's id, or enough of its beginning.
        pub id: String,
        /// The most messages to give; 100 without it.
        pub limit: Option<usize>,
        pub env: Option<BTreeMap<String, String>>,
    }

    pub struct PastConversation {
        pub session: PastSession,
        pub model: Option<String>,
        /// Oldest first.
        pub messages: Vec<PastMessage>,
        /// Earlier ones were left out.
        pub more: bool,
        pub usage: TokenUsage,
        pub warnings: Vec<String>,
    }

    pub struct PastMessage {
        /// `user`, `assistant`, `interrupted`, `reasoning`, `notice` or `tool`.
        pub role: String,
        /// At most 16 KiB.
        pub text: String,
        pub at_ms: u64,
    }

    /// Adds up the tokens that agents have recorded, for each agent and each day of the daemon's time zone.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct UsageReport {
        /// How many days, up to today: 1 to 366, and 14 without it.
        pub days: Option<u16>,
        pub env: Option<BTreeMap<String, String>>,
    }

    pub struct DailyUsage {
        /// Dates such as `2026-03-01`, oldest first.
        pub days: Vec<String>,
        /// Those that used anything, by falling tokens.
        pub agents: Vec<AgentUsage>,
        pub total: TokenUsage,
        /// To show beside the costs: what they mean, and the date of the prices. Null if there is no cost.
        pub cost_note: Option<String>,
        /// Why figures may be too low.
        pub warnings: Vec<String>,
    }

    pub struct AgentUsage {
        pub agent: String,
        pub total: TokenUsage,
        /// One for each of `days`.
        pub days: Vec<TokenUsage>,
    }

    #[derive(Copy, Default)]
    pub struct TokenUsage {
        /// The sum of the next four.
        pub tokens: u64,
        pub input: u64,
        pub cached: u64,
        pub cache_write: u64,
        pub output: u64,
        pub requests: u64,
        /// Of the requests whose cost is known.
        pub cost_usd: Option<f64>,
        /// Requests whose cost is not.
        pub unpriced: u64,
    }

    /// Gives a pane's last 100 changes of status since the daemon started, each with its reason.
    #[serde(deny_unknown_fields)]
    pub struct PaneTimeline {
        pub pane: PaneRef,
    }

    pub struct Timeline {
        pub pane: PaneId,
        /// Oldest first.
        pub changes: Vec<StatusChange>,
    }

    pub struct StatusChange {
        pub at_ms: u64,
        pub agent: Option<String>,
        /// Null when the agent has left the pane.
        pub status: Option<AgentStatus>,
        pub why: String,
    }
}
