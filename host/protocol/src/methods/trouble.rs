//! Failed turns, what is left of a quota, and carrying the work on.

use crate::PaneRef;

wire! {
    /// Why an agent's work stands still, if it does.
    #[derive(Default)]
    #[serde(default)]
    pub struct Trouble {
        /// Set exactly when the turn failed.
        pub cause: Option<Cause>,
        /// The agent's own words on that.
        pub detail: Option<String>,
        /// When hive or the agent will go on by itself, in Unix milliseconds.
        pub resumes_at_ms: Option<u64>,
        /// Its queue waits for a person or a reset.
        pub held: bool,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Cause {
        UsageLimit,
        Overloaded,
        Auth,
        ContextFull,
        Network,
        Other,
    }

    /// In tokens.
    #[derive(Copy, Eq)]
    pub struct ContextFill {
        pub used: u64,
        pub size: u64,
    }

    /// Interrupts the turn, or calls off the going on at a reset. The queue holds afterwards.
    #[serde(deny_unknown_fields)]
    pub struct AgentStop {
        pub pane: PaneRef,
    }

    /// Lets a held queue go on. A turn that waited for a reset or a retry is continued first.
    ///
    /// Otherwise the request of the failed turn is skipped. To have it finished, send a prompt instead.
    #[serde(deny_unknown_fields)]
    pub struct QueueResume {
        pub pane: PaneRef,
    }

    /// What the agents last recorded of their accounts' limits.
    #[serde(deny_unknown_fields)]
    pub struct QuotaList {}

    pub struct Quotas {
        pub accounts: Vec<AccountQuota>,
    }

    pub struct AccountQuota {
        pub agent: String,
        pub profile: Option<String>,
        /// The time of the latest reading.
        pub seen_at_ms: u64,
        /// Shortest first.
        pub windows: Vec<QuotaWindow>,
    }

    pub struct QuotaWindow {
        pub minutes: u32,
        pub used_percent: f64,
        pub resets_at_ms: Option<u64>,
    }
}

impl Cause {
    /// As [`Cause::in_words`], followed by the agent's own.
    pub fn with_detail(self, detail: Option<&str>) -> String {
        [Some(self.in_words()), detail].into_iter().flatten().collect::<Vec<_>>().join(": ")
    }

    /// For a person, to follow "failed:".
    pub fn in_words(self) -> &'static str {
        match self {
            Cause::UsageLimit => "usage limit",
            Cause::Overloaded => "service overloaded",
            Cause::Auth => "not signed in",
            Cause::ContextFull => "context full",
            Cause::Network => "no connection",
            Cause::Other => "error",
        }
    }
}

impl From<hive_core::Cause> for Cause {
    fn from(cause: hive_core::Cause) -> Cause {
        match cause {
            hive_core::Cause::UsageLimit => Cause::UsageLimit,
            hive_core::Cause::Overloaded => Cause::Overloaded,
            hive_core::Cause::Auth => Cause::Auth,
            hive_core::Cause::ContextFull => Cause::ContextFull,
            hive_core::Cause::Network => Cause::Network,
            hive_core::Cause::Other => Cause::Other,
        }
    }
}
