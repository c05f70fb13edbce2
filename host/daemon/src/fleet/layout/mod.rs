//! Where panes are: workspaces, their tabs, and the splits within a tab. No tab or workspace is ever empty.

mod changes;
mod select;

use std::path::Path;

use hive_protocol::methods::{Axis, PanePlace, Rect, SplitDirection, TabPlace, Tree, WorkspaceMetadata};
use hive_protocol::{PaneId, Position};
use serde::{Deserialize, Serialize};

pub use self::select::checked_title;
use crate::base::{random, record};
use crate::git::Repository;

/// The size, in cells, that a tab is taken to have where the wire speaks of cells.
pub const NOMINAL_TAB: Rect = Rect { x: 0, y: 0, width: 120, height: 40 };

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub workspaces: Vec<Workspace>,
    pub active: usize,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Workspace {
    pub id: String,
    pub name: String,
    pub cwd: String,
    pub pinned: bool,
    /// What a client reported.
    pub metadata: WorkspaceMetadata,
    pub tabs: Vec<Tab>,
    pub active: usize,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Tab {
    pub id: String,
    pub name: Option<String>,
    pub tree: Tree,
    pub focus: PaneId,
    /// The focused pane fills it.
    pub zoomed: bool,
}

/// A tab, by two indexes from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot {
    pub workspace: usize,
    pub tab: usize,
}

/// Where a new pane goes. If that place has gone by the time it has started, it gets a tab of its own.
#[derive(Clone, Debug, Default)]
pub enum Placement {
    /// A new tab in the workspace of its folder.
    #[default]
    OwnTab,
    NewWorkspace,
    /// A new tab in the workspace with this id.
    TabIn(String),
    Beside(PaneId, SplitDirection),
}

record!(Layout, "layout", |_| "");

impl Spot {
    pub fn on_wire(self) -> TabPlace {
        TabPlace { workspace: Position(self.workspace), tab: Position(self.tab + 1) }
    }

    pub fn of_pane(self, pane: PaneId) -> PanePlace {
        let TabPlace { workspace, tab } = self.on_wire();
        PanePlace { pane, workspace, tab }
    }
}

impl Layout {
    pub fn focused(&self) -> Option<PaneId> {
        Some(self.workspaces.get(self.active)?.focused())
    }

    pub fn tabs(&self) -> impl Iterator<Item = (Spot, &Tab)> {
        self.workspaces.iter().enumerate().flat_map(|(workspace, Workspace { tabs, .. })| {
            tabs.iter().enumerate().map(move |(tab, found)| (Spot { workspace, tab }, found))
        })
    }

    pub fn spot_of(&self, pane: PaneId) -> Option<Spot> {
        self.tabs().find(|(_, tab)| tab.tree.contains(pane)).map(|(spot, _)| spot)
    }

    pub fn workspace_of(&self, pane: PaneId) -> Option<&Workspace> {
        self.spot_of(pane).map(|spot| &self.workspaces[spot.workspace])
    }

    pub fn tab(&self, spot: Spot) -> &Tab {
        &self.workspaces[spot.workspace].tabs[spot.tab]
    }

    pub fn tab_mut(&mut self, spot: Spot) -> &mut Tab {
        &mut self.workspaces[spot.workspace].tabs[spot.tab]
    }

    pub fn focus(&mut self, pane: PaneId) {
        if let Some(spot) = self.spot_of(pane) {
            self.active = spot.workspace;
            self.workspaces[spot.workspace].active = spot.tab;
            self.tab_mut(spot).focus = pane;
        }
    }

    /// Adds a pane without moving the focus.
    pub fn place(&mut self, pane: PaneId, cwd: &str, placement: &Placement) {
        if let Placement::Beside(anchor, direction) = placement
            && self
                .spot_of(*anchor)
                .and_then(|spot| self.tab_mut(spot).split(*anchor, *direction, pane))
                .is_some()
        {
            return;
        }
        let position = |test: &dyn Fn(&Workspace) -> bool| self.workspaces.iter().position(test);
        let of_folder = || position(&|workspace| workspace.cwd == cwd);
        let index = match placement {
            Placement::NewWorkspace => None,
            Placement::OwnTab => of_folder(),
            Placement::TabIn(id) => position(&|workspace| workspace.id == *id).or_else(of_folder),
            Placement::Beside(anchor, _) => {
                self.spot_of(*anchor).map(|spot| spot.workspace).or_else(of_folder)
            }
        };
        match index {
            Some(index) => self.workspaces[index].tabs.push(Tab::of(pane)),
            None => self.workspaces.push(Workspace::of(pane, cwd)),
        }
    }

