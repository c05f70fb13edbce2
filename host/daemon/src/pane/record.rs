//! What is stored of a pane.

use std::collections::BTreeMap;

use hive_core::{Millis, authority};
use hive_protocol::PaneId;
use hive_protocol::methods::{PaneMode, SessionRef};
use serde::{Deserialize, Serialize};

use super::options::OptionHistory;
use super::{Confined, Prompt, Revival, approvals};
use crate::base::{Store, StoreError, Surroundings, record};

/// A pane as it was launched. Its holder keeps a copy, as its label.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PaneRecord {
    pub id: PaneId,
    pub terminal_id: String,
    pub name: Option<String>,
    /// What to call it when it has neither a name nor a task.
    pub label: String,
    /// The label that a client gave its terminal.
    pub title: Option<String>,
    /// Less what may be a key, which the vault has.
    pub argv: Vec<String>,
    pub cwd: String,
    pub created: Millis,
    pub parent: Option<PaneId>,
    /// Set if an agent started it, or a pane that an agent started did.
    pub lineage: Option<Lineage>,
    /// The agent that it was launched as.
    pub agent: Option<String>,
    #[serde(default)]
    pub mode: PaneMode,
    /// The profile that it was launched with.
    pub profile: Option<String>,
    /// The session id that the launch passed to that agent.
    pub launch_session: Option<String>,
    /// It was launched to fork a session.
    #[serde(default)]
    pub is_fork: bool,
    /// It runs the user's shell, and closes when that is left.
    pub is_shell: bool,
    #[serde(default)]
    pub closes_at_exit: bool,
    /// It does not come back after a reboot.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_transient: bool,
    /// The agents whose hooks could not be set up in it, and why.
    #[serde(default)]
    pub unhooked: BTreeMap<String, String>,
    /// Why it, or its agent, did not come back after a reboot.
    pub note: Option<String>,
    #[serde(default)]
    pub surroundings: Surroundings,
    pub confined: Option<Confined>,
    /// Of the request that opened it, so that a repeated one opens no other.
    pub launch_key: Option<String>,
}

/// The place of a pane that an agent started. It outlasts the panes above it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Lineage {
    /// The agent at the top, which a person started.
    pub root: PaneId,
    pub depth: u32,
}

/// All that the state file holds of one pane.
#[derive(Clone)]
pub struct Stored {
    pub record: PaneRecord,
    pub memory: Option<Memory>,
    pub revival: Option<Revival>,
    pub prompts: Vec<Prompt>,
    /// It has no holder until a command brings its variables, and its prompts wait for that.
    pub awaits_restore: bool,
}

/// What was known of a pane's agent, for the next daemon to go on from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    pub pane: PaneId,
    pub agent: String,
    /// The foreground process group that it ran in.
    pub group: Option<u32>,
    pub authority: authority::State,
    pub starting: bool,
    /// Only a session that was known exactly.
    pub session: Option<SessionRef>,
    pub announced: Option<Announced>,
    pub tools_since: Option<Millis>,
    #[serde(default, skip_serializing_if = "OptionHistory::is_empty")]
    pub options: OptionHistory,
}

/// The session that a process last named through a hook.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Announced {
    pub pid: u32,
    pub session: String,
}

record!(PaneRecord, "pane", |it| it.id);

record!(Memory, "memory", |it| it.pane, observed);

impl Stored {
    pub fn new(record: PaneRecord) -> Stored {
        Stored { record, memory: None, revival: None, prompts: Vec::new(), awaits_restore: false }
    }

    /// Adds what else the state file has of these panes, and forgets the prompts of any other.
    pub fn complete(store: &Store, panes: &mut BTreeMap<PaneId, Stored>) -> Result<(), StoreError> {
        for (id, stored) in panes.iter_mut() {
            (stored.memory, stored.revival) = (store.get(&id.to_string()), store.get(&id.to_string()));
        }
        for prompt in store.all::<Prompt>()? {
            match panes.get_mut(&prompt.pane).filter(|_| !approvals::is_outdated(&prompt)) {
                Some(stored) => stored.prompts.push(prompt),
                None => store.forget(&prompt),
            }
        }
        Ok(())
    }
}

impl Memory {
    /// For an agent that is about to resume `session`.
    pub fn of_session(pane: PaneId, agent: &str, session: &str) -> Memory {
        Memory {
            pane,
            agent: agent.to_owned(),
            group: None,
            authority: authority::State::default(),
            starting: true,
            announced: None,
            tools_since: None,
            options: OptionHistory::default(),
            session: Some(SessionRef { agent: agent.to_owned(), id: session.to_owned() }),
        }
    }
}
