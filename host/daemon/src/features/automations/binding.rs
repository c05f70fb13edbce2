//! Which live agent an automation means.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use hive_protocol::methods::AutomationTarget;
use hive_protocol::{Code, Error, Event, PaneId};
use serde::{Deserialize, Serialize};

use super::Schedules;
use crate::pane::{Pane, PaneState};

/// How long a restored agent has to show its session.
const RESTORE_PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub pane: PaneId,
    pub terminal: String,
    pid: u32,
    agent: String,
    /// Only one that is known exactly.
    session: Option<String>,
    folder: PathBuf,
}

impl Binding {
    pub fn of(state: &PaneState) -> Option<Binding> {
        let resident = state.running()?;
        let process = state.revival().filter(|revival| revival.left.is_none())?;
        Some(Binding {
            pane: state.record().id,
            terminal: state.record().terminal_id.clone(),
            pid: process.pid,
            agent: resident.entry.id().to_owned(),
            session: resident.session().map(|session| session.id),
            folder: Path::new(&process.cwd).canonicalize().ok()?,
        })
    }

    /// The same process, or another that has proved to be in the same session and folder.
    fn admits(&self, other: &Binding) -> bool {
        let is_same_process = (&self.terminal, self.pid) == (&other.terminal, other.pid);
        let is_successor =
            self.session.is_some() && (&self.session, &self.folder) == (&other.session, &other.folder);
        self.agent == other.agent && (is_same_process || is_successor)
    }

    pub fn find(&self, schedules: &Schedules) -> Result<Binding, Error> {
        let candidates = schedules.fleet.panes().into_iter().filter_map(|pane| Binding::of(&pane.state()));
        let found = candidates.filter(|it| self.admits(it)).min_by_key(|it| it.pane != self.pane);
        found.ok_or_else(|| {
            let Binding { agent, pane, .. } = self;
            Code::AgentNotRunning.error(format!(
                "the {agent} of pane {pane} is gone, and no pane has its session and folder; \
                 `hive automation rebind` names another"
            ))
        })
    }
}

/// The pane that the automation means now. The stored binding follows it.
pub async fn resolve(schedules: &Schedules, id: &str) -> Result<Rc<Pane>, Error> {
    let stored = || {
        let plan = schedules.plans.get(id)?;
        let binding = plan.binding.clone().ok_or_else(|| Code::Conflict.error("its target was changed"))?;
        Ok::<_, Error>((plan, binding))
    };
    let (_, binding) = stored()?;
    if let (Err(_), Some(pane)) = (binding.find(schedules), schedules.fleet.pane(binding.pane)) {
        let has_shown = |state: &PaneState| {
            state.exit().is_some()
                || state.record().terminal_id == binding.terminal
                || state.running().is_some_and(|it| !it.starting && it.session().is_some())
        };
        let _ = pane.within(RESTORE_PATIENCE, has_shown).await;
    }
    let (mut plan, binding) = stored()?;
    let found = binding.find(schedules)?;
    if found != binding {
        if let AutomationTarget::ActiveAgent { pane_id, terminal_id, .. } = &mut plan.automation.target {
            (*pane_id, *terminal_id) = (found.pane, Some(found.terminal.clone()));
        }
        plan.binding = Some(found.clone());
        schedules.plans.put(&plan)?;
        if found.pid != binding.pid || found.terminal != binding.terminal {
            schedules.fleet.events.publish(Event::AutomationRebound(plan.automation));
        }
    }
    schedules.fleet.pane(found.pane).ok_or_else(|| Code::NotFound.error("its pane was closed"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_process_must_prove_agent_session_and_folder() {
        let (agent, session) = ("wren".to_owned(), Some("s".to_owned()));
        let first =
            Binding { pane: PaneId(1), terminal: "a".into(), pid: 7, agent, session, folder: "/p".into() };
        let restored = || Binding { terminal: "b".into(), ..first.clone() };
        assert!(first.admits(&Binding { session: Some("cleared".into()), ..first.clone() }));
        assert!(first.admits(&restored()));
        assert!(!first.admits(&Binding { agent: "lark".into(), ..restored() }));
        assert!(!first.admits(&Binding { session: Some("other".into()), ..restored() }));
        assert!(!first.admits(&Binding { folder: "/q".into(), ..restored() }));
        assert!(!Binding { session: None, ..first.clone() }.admits(&Binding { session: None, ..restored() }));
    }
}
