//! When to draw what. An echo is drawn at once, and only its rows; other output waits for the next frame.

use std::any::Any;
use std::time::{Duration, Instant};

use hive_protocol::methods::AttachInput;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::App;
use super::effects::Role;
use crate::chrome::{self, Notice};
use crate::pane::{self, Mirror, Scrollback};
use crate::screen::Canvas;
use crate::text::{safe, wrap};
use crate::theme::Theme;
use crate::tty::painter::Painter;
use crate::tty::{self, Modes, Wanted};
use crate::widgets::row;

const FRAME: Duration = Duration::from_millis(16);
/// For this long after a key, the focused pane's output may be its echo.
pub const ECHO: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Frames {
    /// Everything is to be drawn.
    pub is_due: bool,
    /// The model is fresh, so a pane without a stream is worth another try.
    pub may_attach: bool,
    pub echo_until: Option<Instant>,
    last: Option<Instant>,
    /// When a time in the sidebar changes.
    tick: Option<Instant>,
    /// Something may lie over the panes, so that they cannot be drawn by themselves.
    is_covered: bool,
    title: String,
}

impl App {
    fn due_at(&self, mirror: &Mirror, now: Instant) -> Option<Instant> {
        let is_echo = self.frames.echo_until.is_some_and(|until| now < until)
            && self.model.focused() == Some(mirror.id);
        let paced = self.frames.last.filter(|_| !is_echo).map_or(now, |last| last + FRAME);
        mirror.is_stale.then(|| mirror.frame_deadline().unwrap_or(paced))
    }

    pub(super) fn next_draw(&self) -> Option<Instant> {
        let now = Instant::now();
        self.mirrors.iter().filter_map(|mirror| self.due_at(mirror, now)).chain(self.frames.tick).min()
    }

    pub(super) fn draw(&mut self) {
        if !self.link.has_model && !self.link.is_lost && self.toast.is_none() {
            return;
        }
        let now = Instant::now();
        if let Some(palette) = self.palette.filter(|_| std::mem::take(&mut self.palette_is_news)) {
            self.mirrors.iter_mut().for_each(|mirror| mirror.set_palette(palette));
            self.frames.is_due = true;
        }
        self.frames.is_due |= self.frames.tick.is_some_and(|tick| tick <= now);
        for index in 0..self.mirrors.len() {
            if self.due_at(&self.mirrors[index], now).is_none_or(|due| now < due) {
                continue;
            }
            self.frames.is_due |= self.frames.is_covered;
            if !self.frames.is_due {
                let rows = self.mirrors[index].draw(&mut self.painter.buffer, false);
                let cursor = self.focused_mirror().and_then(|mirror| mirror.cursor());
                self.painter.links = self.mirrors.iter().flat_map(Mirror::links).collect();
                self.painter.paint(rows, cursor, &mut self.out);
            }
        }
        if std::mem::take(&mut self.frames.is_due) {
            self.draw_all();
        }
        if self.frames.last.is_none_or(|last| last + FRAME <= now) && !self.out.is_empty() {
            self.frames.last = Some(now);
        }
        self.follow_panes();
    }

    /// Until the next frame, so that a turn that ends meanwhile does not count as seen.
    pub(super) fn look_away(&mut self) {
        for mirror in &mut self.mirrors {
            mirror.is_watched = false;
            mirror.send(&AttachInput::Watching(false));
            mirror.tell_focus(false);
        }
    }

    /// For a terminal that has lost the screen, the modes and the title.
    pub(super) fn draw_anew(&mut self) {
        (self.painter, self.modes) = (Painter::new(tty::area()), Modes::default());
        self.frames.title.clear();
        self.frames.is_due = true;
    }

    fn theme(&self) -> Theme {
        let env = self.model.client.env.as_ref();
        if env.and_then(|env| env.get("NO_COLOR")).is_some_and(|value| !value.is_empty()) {
            return Theme::plain();
        }
        self.chosen_theme
            .clone()
            .or(self.palette.map(|palette| Theme::on(palette.background)))
            .unwrap_or_default()
    }

    fn notice(&self) -> Notice {
        match &self.toast {
            _ if self.keys.is_after_prefix => Notice::Prefix,
            Some((text, is_error, _)) => Notice::Toast { text: text.clone(), is_error: *is_error },
            None if self.link.is_lost => Notice::Disconnected,
            None => Notice::Nothing,
        }
    }

