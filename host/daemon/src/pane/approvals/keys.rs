//! Answering a dialog as a person would. Before each key, the screen must still show that dialog.

use std::rc::Rc;
use std::time::Duration;

use hive_catalog::manifest::DialogKeys;
use hive_core::rules::POINTERS;
use hive_protocol::{Code, Error};
use hive_term::keys::{self, Key};

use super::screen::{Sighting, dialog_in, is_between_frames};
use super::{Verdict, grant, squeezed};
use crate::base::{invalid, now};
use crate::pane::{Pane, PaneState};

pub const NAME: &str = "keys";

/// How long a dialog may take to be drawn, or to show the effect of a key.
const EFFECT: Duration = Duration::from_secs(10);
/// Agents ignore keys on a dialog that has just been drawn.
const FRESH: Duration = Duration::from_millis(600);
/// Keys whose effect cannot be seen are this far apart, or an agent would take them for a paste.
const PACE: Duration = Duration::from_millis(200);
/// Enough of a label to know its first row by.
const LABEL_START: usize = 48;

struct Hand<'a> {
    pane: &'a Rc<Pane>,
    sighting: Sighting,
    choices: Vec<String>,
    keys: DialogKeys,
}

pub async fn press(pane: &Rc<Pane>, id: &str, verdict: &Verdict) -> Result<(), Error> {
    let sighting = |state: &PaneState| state.approvals.get(id)?.sighting.clone();
    let may_be_drawn = |state: &PaneState| {
        let route = state.approvals.get(id).and_then(|request| request.route.as_ref());
        sighting(state).is_none() && route.is_some_and(|(route, _)| !route.holds_dialog)
    };
    pane.within(EFFECT, |state| !may_be_drawn(state)).await?;
    let sighting = sighting(&pane.state()).filter(|sighting| sighting.is_certain).ok_or_else(|| {
        Code::SendFailed.error("the agent did not take that answer, and shows no dialog to give it in")
    })?;
    pane.give_focus().await?;
    // A dialog that follows another at once has not been given time to settle.
    tokio::time::sleep((sighting.since + FRESH).since(now()).min(FRESH)).await;
    pane.within(EFFECT, |state| !is_between_frames(state)).await?;
    let hand = {
        let state = pane.state();
        let (resident, (dialog, _)) = state.running().zip(dialog_in(&state)).ok_or_else(changed)?;
        Hand { pane, sighting, choices: dialog.choices.clone(), keys: resident.entry.agent.dialog.clone() }
    };
    match verdict {
        Verdict::Allow => {
            let labels = hand.choices.iter().map(String::as_str);
            let index = grant::narrowest(labels.clone(), &hand.keys);
            hand.choose(index.ok_or_else(|| grant::none_is_narrow(labels))?).await?;
        }
        Verdict::Deny(_) => hand.press_all(&hand.keys.deny).await?,
        Verdict::Choose(labels) => {
            let [label] = &labels[..] else {
                return Err(Code::UnsupportedCapability.error("only one choice can be given with keys"));
            };
            let wanted = squeezed(label.trim_end_matches('…'));
            let exact = hand.choices.iter().position(|choice| squeezed(choice) == wanted);
            let begins = || hand.find("has that label", |choice| squeezed(choice).starts_with(&wanted));
            hand.choose(exact.map_or_else(begins, Ok)?).await?;
        }
        Verdict::Words(words) => return hand.write(words).await,
    }
    // The very same dialog may be asked again at once, so one that stays is no failure: it is listed anew.
    pane.within(EFFECT / 2, |state| !hand.is_shown(state)).await?;
    if matches!(verdict, Verdict::Deny(_)) { hand.skip_note().await } else { Ok(()) }
}

fn changed() -> Error {
    Code::Conflict.error("the dialog has changed or closed, so it was not answered")
}

