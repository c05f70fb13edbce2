//! What is stored of a turn.

use std::collections::BTreeSet;

use hive_core::{Millis, Outcome};
use hive_protocol::PaneId;
use serde::{Deserialize, Serialize};

use crate::base::{Store, record};
use crate::git::snapshot::Snapshot;

/// What made hive expect a turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Occasion {
    /// The prompt with this key.
    Sent(String),
    /// A person's key, which may as well have chosen from a menu.
    Enter,
    /// A prompt on the agent's command line.
    Launch,
    /// The same, but the turn lasts until the agent exits.
    OneShot,
    /// Nothing: it had begun already.
    Unseen,
}

/// A turn that has only its first checkpoint.
#[derive(Clone, Serialize, Deserialize)]
pub struct Underway {
    pub(super) pane: PaneId,
    /// The top of its worktree.
    pub(super) root: String,
    pub(super) occasion: Occasion,
    pub(super) prompt: Option<String>,
    pub(super) began: Millis,
    /// How many turns the agent had started by then, and which one this was seen to be.
    pub(super) turns_before: u64,
    pub(super) number: Option<u64>,
    /// Or why there is none.
    pub(super) before: Result<Snapshot, String>,
    pub(super) kept_as: Option<String>,
    /// They would pass for the turn's own, if it changed what is ignored.
    pub(super) ignored: Vec<String>,
    /// The files that changed while another agent worked there too.
    pub(super) shared: BTreeSet<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Turn {
    pub(super) pane: PaneId,
    /// From 1.
    pub number: u32,
    /// As the agent's process counts.
    pub(super) number_in_agent: Option<u64>,
    pub root: String,
    pub prompt: Option<String>,
    pub outcome: Option<Outcome>,
    pub began: Millis,
    pub ended: Option<Millis>,
    /// Or why it has no checkpoints.
    pub span: Result<Span, String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Span {
    pub before: Snapshot,
    pub after: Snapshot,
    pub files: BTreeSet<String>,
    /// Somebody else may have changed these.
    pub unclear: BTreeSet<String>,
    /// One of the checkpoints lacks these.
    pub skipped: BTreeSet<String>,
    /// The base before and after, if the turn merged it in. That change is other people's.
    pub arrivals: Option<[Snapshot; 2]>,
}

record!(Underway, "turn underway", |it| it.pane, observed);
record!(Turn, "turn", |it| format!("{}/{:010}", it.pane, it.number), observed);

impl Occasion {
    pub(super) fn has_prompt(&self) -> bool {
        !matches!(self, Occasion::Enter | Occasion::Unseen)
    }
}

impl Turn {
    pub(super) fn all(store: &Store, pane: PaneId) -> Vec<Turn> {
        Turn::keys(store, pane).iter().filter_map(|key| store.get(key)).collect()
    }

    pub(super) fn first(store: &Store, pane: PaneId) -> Option<Turn> {
        store.get(Turn::keys(store, pane).first()?)
    }

    pub(super) fn last(store: &Store, pane: PaneId) -> Option<Turn> {
        store.get(Turn::keys(store, pane).last()?)
    }

    fn keys(store: &Store, pane: PaneId) -> Vec<String> {
        store.keys::<Turn>(&format!("{pane}/")).unwrap_or_default()
    }

    /// None if anything changed between the two, or the later one merged its base in.
    pub(super) fn joined_with(self, later: &Turn) -> Option<Turn> {
        let (first, second) = (self.span.as_ref().ok()?, later.span.as_ref().ok()?);
        let span = (first.after == second.before && second.arrivals.is_none()).then(|| Span {
            before: first.before.clone(),
            after: second.after.clone(),
            files: &first.files | &second.files,
            unclear: &first.unclear | &second.unclear,
            skipped: &first.skipped | &second.skipped,
            arrivals: first.arrivals.clone(),
        })?;
        Some(Turn {
            number: self.number,
            prompt: self.prompt,
            began: self.began,
            span: Ok(span),
            ..later.clone()
        })
    }
}
