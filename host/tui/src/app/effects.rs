//! The open screens, and doing what they ask.

use std::time::{Duration, Instant};

use hive_protocol::PaneId;
use hive_protocol::methods::AttachInput;

use super::App;
use crate::pane::{Scrollback, Start};
use crate::screen::{Command, Context, Effect, Nobody, Screen};
use crate::welcome::Welcome;
use crate::{Ending, actions, arrange, layers, palette};

pub type ScreenId = u64;

/// Whom an action's own calls belong to.
const NOBODY: ScreenId = 0;
pub const WELCOME: ScreenId = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Shows in place of the panes while there are none.
    Welcome,
    Layer,
    Overlay,
}

pub struct Slot {
    pub id: ScreenId,
    pub role: Role,
    pub screen: Box<dyn Screen>,
}

/// From the bottom to the top.
pub struct Screens {
    pub slots: Vec<Slot>,
    last_id: ScreenId,
}

impl Screens {
    pub fn new() -> Screens {
        let mut screens = Screens { slots: Vec::new(), last_id: NOBODY };
        screens.push(Role::Welcome, Box::new(Welcome::default()));
        for layer in layers::all() {
            screens.push(Role::Layer, layer);
        }
        screens
    }

    fn push(&mut self, role: Role, screen: Box<dyn Screen>) -> ScreenId {
        self.last_id += 1;
        self.slots.push(Slot { id: self.last_id, role, screen });
        self.last_id
    }

    /// The one on top.
    pub fn overlay(&self) -> Option<&Slot> {
        self.slots.last().filter(|slot| slot.role == Role::Overlay)
    }

    pub fn layers(&mut self) -> impl Iterator<Item = &mut dyn Screen> {
        self.slots.iter_mut().filter(|slot| slot.role == Role::Layer).map(|slot| &mut *slot.screen)
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.slots.iter().filter_map(|slot| slot.screen.deadline()).min()
    }
}

impl App {
    pub(super) fn with_screen(&mut self, id: ScreenId, handle: impl FnOnce(&mut dyn Screen, &mut Context)) {
        let mut context = Context::new(&self.model, &self.keymap);
        match self.screens.slots.iter_mut().find(|slot| slot.id == id) {
            Some(slot) => handle(&mut *slot.screen, &mut context),
            None => handle(&mut Nobody, &mut context),
        }
        self.frames.is_due = true;
        for effect in context.effects {
            self.apply(id, effect);
        }
    }

    pub(super) fn act(&mut self, action: impl FnOnce(&mut Context)) {
        self.with_screen(NOBODY, |_, context| action(context));
    }

    pub(super) fn tell_screens(&mut self, handle: impl Fn(&mut dyn Screen, &mut Context)) {
        for id in Vec::from_iter(self.screens.slots.iter().map(|slot| slot.id)) {
            self.with_screen(id, &handle);
        }
    }

    pub(super) fn wake_screens(&mut self, now: Instant) {
        let due = self.screens.slots.iter().filter(|slot| slot.screen.deadline().is_some_and(|at| at <= now));
        for id in Vec::from_iter(due.map(|slot| slot.id)) {
            self.with_screen(id, |screen, context| screen.wake(context));
        }
    }

    /// A longer text stays for longer.
    pub(super) fn show_toast(&mut self, text: String, is_error: bool) {
        let time =
            Duration::from_millis(if is_error { 6000 } else { 2000 } + 30 * text.len().min(300) as u64);
        self.toast = Some((text, is_error, Instant::now() + time));
        self.frames.is_due = true;
    }

    fn apply(&mut self, from: ScreenId, effect: Effect) {
        match effect {
            Effect::Call { host, method, params, then, holds_input } => {
                self.call(from, host, method, params, then, holds_input)
            }
            Effect::Open(screen) => {
                let id = self.screens.push(Role::Overlay, screen);
                self.with_screen(id, |screen, context| screen.load(context));
            }
            Effect::Close => self.screens.slots.retain(|slot| slot.id != from || slot.role != Role::Overlay),
            Effect::CloseAll => self.screens.slots.retain(|slot| slot.role != Role::Overlay),
            Effect::Toast { text, is_error } => self.show_toast(text, is_error),
            Effect::Run(name) => match actions::named(name) {
                Some(action) => self.act(action.run),
                None => self.show_toast(format!("There is no action {name:?}"), true),
            },
            Effect::Write(bytes) => self.out.push_str(&String::from_utf8_lossy(&bytes)),
            Effect::Theme(theme) => {
                self.chosen_theme = Some(*theme).filter(|theme| *theme != Default::default())
            }
            Effect::Command(command) => self.obey(command),
        }
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Quit => self.ending = Some(Ending::Left),
            Command::Attach(afar) => self.attaching = Some(afar),
            Command::Demo => self.ending = Some(Ending::Demo),
            Command::ToggleSidebar => self.chrome.hides_sidebar = !self.chrome.hides_sidebar,
            Command::Sidebar { visible, width } => {
                self.chrome.hides_sidebar = visible.map_or(self.chrome.hides_sidebar, |visible| !visible);
                self.chrome.sidebar_width = width.or(self.chrome.sidebar_width);
            }
            Command::Palette => {
                let more = self.screens.layers().flat_map(|layer| layer.commands()).collect();
                self.act(|context| context.open(palette::actions(context.keymap, more)));
            }
            Command::LastPane => match self.last_pane.filter(|pane| self.model.summary(*pane).is_some()) {
                Some(pane) => self.act(|context| arrange::focus(context, pane)),
                None => self.show_toast("No other pane has had the focus".to_owned(), false),
            },
            Command::Scrollback | Command::Search => {
                if let Some(pane) = self.model.focused() {
                    self.recall(pane, if command == Command::Search { Start::Search } else { Start::Key });
                }
            }
        }
    }

    /// Asks for a pane's scrollback, to open it when it has come.
    pub(super) fn recall(&mut self, pane: PaneId, start: Start) {
        let is_asked = self.mirror(pane).is_some_and(|mirror| {
            mirror.history = None;
            mirror.send(&AttachInput::History {})
        });
        self.recalling = is_asked.then_some((pane, start));
    }

    pub(super) fn open_scrollback(&mut self) {
        let Some((pane, start)) = self.recalling else { return };
        let Some(mirror) = self.mirror(pane).filter(|mirror| mirror.stream.is_some()) else {
            return self.recalling = None;
        };
        if let Some(text) = mirror.history.take() {
            let scrollback = Scrollback::new(mirror, &text, start);
            self.recalling = None;
            self.act(|context| {
                context.close_all();
                context.open(scrollback);
            });
        }
    }
}
