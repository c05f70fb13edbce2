//! Waking an agent for a prompt or a key, and keeping what is typed until it listens.

use std::rc::Rc;
use std::sync::LazyLock;
use std::time::Duration;

use hive_core::identity::Identified;
use hive_core::rules::Input;
use hive_core::{Status, plain};
use hive_holder::wire::Request;
use hive_protocol::{Error, PaneId};
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

use super::{Sleep, Stage};
use crate::base::{Chore, Store, now, record};
use crate::pane::steer::BETWEEN_KEYS;
use crate::pane::{Memory, Pane, PaneState, Resident};

/// For a shell to start the agent. After that the pane has whatever runs there.
const TIME_TO_SHOW: Duration = Duration::from_secs(10);
const BETWEEN_LOOKS: Duration = Duration::from_millis(250);
/// An agent may draw its input box, load its session and then draw an empty one.
const STILL: Duration = Duration::from_millis(500);
const LONGEST_LOAD: Duration = Duration::from_secs(5);
/// Limit on panes: bytes of keys that wait for an agent to wake. Whoever types more has to wait.
const MOST_KEPT_BYTES: usize = 256 * 1024;
const LONGEST_NOTE: usize = 4096;
/// A terminal's reports of the focus, of the mouse and of itself.
static NO_KEYS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s-u)\x1b(\[([IO]|M...|[<?][0-9;$]*[A-Za-z])|\][^\x07\x1b]*(\x07|\x1b\\))")
        .expect("it is valid")
});

#[derive(Clone, Serialize, Deserialize)]
pub struct Waking {
    pane: PaneId,
    /// As they came, oldest first.
    keys: Vec<Vec<u8>>,
}

record!(Waking, "waking", |it| it.pane, observed);

impl Sleep {
    fn want(&mut self, store: &Store, pane: PaneId, keys: Option<&[u8]>) {
        let waking = self.waking.get_or_insert(Waking { pane, keys: Vec::new() });
        waking.keys.extend(keys.map(Vec::from));
        store.note(waking);
    }

    pub fn has_keys(&self) -> bool {
        self.waking.as_ref().is_some_and(|waking| !waking.keys.is_empty())
    }

    pub fn forget(&mut self, store: &Store) {
        self.waking.take().inspect(|waking| store.forget(waking));
    }
}

impl Pane {
    /// Returns once the agent listens, has asked something or has failed to start.
    pub(in crate::pane) async fn wake(self: &Rc<Self>) -> Result<(), Error> {
        if self.state().is_asleep() {
            self.update(|state| state.sleep.want(&self.context.store, self.id, None));
        }
        self.until(None, |state| (!state.keeps_keys()).then_some(())).await.map(drop)
    }

    /// Whether the pane keeps these keys, to write them itself when the agent is up.
    pub(in crate::pane) async fn keep_while_waking(self: &Rc<Self>, bytes: &[u8]) -> bool {
        let kept = |state: &PaneState| {
            state.sleep.waking.iter().flat_map(|it| &it.keys).map(Vec::len).sum::<usize>()
        };
        if self.state().keeps_keys() && kept(&self.state()) > MOST_KEPT_BYTES {
            let _ = self.wake().await;
        }
        let keeps = self.state().keeps_keys();
        if let Some(keys) = keeps.then(|| NO_KEYS.replace_all(bytes, b"")).filter(|keys| !keys.is_empty()) {
            self.update(|state| state.sleep.want(&self.context.store, self.id, Some(&keys)));
        }
        keeps
    }

    pub(in crate::pane) fn attend_sleep(self: &Rc<Self>, state: &mut PaneState) {
        if state.is_asleep() && state.sleep.waking.is_none() && state.prompts.due().is_some() {
            state.sleep.want(&self.context.store, self.id, None);
        }
        if state.sleep.waking.is_some() && state.sleep.stage == Stage::Asleep {
            state.sleep.stage = Stage::Called;
            let _ = self.requests.send(Request::Wake);
        }
        if state.sleep.waking.is_some() && state.sleep.typist.is_none() {
            state.sleep.typist = Some(Chore(self.spawn(self.clone().type_kept_keys())));
        }
    }

