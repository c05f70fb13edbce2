//! Opening views. The daemon draws nothing, so it checks the request and tells the clients.

use std::path::Path;
use std::rc::Rc;

use hive_protocol::methods::*;
use hive_protocol::{Code, Error, Event};

use super::diff::review;
use super::git::git;
use crate::base::invalid;
use crate::features::Handle;
use crate::fleet::{Caller, Fleet};
use crate::git::shown;

fn request(fleet: &Rc<Fleet>, view: View, which: &WhichWorkspace) -> Result<ViewRequest, Error> {
    let layout = fleet.layout();
    let workspace_id = layout.workspaces[layout.select_workspace(which)?].id.clone();
    Ok(ViewRequest { view, workspace_id, path: None, layer: None, reveal: false, diff_view: DiffView::Auto })
}

fn open(fleet: &Rc<Fleet>, request: ViewRequest) -> Done {
    fleet.events.publish(Event::UiOpen(request));
    Done {}
}

/// The path from the workspace's folder.
fn inside(fleet: &Rc<Fleet>, which: &WhichWorkspace, path: &str) -> Result<String, Error> {
    let root = fleet.folder_of(which)?;
    let real = |path: &Path| {
        path.canonicalize().map_err(|error| Code::NotFound.error(format!("{:?}: {error}", shown(path))))
    };
    let (whole, root) = (real(&Path::new(&root).join(path))?, real(root.as_ref())?);
    let outside = |_| invalid(format!("{path:?} is outside the workspace {}", shown(&root)));
    whole.strip_prefix(&root).map(shown).map_err(outside)
}

impl Handle<Fleet> for FilesOpen {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<Done, Error> {
        let path = Some(inside(fleet, &self.which, &self.path)?);
        Ok(open(fleet, ViewRequest { path, ..request(fleet, View::Files, &self.which)? }))
    }
}

impl Handle<Fleet> for FilesReveal {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<Done, Error> {
        let path = Some(inside(fleet, &self.which, &self.path)?);
        Ok(open(fleet, ViewRequest { path, reveal: true, ..request(fleet, View::Files, &self.which)? }))
    }
}

impl Handle<Fleet> for GitOpen {
    async fn handle(self, fleet: &Rc<Fleet>, call: &impl Caller) -> Result<Done, Error> {
        let request = request(fleet, View::Git, &self.which)?;
        git(fleet, call, &self.which)?.at_root().await?;
        Ok(open(fleet, request))
    }
}

impl Handle<Fleet> for MissionOpen {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<Done, Error> {
        Ok(open(fleet, request(fleet, View::Mission, &self.which)?))
    }
}

impl Handle<Fleet> for DiffOpen {
    async fn handle(self, fleet: &Rc<Fleet>, call: &impl Caller) -> Result<DiffOpened, Error> {
        let request = request(fleet, View::Diff, &self.which)?;
        let pane = {
            let layout = fleet.layout();
            layout.workspaces[layout.select_workspace(&self.which)?].focused()
        };
        let review =
            review(fleet, call, &WhichDiff { workspace: self.which, ..WhichDiff::default() }).await?;
        let change = match &self.path {
            Some(path) => Some(review.find(path, self.layer)?),
            None => review.changes.iter().find(|change| self.layer.is_none_or(|layer| change.layer == layer)),
        };
        let (path, layer) = change.map(|change| (shown(&change.path), change.layer)).unzip();
        open(
            fleet,
            ViewRequest { path: path.clone(), layer, diff_view: self.view.unwrap_or_default(), ..request },
        );
        Ok(DiffOpened { pane, path, layer })
    }
}

impl Handle<Fleet> for DiffNavigate {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<Done, Error> {
        self.pane.map(|pane| fleet.find(&pane)).transpose()?;
        fleet.events.publish(Event::UiNavigate { action: self.action });
        Ok(Done {})
    }
}
