//! The layer around the panes: bar widgets, docks, messages and notifications. It also obeys the `ui.*` events.

pub mod alert;
mod bar;
mod docks;
#[cfg(test)]
mod tests;
pub mod themes;

use std::rc::Rc;
use std::time::{Duration, Instant};

use hive_protocol::Event;
use hive_protocol::condition::now_ms;
use hive_protocol::methods::{
    BarRegion, Click, ModuleActionInvoke, ModuleList, ModulePaneOpen, ModuleRow, Side, Surroundings, Tone,
    UiSidebar, UiState,
};
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::Span;
use ratatui::widgets::Clear;
use unicode_width::UnicodeWidthStr;

use crate::key::{Mouse, MouseKind};
use crate::screen::{Canvas, Command, Context, Run, Screen};
use crate::text::fit;
use crate::theme::Theme;
use crate::views;
use crate::widgets::{Item, row};

const SHOWN_BANNERS: usize = 3;

#[derive(Default)]
pub struct Surround {
    state: Surroundings,
    modules: Vec<ModuleRow>,
    has_loaded: bool,
    /// Changes that come during a call are answered by one more.
    is_asking: bool,
    is_stale: bool,
    /// When the next message is to go.
    expiry: Option<Instant>,
    docks: docks::Docks,
    /// What a click runs, as of the last draw.
    buttons: Vec<Button>,
}

struct Button {
    area: Rect,
    action: ModuleActionInvoke,
}

fn invocation(owner: Option<&String>, action: Option<&String>, click: Click) -> Option<ModuleActionInvoke> {
    let id = action.filter(|action| !action.is_empty())?.clone();
    Some(ModuleActionInvoke { id, module: owner.cloned(), pane: None, click: Some(click) })
}

fn style_of(theme: &Theme, tone: Tone) -> Style {
    match tone {
        Tone::Normal => theme.text,
        Tone::Muted => theme.muted,
        Tone::Accent => theme.accent,
        Tone::Success => theme.good,
        Tone::Warning => theme.warning,
        Tone::Error => theme.error,
    }
}

fn offer(label: String, detail: &str, request: impl hive_protocol::Method + Clone + 'static) -> Item<Run> {
    Item {
        label,
        detail: detail.to_owned(),
        value: Rc::new(move |context: &mut Context| context.send(request.clone())),
    }
}

impl Surround {
    fn ask(&mut self, context: &mut Context) {
        self.is_stale = std::mem::replace(&mut self.is_asking, true);
        if self.is_stale {
            return;
        }
        context.call(UiState {}, |this: &mut Surround, reply, context| {
            this.is_asking = false;
            if let Ok(state) = reply {
                if !std::mem::replace(&mut this.has_loaded, true) {
                    context
                        .command(Command::Sidebar { visible: state.left.visible, width: state.left.width });
                }
                if state.theme != this.state.theme {
                    context.set_theme(themes::styles(state.theme.as_ref()));
                }
                this.state = state;
                this.wake(context);
            }
            if this.is_stale {
                this.ask(context);
            }
        });
    }

    fn draw_banners(&mut self, canvas: &mut Canvas) {
        let panes = canvas.places.panes;
        for (index, banner) in self.state.notifications.iter().rev().take(SHOWN_BANNERS).enumerate() {
            let text = format!(" {} ", fit(&banner.text, usize::from(panes.width).saturating_sub(2)));
            let width = panes.width.min(text.width() as u16);
            let area = Rect { x: panes.right() - width, width, ..row(panes, index) };
            canvas.render(Clear, area);
            canvas.render(Span::styled(text, style_of(canvas.theme, banner.level).reversed()), area);
            let click = Click::Notification { value: banner.value.clone() };
            let action = invocation(banner.owner.as_ref(), banner.action.as_ref(), click);
            self.buttons.extend(action.map(|action| Button { area, action }));
        }
    }
}

impl Screen for Surround {
    fn load(&mut self, context: &mut Context) {
        self.ask(context);
        context.call(ModuleList {}, |this: &mut Surround, reply, _| {
            this.modules = reply.map(|list| list.modules).unwrap_or_default();
        });
    }

    fn reserve(&mut self, area: Rect) -> Rect {
        self.docks.reserve_right(&self.state, area)
    }

    fn reserve_in_sidebar(&mut self, area: Rect) -> Rect {
        self.docks.reserve_left(&self.state, area)
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        self.buttons = self.docks.draw(&self.state, canvas);
        let rooms = [
            (BarRegion::TopRight, canvas.places.tab_room),
            (BarRegion::BottomRight, canvas.places.status_room),
        ];
        for (region, room) in rooms {
            let widgets = self.state.widgets.iter().filter(|widget| widget.region == region);
            self.buttons.extend(bar::draw(canvas, room, widgets.collect()));
        }
        self.draw_banners(canvas);
    }

    fn commands(&self) -> Vec<Item<Run>> {
        let mut items = Vec::new();
        for module in self.modules.iter().filter(|module| module.runnable) {
            let title = |id: &String, title: &String| if title.is_empty() { id } else { title }.clone();
            for action in &module.actions {
                let (id, owner) = (action.id.clone(), Some(module.id.clone()));
                let invoke = ModuleActionInvoke { id, module: owner, ..Default::default() };
                items.push(offer(title(&action.id, &action.title), &module.name, invoke));
            }
            for pane in &module.panes {
                let open = ModulePaneOpen {
                    module: module.id.clone(),
                    entrypoint: pane.id.clone(),
                    placement: None,
                };
                items.push(offer(format!("Open {}", title(&pane.id, &pane.title)), &module.name, open));
            }
        }
        items.extend(self.state.docks.iter().flat_map(docks::commands));
        items
    }

    fn covers(&self, position: Position) -> bool {
        self.docks.covers(position) || self.buttons.iter().any(|button| button.area.contains(position))
    }

    fn mouse(&mut self, mouse: Mouse, context: &mut Context) {
        match self.buttons.iter().rfind(|button| button.area.contains(mouse.position)) {
            Some(button) if mouse.kind == MouseKind::Press => context.send(button.action.clone()),
            _ => self.docks.scroll(mouse),
        }
    }

    fn event(&mut self, event: &Event, context: &mut Context) {
        match event {
            Event::UiChanged {} => self.ask(context),
            Event::ConfigChanged {} | Event::ModuleChanged {} => self.load(context),
            Event::UiToast { text } => context.toast(text),
            &Event::UiSidebar(UiSidebar { side: Side::Left, visible, width }) => {
                context.command(Command::Sidebar { visible, width });
            }
            Event::UiOpen(request) => views::obey(context, request.clone()),
            Event::Notification(it) => alert::notify(it, context),
            Event::PaneNotified { pane, title, body } => alert::raise(*pane, title, body, context),
            _ => {}
        }
    }

    fn deadline(&self) -> Option<Instant> {
        self.expiry
    }

    fn wake(&mut self, _: &mut Context) {
        let now = now_ms();
        self.state.notifications.retain(|banner| banner.expires_ms > now);
        let soonest = self.state.notifications.iter().map(|banner| banner.expires_ms - now).min();
        self.expiry = soonest.map(|left| Instant::now() + Duration::from_millis(left));
    }
}