    /// Removes the pane, and the tab and workspace that this leaves empty.
    pub fn remove(&mut self, pane: PaneId) {
        self.spot_of(pane).into_iter().for_each(|spot| self.take_out(spot, pane));
    }

    /// The same, for one that is in another tab too.
    pub fn take_out(&mut self, spot: Spot, pane: PaneId) {
        if self.workspaces[spot.workspace].take_out(spot.tab, pane) {
            remove_at(&mut self.workspaces, &mut self.active, spot.workspace);
        }
    }

    /// A workspace's place when pinned ones are listed first.
    pub fn display_position(&self, index: usize) -> usize {
        let order = |index: usize| (!self.workspaces[index].pinned, index);
        (0..self.workspaces.len()).filter(|other| order(*other) < order(index)).count()
    }
}

impl Workspace {
    fn of(pane: PaneId, cwd: &str) -> Workspace {
        Workspace {
            id: format!("workspace_{}", random::hex()),
            name: Path::new(cwd).file_name().map_or(cwd.into(), |name| name.to_string_lossy()).into_owned(),
            cwd: cwd.to_owned(),
            pinned: false,
            metadata: WorkspaceMetadata::default(),
            tabs: vec![Tab::of(pane)],
            active: 0,
        }
    }

    pub fn panes(&self) -> impl Iterator<Item = PaneId> {
        self.tabs.iter().flat_map(|tab| tab.tree.panes())
    }

    pub fn focused(&self) -> PaneId {
        self.tabs[self.active].focus
    }

    pub fn branch(&self) -> Option<String> {
        self.metadata.branch.clone().or_else(|| Repository::around(self.cwd.as_ref())?.branch)
    }

    /// Takes a pane out of the tab at `index`, and says whether that has emptied the workspace.
    pub fn take_out(&mut self, index: usize, pane: PaneId) -> bool {
        let tab = &mut self.tabs[index];
        match tab.tree.remove(pane) {
            Some(heir) if tab.focus == pane => (tab.focus, tab.zoomed) = (heir, false),
            Some(_) => {}
            None => remove_at(&mut self.tabs, &mut self.active, index),
        }
        self.tabs.is_empty()
    }
}

impl Tab {
    pub const KIND: &str = "panes";

    pub fn of(pane: PaneId) -> Tab {
        Tab {
            id: format!("tab_{}", random::hex()),
            name: None,
            tree: Tree::Leaf(pane.0),
            focus: pane,
            zoomed: false,
        }
    }

    /// None if the tab is split too deeply there.
    pub fn split(&mut self, anchor: PaneId, direction: SplitDirection, pane: PaneId) -> Option<()> {
        let rect = self.tree.rect_of(anchor, NOMINAL_TAB)?;
        let axis = match direction {
            // A cell is about twice as tall as it is wide.
            SplitDirection::Auto if rect.width > 2 * rect.height => Axis::SideBySide,
            SplitDirection::Right => Axis::SideBySide,
            SplitDirection::Auto | SplitDirection::Down | SplitDirection::Stack => Axis::Stacked,
        };
        self.tree.split(anchor, axis, pane).inspect(|()| self.zoomed = false)
    }
}

/// Keeps `active` on the same item, or on a neighbour of the removed one.
fn remove_at<T>(items: &mut Vec<T>, active: &mut usize, index: usize) {
    items.remove(index);
    if index < *active || *active == items.len() {
        *active = active.saturating_sub(1);
    }
}

/// Puts the items at `moved` side by side from `to` on, and keeps `active` on the same item. The indexes must
/// be distinct and in range. None if the block does not fit there.
pub fn move_block<T: Clone>(
    items: &mut Vec<T>,
    active: &mut usize,
    moved: &[usize],
    to: usize,
) -> Option<()> {
    let mut order: Vec<usize> = (0..items.len()).filter(|index| !moved.contains(index)).collect();
    (to <= order.len()).then(|| {
        order.splice(to..to, moved.iter().copied());
        *active = order.iter().position(|index| index == active).unwrap_or(0);
        *items = order.iter().map(|index| items[*index].clone()).collect();
    })
}
