//! UHP's own methods for listing and driving agents.

mod prompt;
mod sessions;
mod start;

use std::rc::Rc;
use std::time::Duration;

use hive_protocol::methods::*;
use hive_protocol::{Code, Error, PaneId, PaneRef, Position};
use hive_term::keys::Key;
use hive_term::{CaptureRange, CaptureRequest};
use serde_json::json;

use crate::base::invalid;
use crate::fleet::Fleet;
use crate::git::Repository;
use crate::pane::{Pane, name};
use crate::server::connection::Call;
use crate::server::dispatch::Serve;

pub const LONGEST_WAIT_S: f64 = 3600.0;
const DEFAULT_LINES: u32 = 200;

impl Serve for AgentList {
    async fn serve(self, call: &Call<'_>) -> Result<Agents, Error> {
        let layout = call.fleet.layout();
        let (mut agents, focused) = (Vec::new(), layout.focused());
        for (index, workspace) in layout.workspaces.iter().enumerate() {
            let checkout = std::cell::LazyCell::new(|| match Repository::around(workspace.cwd.as_ref()) {
                Some(it) => (Some(it.root.display().to_string()), it.branch, it.is_linked),
                None => (None, None, false),
            });
            for (number, tab) in (1..).zip(&workspace.tabs) {
                let panes = tab.tree.panes().into_iter().filter_map(|id| call.fleet.pane(id));
                for pane in panes.filter(|pane| pane.state().has_agent()) {
                    let (state, (repo, branch, worktree)) = (pane.state(), &*checkout);
                    agents.push(AgentRow {
                        agent: state.agent_detail(),
                        terminal_id: state.record().terminal_id.clone(),
                        workspace: Position(index),
                        workspace_id: workspace.id.clone(),
                        workspace_name: workspace.name.clone(),
                        project: workspace.name.clone(),
                        branch: workspace.metadata.branch.as_ref().or(branch.as_ref()).cloned(),
                        repo: repo.clone(),
                        worktree: *worktree,
                        tab: Position(number),
                        focused: focused == Some(pane.id),
                    });
                }
            }
        }
        Ok(Agents { agents })
    }
}

impl Serve for AgentGet {
    async fn serve(self, call: &Call<'_>) -> Result<AgentDetail, Error> {
        Ok(find_target(call.fleet, &self.target)?.state().agent_detail())
    }
}

impl Serve for AgentRead {
    async fn serve(self, call: &Call<'_>) -> Result<AgentText, Error> {
        let (pane, lines) = (find_target(call.fleet, &self.target)?, self.lines.unwrap_or(DEFAULT_LINES));
        let text = match self.source.unwrap_or(ReadSource::Recent) {
            ReadSource::Visible => {
                pane.refresh_screen().await;
                pane.state().bottom_lines(lines as usize)
            }
            ReadSource::Recent => {
                pane.capture(CaptureRequest { range: CaptureRange::Recent, lines, styled: false })
                    .await?
                    .1
                    .text
            }
        };
        Ok(AgentText { pane: pane.id, text })
    }
}

impl Serve for AgentKeys {
    async fn serve(self, call: &Call<'_>) -> Result<ThePane, Error> {
        if self.keys.is_empty() {
            return Err(invalid("`keys` is empty"));
        }
        if let Some(index) = self.keys.iter().position(|key| Key::parse(key).is_none()) {
            return Err(invalid(format!("keys[{index}] names no key, so none was pressed")));
        }
        let pane = find_agent(call.fleet, &self.target)?.id;
        PaneKeys { pane: pane.into(), keys: self.keys }.serve(call).await?;
        Ok(ThePane { pane })
    }
}

impl Serve for AgentName {
    async fn serve(self, call: &Call<'_>) -> Result<PaneName, Error> {
        match (&self.name, self.clear) {
            (Some(name), false) => name::check_word("name", name)?,
            (None, true) => {}
            _ => return Err(invalid("give one of `name` and `clear`")),
        }
        let pane = call.fleet.find_or_focused(self.pane.as_ref())?;
        call.fleet.rename(&pane, self.name.clone())?;
        Ok(PaneName { pane: pane.id, name: self.name })
    }
}

/// By its name or id, else by an agent that only it runs.
fn find_target(fleet: &Fleet, target: &PaneRef) -> Result<Rc<Pane>, Error> {
    fleet.find(target).or_else(|not_found| {
        // A token for some panes has had its target checked as an id.
        if PaneId::parse(&target.0).is_some() {
            return Err(not_found);
        }
        let mut panes = fleet.panes();
        panes.retain(|pane| pane.state().has_agent() && pane.state().agent_id() == Some(&target.0));
        if panes.len() > 1 {
            let ids: Vec<PaneId> = panes.iter().map(|pane| pane.id).collect();
            let error = Code::AmbiguousTarget.error(format!("{} panes run {}", ids.len(), target.0));
            return Err(error.with("panes", json!(ids)));
        }
        panes.pop().ok_or(not_found)
    })
}

/// For input, which must not reach a shell that the agent has left behind.
fn find_agent(fleet: &Fleet, target: &PaneRef) -> Result<Rc<Pane>, Error> {
    let pane = find_target(fleet, target)?;
    pane.recognise();
    if pane.state().status().is_none() {
        return Err(Code::AgentNotReady.error(format!("nothing was sent: no agent runs in pane {}", pane.id)));
    }
    Ok(pane)
}

pub fn patience(seconds: Option<f64>, default: f64) -> Result<Duration, Error> {
    let seconds = Some(seconds.unwrap_or(default)).filter(|seconds| (0.0..=LONGEST_WAIT_S).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| invalid(format!("`timeout_s` is from 0 to {LONGEST_WAIT_S}")))
}
