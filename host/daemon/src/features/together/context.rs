//! What an agent hears of its workspace: a guide and a map at first, and then what changed in the map.

use std::collections::BTreeMap;

use hive_protocol::PaneId;
use hive_protocol::condition::{Condition, now_ms};
use hive_protocol::methods::AgentStatus;
use serde::{Deserialize, Serialize};

use super::{Together, quoted, relay};
use crate::base::Record;
use crate::base::record;
use crate::pane::{Briefing, Pane};

const GUIDE: &str = include_str!("guide.md");
/// Limit on agents that work together: panes in the map that an agent hears. The rest are left out.
///
/// With these, the block stays below the 10,000 characters at which some agents cut a hook's answer.
const MOST_PANES: usize = 20;

/// The map as one agent process last heard it.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Map {
    pane: u32,
    pid: Option<u32>,
    rows: BTreeMap<u32, String>,
    unlisted: usize,
}

record!(Map, "context", |it| it.pane, observed);

/// None if there is nothing new.
pub fn briefing(together: &Together, pane: &Pane, is_fresh: bool) -> Option<Briefing> {
    if is_fresh {
        forget(together, pane.id);
    }
    if together.fleet.agents.common().settings().workspace_context == Some(false) {
        return None;
    }
    let map = Map::around(together, pane);
    let body = match together.fleet.store.get::<Map>(&map.key()).filter(|told| told.pid == map.pid) {
        Some(told) if told == map => return None,
        Some(told) => format!("Changes in the map of panes:\n{}", map.changes_since(&told, together)),
        None => format!("{GUIDE}\nThe map of panes:\n{}", map.changes_since(&Map::default(), together)),
    };
    let (text, store) = (format!("<hive-context>\n{body}\n</hive-context>"), together.fleet.store.clone());
    Some(Briefing { text, told: Box::new(move || store.note(&map)) })
}

pub(super) fn forget(together: &Together, pane: PaneId) {
    together.fleet.store.forget(&Map { pane: pane.0, ..Map::default() });
}

impl Map {
    /// The nearest panes: its parent and children, then those of its workspace, then the newest.
    fn around(together: &Together, pane: &Pane) -> Map {
        let parent = pane.state().record().parent;
        let layout = together.fleet.layout();
        let neighbours: Vec<PaneId> = layout.workspace_of(pane.id).iter().flat_map(|it| it.panes()).collect();
        let mut panes = together.fleet.panes();
        panes.sort_by_cached_key(|other| {
            let is_child = other.state().record().parent == Some(pane.id);
            let ties =
                [other.id == pane.id, Some(other.id) == parent, is_child, neighbours.contains(&other.id)];
            std::cmp::Reverse((ties, other.id))
        });
        Map {
            pane: pane.id.0,
            pid: pane.state().running().and_then(|resident| resident.pid),
            rows: panes
                .iter()
                .take(MOST_PANES)
                .map(|other| (other.id.0, row(together, pane, other)))
                .collect(),
            unlisted: panes.len().saturating_sub(MOST_PANES),
        }
    }

    fn changes_since(&self, told: &Map, together: &Together) -> String {
        let changed = self.rows.iter().filter(|(id, row)| told.rows.get(id) != Some(row));
        let mut lines: Vec<String> = changed.map(|(id, row)| format!("pane {id} {row}")).collect();
        lines.extend(told.rows.keys().filter(|id| !self.rows.contains_key(id)).map(|id| {
            let fate =
                if together.fleet.pane(PaneId(*id)).is_some() { "is no longer listed" } else { "was closed" };
            format!("pane {id} {fate}")
        }));
        if self.unlisted != told.unlisted {
            lines.push(format!("{} more panes are open; `hive ctl list` shows all", self.unlisted));
        }
        lines.join("\n")
    }
}

fn row(together: &Together, reader: &Pane, pane: &Pane) -> String {
    let state = pane.state();
    let workspace = together.fleet.layout().workspace_of(pane.id).map(|it| quoted(&it.name));
    let place = format!("in workspace {}", workspace.unwrap_or_default());
    // Its own status and title change with every turn, and are no news to it.
    if pane.id == reader.id {
        let name =
            state.record().name.as_deref().map(|name| format!("{} ", quoted(name))).unwrap_or_default();
        return format!("{name}is you, {place}");
    }
    let summary = state.summary();
    let status = match summary.condition() {
        _ if state.exit().is_some() => "exited".to_owned(),
        Some(Condition::Plain(AgentStatus::Done)) => "idle".to_owned(),
        Some(Condition::Failed) => {
            format!("failed ({})", summary.trouble.in_words(now_ms()).unwrap_or_default())
        }
        Some(condition) => condition.as_str().to_owned(),
        None => "open".to_owned(),
    };
    let kind = state.agent_id().map_or("terminal".to_owned(), |agent| format!("agent {}", quoted(agent)));
    let ties = [
        (reader.state().record().parent == Some(pane.id), ", started you"),
        (state.record().parent == Some(reader.id), ", started by you"),
        (relay::receivers(together, reader.id).contains(&pane.id), ", gets your replies"),
    ];
    let ties: String = ties.into_iter().filter_map(|(holds, words)| holds.then_some(words)).collect();
    format!("{} {kind}, {status}, {place}{ties}", quoted(&summary.label))
}
