//! Workspaces, which the JSON of `ctl` calls frames.

use hive_protocol::methods::{PaneOverview, WorkspaceOverview};
use serde_json::{Value, json};

use super::list::find_workspace;
use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output, table};

pub fn find(host: &Host, wanted: &str) -> Result<WorkspaceOverview, Failure> {
    let mut workspaces = host.call_across_crashes(|| PaneOverview {})?.workspaces;
    Ok(workspaces.swap_remove(find_workspace(&workspaces, wanted)?))
}

pub fn list(host: &Host, output: Output) -> Outcome {
    let workspaces = host.call_across_crashes(|| PaneOverview {})?.workspaces;
    let frames = workspaces.iter().map(|it| {
        json!({
            "id": it.workspace_id,
            "title": it.name,
            "repo": it.repo,
            "branch": it.branch,
            "tiles": it.panes.len(),
            "cwd": it.cwd,
        })
    });
    let header = ["NAME", "PANES", "BRANCH", "FOLDER"].map(String::from);
    let rows = workspaces.iter().map(|it| {
        [it.name.clone(), it.panes.len().to_string(), it.branch.clone().unwrap_or("-".into()), it.cwd.clone()]
    });
    output.result(json!({"frames": frames.collect::<Value>()}), || match workspaces.is_empty() {
        true => "no workspaces; start a pane with `hive new`".into(),
        false => table(std::iter::once(header).chain(rows)),
    })
}
