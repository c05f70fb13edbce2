//! What it would take to bring a pane's agent back after a reboot, and whether its user would want that.

use std::collections::BTreeMap;
use std::time::Duration;

use hive_broker::process;
use hive_core::Millis;
use hive_core::identity::Clues;
use hive_protocol::PaneId;
use hive_protocol::methods::Exit;
use serde::{Deserialize, Serialize};

use super::{Pane, PaneState, Resident};
use crate::now;
use crate::store::Record;

/// An agent that leaves this soon after a key or a command was asked to.
const TIME_TO_QUIT: Duration = Duration::from_secs(10);
/// A shell that is killed this soon after its agent was killed with it.
const SAME_BLOW: Duration = Duration::from_millis(200);
/// A shutdown ends the agents up to this long before the daemon.
const SHUTDOWN: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revival {
    pub pane: PaneId,
    pub agent: String,
    pub pid: u32,
    /// Only a session that was known exactly.
    pub session: Option<String>,
    /// Its command line. None if it ran inside another program, such as a sandbox, without which it must
    /// not be started.
    pub argv: Option<Vec<String>>,
    pub cwd: String,
    /// The variables that say where its program and its sessions are, unset ones too. No other is stored,
    /// since any may be a secret.
    pub env: BTreeMap<String, Option<String>>,
    pub left: Option<Departure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Departure {
    pub at: Millis,
    pub on_request: bool,
}

impl Record for Revival {
    const KIND: &'static str = "revival";

    fn key(&self) -> String {
        self.pane.to_string()
    }
}

impl Revival {
    /// Whether it ran until the machine went down, which was at `shutdown` if the daemon saw that.
    pub fn was_cut_off(&self, shutdown: Option<Millis>) -> bool {
        self.left
            .is_none_or(|left| !left.on_request && shutdown.is_none_or(|at| at.since(left.at) < SHUTDOWN))
    }
}

impl Pane {
    /// Keeps the stored revival true. `is_news` is false for what happened while no daemon ran.
    pub(super) fn track_revival(&self, state: &mut PaneState, is_news: bool) {
        let next = match state.running().and_then(|resident| Some((resident, resident.pid?))) {
            Some((resident, pid)) => {
                let session = resident.observed.exact_session();
                match state.revival.as_ref().filter(|known| known.pid == pid && known.left.is_none()) {
                    Some(known) if known.session.as_deref() == session => return,
                    Some(known) => Revival { session: session.map(str::to_owned), ..known.clone() },
                    None => self.describe_revival(state, resident, pid),
                }
            }
            None => {
                let Some(known) = &state.revival else { return };
                let left = state.departure(known.left, is_news);
                if left == known.left {
                    return;
                }
                Revival { left, ..known.clone() }
            }
        };
        self.daemon.store.note(&next);
        // The next agent in this shell has a session of its own.
        if next.left.is_some() && state.record.is_shell && state.record.launch_session.take().is_some() {
            self.daemon.store.note(&state.record);
        }
        state.revival = Some(next);
    }

    fn describe_revival(&self, state: &PaneState, resident: &Resident, pid: u32) -> Revival {
        let (record, agent) = (&state.record, &resident.entry.agent);
        let leader = resident.group.and_then(process::facts);
        let argv = match &leader {
            Some(leader) => {
                let clues = Clues { processes: std::slice::from_ref(leader), ..Clues::default() };
                let found = self.daemon.registry_in(&record.cwd).recognizer().identify(clues);
                found.filter(|found| found.agent == agent.id).map(|_| leader.argv.clone())
            }
            None => (record.profile.is_some() || record.argv.first() == Some(&agent.bin))
                .then(|| record.argv.clone()),
        };
        let roots =
            agent.provider.iter().flat_map(|provider| &provider.grants.roots).flat_map(|root| &root.paths);
        let names =
            roots.filter_map(|path| path.strip_prefix('$')?.split('/').next()).chain(["HOME", "PATH"]);
        let environment = process::environment(pid);
        let env = names
            .filter(|_| !environment.is_empty())
            .map(|name| (name.to_owned(), environment.get(name).cloned()));
        Revival {
            pane: self.id,
            agent: agent.id.clone(),
            pid,
            session: resident.observed.exact_session().map(str::to_owned),
            argv,
            cwd: leader
                .and_then(|leader| leader.cwd?.into_os_string().into_string().ok())
                .unwrap_or(record.cwd.clone()),
            env: env.collect(),
            left: None,
        }
    }
}

impl PaneState {
    /// Whether someone has just done what could make a program quit.
    pub(super) fn was_asked_to_quit(&self) -> bool {
        now().since(self.last_request) < TIME_TO_QUIT
    }

    fn departure(&self, known: Option<Departure>, is_news: bool) -> Option<Departure> {
        let is_struck = self.exit.is_some_and(|exit| !is_orderly(exit));
        match known {
            Some(left) if is_struck && is_news && now().since(left.at) < SAME_BLOW => {
                Some(Departure { on_request: false, ..left })
            }
            Some(left) => Some(left),
            // Lost with its holder, it never left.
            None if self.exit == Some(Exit::default()) => None,
            // Some agents exit with 0 when the system tells them to, so that alone shows no request.
            None => Some(Departure {
                at: now(),
                on_request: !is_struck && (!is_news || self.was_asked_to_quit()),
            }),
        }
    }
}

/// Success, or Ctrl+C.
fn is_orderly(exit: Exit) -> bool {
    const INTERRUPT: i32 = 2;
    exit.signal == Some(INTERRUPT) || [Some(0), Some(128 + INTERRUPT)].contains(&exit.code)
}
