use std::time::Duration;

use hive_protocol::methods::{
    Done, KeysSent, Launched, Overview, PaneClose, PaneKeys, PaneLaunch, PaneName, PaneOverview, PaneRead,
    PaneRename, PaneRestart, ScreenText, WorkspaceOverview,
};
use hive_protocol::{Code, Error};
use hive_term::keys::{self, Key};

use super::Serve;
use crate::fleet::launch::NewPane;
use crate::fleet::restore::{self, Brought};
use crate::git::repository::Repository;
use crate::pane::name;
use crate::server::connection::Call;

/// Programs take keys that arrive together for a paste, or Escape and a letter for Alt.
const BETWEEN_KEYS: Duration = Duration::from_millis(40);
const MAX_KEYS: usize = 1000;
const DEFAULT_LINES: usize = 200;

impl Serve for PaneLaunch {
    async fn serve(self, call: &Call<'_>) -> Result<Launched, Error> {
        let registry = call.daemon.fresh_registry_in(&self.origin.cwd);
        let known = |id: String| match registry.find(&id) {
            Ok(entry) => Ok(entry.id().to_owned()),
            Err(error) => Err(Code::UnsupportedAgent.error(error.to_string())),
        };
        let agent = self.agent.map(known).transpose()?;
        let pane =
            NewPane { argv: self.argv, name: self.name, agent, origin: self.origin, ..NewPane::default() };
        Ok(pane.launch(call).await?.id.into())
    }
}

impl Serve for PaneOverview {
    async fn serve(self, call: &Call<'_>) -> Result<Overview, Error> {
        let layout = call.daemon.layout.borrow();
        let workspaces = layout.workspaces.iter().map(|workspace| {
            let repository = Repository::around(workspace.cwd.as_ref());
            WorkspaceOverview {
                workspace_id: workspace.id.clone(),
                name: workspace.name.clone(),
                cwd: workspace.cwd.clone(),
                repo: repository.as_ref().map(|repository| repository.root.display().to_string()),
                branch: workspace
                    .metadata
                    .branch
                    .clone()
                    .or(repository.and_then(|repository| repository.branch)),
                panes: workspace
                    .panes()
                    .filter_map(|id| Some(call.daemon.pane(id)?.state().summary()))
                    .collect(),
            }
        });
        Ok(Overview { workspaces: workspaces.collect() })
    }
}

impl Serve for PaneRead {
    async fn serve(self, call: &Call<'_>) -> Result<ScreenText, Error> {
        let pane = call.daemon.find_or_focused(self.pane.as_ref())?;
        pane.refresh_screen().await;
        let text = pane.state().bottom_lines(self.lines.unwrap_or(DEFAULT_LINES));
        Ok(ScreenText { text })
    }
}

impl Serve for PaneKeys {
    async fn serve(self, call: &Call<'_>) -> Result<KeysSent, Error> {
        let pane = call.daemon.find(&self.pane)?;
        if self.keys.len() > MAX_KEYS {
            return Err(Code::InputTooLarge.error(format!("a request has {MAX_KEYS} keys at most")));
        }
        // Whoever presses keys knows what is in the pane.
        pane.update(|state| state.prompts.expects_agent = false);
        for (index, word) in self.keys.iter().enumerate() {
            if index > 0 {
                tokio::time::sleep(BETWEEN_KEYS).await;
            }
            let key = Key::parse(word.trim()).map(|key| key.encode(&pane.state().screen.modes));
            let bytes = key
                .filter(|_| word.trim().chars().count() > 1)
                .unwrap_or_else(|| keys::clean(word).into_bytes());
            pane.type_in(bytes).await?;
        }
        Ok(KeysSent { keys: self.keys.len() })
    }
}

impl Serve for PaneRename {
    async fn serve(self, call: &Call<'_>) -> Result<PaneName, Error> {
        let pane = call.daemon.find_or_focused(self.pane.as_ref())?;
        let name = (!self.name.trim().is_empty()).then(|| name::checked(&self.name)).transpose()?;
        call.daemon.rename(&pane, name.clone())?;
        Ok(PaneName { pane: pane.id, name })
    }
}

impl Serve for PaneRestart {
    async fn serve(self, call: &Call<'_>) -> Result<Launched, Error> {
        let pane = call.daemon.find(&self.pane)?;
        let env = call.environment(self.env);
        restore::restart(&pane, Brought { env, args: self.args, is_new: self.new_env }, self.fresh).await?;
        Ok(pane.id.into())
    }
}

impl Serve for PaneClose {
    async fn serve(self, call: &Call<'_>) -> Result<Done, Error> {
        let pane = call.daemon.find_or_focused(self.pane.as_ref())?;
        // On a full disk it stays open, since it would come back.
        call.daemon.store.remove(&pane.state().record)?;
        pane.close().await;
        Ok(Done {})
    }
}
