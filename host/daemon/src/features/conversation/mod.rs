//! A pane's conversation as a chat shows and drives it, the same for every agent.

mod commands;
mod diffs;
mod draft;
pub mod files;
mod items;
pub mod methods;
pub mod options;
pub mod page;
pub mod steer;
mod view;

use std::rc::Rc;
use std::time::Duration;

use hive_protocol::{Event, PaneId};
use tokio::task::spawn_local;

pub use self::draft::Draft;
pub use self::view::{Cursor, View};
use crate::fleet::{Attendant, Fleet};
use crate::pane::Pane;

/// Text may arrive token by token.
const BETWEEN_EVENTS: Duration = Duration::from_millis(60);

pub struct Conversations(pub Rc<Fleet>);

impl Attendant for Conversations {
    fn opened(self: Rc<Self>, pane: &Rc<Pane>) {
        spawn_local(announce_changes(self.0.clone(), pane.clone()));
    }

    fn closed(&self, pane: PaneId) {
        self.0.store.forget(&Draft::empty(pane));
    }
}

/// Publishes `conversation.changed` until the pane is closed.
async fn announce_changes(fleet: Rc<Fleet>, pane: Rc<Pane>) {
    let mut told = Cursor::default();
    while let Ok(Some(cursor)) =
        pane.until(None, |state| Some(View::of(state).cursor()).filter(|cursor| *cursor != told)).await
    {
        told = cursor;
        fleet
            .events
            .publish(Event::ConversationChanged { pane: pane.id, cursor: cursor.encode(&fleet.generation) });
        tokio::time::sleep(BETWEEN_EVENTS).await;
    }
}

/// Gives at most `bytes` of a text, and notes in `truncated` if that is not all of it.
fn clip(text: &str, bytes: usize, truncated: &mut bool) -> String {
    *truncated |= text.len() > bytes;
    text[..text.floor_char_boundary(bytes)].to_owned()
}
