//! An agent that is newer than any release that its manifest was proven on, and is not understood.

use std::rc::Rc;
use std::time::Duration;

use hive_agents::probe::Probe;
use hive_catalog::Capability;
use hive_core::Millis;
use hive_core::event::Bond;
use hive_protocol::methods::Mismatch;
use tokio::task::spawn_blocking;

use super::setup::Site;
use super::{Pane, PaneState, Resident};
use crate::base::now;

/// Only what stays strange for this long is worth a run of the agent's program, to ask for its release.
const STRANGE_FOR: Duration = Duration::from_millis(700);

#[derive(Default)]
pub(super) struct Novelty {
    /// Its release, if that is newer.
    release: Option<String>,
    strange_since: Option<Millis>,
    is_asked: bool,
    has_read_a_turn: bool,
}

impl Novelty {
    pub fn due(&self) -> Option<Millis> {
        self.strange_since.filter(|_| !self.is_asked && self.release.is_none()).map(|it| it + STRANGE_FOR)
    }
}

pub(super) fn attend(pane: &Rc<Pane>, state: &mut PaneState) {
    let is_comparable = |it: &&mut Resident| it.entry.agent.verified.is_some() && it.bridge.is_none();
    let Some(resident) = state.resident.as_mut().filter(is_comparable) else { return };
    if let Some(release) = resident.observed.conversation.release.clone() {
        resident.note_release(&release);
    }
    resident.novelty.has_read_a_turn |= resident.observed.conversation.main.turns().next().is_some();
    let is_strange = resident.detector.matches_nothing() || resident.has_strange_records();
    let novelty = &mut resident.novelty;
    novelty.strange_since = is_strange.then(|| novelty.strange_since.unwrap_or(now()));
    if novelty.due().is_some_and(|due| due <= now()) {
        novelty.is_asked = true;
        let entry = resident.entry.clone();
        let Some(path) = Site::of(state).and_then(|mut site| site.env.remove("PATH")) else { return };
        let (pane, id) = (pane.clone(), entry.id().to_owned());
        let cache = pane.context.places.paths.cache.clone();
        pane.clone().spawn(async move {
            let Ok(Ok(probe)) = spawn_blocking(move || Probe::start(&entry, path.as_ref(), &cache)).await
            else {
                return;
            };
            pane.update(|state| {
                if let Some(resident) = state.resident.as_mut().filter(|it| it.entry.id() == id) {
                    resident.note_release(&probe.version);
                }
            });
        });
    }
}

impl Resident {
    pub(super) fn note_release(&mut self, release: &str) {
        let is_newer = || self.entry.agent.verified.as_ref().is_some_and(|it| it.is_older_than(release));
        if self.novelty.release.is_none() && is_newer() {
            self.novelty.release = Some(hive_core::plain::line(release, 120));
            self.detector.distrust_absence(now());
        }
    }

    /// Its provider says so, or makes nothing of the journal of a session that has had a turn.
    fn has_strange_records(&self) -> bool {
        let provider = self.entry.agent.provider.as_ref();
        let is_mute = provider.is_some_and(|it| it.capabilities.contains(&Capability::Journal))
            && matches!(self.observed.bond, Some(Bond::Exact(_)))
            && self.observed.is_current()
            && self.is_between_turns()
            && self.ending_doubted_until().is_none()
            && !self.novelty.has_read_a_turn;
        is_mute || self.observed.conversation.unreadable.is_some()
    }

    /// Whether it is a newer release, and the rules make nothing of its screen.
    pub(super) fn has_outgrown_rules(&self) -> bool {
        self.novelty.release.is_some() && self.detector.matches_nothing()
    }

    pub(super) fn mismatch(&self) -> Option<Mismatch> {
        let (agent, release) = (&self.entry.agent, self.novelty.release.as_ref()?);
        let (strange, command) = match (self.has_outgrown_rules(), self.has_strange_records()) {
            (true, _) => ("screen matches no rule", format!("hive agents record --mask -- {}", agent.bin)),
            (_, true) => ("records are not understood", "hive agents mask JOURNAL".to_owned()),
            _ => return None,
        };
        let proven = agent.verified.as_ref()?;
        let what =
            format!("{release} is newer than what {} was proven on ({proven}), and its {strange}", agent.id);
        Some(Mismatch { what, command })
    }
}
