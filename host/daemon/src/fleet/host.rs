//! What panes ask of the fleet, and what the fleet passes up to features.

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use hive_catalog::{Chosen, Registry};
use hive_protocol::methods::{AgentSpawn, Landed, NotificationKind};
use hive_protocol::{Error, Event, PaneId};
use tokio::task::spawn_local;

use super::Fleet;
use super::worker::shift;
use crate::pane::{Briefing, Host, Later, News, Offer, Pane};

/// Limit on approvals: a supervisor's time once it has been told. Then the request is left to a person.
const LONGEST_THOUGHT: Duration = Duration::from_secs(9 * 60);

/// A feature that hears from the fleet.
pub trait Attendant {
    /// Also for a pane that was found again or restored.
    fn opened(self: Rc<Self>, _: &Rc<Pane>) {}
    /// May refuse a spawn before anything starts. `argv` is the agent's command line.
    fn check_spawn(&self, _: &AgentSpawn, _: &Chosen<'_>, _argv: &[String]) -> Result<(), Error> {
        Ok(())
    }
    /// The second pane has taken over the work of the first. It may be told again after a crash.
    fn handed_over(self: Rc<Self>, _: &Pane, _: &Rc<Pane>) {}
    fn spawned(&self, _: &Rc<Pane>, _: &AgentSpawn) -> Result<(), Error> {
        Ok(())
    }
    /// The pane has taken the place of one with the same id.
    fn succeeded(self: Rc<Self>, _: &Rc<Pane>) {}
    /// Its agent is about to go from ACP to a terminal.
    fn leaves_acp(&self, _: PaneId) {}
    fn closed(&self, _: PaneId) {}
    /// A gate that must pass before the worktree whose top this is lands.
    fn gate_of(&self, _: &Path) -> Option<String> {
        None
    }
    /// That worktree's branch is in its base.
    fn landed(self: Rc<Self>, _: &Path, _: &Landed) {}
    /// The end of a turn in this pane is no news, since the work is not over then.
    fn carries_on(&self, _: PaneId) -> bool {
        false
    }
    /// A command has brought variables that something may have waited for.
    fn variables_arrived(self: Rc<Self>) {}
    /// The settings may have been edited.
    fn settings_read(self: Rc<Self>, _before: &Registry) {}
    /// This and the next two are as in [`Host`].
    fn notice(self: Rc<Self>, _: &News) {}
    fn is_relayed(&self, _: PaneId) -> bool {
        false
    }
    fn briefing(&self, _: &Pane, _is_fresh: bool) -> Option<Briefing> {
        None
    }
}

impl Fleet {
    /// Comes once, before any pane is opened.
    pub fn be_attended_by(&self, attendants: Vec<Rc<dyn Attendant>>) {
        self.attendants.get_or_init(|| attendants);
    }

    pub fn tell_of_handoff(&self, from: &Pane, to: &Rc<Pane>) {
        self.attendants().for_each(|attendant| attendant.handed_over(from, to));
    }

    pub(super) fn attendants(&self) -> impl Iterator<Item = Rc<dyn Attendant>> {
        self.attendants.get().into_iter().flatten().cloned()
    }
}

impl Host for Fleet {
    fn position(&self, pane: PaneId) -> Option<(usize, usize)> {
        self.layout().spot_of(pane).map(|spot| (spot.workspace + 1, spot.tab + 1))
    }

    fn project(&self, pane: PaneId) -> Option<(String, Option<String>)> {
        self.layout().workspace_of(pane).map(|workspace| (workspace.name.clone(), workspace.branch()))
    }

    fn folder_changed(&self) {
        self.stale_branches.notify_one();
    }

    fn notice(&self, news: &News) {
        let is_plain_finish = news.kind == NotificationKind::Done && news.summary.trouble.cause.is_none();
        if !(is_plain_finish && self.attendants().any(|attendant| attendant.carries_on(news.summary.pane))) {
            self.attendants().for_each(|attendant| attendant.notice(news));
        }
    }

    fn closed(&self, pane: PaneId) {
        self.panes.borrow_mut().remove(&pane);
        shift::forget(self, pane);
        self.agents.keep_only(&self.folders());
        self.folder_changed();
        self.attendants().for_each(|attendant| attendant.closed(pane));
        self.events.publish(Event::PaneClosed { pane });
        self.arrange(|layout| layout.remove(pane));
    }

    fn is_relayed(&self, pane: PaneId) -> bool {
        self.attendants().any(|attendant| attendant.is_relayed(pane))
    }

    fn briefing(&self, pane: &Pane, is_fresh: bool) -> Option<Briefing> {
        self.attendants().find_map(|attendant| attendant.briefing(pane, is_fresh))
    }

    fn runs_agent(&self, pane: PaneId) -> bool {
        self.pane(pane).is_some_and(|pane| pane.state().running().is_some())
    }

    fn consult(&self, supervisor: PaneId, question: Offer) -> Later<()> {
        let supervisor = self.pane(supervisor);
        Box::pin(async move {
            let Some(supervisor) = supervisor else { return };
            let key = match supervisor.submit(question).await {
                Ok(ticket) => ticket.key,
                Err(error) => {
                    return tracing::warn!("asking the supervisor {}: {:?}", supervisor.id, error.code);
                }
            };
            let _take_back = TakeBack(&supervisor, &key);
            if supervisor.await_start(&key).await.is_ok() {
                let _ = supervisor.within(LONGEST_THOUGHT, |state| state.running().is_none()).await;
            }
        })
    }
}

struct TakeBack<'a>(&'a Rc<Pane>, &'a str);

impl Drop for TakeBack<'_> {
    fn drop(&mut self) {
        let (pane, key) = (self.0.clone(), self.1.to_owned());
        // Whoever drops this may be inside an update.
        spawn_local(async move { pane.cancel_prompt(&key) });
    }
}
