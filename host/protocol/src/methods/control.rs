//! UHP's own methods for listing and driving agents. A `target` is a name, else a pane's id, else an agent
//! that exactly one pane runs.

use super::{AgentStatus, ReportedUsage, SplitDirection};
use crate::{PaneId, PaneRef, Position};

wire! {
    /// Lists the panes that hold an agent, in all workspaces.
    pub struct AgentList {}

    pub struct Agents {
        pub agents: Vec<AgentRow>,
    }

    pub struct AgentRow {
        #[serde(flatten)]
        pub agent: AgentDetail,
        pub terminal_id: String,
        pub workspace: Position,
        pub workspace_id: String,
        pub workspace_name: String,
        pub project: String,
        pub branch: Option<String>,
        pub repo: Option<String>,
        pub worktree: bool,
        pub tab: Position,
        pub focused: bool,
    }

    /// Gives one agent's status and session.
    pub struct AgentGet {
        pub target: PaneRef,
    }

    pub struct AgentDetail {
        pub pane: PaneId,
        pub name: Option<String>,
        pub agent: String,
        pub status: String,
        /// Where the agent's identity comes from.
        pub authority: String,
        pub state_source: String,
        pub session: Option<String>,
        pub cwd: String,
        /// What `pane.report_session` last said.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub usage: Option<ReportedUsage>,
    }

    /// Types an agent's command into a shell: that of `pane`, or a new one beside `anchor`.
    ///
    /// It refuses every control character in `args`, and a long line for a shell without bracketed paste.
    /// `agent.spawn` needs no shell and has neither limit.
    #[serde(deny_unknown_fields)]
    pub struct AgentStart {
        pub name: String,
        pub kind: String,
        pub pane: Option<PaneRef>,
        pub anchor: Option<PaneRef>,
        pub direction: Option<SplitDirection>,
        #[serde(default)]
        pub args: Vec<String>,
        pub timeout_s: Option<f64>,
    }

    pub struct AgentStarted {
        pub name: String,
        pub kind: String,
        pub pane: PaneId,
        pub ready: bool,
        pub status: String,
    }

    /// Queues a prompt. With `wait`, answers once its turn has started and the status is in `until`.
    ///
    /// It uses the queue of `agent.deliver`, and only the prompt's own turn counts. An agent that only a
    /// report tells of has no queue, because its input box cannot be seen: it gets the text and Enter at
    /// once, unless it is reported as `blocked`.
    #[serde(deny_unknown_fields)]
    pub struct AgentPrompt {
        pub target: PaneRef,
        pub text: String,
        #[serde(default)]
        pub wait: bool,
        pub until: Option<Vec<AgentStatus>>,
        pub timeout_s: Option<f64>,
        /// Types although the status is `unknown`, and never into a known dialog.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub force: bool,
    }

    pub struct Prompted {
        pub pane: PaneId,
        /// For `agent.reply`.
        #[serde(default)]
        pub prompt_id: String,
        pub submitted: bool,
        pub matched: bool,
        pub status: String,
        pub baseline_revision: u64,
        pub content_revision: u64,
        /// `queued`, `state_transition` or `timeout`.
        pub evidence: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub observed_state: Option<AgentStatus>,
    }

    /// Waits for `status`, or for one of `statuses`.
    ///
    /// A turn ends as `done` until a person looks. In the focused pane, `idle` matches `done`. Neither
    /// matches while the agent starts or a prompt has yet to start.
    #[serde(deny_unknown_fields)]
    pub struct AgentWait {
        pub pane: PaneRef,
        pub status: Option<AgentStatus>,
        pub statuses: Option<Vec<AgentStatus>>,
        pub timeout_s: Option<f64>,
    }

    pub struct AwaitedStatus {
        pub matched: bool,
        pub pane: PaneId,
        pub status: String,
    }

    /// Queues a prompt.
    pub struct AgentSend {
        pub target: PaneRef,
        pub text: String,
        /// Types although the status is `unknown`, and never into a known dialog.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub force: bool,
    }

    pub struct Sent {
        pub pane: PaneId,
        /// For `agent.reply`.
        #[serde(default)]
        pub prompt_id: String,
        pub agent: String,
        pub status: String,
        pub name: Option<String>,
    }

    /// Presses named keys. If one name is unknown, none is pressed.
    #[serde(deny_unknown_fields)]
    pub struct AgentKeys {
        pub target: PaneRef,
        pub keys: Vec<String>,
    }

    /// Reads the last lines of an agent's terminal.
    pub struct AgentRead {
        pub target: PaneRef,
        pub lines: Option<u32>,
        pub source: Option<ReadSource>,
    }

    #[serde(rename_all = "lowercase")]
    pub enum ReadSource {
        Recent,
        Visible,
    }

    pub struct AgentText {
        pub pane: PaneId,
        pub text: String,
    }

    /// Names a pane's agent, or clears its name.
    pub struct AgentName {
        pub pane: Option<PaneRef>,
        pub name: Option<String>,
        #[serde(default)]
        pub clear: bool,
    }

    /// Lists the newest sessions that agents have stored.
    ///
    /// It looks where the daemon's environment points, as does any method without `env`, unless a hive
    /// command calls it, which means its own.
    pub struct AgentSessions {}

    pub struct StoredSessions {
        pub sessions: Vec<StoredSession>,
    }

    pub struct StoredSession {
        pub agent: String,
        pub session_id: String,
        pub cwd: String,
    }

    /// Continues a stored session in a new pane.
    pub struct AgentResume {
        pub session_id: String,
    }

    /// Starts a copy of an agent's session in a pane beside it.
    pub struct AgentFork {
        pub target: PaneRef,
        pub name: Option<String>,
        pub focus: Option<bool>,
    }

    pub struct Forked {
        pub from: PaneId,
        pub pane: PaneId,
        pub agent: String,
        pub name: Option<String>,
        pub workspace: Position,
        pub tab: Position,
        pub focused: bool,
    }
}
