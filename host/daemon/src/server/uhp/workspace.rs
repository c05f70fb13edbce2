use std::path::Path;

use hive_core::plain;
use hive_protocol::methods::*;
use hive_protocol::{Error, Event, Position};

use crate::base::{home, invalid};
use crate::fleet::layout::{checked_title, move_block};
use crate::fleet::{Fleet, NewPane, Placement};
use crate::server::connection::Call;
use crate::server::dispatch::Serve;

const LONGEST_BRANCH: usize = 256;

fn row(fleet: &Fleet, index: usize) -> WorkspaceRow {
    let layout = fleet.layout();
    let workspace = &layout.workspaces[index];
    WorkspaceRow {
        workspace: Position(index),
        workspace_id: workspace.id.clone(),
        name: workspace.name.clone(),
        cwd: workspace.cwd.clone(),
        terminal_cwd: fleet
            .pane(workspace.focused())
            .map_or(workspace.cwd.clone(), |pane| pane.state().cwd().to_owned()),
        pinned: workspace.pinned,
        display_position: Position(layout.display_position(index)),
        active: layout.active == index,
        tabs: workspace.tabs.len(),
    }
}

fn detail(fleet: &Fleet, index: usize) -> WorkspaceDetail {
    let workspace = &fleet.layout().workspaces[index];
    let metadata = WorkspaceMetadata { branch: workspace.branch(), ..workspace.metadata };
    WorkspaceDetail { row: row(fleet, index), metadata, active_tab: Position(workspace.active + 1) }
}

/// The one name of a folder, so that it is not opened twice.
fn canonical(path: &str) -> Result<String, Error> {
    let refuse = |why: String| invalid(format!("{path:?} cannot be a workspace: {why}"));
    if !Path::new(path).is_absolute() {
        return Err(refuse("the path is not absolute".into()));
    }
    let folder = Path::new(path).canonicalize().map_err(|error| refuse(error.to_string()))?;
    folder.into_os_string().into_string().map_err(|_| refuse("its name is not UTF-8".into()))
}

fn active(fleet: &Fleet) -> ActiveWorkspace {
    ActiveWorkspace { workspace: Position(fleet.layout().active) }
}

impl Serve for WorkspaceList {
    async fn serve(self, call: &Call<'_>) -> Result<Workspaces, Error> {
        let count = call.fleet.layout().workspaces.len();
        Ok(Workspaces { workspaces: (0..count).map(|index| row(call.fleet, index)).collect() })
    }
}

impl Serve for WorkspaceGet {
    async fn serve(self, call: &Call<'_>) -> Result<WorkspaceDetail, Error> {
        Ok(detail(call.fleet, call.fleet.layout().select_workspace(&self.which)?))
    }
}

impl Serve for WorkspaceReportMetadata {
    async fn serve(self, call: &Call<'_>) -> Result<WorkspaceDetail, Error> {
        let WorkspaceMetadata { branch, ahead, behind } = self.metadata;
        if branch
            .as_ref()
            .is_some_and(|branch| branch.len() > LONGEST_BRANCH || branch.contains(plain::steers))
        {
            return Err(invalid(format!(
                "a branch has up to {LONGEST_BRANCH} bytes, and no control character"
            )));
        }
        let index = call.fleet.rearrange(|layout| {
            let index = layout.select_named_workspace(&self.which)?;
            let known = &mut layout.workspaces[index].metadata;
            let branch = branch.or(known.branch.take()).filter(|branch| !branch.is_empty());
            *known =
                WorkspaceMetadata { branch, ahead: ahead.or(known.ahead), behind: behind.or(known.behind) };
            Ok(index)
        })?;
        call.fleet.events.publish(Event::WorkspaceMetadataReported { workspace: Position(index) });
        Ok(detail(call.fleet, index))
    }
}

impl Serve for WorkspaceOpen {
    async fn serve(self, call: &Call<'_>) -> Result<ActiveWorkspace, Error> {
        let (fleet, cwd, focus) = (call.fleet, canonical(&self.path)?, self.focus.unwrap_or(true));
        let open = fleet.layout().workspaces.iter().find(|it| it.cwd == cwd).map(|it| it.focused());
        match open {
            Some(pane) if focus => fleet.focus(pane),
            Some(_) => {}
            None => drop(call.launch(NewPane::shell(cwd, Placement::OwnTab, focus)).await?),
        }
        Ok(active(fleet))
    }
}