    fn draw_all(&mut self) {
        let area = self.painter.buffer.area;
        let body = Rect { height: area.height.saturating_sub(1), ..area };
        let body = self.screens.layers().fold(body, |rest, layer| layer.reserve(rest).intersection(rest));
        self.places = self.chrome.plan(&self.model, body);
        let list =
            self.screens.layers().fold(self.places.sidebar, |rest, layer| layer.reserve_in_sidebar(rest));
        self.place_mirrors();

        let (theme, notice) = (self.theme(), self.notice());
        let now_ms = hive_protocol::condition::now_ms();
        let (model, keymap, places) = (&self.model, &self.keymap, self.places);
        let buffer = &mut self.painter.buffer;
        let shown = std::mem::replace(buffer, Buffer::empty(area));
        let mut canvas = Canvas { buffer, area, places, theme: &theme, model, keymap, now_ms, cursor: None };
        self.chrome.draw(&mut canvas, list, &notice);
        for mirror in &mut self.mirrors {
            mirror.draw_whole(canvas.buffer, &shown);
            let lines = mirror.refusal.iter().flat_map(|reason| wrap(reason, mirror.area.width.into()));
            for (index, line) in lines.enumerate() {
                canvas.render(Span::styled(line, theme.muted), row(mirror.area, index));
            }
            canvas.cursor = canvas.cursor.or(mirror.cursor().filter(|_| model.focused() == Some(mirror.id)));
        }
        let panes =
            |canvas: &Canvas| Vec::from_iter(places.panes.positions().map(|it| canvas.buffer[it].clone()));
        let bare = panes(&canvas);
        let shows_welcome = model.tab().is_none() && self.screens.overlay().is_none();
        for slot in self.screens.slots.iter_mut().filter(|it| it.role != Role::Welcome || shows_welcome) {
            canvas.cursor = canvas.cursor.filter(|_| slot.role != Role::Overlay);
            slot.screen.draw(&mut canvas);
        }
        notice.draw_toast(&mut canvas);
        self.frames.is_covered = self.screens.overlay().is_some() || bare != panes(&canvas);
        let cursor = canvas.cursor.filter(|cursor| area.contains(*cursor));
        self.painter.links =
            self.mirrors.iter().filter(|_| !self.frames.is_covered).flat_map(Mirror::links).collect();
        self.painter.paint(0..area.height, cursor, &mut self.out);

        let tick = chrome::next_tick(model, now_ms).filter(|_| !list.is_empty());
        self.frames.tick = tick.map(|left| Instant::now() + Duration::from_millis(left));
        let focused = model.focused().and_then(|pane| model.summary(pane));
        let title = focused.map_or("hive".to_owned(), |pane| format!("{} · hive", safe(&pane.label)));
        if title != self.frames.title {
            self.out.push_str(&format!("\x1b]2;{title}\x07"));
            self.frames.title = title;
        }
    }

    /// Gives each visible pane a mirror of its size, and no other pane any.
    fn place_mirrors(&mut self) {
        let (mut old, may_attach) =
            (std::mem::take(&mut self.mirrors), std::mem::take(&mut self.frames.may_attach));
        let panes = self.model.tab().map(|tab| &tab.panes[..]).unwrap_or_default();
        for &(id, area) in &self.chrome.panes {
            let facts = panes.iter().map(|pane| &pane.facts).find(|facts| facts.pane_id == id);
            let process = facts.and_then(|facts| facts.root_process.as_ref()).map(|process| process.pid);
            let kept =
                old.extract_if(.., |it| it.id == id && (it.process == process || process.is_none())).next();
            let is_new = kept.is_none();
            let mut mirror = kept.unwrap_or_else(|| Mirror::new(id, process, area));
            if pane::size_of(std::mem::replace(&mut mirror.area, area)) != pane::size_of(area) {
                mirror.resize();
            }
            let is_hopeless = mirror.refusal.is_some() && facts.is_some_and(|facts| facts.exit.is_some());
            if is_new || may_attach && mirror.stream.is_none() && !is_hopeless {
                mirror.attach(&self.options.client, self.has_focus);
                self.palette.into_iter().for_each(|palette| mirror.set_palette(palette));
            }
            self.mirrors.push(mirror);
        }
        old.iter_mut().for_each(|mirror| mirror.tell_focus(false));
        self.model.client.size = Some(pane::size_of(self.places.panes));
        let is_outdated = |screen: &dyn Any| {
            screen.downcast_ref::<Scrollback>().is_some_and(|it| {
                !self.chrome.panes.contains(&(it.pane, it.area))
                    || self.model.focused() != Some(it.pane) && !self.link.is_behind()
            })
        };
        self.screens.slots.retain(|slot| !is_outdated(&*slot.screen));
    }

    /// Tells the panes what the user sees, and the terminal what the focused pane needs.
    fn follow_panes(&mut self) {
        let overlay = self.screens.overlay();
        let is_looking = self.has_focus && overlay.is_none_or(|slot| slot.screen.is_in_pane());
        let (focused, mut wanted) = (self.model.focused(), Wanted::default());
        for mirror in &mut self.mirrors {
            if std::mem::replace(&mut mirror.is_watched, is_looking) != is_looking {
                mirror.send(&AttachInput::Watching(is_looking));
            }
            mirror.tell_focus(self.has_focus && focused == Some(mirror.id));
            if focused == Some(mirror.id) && overlay.is_none() {
                wanted = Wanted { input: mirror.terminal.input_modes(), look: mirror.terminal.look() };
            }
            let is_base64 =
                |text: &String| text.bytes().all(|it| it.is_ascii_alphanumeric() || b"+/=".contains(&it));
            if let Some(text) = mirror.terminal.take_clipboard().filter(is_base64) {
                self.out.push_str(&format!("\x1b]52;c;{text}\x07"));
            }
        }
        self.modes.change(wanted, &mut self.out);
    }
}
