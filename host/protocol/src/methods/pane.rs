use std::collections::BTreeMap;

use super::{AgentStatus, SubagentSummary};
use crate::{PaneId, PaneRef};

wire! {
    /// Where and as whom a new pane starts.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct Origin {
        /// An absolute path.
        pub cwd: String,
        /// The whole environment. Without it, the pane gets the daemon's.
        pub env: Option<BTreeMap<String, String>>,
        pub size: Option<TerminalSize>,
        /// The pane from which the request comes.
        pub parent: Option<PaneId>,
    }

    #[derive(Copy, Eq)]
    pub struct TerminalSize {
        pub columns: u16,
        pub rows: u16,
    }

    /// Starts a command, or a shell, in a new pane.
    #[serde(deny_unknown_fields)]
    pub struct PaneLaunch {
        #[serde(default)]
        pub argv: Vec<String>,
        pub name: Option<String>,
        /// The agent to take this pane for, when a sandbox or another terminal hides its process.
        pub agent: Option<String>,
        pub origin: Origin,
    }

    pub struct Launched {
        pub pane: PaneId,
        /// Of its first prompt, for `agent.reply`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub prompt_id: Option<String>,
        /// Why that prompt may not go.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub note: Option<String>,
    }

    /// Lists every pane of every workspace.
    ///
    /// It does not page.
    pub struct PaneOverview {}

    pub struct Overview {
        pub workspaces: Vec<WorkspaceOverview>,
    }

    pub struct WorkspaceOverview {
        pub workspace_id: String,
        pub name: String,
        pub cwd: String,
        pub repo: Option<String>,
        /// The repository's main worktree, which is the same for all its worktrees.
        pub main_repo: Option<String>,
        pub branch: Option<String>,
        pub panes: Vec<PaneSummary>,
    }

    pub struct PaneSummary {
        pub pane: PaneId,
        pub name: Option<String>,
        /// The name, else the agent's task or label, else the command.
        pub label: String,
        pub agent: Option<String>,
        #[serde(default)]
        pub mode: super::PaneMode,
        /// Null for a pane without a running agent.
        pub status: Option<AgentStatus>,
        /// When the status began, in Unix milliseconds.
        pub since_ms: Option<u64>,
        /// What a blocked agent asks.
        pub question: Option<String>,
        /// The branch that is checked out in the folder of its foreground process.
        pub branch: Option<String>,
        /// The tool call that is under way, in one line.
        pub tool: Option<String>,
        #[serde(default)]
        pub subagents: Vec<SubagentSummary>,
        /// How many prompts have yet to start.
        #[serde(default)]
        pub queued: usize,
        pub session: Option<String>,
        /// The agent's process, else the pane's first.
        pub pid: Option<u32>,
        pub cwd: String,
        pub parent: Option<PaneId>,
        pub exit: Option<Exit>,
        /// Why it, or its agent, did not come back after a reboot.
        pub note: Option<String>,
        /// The level that the kernel keeps it to. Null if there is none.
        pub access: Option<super::AccessLevel>,
        /// How the last turn ended. Null while one runs.
        pub outcome: Option<super::TurnOutcome>,
        #[serde(flatten)]
        pub trouble: super::Trouble,
        /// Null where the agent records nothing of it.
        pub context: Option<super::ContextFill>,
        /// Null without an agent, and outside a repository.
        pub changes: Option<super::WorkTally>,
        pub landing: Option<super::LandingState>,
        /// Its agent's processes were ended to save memory. A prompt or a key wakes it.
        #[serde(default)]
        pub asleep: bool,
        /// The resident memory of its agent and all the pane's other processes, in bytes.
        pub memory: Option<u64>,
    }

    /// How a pane's process ended. Both are null if its holder was lost.
    #[derive(Copy, Default)]
    pub struct Exit {
        pub code: Option<i32>,
        pub signal: Option<i32>,
    }

    /// Reads the bottom rows of the live screen.
    pub struct PaneRead {
        pub pane: Option<PaneRef>,
        pub lines: Option<usize>,
    }

    pub struct ScreenText {
        pub text: String,
    }

    /// Presses keys, 40 ms apart. Whatever names no key is typed as text.
    #[serde(deny_unknown_fields)]
    pub struct PaneKeys {
        pub pane: PaneRef,
        pub keys: Vec<String>,
    }

    pub struct KeysSent {
        pub keys: usize,
    }

    /// Starts an ended pane again under its id: its agent in the same session, or else its command.
    #[serde(deny_unknown_fields)]
    pub struct PaneRestart {
        pub pane: PaneRef,
        /// The agent starts a new session, with the same flags.
        #[serde(default)]
        pub fresh: bool,
        /// Where the values come from that hive does not store. Without it, from the daemon's environment.
        pub env: Option<BTreeMap<String, String>>,
        /// The arguments that hive did not store, or cannot tell to belong to a resumed session.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub args: Vec<String>,
        /// It gets `env` and `args` as they are, even if they name another account than it had.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub new_env: bool,
    }

    /// Ends the processes of an idle agent, and keeps its pane, screen, conversation and queue. A prompt or a key wakes
    /// it in the same session.
    ///
    /// It is refused, with the reason, while the agent works, asks, has a draft, a due prompt or work in the
    /// background, or while its session is not known exactly.
    #[serde(deny_unknown_fields)]
    pub struct AgentSleep {
        pub pane: PaneRef,
    }

    /// Ends a pane and every process in it.
    pub struct PaneClose {
        pub pane: Option<PaneRef>,
    }
}

impl std::fmt::Display for Exit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.code, self.signal) {
            (_, Some(signal)) => write!(formatter, "was ended by signal {signal}"),
            (Some(code), None) => write!(formatter, "exited with status {code}"),
            (None, None) => formatter.write_str("was lost with its holder"),
        }
    }
}

impl From<PaneId> for Launched {
    fn from(pane: PaneId) -> Launched {
        Launched { pane, prompt_id: None, note: None }
    }
}
