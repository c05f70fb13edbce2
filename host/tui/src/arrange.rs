//! The actions on panes, tabs and workspaces.

use std::path::Path;

use hive_protocol::condition::Urgency;
use hive_protocol::methods::{
    AgentSleep, Direction, LayoutApply, Origin, PaneClose, PaneFocus, PaneLaunch, PaneMove, PaneRename,
    PaneRestart, PaneSplit, PaneSummary, PaneZoom, QueueResume, Rect, Sideways, SplitDirection, TabClose,
    TabMove, TabRename, WhichTab, WhichWorkspace, WorkspaceClose, WorkspaceOpen, WorkspacePin,
    WorkspaceRename,
};
use hive_protocol::{PaneId, PaneRef};

use crate::hosts;
use crate::model::{Model, focus_of};
use crate::screen::Context;
use crate::widgets::{Confirm, Prompt};

/// The focused pane, or else a word on why nothing happens.
pub fn current<'a>(context: &mut Context<'a>) -> Option<&'a PaneSummary> {
    let found = context.model.focused().and_then(|pane| context.model.summary(pane));
    if found.is_none() {
        context.toast("No pane is open");
    }
    found
}

fn target(pane: PaneId) -> Option<PaneRef> {
    Some(pane.into())
}

/// By id, since another client may move the focus while a dialog is open.
pub fn this_tab(model: &Model) -> WhichTab {
    WhichTab { tab_id: model.tab().map(|tab| tab.tab_id.clone()), ..WhichTab::default() }
}

fn this_workspace(model: &Model) -> WhichWorkspace {
    WhichWorkspace { workspace: None, workspace_id: model.workspace().map(|it| it.workspace_id.clone()) }
}

pub fn focus(context: &mut Context, pane: PaneId) {
    context.send(PaneFocus { pane: target(pane) });
}

/// Focuses the pane that lies `step` places from the focused one in a ring.
fn step_among(context: &mut Context, panes: &[PaneId], step: isize) {
    if let Some(here) = panes.iter().position(|pane| Some(*pane) == context.model.focused()) {
        focus(context, panes[(here as isize + step).rem_euclid(panes.len() as isize) as usize]);
    }
}

pub fn next_waiting(context: &mut Context) {
    let model = context.model;
    // The pane that has the focus is no place to go.
    let here = model.next_waiting().and_then(|pane| model.summary(pane));
    let beats =
        |there: Urgency| here.is_none_or(|it| there < it.urgency() || Some(it.pane) == model.focused());
    match (hosts::next_waiting(model).filter(|(urgency, _)| beats(*urgency)), here) {
        (Some((_, afar)), _) => hosts::visit(context, afar),
        (None, Some(summary)) => focus(context, summary.pane),
        (None, None) => context.toast("No agent needs you"),
    }
}

pub fn step_in_sidebar(context: &mut Context, step: isize) {
    let panes = context.model.by_urgency().into_iter().flat_map(|(_, panes)| panes).map(|it| it.pane);
    step_among(context, &Vec::from_iter(panes), step);
}

pub fn next_pane(context: &mut Context) {
    step_among(context, &context.model.tab().map(|tab| tab.tree.panes()).unwrap_or_default(), 1);
}

pub fn step_tab(context: &mut Context, step: isize) {
    let tabs = context.model.workspace().into_iter().flat_map(|workspace| &workspace.tabs);
    step_among(context, &Vec::from_iter(tabs.filter_map(focus_of)), step);
}

/// `number` counts from 1.
pub fn go_to_tab(context: &mut Context, number: usize) {
    match context.model.workspace().and_then(|it| it.tabs.get(number.checked_sub(1)?)).and_then(focus_of) {
        Some(pane) => focus(context, pane),
        None => context.toast(format!("There is no tab {number}")),
    }
}

pub fn next_workspace(context: &mut Context) {
    let tabs = context.model.workspaces.iter().flat_map(|workspace| &workspace.tabs).filter(|tab| tab.active);
    step_among(context, &Vec::from_iter(tabs.filter_map(focus_of)), 1);
}

pub fn focus_towards(context: &mut Context, direction: Direction) {
    let here = context.model.tab().zip(context.model.focused());
    if let Some(neighbor) = here.and_then(|(tab, pane)| tab.tree.neighbor(pane, direction)) {
        focus(context, neighbor);
    }
}

pub fn split(context: &mut Context, direction: SplitDirection) {
    let Some(pane) = current(context) else { return };
    context.send(PaneSplit { pane: target(pane.pane), direction, focus: None });
}

pub fn zoom(context: &mut Context) {
    let Some(pane) = current(context) else { return };
    context.send(PaneZoom { pane: target(pane.pane), enabled: None });
}