    async fn type_kept_keys(self: Rc<Self>) {
        let _ = self.try_typing().await;
        self.update(|state| {
            if let Some(Waking { keys, .. }) = state.sleep.waking.as_ref().filter(|it| !it.keys.is_empty()) {
                let typed = plain::line(&String::from_utf8_lossy(&keys.concat()), LONGEST_NOTE);
                state.record.note =
                    Some(format!("it did not wake, and so did not get what was typed: {typed}"));
                self.context.store.note(&state.record);
            }
            state.sleep.forget(&self.context.store);
            state.sleep.typist = None;
        });
    }

    async fn try_typing(self: &Rc<Self>) -> Result<(), Error> {
        let is_up = |state: &PaneState| {
            (!state.sleep.is_under_way() && state.running().is_none_or(|it| !it.starting && !asks(it)))
                .then_some(())
        };
        self.until(None, is_up).await?;
        let deadline = Instant::now() + LONGEST_LOAD;
        while self.state().sleep.has_keys() && Instant::now() < deadline {
            let seen = self.state().screen_revision;
            if !self.within(STILL, |state| state.screen_revision != seen).await? {
                break;
            }
        }
        self.until(None, is_up).await?;
        let Some(pause) =
            self.state().running().map(|it| it.entry.agent.prompt.enter_pause.max(BETWEEN_KEYS))
        else {
            return Ok(());
        };
        if self.state().sleep.has_keys() {
            self.give_focus().await?;
        }
        let next = || self.state().sleep.waking.as_ref()?.keys.first().cloned();
        // Text may arrive at once, but a key such as Enter would be taken for part of a paste.
        let mut was_text = true;
        while let Some(keys) = next() {
            let is_text = !keys.iter().any(u8::is_ascii_control);
            if !(std::mem::replace(&mut was_text, is_text) && is_text) {
                sleep(pause).await;
            }
            if self.admit_to_running(&keys).await {
                self.write(None, keys).await?;
            }
            self.update(|state| {
                state.sleep.waking.iter_mut().for_each(|waking| drop(waking.keys.remove(0)));
                state.sleep.waking.iter().for_each(|waking| self.context.store.note(waking));
            });
        }
        Ok(())
    }
}

/// It shows something that takes keys, and is not its input box.
fn asks(resident: &Resident) -> bool {
    let verdict = resident.verdict();
    verdict.status == Status::Blocked
        || verdict.menu
        || (!resident.starting && resident.detector.input() == Input::Absent)
}

impl PaneState {
    /// Keys for a dialog go at once, and those that were meant for the input box wait until it is answered.
    fn keeps_keys(&self) -> bool {
        self.sleep.is_under_way()
            || (self.sleep.waking.is_some() && self.running().is_some_and(|it| !asks(it)))
    }

    /// For a pane that was woken, given what runs there. Whether it is too early to tell who that is.
    pub(in crate::pane) fn awaits_its_agent(&mut self, pane: &Rc<Pane>, found: Option<&Identified>) -> bool {
        let Stage::Rising(since) = self.sleep.stage else { return false };
        let is_seen = self.record.agent.is_some() || found.is_some_and(|found| found.pid.is_some());
        if !is_seen && now().since(since) < TIME_TO_SHOW {
            self.doze(pane);
            self.scan.look_again_at(now() + BETWEEN_LOOKS);
            return true;
        }
        // Its prompts, its turns and what was not seen of them all go on in the new process.
        let group = self.foreground.filter(|_| self.record.agent.is_none());
        let memory = self.resident.take().map(|resident| resident.memory(pane.id)).or(self.memory.take());
        self.memory = memory.map(|memory| Memory {
            group,
            starting: true,
            tools_since: None,
            options: Default::default(),
            ..memory
        });
        let pid = found.and_then(|found| found.pid).or(self.root.as_ref().map(|root| root.pid));
        self.prompts.move_halt(&pane.context.store, None, pid);
        self.sleep.stage = Stage::Awake;
        false
    }
}
