//! The conversation of a pane that has moved to another mode or process, to show until the agent has loaded its session.

use std::rc::Rc;

use hive_core::conversation::Conversation;

use super::{Pane, PaneState, Resident};

pub struct Moved {
    session: String,
    conversation: Conversation,
}

impl Moved {
    pub fn of(Resident { observed, .. }: &Resident) -> Option<Moved> {
        Some(Moved {
            session: observed.exact_session()?.to_owned(),
            conversation: observed.conversation.clone(),
        })
    }
}

impl Pane {
    pub fn inherit(self: &Rc<Self>, moved: Option<Moved>) {
        self.update(|state| state.moved = moved);
    }
}

impl PaneState {
    pub(super) fn forget_move(&mut self) {
        let is_current = self.resident().is_some_and(|resident| resident.observed.is_current());
        if self.moved.is_some()
            && is_current
            && !self.sleep.is_under_way()
            && self.conversation_before_move().is_none()
        {
            self.moved = None;
        }
    }

    /// None once the agent shows the session itself, or has gone to another.
    pub fn conversation_before_move(&self) -> Option<&Conversation> {
        let (moved, Resident { observed, starting, .. }) = (self.moved.as_ref()?, self.resident()?);
        let is_loading = *starting || observed.conversation.main.items().all(|item| item.is_notice());
        let is_its_session = observed.exact_session().is_none_or(|session| session == moved.session);
        (is_loading && is_its_session).then_some(&moved.conversation)
    }
}
