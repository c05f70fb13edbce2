//! Having the agents of one account go on one after another, so that they do not meet its next limit together.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::Duration;

use tokio::time::Instant;

use super::{Pane, PaneState};

/// Timing of going on after a failure: how far apart the panes of one agent and profile go on.
const APART: Duration = Duration::from_secs(5);

/// When an agent last went on, by its id and profile.
#[derive(Default)]
pub struct Resumptions(RefCell<HashMap<(String, Option<String>), Instant>>);

impl Pane {
    /// As [`Resumptions::admit`], for work that goes on from outside the pane.
    pub fn takes_accounts_turn(&self) -> bool {
        self.context.resumptions.admit(&self.state())
    }
}

impl Resumptions {
    /// Counts it if it may.
    pub fn admit(&self, state: &PaneState) -> bool {
        let (mut recent, account) =
            (self.0.borrow_mut(), (state.agent_or_command().to_owned(), state.record.profile.clone()));
        recent.retain(|_, at| at.elapsed() < APART);
        !recent.contains_key(&account) && recent.insert(account, Instant::now()).is_none()
    }
}