impl Serve for WorkspaceNew {
    async fn serve(self, call: &Call<'_>) -> Result<ActiveWorkspace, Error> {
        let fleet = call.fleet;
        let focused = || fleet.find_or_focused(None).ok().map(|pane| pane.state().existing_folder());
        let cwd = self.path.as_deref().map(canonical).transpose()?.or_else(focused).unwrap_or_else(home);
        call.launch(NewPane::shell(cwd, Placement::NewWorkspace, self.focus.unwrap_or(true))).await?;
        Ok(active(fleet))
    }
}

impl Serve for WorkspaceFocus {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let index = call.fleet.layout().select_named_workspace(&self.which)?;
        let pane = call.fleet.layout().workspaces[index].focused();
        call.fleet.focus(pane);
        Ok(Done {})
    }
}

impl Serve for WorkspaceClose {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let fleet = call.fleet;
        let index = fleet.layout().select_workspace(&self.which)?;
        let panes: Vec<_> = fleet.layout().workspaces[index].panes().collect();
        fleet.close_all(panes).await;
        if fleet.layout().workspaces.is_empty() {
            call.launch(NewPane::shell(home(), Placement::OwnTab, true)).await?;
        }
        Ok(Done {})
    }
}

impl Serve for WorkspaceRename {
    async fn serve(self, call: &Call<'_>) -> Result<WorkspaceRow, Error> {
        let name = checked_title(&self.name)?.ok_or_else(|| invalid("the name is empty"))?;
        let index = call.fleet.layout().select_named_workspace(&self.which)?;
        call.fleet.arrange(|layout| layout.workspaces[index].name = name);
        Ok(row(call.fleet, index))
    }
}

impl Serve for WorkspacePin {
    async fn serve(self, call: &Call<'_>) -> Result<WorkspaceRow, Error> {
        let index = call.fleet.layout().select_named_workspace(&self.which)?;
        call.fleet.arrange(|layout| layout.workspaces[index].pinned = self.pinned);
        Ok(row(call.fleet, index))
    }
}

/// Gives the positions that the workspaces had.
fn move_workspaces(
    fleet: &Fleet,
    which: &[WhichWorkspace],
    Position(to): Position,
) -> Result<Vec<usize>, Error> {
    fleet.rearrange(|layout| {
        let mut moved = Vec::new();
        for which in which {
            let index = layout.select_named_workspace(which)?;
            if moved.contains(&index) {
                return Err(invalid(format!("workspace {index} is named twice")));
            }
            moved.push(index);
        }
        move_block(&mut layout.workspaces, &mut layout.active, &moved, to)
            .ok_or_else(|| invalid("`to` is past the last position"))?;
        Ok(moved)
    })
}

impl Serve for WorkspaceMove {
    async fn serve(self, call: &Call<'_>) -> Result<WorkspaceMoved, Error> {
        let from = move_workspaces(call.fleet, &[self.which], self.to)?[0];
        let moved = WorkspaceMoved { workspace: Position(from), to: self.to };
        call.fleet.events.publish(Event::WorkspaceMoved(moved.clone()));
        Ok(moved)
    }
}

impl Serve for WorkspaceMoveBlock {
    async fn serve(self, call: &Call<'_>) -> Result<BlockMoved, Error> {
        let which: Vec<WhichWorkspace> = match (self.workspaces, self.workspace_ids) {
            (Some(positions), None) if !positions.is_empty() => positions
                .into_iter()
                .map(|it| WhichWorkspace { workspace: Some(it), workspace_id: None })
                .collect(),
            (None, Some(ids)) if !ids.is_empty() => {
                ids.into_iter().map(|it| WhichWorkspace { workspace: None, workspace_id: Some(it) }).collect()
            }
            _ => return Err(invalid("give one list, `workspaces` or `workspace_ids`")),
        };
        let workspaces = move_workspaces(call.fleet, &which, self.to)?;
        let moved = BlockMoved { positions: (self.to.0..).take(workspaces.len()).collect(), workspaces };
        call.fleet.events.publish(Event::WorkspaceBlockMoved(moved.clone()));
        Ok(moved)
    }
}

macro_rules! serve_older_names {
    ($($alias:ident),*) => {$(
        impl Serve for $alias {
            async fn serve(self, call: &Call<'_>) -> Result<Self::Reply, Error> {
                self.0.serve(call).await
            }
        }
    )*};
}

serve_older_names!(NodeList, NodeNew, NodeOpen, NodeFocus, NodeRename, NodePin, NodeClose);