/// Moves the pane's border on that side, or else its opposite one, in `direction`.
pub fn resize(context: &mut Context, direction: Direction) {
    const STEP: u32 = Rect::LOGICAL.width / 25;
    let Some((tab, pane)) = context.model.tab().zip(context.model.focused()) else { return };
    let opposite = match direction {
        Direction::Left => Direction::Right,
        Direction::Right => Direction::Left,
        Direction::Up => Direction::Down,
        Direction::Down => Direction::Up,
    };
    let mut tree = tab.tree.clone();
    let mut pushers = [Some(pane), tab.tree.neighbor(pane, opposite)].into_iter().flatten();
    if pushers.any(|pusher| tree.push_border(pusher, direction, STEP, Rect::LOGICAL).is_some()) {
        context.send(LayoutApply { which: this_tab(context.model), tree, focus: Some(pane) });
    }
}

pub fn break_pane(context: &mut Context) {
    let Some(&PaneSummary { pane, .. }) = current(context) else { return };
    context
        .send_then(PaneMove { pane: target(pane), tab: None, new_tab: true, beside: None }, move |_, it| {
            focus(it, pane)
        });
}

pub fn rename_pane(context: &mut Context) {
    let Some(PaneSummary { pane, name, .. }) = current(context).cloned() else { return };
    context.open(Prompt::new("Name of the pane", &name.unwrap_or_default(), move |name, context| {
        context.send(PaneRename { pane: target(pane), name: name.to_owned() });
    }));
}

pub fn restart_pane(context: &mut Context) {
    let Some(pane) = current(context) else { return };
    let env = context.model.client.env.clone();
    context.send(PaneRestart { pane: pane.pane.into(), fresh: false, env, args: Vec::new(), new_env: false });
}

pub fn resume_queue(context: &mut Context) {
    match current(context) {
        Some(pane) if pane.trouble.held => context.send(QueueResume { pane: pane.pane.into() }),
        Some(_) => context.toast("Its queue is not held"),
        None => {}
    }
}

pub fn sleep(context: &mut Context) {
    if let Some(pane) = current(context) {
        context.send(AgentSleep { pane: pane.pane.into() });
    }
}

pub fn close_pane(context: &mut Context) {
    let Some(PaneSummary { pane, label, exit, .. }) = current(context).cloned() else { return };
    let close = move |context: &mut Context| context.send(PaneClose { pane: target(pane) });
    match exit {
        Some(_) => close(context),
        None => context.open(Confirm::new("Close the pane", &format!("End {label} and all it runs?"), close)),
    }
}

/// `pane.launch`, unlike `tab.new`, gives the shell this client's environment.
fn open_shell(context: &mut Context, origin: Origin) {
    let launch = PaneLaunch { argv: Vec::new(), name: None, agent: None, origin };
    context.send_then(launch, |launched, context| focus(context, launched.pane));
}

pub fn new_tab(context: &mut Context) {
    open_shell(context, context.model.origin());
}

pub fn move_tab(context: &mut Context, direction: Sideways) {
    context.send(TabMove { which: this_tab(context.model), to: None, direction: Some(direction) });
}

pub fn rename_tab(context: &mut Context) {
    let (which, Some(tab)) = (this_tab(context.model), context.model.tab()) else { return };
    context.open(Prompt::new("Name of the tab", tab.name.as_deref().unwrap_or_default(), move |name, it| {
        it.send(TabRename { which: which.clone(), name: name.to_owned() });
    }));
}

pub fn close_tab(context: &mut Context) {
    let (which, Some(tab)) = (this_tab(context.model), context.model.tab()) else { return };
    let text = format!("End every pane of tab {}?", tab.index);
    context.open(Confirm::new("Close the tab", &text, move |it| it.send(TabClose { which: which.clone() })));
}

pub fn open_workspace(context: &mut Context) {
    context.open(Prompt::new("Folder to open", &context.model.client.cwd, |typed, context| {
        let client = &context.model.client;
        let home = client.env.as_ref().and_then(|env| env.get("HOME"));
        let path = match Path::new(typed).strip_prefix("~").ok().zip(home) {
            Some((rest, home)) => Path::new(home).join(rest),
            None => Path::new(&client.cwd).join(typed),
        };
        context.send(WorkspaceOpen { path: path.to_string_lossy().into_owned(), focus: None });
    }));
}

pub fn rename_workspace(context: &mut Context) {
    let (which, Some(workspace)) = (this_workspace(context.model), context.model.workspace()) else { return };
    context.open(Prompt::new("Name of the workspace", &workspace.name, move |name, context| {
        context.send(WorkspaceRename { which: which.clone(), name: name.to_owned() });
    }));
}

pub fn pin_workspace(context: &mut Context) {
    let (which, Some(workspace)) = (this_workspace(context.model), context.model.workspace()) else { return };
    context.send(WorkspacePin { which, pinned: !workspace.pinned });
}

pub fn close_workspace(context: &mut Context) {
    let (which, Some(workspace)) = (this_workspace(context.model), context.model.workspace()) else { return };
    let text = format!("End every pane of {}?", workspace.name);
    context.open(Confirm::new("Close the workspace", &text, move |context| {
        context.send(WorkspaceClose { which: which.clone() });
    }));
}
