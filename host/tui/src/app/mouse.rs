//! Who gets the mouse: an overlay, a layer, the chrome or the pane beneath it.

use std::time::Instant;

use hive_protocol::PaneId;
use hive_protocol::methods::LayoutSetSplitRatio;
use hive_protocol::tree::Axis;
use hive_term::keys::Key;
use ratatui::layout::Position;

use super::App;
use super::effects::{Role, WELCOME};
use crate::arrange;
use crate::chrome::Target;
use crate::key::{Mouse, MouseKind};
use crate::pane::{Start, encode};
use crate::tty::input::Input;

/// What the button went down on. It gets the mouse until the button comes up.
pub enum Grab {
    Chrome(Target),
    Program(PaneId),
    Text(PaneId, Position),
}

impl App {
    pub(super) fn point(&mut self, mouse: Mouse) {
        let is_press = mouse.kind == MouseKind::Press;
        if is_press {
            self.grab = None;
            self.frames.is_due |= std::mem::take(&mut self.keys.is_after_prefix);
        }
        if let Some(grab) = self.grab.take() {
            return self.follow(grab, mouse);
        }
        let beneath = self.mirrors.iter().find(|mirror| mirror.area.contains(mouse.position)).map(|it| it.id);
        let is_elsewhere = is_press && beneath != self.model.focused();
        if is_press && (beneath.is_none() || is_elsewhere || self.listener().is_some()) {
            // A click confirms as Enter does, so the second of a double click answers nothing.
            self.sight.command(true, Instant::now());
        }
        let overlay = self.screens.overlay().filter(|slot| !(slot.screen.is_in_pane() && is_elsewhere));
        let layer =
            self.screens.slots.iter().rfind(|it| it.role == Role::Layer && it.screen.covers(mouse.position));
        if let Some(id) = overlay.or(layer).map(|slot| slot.id) {
            return self.with_screen(id, |screen, context| screen.mouse(mouse, context));
        }
        if let Some(pane) = beneath {
            return self.point_in_pane(pane, mouse);
        }
        if is_press && self.model.tab().is_none() && self.places.panes.contains(mouse.position) {
            return self.with_screen(WELCOME, |screen, context| screen.mouse(mouse, context));
        }
        match mouse.kind {
            MouseKind::WheelUp | MouseKind::WheelDown if self.places.sidebar.contains(mouse.position) => {
                self.chrome.sidebar.scroll(if mouse.kind == MouseKind::WheelUp { -2 } else { 2 });
                self.frames.is_due = true;
            }
            MouseKind::Press => {
                for target in self.chrome.targets_at(mouse.position) {
                    match target {
                        Target::Focus(pane) => self.act(|context| arrange::focus(context, pane)),
                        Target::Visit(afar) => self.act(|context| crate::hosts::visit(context, afar)),
                        Target::Action(name) => self.act(|context| context.run(name)),
                        Target::SidebarEdge | Target::Border { .. } => self.grab = Some(Grab::Chrome(target)),
                    }
                }
            }
            _ => {}
        }
    }

    fn point_in_pane(&mut self, pane: PaneId, mouse: Mouse) {
        let has_focus = self.model.focused() == Some(pane);
        let is_double = mouse.kind == MouseKind::Press && self.clicks.is_double(mouse.position);
        let Some(mirror) = self.mirror(pane) else { return };
        let modes = mirror.terminal.input_modes();
        let is_wheel = matches!(mouse.kind, MouseKind::WheelUp | MouseKind::WheelDown);
        match mouse.kind {
            // The click that moves the focus must not also answer a dialog.
            MouseKind::Press if !has_focus => {
                self.grab = modes.mouse_tracking.is_none().then_some(Grab::Text(pane, mouse.position));
                self.act(|context| arrange::focus(context, pane));
            }
            MouseKind::Press if is_double && modes.mouse_tracking.is_none() => {
                self.recall(pane, Start::Word(mouse.position))
            }
            MouseKind::Press if modes.mouse_tracking.is_none() => {
                self.grab = Some(Grab::Text(pane, mouse.position))
            }
            MouseKind::Press => {
                if !self.admits(true) {
                    return;
                }
                self.follow(Grab::Program(pane), mouse);
            }
            _ if modes.mouse_tracking.is_some() && (is_wheel || has_focus) => self.report(pane, mouse),
            _ if is_wheel && modes.alternate_screen => {
                let arrow = Key::parse(if mouse.kind == MouseKind::WheelUp { "up" } else { "down" });
                mirror.type_in(&arrow.map(|arrow| arrow.encode(&modes).repeat(3)).unwrap_or_default());
            }
            MouseKind::WheelUp => {
                if !has_focus {
                    self.act(|context| arrange::focus(context, pane));
                }
                self.recall(pane, Start::Wheel);
            }
            _ => {}
        }
    }

    fn report(&mut self, pane: PaneId, mouse: Mouse) {
        let Some(mirror) = self.mirror(pane) else { return };
        let report = encode::mouse(mouse, mirror.cell_at(mouse.position), &mirror.terminal.input_modes());
        mirror.type_in(&report.unwrap_or_default());
    }

    fn follow(&mut self, grab: Grab, mouse: Mouse) {
        let Position { x, y } = mouse.position;
        match (&grab, mouse.kind) {
            (Grab::Program(pane), _) => self.report(*pane, mouse),
            (Grab::Text(pane, from), MouseKind::Drag) => {
                self.inputs.push_front(Input::Mouse(mouse));
                return self.recall(*pane, Start::Drag(*from));
            }
            (Grab::Chrome(Target::SidebarEdge), MouseKind::Drag) => {
                (self.chrome.sidebar_width, self.frames.is_due) =
                    (Some(x.saturating_sub(self.places.sidebar.x)), true);
            }
            (Grab::Chrome(Target::Border { path, axis, area }), MouseKind::Drag) => {
                let (first, whole) = match axis {
                    Axis::SideBySide => (x.saturating_sub(area.x), area.width),
                    Axis::Stacked => (y.saturating_sub(area.y), area.height),
                };
                let ratio = (f64::from(first) / f64::from(whole.max(1))).clamp(0.1, 0.9);
                let request =
                    LayoutSetSplitRatio { which: arrange::this_tab(&self.model), path: path.clone(), ratio };
                self.act(|context| context.send(request));
            }
            _ => {}
        }
        self.grab = (mouse.kind != MouseKind::Release).then_some(grab);
    }
}
