//! From the wire's ways of naming a workspace, tab or pane to its place.

use hive_core::plain;
use hive_protocol::methods::{WhichTab, WhichWorkspace};
use hive_protocol::{Code, Error, PaneId, Position};

use super::{Layout, Spot};
use crate::base::invalid;

/// Limit on panes: characters of a tab's or a workspace's name. A longer one is refused.
const LONGEST_TITLE: usize = 40;

impl Layout {
    pub fn select_workspace(&self, which: &WhichWorkspace) -> Result<usize, Error> {
        let found = match (which.workspace, &which.workspace_id) {
            (Some(_), Some(_)) => {
                return Err(invalid("give `workspace` or `workspace_id`, not both"));
            }
            (Some(Position(index)), None) => Some(index).filter(|index| *index < self.workspaces.len()),
            (None, Some(id)) => self.workspaces.iter().position(|workspace| workspace.id == *id),
            (None, None) if self.workspaces.is_empty() => {
                return Err(Code::NoSession.error("no workspace is open"));
            }
            (None, None) => Some(self.active),
        };
        found.ok_or_else(|| Code::NotFound.error("there is no such workspace"))
    }

    /// For the methods in which the workspace may not be left out.
    pub fn select_named_workspace(&self, which: &WhichWorkspace) -> Result<usize, Error> {
        if *which == WhichWorkspace::default() {
            return Err(invalid("give `workspace` or `workspace_id`"));
        }
        self.select_workspace(which)
    }

    /// A tab's id finds it in any workspace, unless one is named.
    pub fn select_tab(&self, which: &WhichTab) -> Result<Spot, Error> {
        if which.tab.is_some() && which.tab_id.is_some() {
            return Err(invalid("give `tab` or `tab_id`, not both"));
        }
        let workspace = self.select_workspace(&which.workspace)?;
        let is_searched =
            |spot: &Spot| spot.workspace == workspace || which.workspace == WhichWorkspace::default();
        let found = match (which.tab, &which.tab_id) {
            (Some(Position(number)), _) => (1..=self.workspaces[workspace].tabs.len())
                .contains(&number)
                .then(|| Spot { workspace, tab: number - 1 }),
            (None, Some(id)) => {
                self.tabs().find(|(spot, tab)| tab.id == *id && is_searched(spot)).map(|(spot, _)| spot)
            }
            (None, None) => Some(Spot { workspace, tab: self.workspaces[workspace].active }),
        };
        found.ok_or_else(|| Code::NotFound.error("there is no such tab"))
    }

    /// For the methods in which the tab may not be left out.
    pub fn select_named_tab(&self, which: &WhichTab) -> Result<Spot, Error> {
        if which.tab.is_none() && which.tab_id.is_none() {
            return Err(invalid("give `tab` or `tab_id`"));
        }
        self.select_tab(which)
    }

    pub fn locate(&self, pane: PaneId) -> Result<Spot, Error> {
        self.spot_of(pane).ok_or_else(|| Code::NotFound.error(format!("pane {pane} was closed")))
    }
}

/// The name of a workspace or a tab. None if it is blank.
pub fn checked_title(name: &str) -> Result<Option<String>, Error> {
    let name = name.trim();
    if name.chars().count() > LONGEST_TITLE || plain::first_hidden(name).is_some() {
        return Err(invalid(format!(
            "a name has up to {LONGEST_TITLE} characters, and no control or invisible character"
        )));
    }
    Ok((!name.is_empty()).then(|| name.to_owned()))
}
