//! Telling the model about its surroundings.

use std::rc::Rc;

use hive_agents::observe::HookAnswer;

use super::{Line, Printed};
use crate::features::together::context;
use crate::pane::Pane;

/// Runs before a prompt reaches the model, and with `is_fresh` when a session began or was compacted.
pub async fn supply(pane: &Rc<Pane>, line: Line, is_fresh: bool) {
    let Some(draft) = context::draft(pane, is_fresh) else { return };
    let Some(output) = line.word(HookAnswer::Context(draft.text.clone())).await else { return };
    if line.print(output).await == Printed::Yes && !pane.state().closed {
        draft.note_told(pane);
    }
}
