//! What there is to show of a pane's conversation right now.

use hive_core::conversation::Conversation;
use hive_core::event::Bond;
use hive_core::{Outcome, Status};

use crate::pane::{PaneState, Resident};

pub struct View<'a> {
    state: &'a PaneState,
    pub conversation: Option<&'a Conversation>,
}

/// Differs whenever a reader would see something else.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Cursor {
    pub fold: u64,
    pub revision: u64,
    /// A turn can end without a word in the journal.
    ending: u8,
}

impl Cursor {
    pub fn encode(self, generation: &str) -> String {
        format!("{generation}.{}.{}.{}", self.fold, self.revision, self.ending)
    }

    /// None for a cursor of another daemon, or for any other text.
    pub fn decode(text: &str, generation: &str) -> Option<Cursor> {
        let [own, fold, revision, ending] = text.split('.').collect::<Vec<_>>()[..] else { return None };
        let (fold, revision, ending) = (fold.parse().ok()?, revision.parse().ok()?, ending.parse().ok()?);
        (own == generation).then_some(Cursor { fold, revision, ending })
    }
}

impl<'a> View<'a> {
    pub fn of(state: &'a PaneState) -> View<'a> {
        let conversation = state.resident().and_then(|Resident { observed, .. }| {
            // A journal's past would flash by.
            if observed.is_behind() { observed.tail.as_ref() } else { Some(&observed.conversation) }
        });
        let conversation = state.conversation_before_move().or(conversation);
        View { state, conversation: conversation.filter(|it| it.version.revision > 0) }
    }

    pub fn cursor(&self) -> Cursor {
        let Some(conversation) = self.conversation else { return Cursor::default() };
        let ending = self.outcome().map_or(0, |outcome| outcome as u8 + 1);
        Cursor { fold: conversation.version.fold, revision: conversation.version.revision, ending }
    }

    /// There is nothing to show yet, but there soon may be.
    pub fn is_awaited(&self) -> bool {
        self.conversation.is_none() && self.state.is_catching_up()
    }

    /// How the latest turn ended. One that the journal leaves open, of an agent at rest, was cut off.
    pub fn outcome(&self) -> Option<Outcome> {
        let turn = self.conversation?.main.turns().next_back()?;
        turn.outcome.or_else(|| match self.state.running().map(Resident::verdict) {
            Some(verdict) if verdict.status != Status::Idle => None,
            verdict => Some(verdict.and_then(|it| it.outcome).unwrap_or(Outcome::Interrupted)),
        })
    }

    /// Why items may be missing. `is_trimmed` says that the oldest ones are known to be.
    pub fn note(&self, is_trimmed: bool) -> Option<String> {
        let Some(resident) = self.state.resident() else { return Some("no agent runs in this pane".into()) };
        let (observed, agent) = (&resident.observed, resident.entry.id());
        if let Some(why) = observed.fault.as_ref().or(observed.conversation.unreadable.as_ref()) {
            return Some(format!("messages may be missing: {why}"));
        }
        match (self.conversation, &observed.bond) {
            _ if observed.is_behind() => Some("earlier messages are still being read".into()),
            (None, _) if resident.entry.component.is_none() && self.state.record().mode.is_terminal() => {
                Some(format!("{agent} has no provider, so only its terminal shows what it says"))
            }
            (None, Some(Bond::Guess(_) | Bond::Unavailable { .. })) => {
                Some(format!("the pane is {}", resident.binding()))
            }
            _ if is_trimmed => {
                let session = observed.exact_session().unwrap_or("SESSION");
                Some(format!("earlier messages are not kept here; see `hive history show {agent} {session}`"))
            }
            _ => None,
        }
    }
}
