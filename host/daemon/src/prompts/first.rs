//! The prompt that a pane is launched with.

use std::rc::Rc;

use hive_protocol::methods::Launched;

use super::Prompt;
use crate::pane::Pane;

/// For a pane that was just launched with a prompt.
pub fn receipt(pane: &Rc<Pane>) -> Launched {
    Launched { prompt_id: pane.state().prompts.all().first().map(Prompt::id), ..pane.id.into() }
}