impl Hand<'_> {
    fn find(&self, what: &str, test: impl Fn(&str) -> bool) -> Result<usize, Error> {
        self.choices
            .iter()
            .position(|choice| test(choice))
            .ok_or_else(|| invalid(format!("no choice of the dialog {what}: {}", self.choices.join("; "))))
    }

    fn is_shown(&self, state: &PaneState) -> bool {
        dialog_in(state).is_some_and(|(_, look)| look.is_drawn && look == self.sighting.look)
    }

    fn pointer(&self, state: &PaneState) -> Option<usize> {
        pointed(state.screen.rows.iter().map(|row| &*row.text), &self.choices)
    }

    async fn skip_note(&self) -> Result<(), Error> {
        let Some(start) = self.keys.after_deny.as_deref().map(squeezed) else { return Ok(()) };
        let asks = |state: &PaneState| {
            dialog_in(state).is_some_and(|(it, look)| it.choices.is_empty() && look.text.starts_with(&start))
        };
        if !self.pane.within(FRESH, asks).await? {
            return Ok(());
        }
        self.send(|state| asks(state).then(|| Key::Enter.encode(&state.screen.modes)).ok_or_else(changed))
            .await?;
        self.pane.within(EFFECT / 2, |state| !asks(state)).await.map(drop)
    }

    async fn choose(&self, index: usize) -> Result<(), Error> {
        if let Some((_, keys)) =
            self.keys.picks.iter().find(|(start, _)| self.choices[index].starts_with(start))
        {
            return self.press_all(keys).await;
        }
        if self.reach(index).await? { Ok(()) } else { self.press(Key::Enter).await }
    }

    /// Moves to a choice. True if that has picked it too.
    async fn reach(&self, index: usize) -> Result<bool, Error> {
        if let Some(digit) = self.digit(index) {
            return self.press(Key::Character(digit)).await.map(|()| true);
        }
        if self.pointer(&self.pane.state()).is_none() {
            return self.reach_unseen(index).await;
        }
        for _ in 0..=self.choices.len() {
            let at = self.pointer(&self.pane.state()).ok_or_else(changed)?;
            if at == index {
                return Ok(false);
            }
            self.press(if at < index { Key::Down } else { Key::Up }).await?;
            let has_moved = |state: &PaneState| self.pointer(state).is_some_and(|now| now != at);
            if !self.pane.within(EFFECT, has_moved).await? {
                break;
            }
        }
        Err(Code::SendFailed.error("the dialog's pointer does not follow the arrow keys; nothing was chosen"))
    }

    /// The number that picks a choice, if the screen gives it one.
    fn digit(&self, index: usize) -> Option<char> {
        let digit = char::from_digit(index as u32 + 1, 10).filter(|_| self.keys.digits)?;
        let initial = squeezed(&self.choices[index]).chars().next()?;
        let screen = squeezed(&self.pane.state().screen.text());
        let is_shown = |mark: &&str| screen.contains(&format!("{digit}{mark}{initial}"));
        [".", "]", "(●)", "(○)"].iter().any(is_shown).then_some(digit)
    }

    /// Where only a colour marks the current choice.
    async fn reach_unseen(&self, index: usize) -> Result<bool, Error> {
        let has_been_touched = |state: &PaneState| {
            let is_in_this_wait = state.running().is_none_or(|it| state.last_request > it.verdict().since);
            // A dialog is sighted a little after it is drawn.
            is_in_this_wait && state.last_request + FRESH > self.sighting.since
        };
        if has_been_touched(&self.pane.state()) {
            let why = "keys were pressed in that dialog, and hive cannot see which choice is marked; answer it in the pane";
            return Err(Code::Conflict.error(why));
        }
        self.press_all(&vec![self.keys.next.clone(); index]).await.map(|()| false)
    }

    async fn write(&self, words: &str) -> Result<(), Error> {
        let index = self.find("takes words", |choice| self.keys.takes_words(choice))?;
        let words = keys::clean(words).split_whitespace().collect::<Vec<_>>().join(" ");
        // Its label may give way to an input box, so from here on the dialog looks otherwise.
        self.reach_for_words(index).await?;
        for name in &self.keys.before_words {
            tokio::time::sleep(PACE).await;
            self.send(|state| Ok(named(name)?.encode(&state.screen.modes))).await?;
        }
        tokio::time::sleep(PACE).await;
        let end: String =
            squeezed(&words).chars().rev().take(20).collect::<Vec<_>>().into_iter().rev().collect();
        let count = |state: &PaneState| squeezed(&state.screen.text()).matches(&end).count();
        let before = count(&self.pane.state());
        self.send(|state| Ok(keys::paste(&words, &state.screen.modes))).await?;
        if !self.pane.within(EFFECT, |state| count(state) > before).await? {
            return Err(
                Code::SendFailed.error("the words were typed but do not show, so they were not entered")
            );
        }
        tokio::time::sleep(PACE).await;
        self.send(|state| Ok(Key::Enter.encode(&state.screen.modes))).await?;
        self.pane.within(EFFECT / 2, |state| dialog_in(state).is_none()).await.map(drop)
    }

    async fn reach_for_words(&self, index: usize) -> Result<(), Error> {
        if index == 0 || self.pointer(&self.pane.state()).is_none_or(|at| at == index) {
            return self.reach(index).await.map(drop);
        }
        self.reach(index - 1).await?;
        self.press(Key::Down).await?;
        match self.pane.within(EFFECT, |state| self.pointer(state) != Some(index - 1)).await? {
            true => Ok(()),
            false => Err(Code::SendFailed.error("the dialog's pointer does not follow the arrow keys")),
        }
    }

    async fn press_all(&self, names: &[String]) -> Result<(), Error> {
        for name in names {
            self.press(named(name)?).await?;
            tokio::time::sleep(PACE).await;
        }
        Ok(())
    }

    async fn press(&self, key: Key) -> Result<(), Error> {
        self.send(|state| self.is_shown(state).then(|| key.encode(&state.screen.modes)).ok_or_else(changed))
            .await
    }

    /// Nothing is awaited between the look at the screen and the write.
    async fn send(&self, bytes: impl FnOnce(&PaneState) -> Result<Vec<u8>, Error>) -> Result<(), Error> {
        let is_settled = |state: &PaneState| {
            state.running().is_none_or(|it| !it.verdict().settling) && !is_between_frames(state)
        };
        self.pane.within(EFFECT, is_settled).await?;
        let bytes = self.pane.update(|state| {
            state.running().and_then(|it| it.verdict().dialog.as_ref()).ok_or_else(changed)?;
            bytes(state).inspect(|_| state.last_request = now())
        })?;
        self.pane.write(None, bytes).await
    }
}

