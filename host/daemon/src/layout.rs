//! Where panes are: workspaces, their tabs, and the splits within a tab.

use std::path::Path;

use hive_protocol::PaneId;
use serde::{Deserialize, Serialize};

use crate::random;
use crate::store::Record;

#[derive(Default, Serialize, Deserialize)]
pub struct Layout {
    pub workspaces: Vec<Workspace>,
    pub active: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Workspace {
    pub id: String,
    pub name: String,
    pub cwd: String,
    pub tabs: Vec<Tab>,
    pub active: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Tab {
    pub id: String,
    pub tree: Tree,
    pub focus: PaneId,
}

#[derive(Serialize, Deserialize)]
pub enum Tree {
    Leaf(PaneId),
}

impl Record for Layout {
    const KIND: &'static str = "layout";

    fn key(&self) -> String {
        String::new()
    }
}

impl Layout {
    pub fn focused(&self) -> Option<PaneId> {
        let workspace = self.workspaces.get(self.active)?;
        Some(workspace.tabs.get(workspace.active)?.focus)
    }

    pub fn workspace_of(&self, pane: PaneId) -> Option<&Workspace> {
        self.workspaces.iter().find(|workspace| workspace.panes().any(|other| other == pane))
    }

    /// Gives the pane a tab of its own in the workspace of `cwd`, without moving the focus.
    pub fn add(&mut self, pane: PaneId, cwd: &str) {
        let index = self.workspaces.iter().position(|workspace| workspace.cwd == cwd).unwrap_or_else(|| {
            let name =
                Path::new(cwd).file_name().map_or(cwd.into(), |name| name.to_string_lossy()).into_owned();
            let id = format!("workspace_{}", random::hex());
            self.workspaces.push(Workspace { id, name, cwd: cwd.to_owned(), tabs: Vec::new(), active: 0 });
            self.workspaces.len() - 1
        });
        let tab = Tab { id: format!("tab_{}", random::hex()), tree: Tree::Leaf(pane), focus: pane };
        self.workspaces[index].tabs.push(tab);
    }

    /// Removes the pane, and the tab and workspace that this leaves empty.
    pub fn remove(&mut self, pane: PaneId) {
        for workspace in &mut self.workspaces {
            remove_where(&mut workspace.tabs, &mut workspace.active, |tab| tab.tree.panes() == [pane]);
        }
        remove_where(&mut self.workspaces, &mut self.active, |workspace| workspace.tabs.is_empty());
    }
}

impl Workspace {
    pub fn panes(&self) -> impl Iterator<Item = PaneId> {
        self.tabs.iter().flat_map(|tab| tab.tree.panes())
    }
}

impl Tree {
    pub fn panes(&self) -> Vec<PaneId> {
        match self {
            Tree::Leaf(pane) => vec![*pane],
        }
    }
}

/// Keeps `active` on the same item, or on a neighbour of the removed one.
fn remove_where<T>(items: &mut Vec<T>, active: &mut usize, is_gone: impl Fn(&T) -> bool) {
    if let Some(index) = items.iter().position(is_gone) {
        items.remove(index);
        if index < *active || *active == items.len() {
            *active = active.saturating_sub(1);
        }
    }
}
