use hive_protocol::event::{TabMoveMode, TabMovement};
use hive_protocol::methods::*;
use hive_protocol::{Code, Error, Event, Position};

use crate::base::{home, invalid};
use crate::fleet::layout::{Tab, Workspace, checked_title, move_block};
use crate::fleet::{NewPane, Placement};
use crate::server::connection::Call;
use crate::server::dispatch::Serve;

fn row(workspace: &Workspace, index: usize) -> TabRow {
    let tab = &workspace.tabs[index];
    TabRow {
        tab: Position(index + 1),
        tab_id: tab.id.clone(),
        active: workspace.active == index,
        name: tab.name.clone(),
        kind: Tab::KIND.to_owned(),
    }
}

impl Serve for TabList {
    async fn serve(self, call: &Call<'_>) -> Result<Tabs, Error> {
        let layout = call.fleet.layout();
        let workspace = &layout.workspaces[layout.select_workspace(&self.which)?];
        Ok(Tabs { tabs: (0..workspace.tabs.len()).map(|index| row(workspace, index)).collect() })
    }
}

impl Serve for TabGet {
    async fn serve(self, call: &Call<'_>) -> Result<TabDetail, Error> {
        let layout = call.fleet.layout();
        let spot = layout.select_tab(&self.which)?;
        let (workspace, tab) = (&layout.workspaces[spot.workspace], layout.tab(spot));
        Ok(TabDetail {
            row: row(workspace, spot.tab),
            workspace: Position(spot.workspace),
            workspace_id: workspace.id.clone(),
            focus: tab.focus,
            panes: tab.tree.panes(),
        })
    }
}

impl Serve for TabNew {
    async fn serve(self, call: &Call<'_>) -> Result<NewTab, Error> {
        let selected = call.fleet.layout().select_workspace(&self.which);
        let shell = match selected {
            Err(error) if error.code == Code::NoSession => NewPane::shell(home(), Placement::OwnTab, true),
            selected => {
                let workspace = &call.fleet.layout().workspaces[selected?];
                NewPane::shell(workspace.cwd.clone(), Placement::TabIn(workspace.id.clone()), true)
            }
        };
        let pane = call.launch(shell).await?;
        Ok(NewTab { tab: call.fleet.layout().locate(pane.id)?.on_wire().tab })
    }
}

impl Serve for TabFocus {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let spot = call.fleet.layout().select_named_tab(&self.which)?;
        let pane = call.fleet.layout().tab(spot).focus;
        call.fleet.focus(pane);
        Ok(Done {})
    }
}

impl Serve for TabClose {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let spot = call.fleet.layout().select_tab(&self.which)?;
        let panes = call.fleet.layout().tab(spot).tree.panes();
        call.fleet.close_all(panes).await;
        Ok(Done {})
    }
}

impl Serve for TabRename {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let name = checked_title(&self.name)?;
        let spot = call.fleet.layout().select_tab(&self.which)?;
        call.fleet.arrange(|layout| layout.tab_mut(spot).name = name);
        Ok(Done {})
    }
}

impl Serve for TabMove {
    async fn serve(self, call: &Call<'_>) -> Result<TabMoved, Error> {
        let (workspace, moved) = call.fleet.rearrange(|layout| {
            let spot = layout.select_tab(&self.which)?;
            let to = match (self.to, self.direction) {
                (Some(Position(number)), None) => number.checked_sub(1),
                (None, Some(Sideways::Left)) => spot.tab.checked_sub(1),
                (None, Some(Sideways::Right)) => Some(spot.tab + 1),
                _ => return Err(invalid("give one of `to` and `direction`")),
            };
            let Workspace { tabs, active, .. } = &mut layout.workspaces[spot.workspace];
            let to = to.filter(|to| move_block(tabs, active, &[spot.tab], *to).is_some());
            let to = to.ok_or_else(|| invalid("there is no such position"))?;
            let [from, to, active] = [spot.tab, to, *active].map(|index| Position(index + 1));
            Ok((Position(spot.workspace), TabMoved { from, to, active }))
        })?;
        let TabMoved { from, to, active } = moved;
        call.fleet.events.publish(Event::TabMoved(TabMovement { workspace, from, to, active, mode: None }));
        Ok(moved)
    }
}

impl Serve for TabSwap {
    async fn serve(self, call: &Call<'_>) -> Result<TabsSwapped, Error> {
        let (workspace, swapped) = call.fleet.rearrange(|layout| {
            let spot = layout.select_named_tab(&self.which)?;
            let position = Position(spot.workspace);
            let workspace = WhichWorkspace { workspace: Some(position), workspace_id: None };
            let other =
                layout.select_named_tab(&WhichTab { workspace, tab: self.with, tab_id: self.with_id })?.tab;
            let Workspace { tabs, active, .. } = &mut layout.workspaces[spot.workspace];
            tabs.swap(spot.tab, other);
            if [spot.tab, other].contains(active) {
                *active = spot.tab + other - *active;
            }
            let [tab, with, active] = [spot.tab, other, *active].map(|index| Position(index + 1));
            Ok((position, TabsSwapped { tab, with, active }))
        })?;
        let TabsSwapped { tab, with, active } = swapped;
        let moved = TabMovement { workspace, from: tab, to: with, active, mode: Some(TabMoveMode::Swap) };
        call.fleet.events.publish(Event::TabMoved(moved));
        Ok(swapped)
    }
}
