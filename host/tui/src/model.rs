//! What the daemon last said of its workspaces and panes.

use hive_hosts::SavedHost;
use hive_protocol::PaneId;
use hive_protocol::condition::Urgency;
use hive_protocol::methods::{Origin, PaneSummary, TabSnapshot, WorkspaceOverview, WorkspaceSnapshot};
use serde_json::{Map, Value};

#[derive(Clone, Default, PartialEq)]
pub struct Model {
    pub session: String,
    pub workspaces: Vec<WorkspaceSnapshot>,
    pub overview: Vec<WorkspaceOverview>,
    pub hosts: Vec<SavedHost>,
    /// As `config.get` gives it.
    pub config: Map<String, Value>,
    /// The folder and environment that the interface was started with, and the size of a whole tab.
    pub client: Origin,
}

impl Model {
    /// The active one.
    pub fn workspace(&self) -> Option<&WorkspaceSnapshot> {
        self.workspaces.iter().find(|workspace| workspace.active)
    }

    /// The active one.
    pub fn tab(&self) -> Option<&TabSnapshot> {
        self.workspace()?.tabs.iter().find(|tab| tab.active)
    }

    pub fn focused(&self) -> Option<PaneId> {
        focus_of(self.tab()?)
    }

    pub fn panes(&self) -> impl Iterator<Item = &PaneSummary> {
        self.overview.iter().flat_map(|workspace| &workspace.panes)
    }

    pub fn summary(&self, pane: PaneId) -> Option<&PaneSummary> {
        self.panes().find(|summary| summary.pane == pane)
    }

    pub fn label(&self, pane: PaneId) -> String {
        self.summary(pane).map_or_else(|| format!("pane {pane}"), |summary| summary.label.clone())
    }

    /// For a new pane: the active workspace's folder, with this client's environment.
    pub fn origin(&self) -> Origin {
        let cwd = self.workspace().map_or(&self.client.cwd, |workspace| &workspace.cwd);
        Origin { cwd: cwd.clone(), ..self.client.clone() }
    }

    /// Workspaces and their panes, each with whatever needs a person first.
    pub fn by_urgency(&self) -> Vec<(&WorkspaceOverview, Vec<&PaneSummary>)> {
        let is_pinned = |id: &str| self.workspaces.iter().any(|it| it.workspace_id == id && it.pinned);
        let mut groups: Vec<_> = self.overview.iter().map(|it| (it, Vec::from_iter(&it.panes))).collect();
        for (_, panes) in &mut groups {
            panes.sort_by_key(|pane| (pane.urgency(), pane.status.is_none(), pane.pane));
        }
        groups.sort_by_key(|(workspace, panes)| {
            (panes.first().map_or(Urgency::Calm, |pane| pane.urgency()), !is_pinned(&workspace.workspace_id))
        });
        // A repository's worktrees stay together, where the most urgent of them stands.
        let repositories = Vec::from_iter(groups.iter().map(|(workspace, _)| self.family_of(workspace)));
        let mut groups = Vec::from_iter(groups.into_iter().enumerate());
        groups.sort_by_key(|(place, _)| {
            repositories.iter().position(|it| it.is_some() && *it == repositories[*place]).unwrap_or(*place)
        });
        groups.into_iter().map(|(_, group)| group).collect()
    }

    /// The main worktree of its repository, if a linked one of that is open.
    pub fn family_of<'a>(&self, workspace: &'a WorkspaceOverview) -> Option<&'a str> {
        let is_linked_kin = |other: &WorkspaceOverview| {
            other.main_repo == workspace.main_repo && other.repo != other.main_repo
        };
        workspace.main_repo.as_deref().filter(|_| self.overview.iter().any(is_linked_kin))
    }

    /// The agent that needs a person and follows the focused one: the stuck first, then the longest waiting.
    pub fn next_waiting(&self) -> Option<PaneId> {
        let mut waiting: Vec<_> = self.panes().filter(|pane| pane.urgency() < Urgency::Calm).collect();
        waiting.sort_by_key(|pane| (pane.urgency(), pane.since_ms, pane.pane));
        let here = waiting.iter().position(|pane| Some(pane.pane) == self.focused());
        waiting.iter().cycle().nth(here.map_or(0, |here| here + 1)).map(|pane| pane.pane)
    }
}

pub fn focus_of(tab: &TabSnapshot) -> Option<PaneId> {
    tab.panes.iter().find(|pane| pane.focused).map(|pane| pane.facts.pane_id)
}
