//! Opening views. The daemon draws nothing, so it checks the request and tells the clients.

use std::path::Path;

use hive_protocol::methods::{
    AttachPane, DiffNavigate, DiffOpen, DiffOpened, DiffView, Done, FilesOpen, FilesReveal, GitOpen,
    MissionOpen, PaneZoom, ThePane, View, ViewRequest, WhichWorkspace,
};
use hive_protocol::{Code, Error};
use serde_json::json;

use super::diff::review;
use super::git::{folder_of, git};
use crate::git::shown;
use crate::server::connection::Call;
use crate::server::methods::Serve;

fn request(call: &Call<'_>, view: View, which: &WhichWorkspace) -> Result<ViewRequest, Error> {
    let layout = call.daemon.layout.borrow();
    let workspace_id = layout.workspaces[layout.select_workspace(which)?].id.clone();
    Ok(ViewRequest { view, workspace_id, path: None, layer: None, reveal: false, diff_view: DiffView::Auto })
}

fn open(call: &Call<'_>, request: &ViewRequest) -> Done {
    call.daemon.events.publish("ui.open", json!(request));
    Done {}
}

/// The path from the workspace's folder.
fn inside(call: &Call<'_>, which: &WhichWorkspace, path: &str) -> Result<String, Error> {
    let root = folder_of(call.daemon, which)?;
    let real = |path: &Path| {
        path.canonicalize().map_err(|error| Code::NotFound.error(format!("{:?}: {error}", shown(path))))
    };
    let (whole, root) = (real(&Path::new(&root).join(path))?, real(root.as_ref())?);
    let outside =
        |_| Code::InvalidRequest.error(format!("{path:?} is outside the workspace {}", shown(&root)));
    whole.strip_prefix(&root).map(shown).map_err(outside)
}

impl Serve for AttachPane {
    async fn serve(self, call: &Call<'_>) -> Result<ThePane, Error> {
        let pane = call.daemon.find_or_focused(self.pane.as_ref())?.id;
        call.daemon.focus(pane);
        PaneZoom { pane: Some(pane.into()), enabled: Some(true) }.serve(call).await?;
        Ok(ThePane { pane })
    }
}

impl Serve for FilesOpen {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let path = Some(inside(call, &self.which, &self.path)?);
        Ok(open(call, &ViewRequest { path, ..request(call, View::Files, &self.which)? }))
    }
}

impl Serve for FilesReveal {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let path = Some(inside(call, &self.which, &self.path)?);
        Ok(open(call, &ViewRequest { path, reveal: true, ..request(call, View::Files, &self.which)? }))
    }
}

impl Serve for GitOpen {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let request = request(call, View::Git, &self.which)?;
        git(call, &self.which)?.at_root().await?;
        Ok(open(call, &request))
    }
}

impl Serve for MissionOpen {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        Ok(open(call, &request(call, View::Mission, &self.which)?))
    }
}

impl Serve for DiffOpen {
    async fn serve(self, call: &Call<'_>) -> Result<DiffOpened, Error> {
        let request = request(call, View::Diff, &self.which)?;
        let pane = {
            let layout = call.daemon.layout.borrow();
            layout.workspaces[layout.select_workspace(&self.which)?].focused()
        };
        let review = review(call, &self.which).await?;
        let change = match &self.path {
            Some(path) => Some(review.find(path, self.layer)?),
            None => review.changes.iter().find(|change| self.layer.is_none_or(|layer| change.layer == layer)),
        };
        let (path, layer) = change.map(|change| (shown(&change.path), change.layer)).unzip();
        open(
            call,
            &ViewRequest { path: path.clone(), layer, diff_view: self.view.unwrap_or_default(), ..request },
        );
        Ok(DiffOpened { pane, path, layer })
    }
}

impl Serve for DiffNavigate {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        self.pane.map(|pane| call.daemon.find(&pane)).transpose()?;
        call.daemon.events.publish("ui.navigate", json!({"action": self.action}));
        Ok(Done {})
    }
}
