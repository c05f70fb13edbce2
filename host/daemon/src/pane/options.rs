//! Launch options that were changed inside the session, which the flags that started it would undo.

use std::collections::BTreeMap;

use hive_catalog::manifest::{LaunchOption, is_slash_command};
use hive_term::InputModes;
use hive_term::keys::Key;
use serde::{Deserialize, Serialize};

use super::Resident;

/// Of one process, by the ids of the options.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OptionHistory {
    first_shown: BTreeMap<String, String>,
    /// How many turns had started when a key or a command that changes it was last used.
    touched: BTreeMap<String, u64>,
    last_shown: BTreeMap<String, String>,
}

/// By the ids of the options.
pub type ChangedOptions = BTreeMap<String, OptionChange>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OptionChange {
    /// The screen showed this value.
    Shown(String),
    /// Only the agent's session knows the value.
    Stored,
    Unknown,
}

impl OptionHistory {
    pub fn is_empty(&self) -> bool {
        *self == OptionHistory::default()
    }
}

impl Resident {
    pub(super) fn note_shown_options(&mut self) {
        for (id, value) in self.detector.shown_options() {
            self.options.first_shown.entry(id.clone()).or_insert_with(|| value.clone());
            self.options.last_shown.insert(id, value);
        }
    }

    pub(super) fn note_option_keys(&mut self, bytes: &[u8], modes: &InputModes) {
        // An attached terminal may not know the protocol that the agent asked for.
        self.note_touched(|name| {
            let forms = Key::parse(name)
                .into_iter()
                .flat_map(|key| [key.encode(modes), key.encode(&InputModes::default())]);
            forms.into_iter().any(|form| bytes.windows(form.len()).any(|it| it == form))
        });
    }

    /// Enter completes the start of a command, too.
    pub(super) fn note_option_command(&mut self, text: &str) {
        if let Some(word) = text.split_whitespace().next().filter(|word| is_slash_command(word)) {
            self.note_touched(|command| command.starts_with(&word.to_lowercase()));
        }
    }

    fn note_touched(&mut self, was_used: impl Fn(&str) -> bool) {
        let turns = self.verdict().turns_started;
        let touched =
            self.entry.agent.changeable_options().filter(|it| it.changed_by.iter().any(|way| was_used(way)));
        self.options.touched.extend(touched.map(|option| (option.id.clone(), turns)));
    }

    /// A dialog can hide what the screen showed before it.
    pub(super) fn changed_options(&self) -> ChangedOptions {
        self.changes_given(&self.options.last_shown)
    }

    pub(super) fn changes_given(&self, shown: &BTreeMap<String, String>) -> ChangedOptions {
        let change = |LaunchOption { id, is_remembered, .. }: &LaunchOption| {
            let touched = self.options.touched.get(id);
            let can_be_stored = *is_remembered && self.bridge.is_none();
            let change = match shown.get(id) {
                Some(value) if touched.is_some() || self.options.first_shown.get(id) != Some(value) => {
                    OptionChange::Shown(value.clone())
                }
                _ if *touched? < self.verdict().turns_started && can_be_stored => OptionChange::Stored,
                _ => OptionChange::Unknown,
            };
            Some((id.clone(), change))
        };
        self.entry.agent.changeable_options().filter_map(change).collect()
    }
}
