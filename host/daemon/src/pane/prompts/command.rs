//! Waiting for a slash command or a fork to end.
//!
//! Meanwhile an agent shows an empty input box and no work, but may drop or misplace what is typed.

use std::time::Duration;

use hive_protocol::methods::SessionRef;
use tokio::time::Instant;

use crate::pane::{Pane, PaneState};

/// A command that leaves no trace, or a screen that never rests, holds the next prompt up for this long.
const LONGEST_COMMAND: Duration = Duration::from_secs(5);
const LONGEST_FORK: Duration = Duration::from_secs(10);
const STILL: Duration = Duration::from_millis(500);

/// What a command may change, as it was before the command was typed.
pub struct Before {
    lines: Vec<String>,
    session: Option<SessionRef>,
}

impl Before {
    pub fn of(state: &PaneState) -> Before {
        Before { lines: lines(state), session: state.session() }
    }

    /// Returns once the command has had an effect and the screen has come to rest.
    pub async fn await_end(&self, pane: &Pane) {
        let deadline = Instant::now() + LONGEST_COMMAND;
        let _ = pane.within(LONGEST_COMMAND, |state| self.has_changed(state)).await;
        await_stillness(pane, deadline).await;
    }

    fn has_changed(&self, state: &PaneState) -> bool {
        // A session that only became known meanwhile is no new one.
        let is_elsewhere = self.session.is_some() && state.session() != self.session;
        // A list of completions may have pushed the first lines off the screen.
        state.running().is_none() || is_elsewhere || !self.lines.ends_with(&lines(state))
    }
}

/// Returns once the pane is in the copy that it was launched to make. Until then, its input box may be that of
/// a blank session.
pub async fn await_fork(pane: &Pane) {
    let _ = pane.within(LONGEST_FORK, |state| state.running().is_none() || state.session().is_some()).await;
    await_stillness(pane, Instant::now() + LONGEST_COMMAND).await;
}

async fn await_stillness(pane: &Pane, deadline: Instant) {
    while Instant::now() < deadline {
        let seen = pane.state().screen_revision;
        let has_moved = |state: &PaneState| (state.screen_revision != seen).then_some(());
        if pane.until_drawn(Some(Instant::now() + STILL), has_moved).await != Ok(Some(())) {
            break;
        }
    }
}

fn lines(state: &PaneState) -> Vec<String> {
    let texts = state.screen.rows.iter().map(|row| row.text.trim());
    texts.filter(|text| !text.is_empty()).map(str::to_owned).collect()
}
