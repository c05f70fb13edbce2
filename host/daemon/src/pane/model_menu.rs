//! Choosing a model in the agent's own list.

use std::rc::Rc;
use std::time::Duration;

use hive_catalog::manifest::ModelMenu;
use hive_protocol::{Code, Error};
use tokio::time::sleep;

use super::steer::{BETWEEN_KEYS, EFFECT};
use super::{Pane, PaneState};

const MOST_ROWS: usize = 30;
/// An agent drops the keys that come as a dialog opens.
const FRESH: Duration = Duration::from_millis(700);

impl Pane {
    /// Gives whether the agent still shows a screen of its own afterwards.
    pub async fn pick_model(self: &Rc<Self>, menu: &ModelMenu, name: &str) -> Result<bool, Error> {
        let chosen = |state: &PaneState| chosen_row(&state.screen.text(), &menu.cursor);
        let is = |state: &PaneState, start: &str| {
            chosen(state).is_some_and(|row| row.to_lowercase().starts_with(&start.to_lowercase()))
        };
        self.open_by_command(&menu.command).await?;
        self.within(EFFECT, |state| chosen(state).is_some()).await?;
        sleep(BETWEEN_KEYS).await;
        let mut passed = Vec::new();
        while !is(&self.state(), name) {
            let row = chosen(&self.state()).filter(|row| !passed.contains(row) && passed.len() < MOST_ROWS);
            let Some(row) = row else {
                self.press_named("escape").await?;
                return Err(Code::NotFound.error(format!("the agent's list of models has no {name}")));
            };
            self.press_named("down").await?;
            self.within(EFFECT, |state| chosen(state).is_some_and(|next| next != row)).await?;
            passed.push(row);
        }
        self.press_named(&menu.key).await?;
        let asks_again = |state: &PaneState| menu.confirm.as_ref().is_some_and(|start| is(state, start));
        self.within(EFFECT, |state| asks_again(state) || !state.shows_own_screen()).await?;
        if asks_again(&self.state()) && !self.within(FRESH, |state| !asks_again(state)).await? {
            self.press_named("enter").await?;
        }
        Ok(!self.within(EFFECT, |state| !state.shows_own_screen()).await?)
    }
}

/// What follows the cursor and the number, in the lowest row that has the cursor.
fn chosen_row(screen: &str, cursor: &str) -> Option<String> {
    let row = screen.lines().rev().find_map(|line| line.trim_start().strip_prefix(cursor))?;
    let (number, words) = row.trim_start().split_once(". ")?;
    number.parse::<u8>().ok().map(|_| words.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_earlier_prompt_that_reads_like_a_row_is_none() {
        assert_eq!(chosen_row("> 1. a prompt\n  1. Big\n  > 2. Small  cheap", ">").unwrap(), "Small  cheap");
        assert_eq!(chosen_row("> 1. a prompt\n> /model", ">"), None);
    }
}
