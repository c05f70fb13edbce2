use std::path::Path;

use hive_protocol::methods::{
    ActiveWorkspace, BlockMoved, Done, NodeClose, NodeFocus, NodeList, NodeNew, NodeOpen, NodePin,
    NodeRename, WhichWorkspace, WorkspaceClose, WorkspaceDetail, WorkspaceFocus, WorkspaceGet, WorkspaceList,
    WorkspaceMetadata, WorkspaceMove, WorkspaceMoveBlock, WorkspaceMoved, WorkspaceNew, WorkspaceOpen,
    WorkspacePin, WorkspaceRename, WorkspaceReportMetadata, WorkspaceRow, Workspaces,
};
use hive_protocol::{Code, Error, Position};
use serde_json::json;

use crate::fleet::launch::NewPane;
use crate::fleet::layout::{Placement, checked_title, move_block};
use crate::server::connection::Call;
use crate::server::daemon::Daemon;
use crate::server::methods::Serve;

const LONGEST_BRANCH: usize = 256;

fn row(daemon: &Daemon, index: usize) -> WorkspaceRow {
    let layout = daemon.layout.borrow();
    let workspace = &layout.workspaces[index];
    WorkspaceRow {
        workspace: Position(index),
        workspace_id: workspace.id.clone(),
        name: workspace.name.clone(),
        cwd: workspace.cwd.clone(),
        terminal_cwd: daemon
            .pane(workspace.focused())
            .map_or(workspace.cwd.clone(), |pane| pane.state().cwd.clone()),
        pinned: workspace.pinned,
        display_position: Position(layout.display_position(index)),
        active: layout.active == index,
        tabs: workspace.tabs.len(),
    }
}

fn detail(daemon: &Daemon, index: usize) -> WorkspaceDetail {
    let workspace = &daemon.layout.borrow().workspaces[index];
    let metadata = WorkspaceMetadata { branch: workspace.branch(), ..workspace.metadata };
    WorkspaceDetail { row: row(daemon, index), metadata, active_tab: Position(workspace.active + 1) }
}

/// The one name of a folder, so that it is not opened twice.
fn canonical(path: &str) -> Result<String, Error> {
    let refuse = |why: String| Code::InvalidRequest.error(format!("{path:?} cannot be a workspace: {why}"));
    if !Path::new(path).is_absolute() {
        return Err(refuse("the path is not absolute".into()));
    }
    let folder = Path::new(path).canonicalize().map_err(|error| refuse(error.to_string()))?;
    folder.into_os_string().into_string().map_err(|_| refuse("its name is not UTF-8".into()))
}

fn active(daemon: &Daemon) -> ActiveWorkspace {
    ActiveWorkspace { workspace: Position(daemon.layout.borrow().active) }
}

impl Serve for WorkspaceList {
    async fn serve(self, call: &Call<'_>) -> Result<Workspaces, Error> {
        let count = call.daemon.layout.borrow().workspaces.len();
        Ok(Workspaces { workspaces: (0..count).map(|index| row(call.daemon, index)).collect() })
    }
}

impl Serve for WorkspaceGet {
    async fn serve(self, call: &Call<'_>) -> Result<WorkspaceDetail, Error> {
        Ok(detail(call.daemon, call.daemon.layout.borrow().select_workspace(&self.which)?))
    }
}

impl Serve for WorkspaceReportMetadata {
    async fn serve(self, call: &Call<'_>) -> Result<WorkspaceDetail, Error> {
        let WorkspaceMetadata { branch, ahead, behind } = self.metadata;
        if branch
            .as_ref()
            .is_some_and(|branch| branch.len() > LONGEST_BRANCH || branch.contains(crate::plain::steers))
        {
            return Err(Code::InvalidRequest
                .error(format!("a branch has up to {LONGEST_BRANCH} bytes, and no control character")));
        }
        let index = call.daemon.rearrange(|layout| {
            let index = layout.select_named_workspace(&self.which)?;
            let known = &mut layout.workspaces[index].metadata;
            let branch = branch.or(known.branch.take()).filter(|branch| !branch.is_empty());
            *known =
                WorkspaceMetadata { branch, ahead: ahead.or(known.ahead), behind: behind.or(known.behind) };
            Ok(index)
        })?;
        call.daemon.events.publish("workspace.metadata_reported", json!({"workspace": Position(index)}));
        Ok(detail(call.daemon, index))
    }
}

