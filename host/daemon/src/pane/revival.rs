//! What it would take to bring a pane's agent back after a reboot, and whether its user would want that.

use std::collections::BTreeMap;
use std::time::Duration;

use hive_broker::process;
use hive_core::Millis;
use hive_core::identity::{Clues, is_general_runtime};
use hive_protocol::PaneId;
use hive_protocol::methods::Exit;
use serde::{Deserialize, Serialize};

use super::{ChangedOptions, OptionChange, Pane, PaneState, Resident};
use crate::base::{Surroundings, now, record};

/// Timing of restoring: how soon after a key or a slash command an agent must leave to count as quit, and so
/// not be restored.
const TIME_TO_QUIT: Duration = Duration::from_secs(10);
/// A shell that is killed this soon after its agent was killed with it.
const SAME_BLOW: Duration = Duration::from_millis(200);
/// Timing of restoring: how long before the daemon a shutdown may end the agents. One that was gone earlier
/// is not restored.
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
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub options: ChangedOptions,
    pub cwd: String,
    /// The first release stored only these variables, unset ones too. They become `surroundings` when read.
    pub env: BTreeMap<String, Option<String>>,
    #[serde(default)]
    pub surroundings: Surroundings,
    pub left: Option<Departure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Departure {
    pub at: Millis,
    pub on_request: bool,
}

record!(Revival, "revival", |it| it.pane, observed);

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
        if state.sleep.is_under_way() {
            return;
        }
        let next = match state.running().and_then(|resident| Some((resident, resident.pid?))) {
            Some((resident, pid)) => {
                let (session, mut options) = (resident.observed.exact_session(), resident.changed_options());
                let known = state.revival.as_ref().filter(|known| known.left.is_none());
                // What an earlier process left to the session is in no flag of this one.
                for (id, _) in
                    known.iter().flat_map(|it| &it.options).filter(|it| *it.1 == OptionChange::Stored)
                {
                    options.entry(id.clone()).or_insert(OptionChange::Stored);
                }
                match known.filter(|known| known.pid == pid) {
                    Some(known) if known.session.as_deref() == session && known.options == options => return,
                    Some(known) => Revival { session: session.map(str::to_owned), options, ..known.clone() },
                    None => Revival { options, ..self.describe_revival(state, resident, pid) },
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
        self.context.store.note(&next);
        // The next agent in this shell has a session of its own.
        if next.left.is_some() && state.record.is_shell && state.record.launch_session.take().is_some() {
            self.context.store.note(&state.record);
        }
        state.revival = Some(next);
    }

    fn describe_revival(&self, state: &PaneState, resident: &Resident, pid: u32) -> Revival {
        let (record, agent, vault) = (&state.record, &resident.entry.agent, &self.context.vault);
        let launched = Revival {
            pane: self.id,
            agent: agent.id.clone(),
            pid,
            session: resident.observed.exact_session().map(str::to_owned),
            argv: Some(record.argv.clone()),
            options: ChangedOptions::new(),
            cwd: record.cwd.clone(),
            env: BTreeMap::new(),
            surroundings: record.surroundings.clone(),
            left: None,
        };
        let is_its_command = record.profile.is_some() || record.argv.first() == Some(&agent.bin);
        if record.confined.is_some() || (record.agent.is_some() && is_its_command) {
            return launched;
        }
        let leader = resident.group.and_then(process::facts);
        let is_the_agent = |leader: &&_| {
            let clues = Clues { processes: std::slice::from_ref(*leader), ..Clues::default() };
            let found = self.context.agents.at(&record.cwd).recognizer().identify(clues);
            found.is_some_and(|found| found.agent == agent.id)
        };
        let set_anew = agent.integration.iter().flat_map(|it| &it.env).map(|(name, _)| name);
        let environment = Some(hive_os::process::environment(pid)).filter(|env| !env.is_empty());
        Revival {
            argv: match &leader {
                None => launched.argv.filter(|_| is_its_command),
                some => {
                    some.as_ref().filter(is_the_agent).map(|it| vault.withhold(without_interpreter(&it.argv)))
                }
            },
            cwd: leader.and_then(|it| it.cwd?.into_os_string().into_string().ok()).unwrap_or(launched.cwd),
            surroundings: environment
                .map_or(launched.surroundings, |env| vault.seal(&env, &[agent]).doing_without(set_anew)),
            ..launched
        }
    }
}

/// An interpreter's own flags are not the agent's.
fn without_interpreter(argv: &[String]) -> &[String] {
    let is_interpreted = argv.first().and_then(|it| it.rsplit('/').next()).is_some_and(is_general_runtime);
    let script = argv.iter().skip(1).position(|word| !word.starts_with('-')).filter(|_| is_interpreted);
    script.map_or(argv, |at| &argv[at + 1..])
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
