use crate::{PaneId, PaneRef};

wire! {
    /// Lists the permissions and questions that wait for an answer.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct ApprovalList {
        /// Without it, every pane's.
        pub pane: Option<PaneRef>,
    }

    pub struct ApprovalRequests {
        pub requests: Vec<ApprovalRequest>,
    }

    pub struct ApprovalRequest {
        pub id: String,
        pub pane: PaneId,
        pub kind: ApprovalKind,
        /// The agent's own name for the tool, where it is known.
        pub tool: Option<String>,
        pub text: String,
        /// The tool's input. Null where it is not known or is over 16 KiB.
        pub input: serde_json::Value,
        pub choices: Vec<ApprovalChoice>,
        /// Several choices may be given.
        pub multiple: bool,
        /// Words may be given in place of a choice.
        pub free_text: bool,
        /// False if only a person at the terminal can answer.
        pub answerable: bool,
        pub asked_ms: u64,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum ApprovalKind {
        Permission,
        Question,
    }

    pub struct ApprovalChoice {
        pub id: String,
        pub label: String,
    }

    /// `always` and `never` also answer the pane's later requests for the same tool.
    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum ApprovalDecision {
        Allow,
        Deny,
        Always,
        Never,
    }

    /// Answers a request with exactly one of `decision`, `choices` and `text`. The agent that asks, and
    /// whatever it started, is refused.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct ApprovalAnswer {
        pub id: String,
        pub decision: Option<ApprovalDecision>,
        /// The ids of choices, or their labels.
        #[serde(default)]
        pub choices: Vec<String>,
        pub text: Option<String>,
        /// For the log. With a denial, the agent is told it too.
        pub reason: Option<String>,
    }

    /// Lists how the latest requests ended, oldest first.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct ApprovalLog {
        /// A closed pane is named by its id.
        pub pane: Option<PaneRef>,
        /// 100 by default, and 1000 at most.
        pub limit: Option<usize>,
    }

    pub struct ApprovalRecords {
        pub decisions: Vec<ApprovalRecord>,
    }

    pub struct ApprovalRecord {
        pub id: String,
        pub pane: PaneId,
        pub tool: Option<String>,
        /// The start of what was asked.
        pub text: String,
        pub outcome: ApprovalOutcome,
        /// The choices, the words or the reason.
        pub detail: Option<String>,
        /// The decision stands for the tool's later requests.
        pub remembered: bool,
        /// `pane 3`, `token ID`, `process 4711` or `rule`.
        pub by: Option<String>,
        /// How the answer reached the agent, such as `hook` or `keys`.
        pub via: Option<String>,
        pub at_ms: u64,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum ApprovalOutcome {
        Allow,
        Deny,
        Answer,
        /// It was answered in the terminal, or the agent withdrew it.
        Closed,
    }
}

impl ApprovalOutcome {
    pub fn as_str(self) -> &'static str {
        match self {
            ApprovalOutcome::Allow => "allow",
            ApprovalOutcome::Deny => "deny",
            ApprovalOutcome::Answer => "answer",
            ApprovalOutcome::Closed => "closed",
        }
    }
}
