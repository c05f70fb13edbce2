//! How the latest requests ended. It outlasts their panes.

use hive_protocol::methods::{ApprovalOutcome, ApprovalRecord, ApprovalRequest};
use serde::{Deserialize, Serialize};

use super::cut;
use crate::base::record;
use crate::base::{Record, Store, StoreError, now};

/// Limit on approvals: entries of the log. The oldest go.
pub const KEPT: u32 = 1000;
pub(super) const LONGEST_TEXT: usize = 300;

#[derive(Serialize, Deserialize)]
pub struct Entry {
    number: u32,
    #[serde(flatten)]
    record: ApprovalRecord,
}

// The newest takes the place of the oldest.
record!(Entry, "decision", |it| it.number % KEPT);

pub(super) fn record(request: &ApprovalRequest, outcome: ApprovalOutcome) -> ApprovalRecord {
    ApprovalRecord {
        id: request.id.clone(),
        pane: request.pane,
        tool: request.tool.clone(),
        text: cut(&request.text, LONGEST_TEXT),
        outcome,
        detail: None,
        remembered: false,
        by: None,
        via: None,
        at_ms: now().0,
    }
}

pub(super) fn add(store: &Store, record: &ApprovalRecord) {
    match store.next(Entry::KIND, 0) {
        Ok(number) => store.note(&Entry { number, record: record.clone() }),
        Err(error) => tracing::error!("logging the end of request {}: {error}", record.id),
    }
}

/// Oldest first.
pub fn all(store: &Store) -> Result<Vec<ApprovalRecord>, StoreError> {
    let mut entries: Vec<Entry> = store.all()?;
    entries.sort_by_key(|entry| entry.number);
    Ok(entries.into_iter().map(|entry| entry.record).collect())
}
