use hive_protocol::methods::*;
use hive_protocol::{Code, Error};

use crate::fleet::restore::{self, Brought};
use crate::fleet::{Caller, NewPane};
use crate::git::Repository;
use crate::pane::{PaneState, name};
use crate::server::connection::Call;
use crate::server::dispatch::Serve;

/// Limit on panes: keys in one request. More are refused.
const MAX_KEYS: usize = 1000;
const DEFAULT_LINES: usize = 200;

impl Serve for PaneLaunch {
    async fn serve(self, call: &Call<'_>) -> Result<Launched, Error> {
        let registry = call.fleet.fresh_registry_in(&self.origin.cwd);
        let known = |id: String| match registry.find(&id) {
            Ok(entry) => Ok(entry.id().to_owned()),
            Err(error) => Err(Code::UnsupportedAgent.error(error.to_string())),
        };
        let agent = self.agent.map(known).transpose()?;
        let pane =
            NewPane { argv: self.argv, name: self.name, agent, origin: self.origin, ..NewPane::default() };
        Ok(call.launch(pane).await?.id.into())
    }
}

impl Serve for PaneOverview {
    async fn serve(self, call: &Call<'_>) -> Result<Overview, Error> {
        let memory = call.fleet.memory().await;
        let summary = |state: &PaneState| {
            let root = state.running().and(state.root()).filter(|_| !state.is_asleep());
            PaneSummary { memory: root.and_then(|root| memory.get(&root.pid).copied()), ..state.summary() }
        };
        let layout = call.fleet.layout();
        let workspaces = layout.workspaces.iter().map(|workspace| {
            let repository = Repository::around(workspace.cwd.as_ref());
            WorkspaceOverview {
                workspace_id: workspace.id.clone(),
                name: workspace.name.clone(),
                cwd: workspace.cwd.clone(),
                repo: repository.as_ref().map(|repository| repository.root.display().to_string()),
                main_repo: repository.as_ref().map(|repository| repository.main.display().to_string()),
                branch: workspace
                    .metadata
                    .branch
                    .clone()
                    .or(repository.and_then(|repository| repository.branch)),
                panes: workspace
                    .panes()
                    .filter_map(|id| Some(summary(&call.fleet.pane(id)?.state())))
                    .collect(),
            }
        });
        Ok(Overview { workspaces: workspaces.collect() })
    }
}

impl Serve for PaneRead {
    async fn serve(self, call: &Call<'_>) -> Result<ScreenText, Error> {
        let pane = call.fleet.find_or_focused(self.pane.as_ref())?;
        pane.refresh_screen().await;
        let text = pane.state().bottom_lines(self.lines.unwrap_or(DEFAULT_LINES));
        Ok(ScreenText { text })
    }
}

impl Serve for PaneKeys {
    async fn serve(self, call: &Call<'_>) -> Result<KeysSent, Error> {
        let pane = call.fleet.find(&self.pane)?;
        if self.keys.len() > MAX_KEYS {
            return Err(Code::InputTooLarge.error(format!("a request has {MAX_KEYS} keys at most")));
        }
        pane.press(&self.keys).await?;
        Ok(KeysSent { keys: self.keys.len() })
    }
}

impl Serve for PaneRename {
    async fn serve(self, call: &Call<'_>) -> Result<PaneName, Error> {
        let pane = call.fleet.find_or_focused(self.pane.as_ref())?;
        let name = (!self.name.trim().is_empty()).then(|| name::checked(&self.name)).transpose()?;
        call.fleet.rename(&pane, name.clone())?;
        Ok(PaneName { pane: pane.id, name })
    }
}

impl Serve for PaneRestart {
    async fn serve(self, call: &Call<'_>) -> Result<Launched, Error> {
        let pane = call.fleet.find(&self.pane)?;
        let env = call.environment(self.env);
        restore::restart(
            call.fleet,
            &pane,
            Brought { env, args: self.args, is_new: self.new_env },
            self.fresh,
        )
        .await?;
        Ok(pane.id.into())
    }
}

impl Serve for PaneClose {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let pane = call.fleet.find_or_focused(self.pane.as_ref())?;
        // On a full disk it stays open, since it would come back.
        call.fleet.store.remove(pane.state().record())?;
        pane.close().await;
        Ok(Done {})
    }
}

impl Serve for PaneTimeline {
    async fn serve(self, call: &Call<'_>) -> Result<Timeline, Error> {
        Ok(call.fleet.find(&self.pane)?.state().timeline())
    }
}

impl Serve for PaneSeen {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        call.fleet.find(&self.pane)?.mark_seen();
        Ok(Done {})
    }
}
