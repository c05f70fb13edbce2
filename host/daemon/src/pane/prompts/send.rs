//! Entering a line where no agent is seen.

use std::rc::Rc;

use hive_protocol::Error;
use hive_term::keys::{self, Key};

use crate::now;
use crate::pane::Pane;

/// The text and Enter, as one write.
pub async fn enter_line(pane: &Rc<Pane>, text: &str, key: Option<String>) -> Result<(), Error> {
    pane.update(|state| state.last_request = now());
    let modes = pane.state().screen.modes;
    let paste = if text.is_empty() { Vec::new() } else { keys::paste(text, &modes) };
    pane.write(key, [paste, Key::Enter.encode(&modes)].concat()).await
}
