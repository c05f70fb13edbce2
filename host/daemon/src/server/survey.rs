//! Reads a whole state file without a daemon, to tell which of its records this hive understands.

use std::path::Path;

use hive_protocol::methods::{PathLease, Task};
use serde_json::Value;

use super::recovery;
pub use crate::base::store::StoreError;
use crate::base::{Record, Store};
use crate::features::modules::{self, ui};
use crate::features::{automations, conversation, handoff, landing, quota, review, tasks, together, turns};
use crate::fleet::{self, launch, layout, worktrees};
use crate::pane::{self, approvals, prompts};

pub struct Surveyed {
    pub kind: String,
    pub stored: Value,
    /// What this hive would write after reading it. None if it cannot read it.
    pub understood: Option<Value>,
}

type Kind = (&'static str, fn(&str) -> Option<Value>);

/// Every kind of record. A test finds one that is missing here or in `fixtures/formats`.
const KINDS: &[Kind] = &[
    kind::<approvals::Terms>(),
    kind::<approvals::log::Entry>(),
    kind::<automations::Plan>(),
    kind::<automations::Run>(),
    kind::<conversation::Draft>(),
    kind::<handoff::Fallback>(),
    kind::<handoff::Intent>(),
    kind::<pane::HolderProcess>(),
    kind::<launch::Starting>(),
    kind::<layout::Layout>(),
    kind::<modules::ModulePane>(),
    kind::<pane::Halt>(),
    kind::<pane::Memory>(),
    kind::<pane::Noticed>(),
    kind::<pane::PaneRecord>(),
    kind::<pane::Reported>(),
    kind::<pane::Revival>(),
    kind::<pane::Waking>(),
    kind::<PathLease>(),
    kind::<prompts::Prompt>(),
    kind::<quota::Account>(),
    kind::<recovery::Stopped>(),
    kind::<review::notes::Note>(),
    kind::<fleet::worker::shift::Shift>(),
    kind::<Task>(),
    kind::<tasks::environment::OfTask>(),
    kind::<together::context::Map>(),
    kind::<together::output::End>(),
    kind::<together::relay::Relay>(),
    kind::<ui::Arrangement>(),
    kind::<fleet::landing::Candidate>(),
    kind::<landing::Request>(),
    kind::<pane::Asides>(),
    kind::<pane::turns::Turn>(),
    kind::<pane::turns::Underway>(),
    kind::<tasks::Errand>(),
    kind::<tasks::Run>(),
    kind::<turns::undo::Undos>(),
    kind::<worktrees::confinement::Entrusted>(),
    kind::<worktrees::ports::Ports>(),
];

const fn kind<R: Record>() -> Kind {
    (R::KIND, |json| serde_json::to_value(serde_json::from_str::<R>(json).ok()?).ok())
}

/// Opening a state file can write to it, so this is for a copy.
pub fn records(file: &Path) -> Result<Vec<Surveyed>, StoreError> {
    let survey = |(kind, json): (String, String)| {
        let understood = KINDS.iter().find(|(known, _)| *known == kind).and_then(|(_, read)| read(&json));
        Surveyed { kind, stored: serde_json::from_str(&json).unwrap_or_default(), understood }
    };
    Ok(Store::open_checked(file, "NORMAL")?.kinds_and_texts()?.into_iter().map(survey).collect())
}
