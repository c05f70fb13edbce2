//! What an agent is to hear with its next prompt.

use std::collections::BTreeMap;

use hive_protocol::PaneId;
use serde::{Deserialize, Serialize};

use super::{Briefing, Pane};
use crate::base::record;

#[derive(Serialize, Deserialize)]
pub struct Asides {
    pane: PaneId,
    /// Each is one line.
    texts: BTreeMap<u32, String>,
}

record!(Asides, "asides", |it| it.pane);

impl Pane {
    fn asides(&self) -> Asides {
        self.context
            .store
            .get(&self.id.to_string())
            .unwrap_or(Asides { pane: self.id, texts: BTreeMap::new() })
    }

    /// Gives a key for [`Pane::take_aside_back`].
    pub fn add_aside(&self, text: &str) -> Result<u32, hive_protocol::Error> {
        let (mut asides, key) = (self.asides(), self.context.store.next("aside", 0)?);
        asides.texts.insert(key, format!("[hive] {text}"));
        self.context.store.put(&asides)?;
        Ok(key)
    }

    /// False if the agent has heard it.
    pub fn take_aside_back(&self, key: u32) -> bool {
        let mut asides = self.asides();
        asides.texts.remove(&key).inspect(|_| self.context.store.note(&asides)).is_some()
    }

    pub(super) fn untold_asides(&self) -> Option<Briefing> {
        let (asides, store) = (self.asides(), self.context.store.clone());
        let text = asides.texts.values().cloned().reduce(|all, next| format!("{all} {next}"))?;
        Some(Briefing { text, told: Box::new(move || store.forget(&asides)) })
    }

    pub(super) fn forget_asides(&self) {
        self.context.store.forget(&self.asides());
    }
}

impl Briefing {
    pub(super) fn and(self, other: Briefing) -> Briefing {
        let told = Box::new(move || [self.told, other.told].into_iter().for_each(|told| told()));
        Briefing { text: format!("{}\n{}", self.text, other.text), told }
    }
}
