//! The last prompt of an agent whose files name no process. Its provider finds the session that holds those words.
//!
//! That is exact only while no other pane waits for a session with the same words, so such panes take turns.

use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::time::Duration;

use hive_agents::observe::SentPrompt;
use hive_core::Millis;
use hive_core::plain::squeezed;

use super::prompts::input_box;
use super::{Pane, PaneState, Resident};
use crate::base::clock::is_since;
use crate::base::now;

/// A prompt that no journal shows after this long, such as a command, is not going to be stored.
const TIME_TO_SHOW: Duration = Duration::from_secs(20);

/// The panes whose providers have been told of a prompt.
#[derive(Default)]
pub(super) struct Prompted(RefCell<Vec<Weak<Pane>>>);

pub(super) struct Sent {
    /// Without white space, which an input box changes.
    words: String,
    /// Kept for a provider that starts later, or anew.
    pub prompt: SentPrompt,
}

impl Pane {
    /// Whether another pane's session is yet to be found by these words.
    pub(super) fn has_rival_for(&self, text: &str) -> bool {
        self.rivals(&self.state(), text).is_none()
    }

    pub(super) fn note_sent(self: &Rc<Self>, state: &mut PaneState, text: String, at: Millis) {
        let Some(taken) = self.rivals(state, &text) else { return };
        let Some(resident) = state.resident.as_mut().filter(|it| it.reads_prompts()) else { return };
        let sent =
            resident.sent.insert(Sent { words: squeezed(&text), prompt: SentPrompt { text, at, taken } });
        if let Some(observing) = &resident.observing {
            observing.observer.prompted(sent.prompt.clone());
        }
        let mut panes = self.context.prompted.0.borrow_mut();
        panes.retain(|pane| pane.upgrade().is_some_and(|pane| pane.id != self.id));
        panes.push(Rc::downgrade(self));
    }

    /// A person's Enter sends what the input box shows.
    pub(super) fn note_keys(self: &Rc<Self>, state: &mut PaneState, bytes: &[u8]) {
        state.note_keys(bytes);
        let draft = state.running().filter(|_| is_enter(bytes)).and_then(input_box::draft);
        if let Some(resident) = &mut state.resident {
            resident.note_option_keys(bytes, &state.screen.modes);
            // A command that comes with its Enter has yet to show.
            let typed = std::str::from_utf8(bytes).ok().filter(|_| is_enter(bytes));
            draft.as_deref().into_iter().chain(typed).for_each(|text| resident.note_option_command(text));
        }
        if let Some(text) = draft {
            self.note_sent(state, text, now());
        }
    }

    /// The sessions of the other panes that were last sent these words. None while one of them is not known.
    fn rivals(&self, own: &PaneState, text: &str) -> Option<Vec<String>> {
        let Some(agent) = own.running().filter(|it| it.reads_prompts()) else { return Some(Vec::new()) };
        let (words, mut taken) = (squeezed(text), Vec::new());
        let panes = self.context.prompted.0.borrow();
        for pane in panes.iter().filter_map(Weak::upgrade).filter(|pane| pane.id != self.id) {
            let state = pane.state();
            let rival = state.running().filter(|it| it.entry.id() == agent.entry.id());
            let Some((rival, sent)) = rival.and_then(|it| Some((it, it.sent.as_ref()?))) else { continue };
            if sent.words == words {
                let turn = rival.observed.conversation.main.turns().next_back();
                if turn.is_none_or(|it| !is_since(it.started, sent.prompt.at))
                    && now().since(sent.prompt.at) < TIME_TO_SHOW
                {
                    return None;
                }
                taken.extend(rival.observed.exact_session().map(str::to_owned));
            }
        }
        Some(taken)
    }
}

impl Resident {
    fn reads_prompts(&self) -> bool {
        self.bridge.is_none() && self.entry.agent.provider.as_ref().is_some_and(|it| it.grants.prompts)
    }
}

/// As a plain terminal sends it, or one that speaks the kitty protocol.
fn is_enter(keys: &[u8]) -> bool {
    keys.ends_with(b"\r") || keys.ends_with(b"\x1b[13u")
}
