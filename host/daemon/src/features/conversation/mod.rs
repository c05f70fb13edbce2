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

use serde_json::json;

pub use self::draft::Draft;
pub use self::view::{Cursor, View};
use crate::pane::Pane;

/// Text may arrive token by token.
const BETWEEN_EVENTS: Duration = Duration::from_millis(60);

/// Publishes `conversation.changed` until the pane is closed.
pub async fn announce_changes(pane: Rc<Pane>) {
    let mut told = Cursor::default();
    while let Ok(Some(cursor)) =
        pane.until(None, |state| Some(View::of(state).cursor()).filter(|cursor| *cursor != told)).await
    {
        told = cursor;
        let data = json!({"pane": pane.id, "cursor": cursor.encode(&pane.daemon.generation)});
        pane.daemon.events.publish("conversation.changed", data);
        tokio::time::sleep(BETWEEN_EVENTS).await;
    }
}

/// Gives at most `bytes` of a text, and notes in `truncated` if that is not all of it.
fn clip(text: &str, bytes: usize, truncated: &mut bool) -> String {
    *truncated |= text.len() > bytes;
    text[..text.floor_char_boundary(bytes)].to_owned()
}
