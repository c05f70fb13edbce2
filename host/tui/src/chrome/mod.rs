//! All that surrounds the panes: where it goes, how it looks, and what a click on it means.

mod bars;
mod hosts;
mod sidebar;

pub use bars::Notice;
use hive_protocol::PaneId;
use hive_protocol::tree::{self, Axis, Branch, Tree};
use ratatui::layout::{Position, Rect};
pub use sidebar::next_tick;

use crate::hosts::Afar;
use crate::model::Model;
use crate::screen::{Canvas, Places};

const SIDEBAR_WIDTHS: (u16, u16) = (16, 80);
/// The sidebar gives way before the panes get narrower.
const LEAST_PANES_WIDTH: u16 = 30;

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Focus(PaneId),
    Visit(Afar),
    Action(&'static str),
    SidebarEdge,
    /// Between the halves of the split at `path`, which takes up `area`.
    Border {
        path: Vec<Branch>,
        axis: Axis,
        area: Rect,
    },
}

type Targets = Vec<(Rect, Target)>;

#[derive(Default)]
pub struct Chrome {
    pub hides_sidebar: bool,
    pub sidebar_width: Option<u16>,
    pub sidebar: sidebar::Sidebar,
    /// Each visible pane and the room for its screen.
    pub panes: Vec<(PaneId, Rect)>,
    borders: Targets,
    targets: Targets,
}

impl Chrome {
    /// Shares out `area`, which leaves out the bottom line.
    pub fn plan(&mut self, model: &Model, area: Rect) -> Places {
        let usual = (area.width / 4).clamp(24, 38);
        let width = self.sidebar_width.unwrap_or(usual).clamp(SIDEBAR_WIDTHS.0, SIDEBAR_WIDTHS.1);
        let width = width.min(area.width.saturating_sub(LEAST_PANES_WIDTH + 1));
        let has_entries = model.tab().is_some() || !model.hosts.is_empty();
        let is_shown = !self.hides_sidebar && width >= SIDEBAR_WIDTHS.0 && has_entries;
        let taken = if is_shown { width + 1 } else { 0 };
        let sidebar = Rect { width: taken.saturating_sub(1), ..area };
        let main = Rect { x: area.x + taken, width: area.width - taken, ..area };
        let panes = Rect { y: main.y + 1, ..main }.intersection(main);
        (self.panes, self.borders) = Default::default();
        if is_shown {
            self.borders.push((Rect { x: sidebar.right(), width: 1, ..area }, Target::SidebarEdge));
        }
        match model.tab().zip(model.focused()) {
            Some((tab, pane)) if tab.zoomed || tab.panes.len() == 1 => self.panes.push((pane, panes)),
            Some((tab, _)) => self.split(&tab.tree, panes, Vec::new()),
            None => {}
        }
        self.panes.retain(|(_, area)| !area.is_empty());
        Places {
            sidebar,
            panes,
            tab_room: Rect { height: main.height.min(1), ..main },
            status_room: Rect::ZERO,
        }
    }

    /// Each pane of a split has a title above it, which is also the border to the pane above.
    fn split(&mut self, tree: &Tree, area: Rect, path: Vec<Branch>) {
        let (axis, ratio, a, b) = match tree {
            Tree::Leaf(id) => {
                return self.panes.push((PaneId(*id), Rect { y: area.y + 1, ..area }.intersection(area)));
            }
            Tree::Split { axis, ratio, a, b } => (*axis, *ratio, a, b),
        };
        let whole = tree::Rect {
            x: area.x.into(),
            y: area.y.into(),
            width: area.width.into(),
            height: area.height.into(),
        };
        let [first, second] = <[_; 2]>::from(whole.halves(axis, ratio))
            .map(|half| Rect::new(half.x as u16, half.y as u16, half.width as u16, half.height as u16));
        let (border, rest) = match axis {
            Axis::SideBySide => (Rect { width: 1, ..second }, Rect { x: second.x + 1, ..second }),
            Axis::Stacked => (Rect { height: 1, ..second }, second),
        };
        self.borders.push((border.intersection(second), Target::Border { path: path.clone(), axis, area }));
        self.split(a, first, [&path[..], &[Branch::A]].concat());
        self.split(b, rest.intersection(second), [&path[..], &[Branch::B]].concat());
    }

    /// `list` is the part of the sidebar that no layer took. Afterwards `canvas.places` has the free room.
    pub fn draw(&mut self, canvas: &mut Canvas, list: Rect, notice: &Notice) {
        self.targets.clone_from(&self.borders);
        for (area, target) in &self.borders {
            if !matches!(target, Target::Border { axis: Axis::Stacked, .. }) {
                for position in area.intersection(canvas.area).positions() {
                    canvas.buffer[position].set_symbol("│").set_style(canvas.theme.border);
                }
            }
        }
        self.sidebar.draw(canvas, list, &mut self.targets);
        bars::draw_tabs(canvas, &mut self.targets);
        for (pane, area) in &self.panes {
            if *area != canvas.places.panes {
                let title = Rect { y: area.y - 1, height: 1, ..*area };
                bars::draw_title(canvas, *pane, title);
                self.targets.push((title, Target::Focus(*pane)));
            }
        }
        bars::draw_status(canvas, notice, &mut self.targets);
    }

    pub fn targets_at(&self, position: Position) -> Vec<Target> {
        self.targets.iter().filter(|(area, _)| area.contains(position)).map(|(_, it)| it.clone()).collect()
    }
}
