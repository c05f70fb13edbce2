//! Telling the model about its surroundings.

use std::rc::Rc;

use hive_agents::observe::HookAnswer;

use super::{Line, Printed};
use crate::pane::Pane;

/// Runs before a prompt reaches the model, and with `is_fresh` when a session began or was compacted.
pub async fn supply(pane: &Rc<Pane>, line: Line, is_fresh: bool) {
    let Some(text) = news_for(pane, is_fresh) else { return };
    let Some(output) = line.word(HookAnswer::Context(text)).await else { return };
    if line.print(output).await == Printed::Yes {
        tracing::debug!("pane {} was given its context", pane.id);
    }
}

/// What the model has yet to hear.
fn news_for(_pane: &Rc<Pane>, _is_fresh: bool) -> Option<String> {
    None
}