impl Serve for WorkspaceOpen {
    async fn serve(self, call: &Call<'_>) -> Result<ActiveWorkspace, Error> {
        let (daemon, cwd, focus) = (call.daemon, canonical(&self.path)?, self.focus.unwrap_or(true));
        let open = daemon.layout.borrow().workspaces.iter().find(|it| it.cwd == cwd).map(|it| it.focused());
        match open {
            Some(pane) if focus => daemon.focus(pane),
            Some(_) => {}
            None => drop(NewPane::shell(cwd, Placement::OwnTab, focus).launch(call).await?),
        }
        Ok(active(daemon))
    }
}

impl Serve for WorkspaceNew {
    async fn serve(self, call: &Call<'_>) -> Result<ActiveWorkspace, Error> {
        let daemon = call.daemon;
        let focused = || daemon.find_or_focused(None).ok().map(|pane| pane.state().existing_folder());
        let cwd = self
            .path
            .as_deref()
            .map(canonical)
            .transpose()?
            .or_else(focused)
            .unwrap_or_else(crate::fleet::launch::home);
        NewPane::shell(cwd, Placement::NewWorkspace, self.focus.unwrap_or(true)).launch(call).await?;
        Ok(active(daemon))
    }
}

impl Serve for WorkspaceFocus {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let index = call.daemon.layout.borrow().select_named_workspace(&self.which)?;
        let pane = call.daemon.layout.borrow().workspaces[index].focused();
        call.daemon.focus(pane);
        Ok(Done {})
    }
}

impl Serve for WorkspaceClose {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let daemon = call.daemon;
        let index = daemon.layout.borrow().select_workspace(&self.which)?;
        let panes: Vec<_> = daemon.layout.borrow().workspaces[index].panes().collect();
        daemon.close_all(panes).await;
        if daemon.layout.borrow().workspaces.is_empty() {
            NewPane::shell(crate::fleet::launch::home(), Placement::OwnTab, true).launch(call).await?;
        }
        Ok(Done {})
    }
}

impl Serve for WorkspaceRename {
    async fn serve(self, call: &Call<'_>) -> Result<WorkspaceRow, Error> {
        let name =
            checked_title(&self.name)?.ok_or_else(|| Code::InvalidRequest.error("the name is empty"))?;
        let index = call.daemon.layout.borrow().select_named_workspace(&self.which)?;
        call.daemon.arrange(|layout| layout.workspaces[index].name = name);
        Ok(row(call.daemon, index))
    }
}

impl Serve for WorkspacePin {
    async fn serve(self, call: &Call<'_>) -> Result<WorkspaceRow, Error> {
        let index = call.daemon.layout.borrow().select_named_workspace(&self.which)?;
        call.daemon.arrange(|layout| layout.workspaces[index].pinned = self.pinned);
        Ok(row(call.daemon, index))
    }
}

/// Gives the positions that the workspaces had.
fn move_workspaces(
    daemon: &Daemon,
    which: &[WhichWorkspace],
    Position(to): Position,
) -> Result<Vec<usize>, Error> {
    daemon.rearrange(|layout| {
        let mut moved = Vec::new();
        for which in which {
            let index = layout.select_named_workspace(which)?;
            if moved.contains(&index) {
                return Err(Code::InvalidRequest.error(format!("workspace {index} is named twice")));
            }
            moved.push(index);
        }
        move_block(&mut layout.workspaces, &mut layout.active, &moved, to)
            .ok_or_else(|| Code::InvalidRequest.error("`to` is past the last position"))?;
        Ok(moved)
    })
}

impl Serve for WorkspaceMove {
    async fn serve(self, call: &Call<'_>) -> Result<WorkspaceMoved, Error> {
        let from = move_workspaces(call.daemon, &[self.which], self.to)?[0];
        let moved = WorkspaceMoved { workspace: Position(from), to: self.to };
        call.daemon.events.publish("workspace.moved", json!(moved));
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
            _ => return Err(Code::InvalidRequest.error("give one list, `workspaces` or `workspace_ids`")),
        };
        let workspaces = move_workspaces(call.daemon, &which, self.to)?;
        let moved = BlockMoved { positions: (self.to.0..).take(workspaces.len()).collect(), workspaces };
        call.daemon.events.publish("workspace.block_moved", json!(moved));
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
