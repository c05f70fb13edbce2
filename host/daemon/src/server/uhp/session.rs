use hive_protocol::Error;
use hive_protocol::methods::*;

use crate::fleet::Fleet;
use crate::fleet::layout::Tab;
use crate::server::connection::Call;
use crate::server::dispatch::Serve;

impl Serve for SessionSnapshot {
    async fn serve(self, call: &Call<'_>) -> Result<Snapshot, Error> {
        let fleet = call.fleet;
        let layout = fleet.layout();
        let workspaces = (1..).zip(&layout.workspaces).map(|(index, workspace)| WorkspaceSnapshot {
            index,
            workspace_id: workspace.id.clone(),
            name: workspace.name.clone(),
            cwd: workspace.cwd.clone(),
            branch: workspace.branch(),
            pinned: workspace.pinned,
            active: index == layout.active + 1,
            tabs: (1..)
                .zip(&workspace.tabs)
                .map(|(index, it)| tab(fleet, it, index, index == workspace.active + 1))
                .collect(),
        });
        Ok(Snapshot {
            protocol: ProtocolVersion::default(),
            session: fleet.places.session.clone(),
            server_generation: fleet.generation.clone(),
            event_sequence: fleet.events.sequence(),
            workspaces: workspaces.collect(),
        })
    }
}

fn tab(fleet: &Fleet, tab: &Tab, index: usize, active: bool) -> TabSnapshot {
    let panes = tab.tree.panes().into_iter().filter_map(|id| fleet.pane(id)).map(|pane| PaneSnapshot {
        facts: pane.state().facts(),
        kind: "terminal".to_owned(),
        focused: pane.id == tab.focus,
        content_revision: pane.state().screen_revision(),
    });
    TabSnapshot {
        index,
        tab_id: tab.id.clone(),
        name: tab.name.clone(),
        kind: Tab::KIND.to_owned(),
        active,
        tree: tab.tree.clone(),
        zoomed: tab.zoomed,
        panes: panes.collect(),
    }
}
