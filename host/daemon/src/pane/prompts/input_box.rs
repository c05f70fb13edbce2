//! What an agent's screen shows of a prompt that is not entered yet, and taking it out again.

use hive_core::plain::squeezed;
use hive_core::rules::Input;
use hive_protocol::Error;
use hive_protocol::methods::QueueState;
use hive_term::Snapshot;
use hive_term::keys::Key;

use crate::pane::steer::EFFECT;
use crate::pane::{Pane, PaneState, Prompt, Resident};

/// So much of a text's end fits in the narrowest box.
const END_CHARS: usize = 16;
/// For the lines that an Enter or a completion has added.
const SPARE_LINES: usize = 4;

pub fn draft(resident: &Resident) -> Option<String> {
    match resident.detector.input() {
        Input::Draft(text) => Some(text),
        _ => None,
    }
}

/// A box wraps its text, scrolls it, and shows a long paste or a picture as a label in brackets.
pub fn is_shown_as(prompt: &str, shown: &str) -> bool {
    let (prompt, shown) = (squeezed(prompt), squeezed(shown));
    let unlabelled = |(index, part): (usize, &'_ str)| {
        let text = part.split_once(']').filter(|_| index > 0).map_or(part, |(_, rest)| rest);
        prompt.contains(text)
    };
    shown.split('[').enumerate().all(unlabelled)
}

/// Whether an Enter has changed the words in the box, as when it takes a completion.
pub(super) fn is_altered(prompt: &str, before: &str, after: &str) -> bool {
    let after = squeezed(after);
    let is_whole = is_shown_as(prompt, &after) && (after.contains(']') || squeezed(prompt).ends_with(&after));
    after != squeezed(before) && !is_whole
}

/// The prompt that was given up on, if `draft` is what it left behind and nobody has added to it.
pub(super) fn leftover<'a>(state: &'a PaneState, draft: &str) -> Option<&'a Prompt> {
    let (prompt, typed) = state.prompts.all.iter().rev().find_map(|it| Some((it, it.typed?)))?;
    // A label may as well stand for what a person has pasted.
    let may_be_theirs =
        state.typing.is_unsent() || (draft.contains('[') && state.typing.has_key_since(typed.at));
    let text = format!("{}{}", prompt.guard(&state.running()?.entry.agent.prompt), prompt.text);
    let is_left = prompt.state() == Some(QueueState::InDoubt)
        && !typed.by_hook
        && state.prompts.swept.as_ref() != Some(&prompt.key);
    (is_left && !may_be_theirs && is_shown_as(&text, draft)).then_some(prompt)
}

/// Takes `text` out of the box. Gives whether the box is empty then.
pub async fn empty(pane: &Pane, text: &str) -> Result<bool, Error> {
    let input = || pane.state().running().map(|resident| resident.detector.input());
    // Ctrl+U takes one line, or one row of it, and Backspace the line feed before.
    for _ in 0..SPARE_LINES + text.lines().map(|line| 1 + line.len() / 20).sum::<usize>() {
        let (before, modes) = (pane.state().screen_revision, pane.state().screen.modes);
        // An agent that rejects a command may leave the cursor before it.
        for key in [Key::End, Key::Ctrl('u'), Key::Backspace] {
            pane.write(None, key.encode(&modes)).await?;
        }
        let has_moved = pane.within(EFFECT, |state| state.screen_revision != before).await?;
        if !has_moved || !matches!(input(), Some(Input::Draft(_))) {
            break;
        }
    }
    Ok(input() == Some(Input::Ready))
}

/// Tells a pasted text on the screen from one that stood there before.
pub(super) struct Echo {
    end: String,
    /// None for a daemon that did not see the screen before the paste.
    before: Option<Snapshot>,
}

impl Echo {
    pub fn new(text: &str, before: Option<Snapshot>) -> Echo {
        let line = squeezed(text.trim_end().lines().next_back().unwrap_or_default());
        let start = line.char_indices().rev().nth(END_CHARS - 1).map_or(0, |(start, _)| start);
        Echo { end: line[start..].to_owned(), before }
    }

    /// A program that hides the cursor draws its own, which may be anywhere.
    pub fn is_at_cursor(&self, screen: &Snapshot) -> bool {
        if !screen.cursor.visible {
            return self.is_anywhere(screen);
        }
        let led_to = squeezed(&screen.text_before_cursor());
        let label = led_to.strip_suffix(']').and_then(|text| text.rsplit_once('['));
        (led_to.ends_with(&self.end)
            || label.is_some_and(|(_, label)| label.to_lowercase().contains("paste")))
            && self.before.as_ref().is_none_or(|before| squeezed(&before.text_before_cursor()) != led_to)
    }

    pub fn is_anywhere(&self, screen: &Snapshot) -> bool {
        let count = |screen: &Snapshot| {
            let text = squeezed(&screen.text());
            text.matches(&self.end).count() + text.to_lowercase().matches("[paste").count()
        };
        count(screen) > self.before.as_ref().map_or(0, count)
    }

    pub fn has_redrawn(&self, screen: &Snapshot) -> bool {
        self.before.as_ref().is_none_or(|before| !before.reads_like(screen))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_that_holds_anything_new_is_not_the_prompt() {
        assert!(is_shown_as("fix the build\nand the tests", "the bu\nild and the tests [Image #1]"));
        assert!(!is_shown_as("fix the build", "fix the build now"));
        assert!(!is_shown_as("fix the build", "[Image #1] what is this"));
    }

    #[test]
    fn a_completion_or_an_eaten_backslash_alters_a_prompt_and_a_new_line_does_not() {
        assert!(is_altered("see +READ", "see +READ", "see +README.md"));
        assert!(is_altered("in C:\\", "in C:\\", "in C:"));
        assert!(!is_altered("see it", "see it", "see it\n"));
        assert!(!is_altered("see it", "se", "see it"));
    }
}
