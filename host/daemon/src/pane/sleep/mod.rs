//! An agent whose processes were ended to save memory. It stays its pane's resident, with its status and its session.
//!
//! The holder keeps the screen and the command that resumes the session, so no daemon needs to remember either.

mod hindrance;
mod waking;

use std::rc::Rc;

use hive_agents::observe::Followed;
use hive_core::Millis;
use hive_core::identity::{Identified, Source};
use hive_holder::Launch;
use hive_holder::wire::Request;
use hive_protocol::{Code, Error, PaneId};
use hive_term::Snapshot;

use self::hindrance::Rest;
pub use self::waking::Waking;
use super::{HOLDER_PATIENCE, Memory, Moved, Pane, PaneRecord, PaneState, Resident, Revival};
use crate::base::{Chore, Store, now};

pub(super) struct Sleep {
    stage: Stage,
    /// From when it is wanted until it has taken the keys that were pressed meanwhile.
    waking: Option<Waking>,
    typist: Option<Chore>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Awake,
    /// The holder was told to end its processes.
    Falling,
    Asleep,
    /// The holder was told to wake it.
    Called,
    /// Since then a process runs, which has yet to show that it is the agent.
    Rising(Millis),
}

impl Sleep {
    pub fn load(store: &Store, pane: PaneId) -> Sleep {
        let waking: Option<Waking> = store.get(&pane.to_string());
        Sleep {
            stage: if waking.is_some() { Stage::Rising(now()) } else { Stage::Awake },
            waking,
            typist: None,
        }
    }

    /// Whether it is asleep, or has yet to be the agent that it was.
    pub fn is_under_way(&self) -> bool {
        self.stage != Stage::Awake
    }

    pub fn end(&mut self) {
        self.stage = Stage::Awake;
    }
}

impl Pane {
    /// `next` and `launch` resume the session that it had at `rest`, and `revival` does after a reboot.
    pub async fn fall_asleep(
        self: &Rc<Self>,
        rest: Rest,
        next: PaneRecord,
        launch: Launch,
        revival: Option<Revival>,
    ) -> Result<(), Error> {
        self.check_has_no_job().await?;
        if self.state().is_asleep() {
            return Ok(());
        } else if self.state().rest()? != rest {
            return Err(hindrance::refusal("it was used meanwhile"));
        }
        self.check_wakes_alike()?;
        self.relabel(|record| {
            let PaneRecord { argv, cwd, agent, launch_session, is_fork, unhooked, surroundings, .. } = next;
            *record = PaneRecord {
                argv,
                cwd,
                agent,
                launch_session,
                is_fork,
                unhooked,
                surroundings,
                ..record.clone()
            };
        })?;
        let label = serde_json::to_string(&self.state().record).expect("a record has string keys");
        self.update(|state| {
            revival.iter().for_each(|revival| self.context.store.note(revival));
            (state.revival, state.sleep.stage) = (revival, Stage::Falling);
            state.doze(self);
            let _ = self.requests.send(Request::Sleep(Box::new(Launch { label, ..launch })));
        });
        if !self.within(HOLDER_PATIENCE, |state| state.sleep.stage != Stage::Falling).await? {
            self.update(|state| state.rise());
            self.recognise();
            return Err(Code::Unavailable.error(format!("the holder of pane {} does not answer", self.id)));
        }
        self.state().check_is_live()
    }
}

impl PaneState {
    pub fn is_asleep(&self) -> bool {
        matches!(self.sleep.stage, Stage::Falling | Stage::Asleep | Stage::Called)
    }

    pub(super) fn is_waking(&self) -> bool {
        self.sleep.waking.is_some()
    }

    /// The holder's word that it has no child.
    pub(super) fn hear_of_sleep(&mut self, pane: &Rc<Pane>) {
        (self.sleep.stage, self.root, self.foreground) = (Stage::Asleep, None, None);
        self.recognise(pane);
    }

    /// For a holder that has started another child. What the last one showed is void.
    pub(super) fn rise(&mut self) {
        (self.sleep.stage, self.foreground) = (Stage::Rising(now()), None);
        (self.screen, self.reports) = (Snapshot::default(), Vec::new());
    }

    /// Gives the pane a resident that has no process, unless it has one.
    pub(super) fn doze(&mut self, pane: &Rc<Pane>) {
        if self.resident.as_ref().is_some_and(|resident| resident.is_asleep) {
            return;
        }
        let awake = self.resident.take();
        // The holder's label is all that is left if the state file was lost.
        let by_label = || {
            Some(Memory::of_session(
                pane.id,
                self.record.agent.as_ref()?,
                self.record.launch_session.as_ref()?,
            ))
        };
        let memory = awake.as_ref().map(|it| it.memory(pane.id)).or(self.memory.clone()).or_else(by_label);
        let registry = pane.context.agents.at(&self.record.cwd);
        let Some((entry, memory)) = memory.and_then(|it| Some((registry.get(&it.agent)?.clone(), it))) else {
            return;
        };
        let (agent, why) = (memory.agent.clone(), "it ran here until it fell asleep".to_owned());
        let identity = Identified { agent, source: Source::PriorIdentity, pid: None, why };
        let (group, session) = (memory.group, memory.session.clone());
        let mut resident = Resident::new(
            entry,
            identity,
            group,
            Some(Memory { starting: false, announced: None, ..memory }),
        );
        (resident.is_asleep, resident.started) = (true, self.record.created);
        if let Some(session) = session {
            let mut env = pane.context.vault.known_of(&self.record.surroundings);
            env.insert("PWD".to_owned(), self.record.cwd.clone());
            resident.observe(pane, Followed::Session(session.id, env));
        }
        if let Some(awake) = awake {
            (resident.started, resident.observed.gauges) = (awake.started, awake.observed.gauges.clone());
            self.prompts.move_halt(&pane.context.store, awake.pid, None);
            self.moved = Moved::of(&awake);
        }
        self.resident = Some(resident);
    }
}