fn named(name: &str) -> Result<Key, Error> {
    let unknown = || format!("the `dialog` block of the agent's manifest names {name:?}, which is no key");
    Key::parse(name).ok_or_else(|| invalid(unknown()))
}

/// The choice on the last row that has a pointer before one.
fn pointed<'a>(rows: impl DoubleEndedIterator<Item = &'a str>, choices: &[String]) -> Option<usize> {
    rows.rev().find_map(|row| {
        let row = squeezed(row);
        // A ticked radio button stands after its number.
        let ticked = row.split_once("(●)").map(|(number, label)| format!("{number}.{label}"));
        let rest = row.strip_prefix(POINTERS).or(ticked.as_deref())?;
        let is_start_of = |label: &str, choice: &String| {
            let (label, choice) = (&label[..label.floor_char_boundary(LABEL_START)], squeezed(choice));
            !label.is_empty() && choice.starts_with(label)
        };
        let numbered = rest.split_once(['.', ')']).and_then(|(number, label)| {
            let index = number.parse::<usize>().ok()?.checked_sub(1)?;
            is_start_of(label, choices.get(index)?).then_some(index)
        });
        numbered.or_else(|| choices.iter().position(|choice| squeezed(choice) == rest))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pointer_is_found_among_borders_and_not_in_the_transcript() {
        let check = |screen: &str, choices: &[&str]| {
            pointed(screen.lines(), &choices.iter().map(ToString::to_string).collect::<Vec<_>>())
        };
        assert_eq!(
            check("❯ run: x\n│   1. Yes │\n│ ● 2.  No │\n│ Leave it │", &["Yes", "No Leave it"]),
            Some(1)
        );
        assert_eq!(check("   Trust (this session)\n → Trust", &["Trust (this session)", "Trust"]), Some(1));
        assert_eq!(check("┃ 1 (○) Always\n┃ 2 (●) Once", &["Always", "Once"]), Some(1));
        assert_eq!(check("> 1. Do this\n 1. Red\n 2. Blue", &["Red", "Blue"]), None);
    }
}
