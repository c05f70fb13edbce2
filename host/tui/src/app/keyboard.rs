//! Who gets a key: an overlay, an action or the focused pane.

use std::time::{Duration, Instant};

use hive_protocol::PaneId;

use super::App;
use super::effects::{ScreenId, WELCOME};
use super::sight::Target;
use crate::actions::Action;
use crate::key::Key;
use crate::pane::encode;
use crate::tty::input::{Input, MAX_PASTE_BYTES};
use crate::{Ending, arrange};

/// For this long, a border can be moved again without the prefix.
const REPEAT: Duration = Duration::from_millis(700);

#[derive(Default)]
pub struct Keys {
    pub is_after_prefix: bool,
    repeats_until: Option<Instant>,
    /// Where the last key went, and so where its release goes.
    pub typed_into: Option<PaneId>,
}

fn repeats(action: &Action) -> bool {
    action.name.starts_with("resize-")
}

impl App {
    pub(super) fn handle(&mut self, input: Input) {
        match input {
            Input::Key { key, bytes } => self.press(key, &bytes),
            Input::KeyAside(bytes) if self.keys.typed_into.is_some() => self.type_in(&bytes),
            Input::KeyAside(_) => {}
            Input::Paste(text) => self.paste(&text),
            Input::PasteTooLong => {
                self.show_toast(
                    format!("Nothing was pasted: it is over {} MiB", MAX_PASTE_BYTES >> 20),
                    true,
                );
            }
            Input::Mouse(mouse) => self.point(mouse),
            Input::Focus(has_focus) => {
                (self.has_focus, self.frames.is_due) = (has_focus, true);
                self.mirrors.iter_mut().filter(|_| has_focus).for_each(|mirror| mirror.claim_size());
            }
            Input::Colour(reply) => {
                let mut palette = self.palette.unwrap_or_default();
                if palette.learn(&reply) {
                    (self.palette, self.palette_is_news) = (Some(palette), true);
                }
            }
            Input::HasKitty => (self.modes.has_kitty, self.frames.is_due) = (true, true),
            Input::ThemeChanged => {
                self.out.push_str(&String::from_utf8_lossy(&hive_term::attach::ask_colours()))
            }
        }
    }

    /// The screen that takes input in place of the panes.
    pub(super) fn listener(&self) -> Option<ScreenId> {
        self.screens.overlay().map(|slot| slot.id).or(self.model.tab().is_none().then_some(WELCOME))
    }

    /// Whether the next key came before the data that it needs. Ctrl+C ends the wait, and drops what waited.
    pub(super) fn waits_for_screen(&mut self) -> bool {
        let Some(&Input::Key { key: Some(key), .. }) = self.inputs.front() else { return false };
        if !self.screens.overlay().is_some_and(|slot| slot.screen.is_early(key)) {
            return false;
        }
        let cancels = |input: &Input| matches!(input, Input::Key { key: Some(Key::Ctrl('c')), .. });
        let Some(position) = self.inputs.iter().position(cancels) else { return true };
        self.inputs.drain(..position);
        false
    }

    fn press(&mut self, key: Option<Key>, bytes: &[u8]) {
        self.keys.typed_into = None;
        // Whoever types here is looking, whatever the terminal last reported.
        let was_after_prefix = std::mem::take(&mut self.keys.is_after_prefix);
        self.frames.is_due |=
            !std::mem::replace(&mut self.has_focus, true) | self.toast.take().is_some() | was_after_prefix;
        let may_repeat = self.keys.repeats_until.take().is_some_and(|until| Instant::now() < until);
        let is_modal = self.screens.overlay().is_some_and(|slot| !slot.screen.is_in_pane());
        let Some(key) = key else {
            if self.listener().is_none() && !was_after_prefix && self.admits(false) {
                self.type_in(bytes);
            }
            return;
        };
        let bound = self.keymap.after_prefix(key).filter(|it| was_after_prefix || may_repeat && repeats(it));
        let is_command = was_after_prefix && key != self.keymap.prefix
            || bound.is_some()
            || self.keymap.direct(key).is_some();
        if is_command || self.listener().is_some() {
            self.sight.command(key == Key::Enter, Instant::now());
        }
        match key {
            // Also in a dialog, which can do nothing without the daemon.
            Key::Enter if self.link.is_lost && !was_after_prefix => self.start_daemon(),
            _ if is_modal => self.pass_on(key, bytes),
            _ if key == self.keymap.prefix && was_after_prefix => self.pass_on(key, bytes),
            _ if key == self.keymap.prefix => (self.keys.is_after_prefix, self.frames.is_due) = (true, true),
            _ if let Some(action) = bound => {
                self.keys.repeats_until = repeats(action).then(|| Instant::now() + REPEAT);
                self.act(action.run);
            }
            Key::Char(digit @ '1'..='9') if was_after_prefix => {
                self.act(|context| arrange::go_to_tab(context, digit as usize - '0' as usize));
            }
            Key::Esc | Key::Ctrl('c') if was_after_prefix => {}
            _ if was_after_prefix => {
                let help = self.keymap.describe("help").map(|keys| format!("; {keys} shows the keys"));
                self.show_toast(format!("{key} does nothing{}", help.unwrap_or_default()), false);
            }
            _ if let Some(action) = self.keymap.direct(key) => self.act(action.run),
            Key::Char('q') | Key::Ctrl('c') if self.link.is_lost => self.ending = Some(Ending::Left),
            _ => self.pass_on(key, bytes),
        }
    }

    fn pass_on(&mut self, key: Key, bytes: &[u8]) {
        match self.listener() {
            Some(id) => self.with_screen(id, |screen, context| screen.key(key, context)),
            None if self.admits(key == Key::Enter) => self.type_in(bytes),
            None => {}
        }
    }

    pub(super) fn note_target(&mut self) {
        let focused = self.model.focused().filter(|_| self.listener().is_none());
        let target = focused.and_then(|pane| self.model.summary(pane)).map(Target::of);
        self.sight.look(target, self.inputs.len(), Instant::now());
    }

    /// Whether input may reach the focused pane. If not, the person is told.
    pub(super) fn admits(&mut self, is_enter: bool) -> bool {
        let is_admitted = self.sight.admits(is_enter, Instant::now());
        if !is_admitted {
            self.show_toast("That was not typed: this request is new. Read it, then answer".to_owned(), true);
        }
        is_admitted
    }

    fn paste(&mut self, text: &str) {
        self.frames.is_due |= std::mem::take(&mut self.keys.is_after_prefix);
        if let Some(id) = self.listener() {
            let text = text.replace("\r\n", "\n").replace('\r', "\n");
            self.with_screen(id, |screen, context| screen.paste(&text, context));
        } else if let Some(modes) = self.focused_mirror().map(|mirror| mirror.terminal.input_modes())
            && self.admits(false)
        {
            self.type_in(&encode::paste(text, &modes));
        }
    }

    fn type_in(&mut self, bytes: &[u8]) {
        self.mirrors.iter_mut().for_each(|mirror| mirror.claim_size());
        let focused = self.model.focused();
        let Some(mirror) = self.mirrors.iter_mut().find(|mirror| Some(mirror.id) == focused) else { return };
        let translated =
            encode::as_kitty(bytes).filter(|_| self.modes.translates(&mirror.terminal.input_modes()));
        self.frames.echo_until = Some(Instant::now() + super::draw::ECHO);
        if mirror.type_in(translated.as_deref().unwrap_or(bytes)) {
            self.keys.typed_into = focused;
        } else if !self.link.is_lost {
            self.show_toast("That was not typed: the pane takes no input now".to_owned(), true);
        }
    }
}
