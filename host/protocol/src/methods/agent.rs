use std::collections::BTreeMap;

use hive_core::Outcome;

use super::{Exit, LeaseHolder, Origin, StateEvidence};
use crate::{PaneId, PaneRef};

wire! {
    /// `done` is `idle` after a turn that no person has seen yet.
    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum AgentStatus {
        Idle,
        Working,
        Blocked,
        Done,
        /// Nothing that hive can trust says what the agent does. It never matches `idle`.
        Unknown,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum TurnOutcome {
        Finished,
        Interrupted,
        Failed,
    }

    /// Starts an agent in a new pane. The prompt is an argument, or is typed once the agent is ready for it.
    ///
    /// It answers once the agent is up or after a second, and fails if it has exited by then. The pane gets
    /// the caller's environment, less the variables that mark another agent's tool call. A name is unique and
    /// is not a number.
    ///
    /// `on_limit` is checked now, keeps this caller's environment, and outlasts a crash and a restore. A pane
    /// hands over once and the new agent does not inherit it, so work never goes to and fro. If the handoff
    /// fails, or another pane shows the other account at its limit too, the pane waits for its reset and its
    /// `note` says why.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct AgentSpawn {
        /// Without it, the profile's agent, the default one, or the first one on the caller's `PATH`.
        pub agent: Option<String>,
        pub name: Option<String>,
        pub prompt: Option<String>,
        /// More arguments for the agent's program.
        #[serde(default)]
        pub args: Vec<String>,
        /// Values of the agent's options, by id. They win over the profile's and the stored ones.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        pub options: BTreeMap<String, String>,
        /// Options that are not given take their `unattended` value, which may lift permission prompts.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub unattended: bool,
        #[serde(default, skip_serializing_if = "super::PaneMode::is_terminal")]
        pub mode: super::PaneMode,
        /// The user has agreed to what `consent_required` named.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub fetch_adapter: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub profile: Option<String>,
        /// The id of the workspace to open in. Without it, that of the pane's folder.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub workspace: Option<String>,
        /// Each finished reply becomes a prompt for `origin.parent`, if an agent runs there.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub report: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub continues: Option<Continuation>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub worktree: Option<super::OwnWorktree>,
        /// The tools, or `all`, for which the agent in the parent pane is asked to decide.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub supervise: Vec<String>,
        /// What the kernel lets it change, also after a restore. Without it, all that you may.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub access: Option<super::AccessLevel>,
        /// `handoff:AGENT` or `handoff:AGENT@PROFILE`: who takes its work over at a usage limit.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub on_limit: Option<String>,
        /// A request that repeats a key gets the first one's pane, for as long as that is open.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub idempotency_key: Option<String>,
        pub origin: Origin,
    }

    /// A stored session to go on with.
    #[serde(deny_unknown_fields)]
    pub struct Continuation {
        pub session: String,
        /// Starts a new session from a copy of it.
        #[serde(default)]
        pub fork: bool,
    }

    /// Reads agents and settings again, and answers when running panes have them.
    pub struct ManifestReload {}

    pub struct ManifestsReloaded {
        pub rules: usize,
    }

    /// Gives an agent a prompt, and answers once its turn starts or it is queued behind a running one.
    /// Nothing is typed into a dialog or a draft. A pane without an agent gets the text and Enter.
    ///
    /// A ready agent gives the delivery `started`, and one that works or waits for a reset gives `queued`. A
    /// slash command, and text for a pane without an agent, give `entered`. A dialog, a menu, a draft or the
    /// status `unknown` gives `agent_not_ready`; `force` lifts only the last. If the agent that got the last
    /// prompt has gone, it fails, because the shell in its place would run the text. After `timeout`, Enter
    /// was pressed and the prompt may yet start.
    ///
    /// Control characters other than line ends and tabs are dropped. The manifest's `prompt` block keeps the
    /// rest from acting as a command, and only a slash command that the sender wrote is left for the agent to
    /// run. Enter follows only once the text shows in the input box, or else at the cursor. If it does not
    /// show, or Enter changes the words or has no effect, the send fails and the text is taken out again. A
    /// line of any length arrives whole.
    ///
    /// A stop hook that can carry a turn on gets a queued prompt as its answer, so a draft is no obstacle. A
    /// prompt is typed instead if the queue was held, the turn ended while no daemon ran, it is a slash
    /// command or needs a guard, or the agent's replies go to another pane.
    #[serde(deny_unknown_fields)]
    pub struct AgentDeliver {
        pub pane: PaneRef,
        pub text: String,
        /// How long to wait for the agent to be ready, and again for its turn to start.
        pub timeout_ms: Option<u64>,
        /// A request that repeats a key gets the first one's receipt and types nothing.
        pub idempotency_key: Option<String>,
        /// Types although the status is `unknown`, and never into a known dialog.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub force: bool,
        /// Refuses a pane without an agent, where a shell would run the text.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub agent_only: bool,
    }

    pub struct Receipt {
        pub pane: PaneId,
        pub delivery: Delivery,
        /// For `agent.reply`.
        #[serde(default)]
        pub prompt_id: String,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum Delivery {
        /// The turn was seen to start.
        Started,
        /// It is stored, and goes when the running turn has ended.
        Queued,
        /// It was entered, but no turn is expected: a slash command, or a pane that shows no turns.
        Entered,
    }

    /// Waits for the turn that follows the latest prompt, and gives its reply from the agent's journal.
    ///
    /// With `prompt_id`, it gives that prompt's reply whatever was sent later. A reply is stored when its
    /// turn ends, and outlasts a crash, `/clear` and a restart of the pane. A restarted, resumed or forked
    /// agent has no reply until its next turn. For a prompt that waits in a held queue it answers at once,
    /// with no `outcome`; with `through_reset` it waits on if the work will go on by itself.
    #[serde(deny_unknown_fields)]
    pub struct AgentReply {
        pub pane: PaneRef,
        pub timeout_ms: u64,
        /// Waits for the reply to this prompt instead, whatever was sent later.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub prompt_id: Option<String>,
        /// Waits on while the work will go on by itself, as at the reset of a usage limit.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub through_reset: bool,
    }

    pub struct TurnReply {
        pub pane: PaneId,
        /// Null if the time ran out first, or if the prompt waits in a held queue.
        pub outcome: Option<TurnOutcome>,
        pub text: Option<String>,
        pub truncated: bool,
        /// Why the turn failed, or what it still waits for.
        pub note: Option<String>,
        pub status: Option<AgentStatus>,
        pub question: Option<String>,
        #[serde(flatten)]
        pub trouble: super::Trouble,
    }

    /// Waits for a status. `idle` matches `done` too; neither matches while a prompt has yet to start.
    /// A wait that can never end is refused.
    ///
    /// While prompts wait in a held queue it answers at once with `matched: false`, unless `through_reset` is
    /// set and the work will go on by itself.
    #[serde(deny_unknown_fields)]
    pub struct AgentUntil {
        pub pane: PaneRef,
        pub statuses: Vec<AgentStatus>,
        pub timeout_ms: u64,
        /// Waits on while the work will go on by itself, as at the reset of a usage limit.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub through_reset: bool,
    }

    pub struct Waited {
        pub matched: bool,
        pub pane: PaneId,
        pub status: Option<AgentStatus>,
        /// What stood in the way, if it did not match. A held queue ends the wait at once.
        pub note: Option<String>,
        #[serde(flatten)]
        pub trouble: super::Trouble,
    }

    /// Says which agent runs in a pane, in what state, and on what evidence.
    ///
    /// A shell has null for `agent` and `status`. `state_source` is `integration_report` for an agent's
    /// journal, hooks and terminal reports too; `evidence` tells them apart. A wait of no known kind, such as
    /// a reminder, blocks only during a turn and only if no rule matches.
    #[serde(deny_unknown_fields)]
    pub struct AgentExplain {
        pub target: Option<PaneRef>,
        pub pane: Option<PaneRef>,
    }

    /// An agent is newer than the releases that hive was proven on, and is not understood.
    pub struct Mismatch {
        pub what: String,
        /// It makes a case for a report, with the words masked.
        pub command: String,
    }

    pub struct Explanation {
        pub pane: PaneId,
        pub available: bool,
        pub agent: Option<String>,
        pub status: Option<AgentStatus>,
        /// No evidence speaks for the status.
        pub guess: bool,
        pub identity: Option<IdentityEvidence>,
        pub state_evidence: Option<StateEvidence>,
        /// The report that holds the pane.
        pub authority: Option<LeaseHolder>,
        pub session: Option<SessionRef>,
        /// How the session is known, or why it is not.
        pub binding: Option<String>,
        pub pid: Option<u32>,
        #[serde(default)]
        pub asleep: bool,
        pub question: Option<Question>,
        /// How the last turn ended.
        pub outcome: Option<TurnOutcome>,
        pub background: u32,
        /// Prompts that have yet to start.
        pub queued: usize,
        pub provider_fault: Option<String>,
        pub mismatch: Option<Mismatch>,
        pub exit: Option<Exit>,
        /// Why it, or its agent, did not come back after a reboot.
        pub note: Option<String>,
        pub evidence: Vec<Evidence>,
        #[serde(flatten)]
        pub trouble: super::Trouble,
    }

    pub struct IdentityEvidence {
        pub source: String,
        pub confidence: String,
        pub why: String,
    }

    pub struct SessionRef {
        pub agent: String,
        pub id: String,
    }

    pub struct Question {
        /// `permission`, `question` or `other`.
        pub kind: String,
        pub text: String,
        pub choices: Vec<String>,
    }

    pub struct Evidence {
        pub source: String,
        pub says: String,
        pub won: bool,
    }
}

impl AgentStatus {
    /// All but `unknown`: those that a client can report.
    pub const ALL: [AgentStatus; 4] = [Self::Idle, Self::Working, Self::Blocked, Self::Done];

    pub fn is_resting(self) -> bool {
        matches!(self, Self::Idle | Self::Done)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            AgentStatus::Idle => "idle",
            AgentStatus::Working => "working",
            AgentStatus::Blocked => "blocked",
            AgentStatus::Done => "done",
            AgentStatus::Unknown => "unknown",
        }
    }
}

impl TurnOutcome {
    pub fn as_str(self) -> &'static str {
        match self {
            TurnOutcome::Finished => "finished",
            TurnOutcome::Interrupted => "interrupted",
            TurnOutcome::Failed => "failed",
        }
    }
}

impl From<Outcome> for TurnOutcome {
    fn from(outcome: Outcome) -> TurnOutcome {
        match outcome {
            Outcome::Finished => TurnOutcome::Finished,
            Outcome::Interrupted => TurnOutcome::Interrupted,
            Outcome::Failed => TurnOutcome::Failed,
        }
    }
}
