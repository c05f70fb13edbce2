//! Changing the layout, so that each change is whole, stored and published.
//!
//! UHP's own events say too little to follow a session by. So each part that changed is also published whole,
//! as `state.session`, `state.workspace` or `state.tab`, parts before what refers to them.

use std::cell::Ref;
use std::collections::HashMap;

use hive_protocol::event::{SessionState, TabState, WorkspaceState};
use hive_protocol::methods::{WhichWorkspace, Zoom};
use hive_protocol::{Error, Event, PaneId, Position};

use super::{Layout, Tab, Workspace};
use crate::fleet::Fleet;

impl Fleet {
    pub fn layout(&self) -> Ref<'_, Layout> {
        self.layout.borrow()
    }

    pub fn is_focused(&self, pane: PaneId) -> bool {
        self.layout().focused() == Some(pane)
    }

    /// The folder of a workspace.
    pub fn folder_of(&self, which: &WhichWorkspace) -> Result<String, Error> {
        let layout = self.layout();
        Ok(layout.workspaces[layout.select_workspace(which)?].cwd.clone())
    }

    /// Has the pane fill its tab, or no longer. Without `enabled`, whichever it does not now.
    pub fn zoom(&self, pane: PaneId, enabled: Option<bool>) -> Result<Zoom, Error> {
        let zoom = self.rearrange(|layout| {
            let tab = layout.tab_mut(layout.locate(pane)?);
            tab.zoomed = enabled.unwrap_or(!(tab.zoomed && tab.focus == pane));
            if tab.zoomed {
                tab.focus = pane;
            }
            Ok(Zoom { pane, enabled: tab.zoomed })
        })?;
        self.events.publish(Event::PaneZoomed(zoom.clone()));
        Ok(zoom)
    }
    /// If `change` fails, nothing has changed.
    pub fn rearrange<T>(&self, change: impl FnOnce(&mut Layout) -> Result<T, Error>) -> Result<T, Error> {
        let mut after = self.layout().clone();
        let result = change(&mut after)?;
        let before = self.layout.replace(after);
        let after = self.layout();
        if before != *after {
            self.store.note(&*after);
            differences(&before, &after).into_iter().for_each(|event| self.events.publish(event));
        }
        Ok(result)
    }

    /// As [`Fleet::rearrange`], for a change that cannot fail.
    pub fn arrange(&self, change: impl FnOnce(&mut Layout)) {
        let _ = self.rearrange(|layout| {
            change(layout);
            Ok(())
        });
    }

    /// Whoever asks for a pane has seen its result.
    pub fn focus(&self, id: PaneId) {
        self.arrange(|layout| layout.focus(id));
        if let Some(pane) = self.pane(id) {
            pane.mark_seen();
        }
    }
}

fn differences(before: &Layout, after: &Layout) -> Vec<Event> {
    let mut events = Vec::new();
    let mut old_tabs: HashMap<_, _> = before.tabs().map(|(spot, tab)| (&tab.id, (spot, tab))).collect();
    let find =
        |layout: &'_ Layout, id: &str| layout.workspaces.iter().position(|workspace| workspace.id == id);
    for (index, workspace) in after.workspaces.iter().enumerate() {
        let old = find(before, &workspace.id).map(|index| &before.workspaces[index]);
        if old.is_none() {
            events.push(Event::WorkspaceCreated { workspace: Position(index) });
        }
        for (number, tab) in (1..).zip(&workspace.tabs) {
            let old = old_tabs.remove(&tab.id).map(|(_, old)| old);
            if old.is_none() {
                events.push(Event::TabCreated { tab: Position(number), workspace: Position(index) });
            }
            if old != Some(tab) {
                events.push(Event::StateTab(tab_state(tab)));
            }
        }
        if old != Some(workspace) && old.map(workspace_state) != Some(workspace_state(workspace)) {
            events.push(Event::StateWorkspace(workspace_state(workspace)));
        }
    }
    events.extend(old_tabs.into_values().map(|(spot, _)| Event::TabClosed(spot.on_wire())));
    let closed =
        before.workspaces.iter().enumerate().filter(|(_, workspace)| find(after, &workspace.id).is_none());
    events.extend(closed.map(|(index, _)| Event::WorkspaceClosed { workspace: Position(index) }));
    if session_state(before) != session_state(after) {
        events.push(Event::StateSession(session_state(after)));
    }
    let focused = after.focused().filter(|pane| before.focused() != Some(*pane));
    events.extend(focused.map(|pane| Event::PaneFocused { pane }));
    events
}

fn session_state(layout: &Layout) -> SessionState {
    let workspace_ids: Vec<_> = layout.workspaces.iter().map(|workspace| workspace.id.clone()).collect();
    SessionState { active_workspace_id: workspace_ids.get(layout.active).cloned(), workspace_ids }
}

fn workspace_state(workspace: &Workspace) -> WorkspaceState {
    let Workspace { id: workspace_id, name, cwd, pinned, tabs, active, .. } = workspace.clone();
    let tab_ids: Vec<_> = tabs.into_iter().map(|tab| tab.id).collect();
    let (branch, active_tab_id) = (workspace.branch(), tab_ids.get(active).cloned());
    WorkspaceState { workspace_id, name, cwd, branch, pinned, tab_ids, active_tab_id }
}

fn tab_state(tab: &Tab) -> TabState {
    let Tab { id: tab_id, name, tree, focus, zoomed } = tab.clone();
    TabState { tab_id, name, tree, focus, zoomed }
}
