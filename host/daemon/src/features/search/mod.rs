//! Searching the panes' output, the workspaces' files, and the names in the layout.

pub mod methods;
mod text;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use hive_protocol::methods::{OutputMatch, SearchKind, SearchResult, SearchTarget};
use hive_protocol::{Error, Position};
use hive_term::{CaptureRange, CaptureRequest};
use tokio::time::timeout;

pub use self::text::Needle;
use crate::base::{Environment, off_the_loop};
use crate::fleet::Fleet;
use crate::git::{files, shown};

/// Limit on UHP: matches of a search. The rest are left out.
pub const MOST_MATCHES: usize = 200;
const HOLDER_PATIENCE: Duration = Duration::from_secs(5);
/// Below every match of a name that holds the query whole.
const OUTPUT_SCORE: u32 = 2000;

/// The first or best matches, and how many there are.
pub struct Found<T> {
    pub matches: Vec<T>,
    pub total: usize,
    pub is_partial: bool,
}

impl<T> Default for Found<T> {
    fn default() -> Self {
        Found { matches: Vec::new(), total: 0, is_partial: false }
    }
}

impl Found<SearchResult> {
    pub fn add(&mut self, more: Found<SearchResult>) {
        self.matches.extend(more.matches);
        self.matches.sort_by_key(|it| Reverse(it.score));
        self.matches.truncate(MOST_MATCHES);
        self.total += more.total;
        self.is_partial |= more.is_partial;
    }
}

/// The newest lines of each pane come first, and the panes take turns, so that a noisy one hides no other.
pub async fn output(fleet: &Fleet, needle: &Needle) -> Result<Found<OutputMatch>, Error> {
    let (mut found, mut ranked) = (Found::default(), Vec::new());
    for pane in fleet.panes() {
        let request = CaptureRequest { range: CaptureRange::Recent, lines: u32::MAX, styled: false };
        let Ok(Ok((_, capture))) = timeout(HOLDER_PATIENCE, pane.capture(request)).await else {
            found.is_partial = true;
            continue;
        };
        found.is_partial |= capture.truncated;
        let needle = needle.clone();
        let (hits, rest) = off_the_loop(move || {
            let lines = capture.text.lines().rev().enumerate();
            let mut hits = lines.filter_map(|(offset, line)| Some((offset, line, needle.column_in(line)?)));
            let first = hits
                .by_ref()
                .take(MOST_MATCHES)
                .map(|(offset, line, column)| (offset, text::excerpt(line, column)));
            (first.collect::<Vec<_>>(), hits.count())
        })
        .await?;
        let layout = fleet.layout();
        let Some(spot) = layout.spot_of(pane.id) else { continue };
        found.total += hits.len() + rest;
        ranked.extend(hits.into_iter().enumerate().map(|(rank, (line_offset, (text, col)))| {
            let (workspace, workspace_name) =
                (Position(spot.workspace), layout.workspaces[spot.workspace].name.clone());
            (rank, OutputMatch { pane: pane.id, workspace, workspace_name, line_offset, text, col })
        }));
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.truncate(MOST_MATCHES);
    }
    Ok(Found { matches: ranked.into_iter().map(|(_, hit)| hit).collect(), ..found })
}

pub async fn output_results(fleet: &Fleet, needle: &Needle) -> Result<Found<SearchResult>, Error> {
    let Found { matches, total, is_partial } = output(fleet, needle).await?;
    let result = |hit: OutputMatch| SearchResult {
        id: format!("output:{}:{}", hit.pane, hit.line_offset),
        kind: SearchKind::Output,
        label: hit.text,
        detail: format!("pane {} in {}", hit.pane, hit.workspace_name),
        score: OUTPUT_SCORE,
        target: SearchTarget {
            pane: Some(hit.pane),
            line_offset: Some(hit.line_offset),
            ..SearchTarget::default()
        },
    };
    Ok(Found { matches: matches.into_iter().map(result).collect(), total, is_partial })
}

pub fn places(fleet: &Fleet, needle: &Needle) -> Found<SearchResult> {
    let mut matches = Vec::new();
    let mut offer = |kind, id: String, names: &[&str], detail: &str, target| {
        if let Some(score) = names.iter().filter_map(|name| needle.score(name)).max() {
            matches.push(SearchResult {
                id,
                kind,
                label: names[0].to_owned(),
                detail: detail.to_owned(),
                score,
                target,
            });
        }
    };
    for workspace in &fleet.layout().workspaces {
        let target = SearchTarget { workspace_id: Some(workspace.id.clone()), ..SearchTarget::default() };
        let names = [workspace.name.as_str(), &workspace.branch().unwrap_or_default()];
        offer(SearchKind::Workspace, workspace.id.clone(), &names, &workspace.cwd, target.clone());
        for (tab, name) in workspace.tabs.iter().filter_map(|tab| Some((tab, tab.name.as_deref()?))) {
            let target = SearchTarget { tab_id: Some(tab.id.clone()), ..target.clone() };
            offer(SearchKind::Tab, tab.id.clone(), &[name], &workspace.name, target);
        }
        for pane in workspace.panes().filter_map(|id| fleet.pane(id)) {
            let (state, target) = (pane.state(), SearchTarget { pane: Some(pane.id), ..target.clone() });
            let names = [&state.summary().label, state.agent_or_command()];
            offer(SearchKind::Pane, format!("pane:{}", pane.id), &names, &workspace.name, target);
        }
    }
    Found { total: matches.len(), matches, is_partial: false }
}

pub async fn file_names(
    fleet: &Fleet,
    needle: &Needle,
    env: Environment,
) -> Result<Found<SearchResult>, Error> {
    let mut folders: Vec<_> =
        fleet.layout().workspaces.iter().map(|it| (it.id.clone(), it.cwd.clone())).collect();
    let mut seen = HashSet::new();
    folders.retain(|(_, folder)| seen.insert(folder.clone()));
    let mut found = Found::default();
    for (workspace, folder) in folders {
        let Ok(listing) = files::list(&folder, env.clone()).await else {
            found.is_partial = true;
            continue;
        };
        let needle = needle.clone();
        found.add(off_the_loop(move || best_files(&listing, &needle, &workspace, &folder)).await?);
    }
    Ok(found)
}

fn best_files(
    listing: &files::Listing,
    needle: &Needle,
    workspace: &str,
    folder: &str,
) -> Found<SearchResult> {
    let name = |path: &Path| shown(path.file_name().unwrap_or_default().as_ref());
    let score = |path: &Path| needle.score(&name(path)).max(needle.score(&shown(path)));
    let mut scored: Vec<_> = listing.paths.iter().filter_map(|path| Some((score(path)?, path))).collect();
    scored.sort_by_key(|(score, _)| Reverse(*score));
    let result = |(score, path): &(u32, &std::path::PathBuf)| SearchResult {
        id: format!("file:{workspace}:{}", shown(path)),
        kind: SearchKind::File,
        label: name(path),
        detail: shown(path),
        score: *score,
        target: SearchTarget {
            workspace_id: Some(workspace.to_owned()),
            path: Some(shown(&Path::new(folder).join(path))),
            ..SearchTarget::default()
        },
    };
    Found {
        matches: scored.iter().take(MOST_MATCHES).map(result).collect(),
        total: scored.len(),
        is_partial: listing.is_cut,
    }
}
