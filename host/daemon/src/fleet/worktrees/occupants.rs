//! Who is at work in a worktree.

use std::path::Path;

use hive_broker::process::{self, Process};
use hive_catalog::Clues;
use hive_protocol::{Error, PaneId};

use crate::base::{JOB_ARGUMENT, off_the_loop, stop_keeper};
use crate::fleet::Fleet;
use crate::git::Git;
use crate::git::worktree::real;

pub struct Occupants {
    /// Those with an agent or another program, but no shell at its prompt. Each with its label.
    panes: Vec<(PaneId, String)>,
    /// The keepers of gates and setup commands.
    keepers: Vec<u32>,
    /// Agents in any terminal, also in other sessions.
    agents: Vec<(u32, String)>,
}

impl Occupants {
    pub async fn of(fleet: &Fleet, git: &Git, folder: &Path) -> Result<Occupants, Error> {
        let top = folder.to_owned();
        let processes: Vec<_> = off_the_loop(move || {
            let all = hive_os::process::own_pids().into_iter().filter_map(process::facts);
            all.filter(|it| it.cwd.as_ref().is_some_and(|cwd| cwd.starts_with(&top))).collect()
        })
        .await?;
        let (keepers, others): (Vec<_>, Vec<_>) =
            processes.into_iter().partition(|it| it.argv.get(1).is_some_and(|word| word == JOB_ARGUMENT));
        let registry = fleet.agents.common();
        let agents = others.iter().filter_map(|it| {
            let clues = Clues { processes: std::slice::from_ref(it), ..Clues::default() };
            Some((it.pid, registry.recognizer().identify(clues)?.agent))
        });

        let (layout, asker) = (fleet.layout(), fleet.pane_of(git.environment()));
        let is_inside = |cwd: &str| real(cwd.as_ref()).starts_with(folder);
        let panes = fleet.panes().into_iter().filter_map(|pane| {
            let state = pane.state();
            // A workspace in the folder closes with it.
            let is_here =
                is_inside(state.cwd()) || layout.workspace_of(pane.id).is_some_and(|it| is_inside(&it.cwd));
            // A job has a process group of its own on the shell's terminal.
            let is_job_of = |shell: u32| {
                let terminal = hive_os::process::terminal(shell);
                move |it: &Process| {
                    it.parent == shell && it.group != shell && hive_os::process::terminal(it.pid) == terminal
                }
            };
            let has_job = state.pid().is_some_and(|shell| others.iter().any(is_job_of(shell)));
            let is_busy =
                state.exit().is_none() && (!state.is_free_shell() || has_job) && asker != Some(pane.id);
            let label = state.record().name.as_ref().unwrap_or(&state.record().label);
            (is_here && (state.has_agent() || is_busy)).then(|| (pane.id, label.clone()))
        });
        Ok(Occupants {
            panes: panes.collect(),
            keepers: keepers.iter().map(|it| it.pid).collect(),
            agents: agents.collect(),
        })
    }

    /// One of them, in words.
    pub fn first(&self) -> Option<String> {
        let pane = self
            .panes
            .first()
            .map(|(id, label)| format!("{label} works there, in pane {id}, which `hive close {id}` ends"));
        pane.or_else(|| {
            self.agents.first().map(|(pid, agent)| format!("{agent} works there, as process {pid}"))
        })
        .or_else(|| self.keepers.first().map(|_| "a gate or a setup command runs there".to_owned()))
    }

    /// Ends those that are hive's own.
    pub async fn evict(self, fleet: &Fleet) {
        self.keepers.into_iter().for_each(stop_keeper);
        fleet.close_all(self.panes.into_iter().map(|(id, _)| id).collect()).await;
    }
}
