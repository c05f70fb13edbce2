//! Waiting for a slash command or a fork to end, and noting what a command printed.
//!
//! Meanwhile an agent shows an empty input box and no work, but may drop or misplace what is typed.

use std::rc::Rc;
use std::time::Duration;

use hive_core::event::{Event, EventKind, Role};
use hive_protocol::methods::SessionRef;
use hive_term::Snapshot;
use tokio::time::Instant;

use crate::base::now;
use crate::pane::{Pane, PaneState, Prompt};

/// Timing of prompts and turns: how long a slash command that leaves no trace, or a screen that never rests,
/// holds up the next prompt.
const LONGEST_COMMAND: Duration = Duration::from_secs(5);
/// Timing of prompts and turns: how long a fork's first prompt waits for the copy to be known.
const LONGEST_FORK: Duration = Duration::from_secs(10);
const STILL: Duration = Duration::from_millis(500);

/// What a command may change, as it was before the command was typed.
pub struct Before {
    lines: Vec<String>,
    session: Option<SessionRef>,
    last_item: Option<String>,
}

impl Before {
    pub fn of(state: &PaneState) -> Before {
        Before { lines: lines(state), session: state.session(), last_item: last_item(state) }
    }

    /// Returns once the command has had an effect and the screen has come to rest.
    pub async fn await_end(&self, pane: &Pane) {
        let deadline = Instant::now() + LONGEST_COMMAND;
        let _ = pane.within(LONGEST_COMMAND, |state| self.has_changed(state)).await;
        await_stillness(pane, deadline).await;
    }

    /// Puts the command and its output into the conversation, unless the agent's own records have by now.
    pub fn note_output(&self, pane: &Rc<Pane>, prompt: &Prompt) {
        pane.update(|state| {
            let is_recorded = last_item(state) != self.last_item || self.is_elsewhere(state);
            let output =
                if state.shows_own_screen() { String::new() } else { self.output(state, &prompt.text) };
            let Some(resident) = state.resident.as_mut().filter(|it| !is_recorded && it.bridge.is_none())
            else {
                return;
            };
            for (part, text) in [("command", prompt.text.trim().to_owned()), ("output", output)] {
                let is_blank = text.is_empty();
                let kind =
                    EventKind::Message { id: format!("{part}:{}", prompt.key), role: Role::Notice, text };
                if !is_blank {
                    resident
                        .observed
                        .conversation
                        .apply(Event { at: None, subagent: None, inherited: false, kind }, now());
                }
            }
        });
    }

    fn output(&self, state: &PaneState, command: &str) -> String {
        let Snapshot { rows, cursor, .. } = &state.screen;
        // The cursor stands in the input box. What lies below that is no output.
        let above = rows.iter().take(if cursor.visible { cursor.row.into() } else { rows.len() });
        new_lines(&self.lines, above.map(|row| row.text.trim()), command.trim())
    }

    /// A session that only became known meanwhile is no new one.
    fn is_elsewhere(&self, state: &PaneState) -> bool {
        self.session.is_some() && state.session() != self.session
    }

    fn has_changed(&self, state: &PaneState) -> bool {
        // A list of completions may have pushed the first lines off the screen.
        state.running().is_none() || self.is_elsewhere(state) || !self.lines.ends_with(&lines(state))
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

fn last_item(state: &PaneState) -> Option<String> {
    Some(state.resident()?.observed.conversation.main.items().next_back()?.id.clone())
}

/// Without borders, the command's own echo, and the repeats that each further Enter brings.
fn new_lines<'a>(before: &[String], after: impl Iterator<Item = &'a str>, command: &str) -> String {
    let mut earlier = Vec::from_iter(before);
    let is_new =
        |line: &&str| earlier.iter().position(|it| it == line).map(|at| earlier.remove(at)).is_none();
    let says_more = |line: &&str| line.replace(command, "").contains(char::is_alphanumeric);
    let mut lines = Vec::from_iter(after.filter(is_new).filter(says_more));
    lines.dedup();
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_output_is_what_the_screen_has_gained() {
        let before = ["a reply", "No such command: /x"].map(String::from);
        let after = "a reply\nNo such command: /x\n> /x\nNo such command: /x\nNo such command: /x\n────";
        assert_eq!(new_lines(&before, after.lines(), "/x"), "No such command: /x");
    }
}
