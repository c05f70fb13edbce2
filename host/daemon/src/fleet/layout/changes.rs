//! Changing the layout, so that each change is whole, stored and published.
//!
//! UHP's own events say too little to follow a session by. So each part that changed is also published whole,
//! as `state.session`, `state.workspace` or `state.tab`, parts before what refers to them.

use std::cell::Ref;
use std::collections::HashMap;

use hive_protocol::methods::{WhichWorkspace, Zoom};
use hive_protocol::{Error, PaneId, Position};
use serde_json::{Value, json};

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
        self.events.publish("pane.zoomed", json!(zoom));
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
            for (event, data) in differences(&before, &after) {
                self.events.publish(event, data);
            }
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

fn differences(before: &Layout, after: &Layout) -> Vec<(&'static str, Value)> {
    let mut events = Vec::new();
    let mut old_tabs: HashMap<_, _> = before.tabs().map(|(spot, tab)| (&tab.id, (spot, tab))).collect();
    let find =
        |layout: &'_ Layout, id: &str| layout.workspaces.iter().position(|workspace| workspace.id == id);
    for (index, workspace) in after.workspaces.iter().enumerate() {
        let old = find(before, &workspace.id).map(|index| &before.workspaces[index]);
        if old.is_none() {
            events.push(("workspace.created", json!({"workspace": Position(index)})));
        }
        for (number, tab) in (1..).zip(&workspace.tabs) {
            let old = old_tabs.remove(&tab.id).map(|(_, old)| old);
            if old.is_none() {
                events.push(("tab.created", json!({"tab": Position(number), "workspace": Position(index)})));
            }
            if old != Some(tab) {
                events.push(("state.tab", tab_state(tab)));
            }
        }
        if old != Some(workspace) && old.map(workspace_state) != Some(workspace_state(workspace)) {
            events.push(("state.workspace", workspace_state(workspace)));
        }
    }
    events.extend(old_tabs.into_values().map(|(spot, _)| ("tab.closed", json!(spot.on_wire()))));
    let closed =
        before.workspaces.iter().enumerate().filter(|(_, workspace)| find(after, &workspace.id).is_none());
    events.extend(closed.map(|(index, _)| ("workspace.closed", json!({"workspace": Position(index)}))));
    if session_state(before) != session_state(after) {
        events.push(("state.session", session_state(after)));
    }
    let focused = after.focused().filter(|pane| before.focused() != Some(*pane));
    events.extend(focused.map(|pane| ("pane.focused", json!({"pane": pane}))));
    events
}

fn session_state(layout: &Layout) -> Value {
    let ids: Vec<&String> = layout.workspaces.iter().map(|workspace| &workspace.id).collect();
    json!({"workspace_ids": ids, "active_workspace_id": ids.get(layout.active)})
}

fn workspace_state(workspace: &Workspace) -> Value {
    let ids: Vec<&String> = workspace.tabs.iter().map(|tab| &tab.id).collect();
    json!({
        "workspace_id": workspace.id,
        "name": workspace.name,
        "cwd": workspace.cwd,
        "branch": workspace.branch(),
        "pinned": workspace.pinned,
        "tab_ids": ids,
        "active_tab_id": ids.get(workspace.active),
    })
}

fn tab_state(tab: &Tab) -> Value {
    json!({"tab_id": tab.id, "name": tab.name, "tree": tab.tree, "focus": tab.focus, "zoomed": tab.zoomed})
}
