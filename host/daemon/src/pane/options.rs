//! Launch options that were changed inside the session, which the flags that started it would undo.

use std::collections::BTreeMap;

use hive_catalog::manifest::{LaunchOption, is_slash_command};
use hive_core::rules::Input;
use hive_term::InputModes;
use hive_term::keys::Key;
use serde::{Deserialize, Serialize};

use super::Resident;

/// Of one process, by the ids of the options.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OptionHistory {
    /// Before anything was done to change it.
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
    /// It showed the first value again, while the session may have stored another.
    Undone(String),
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
        let (shown, OptionHistory { touched, last_shown, .. }) =
            (self.detector.shown_options(), &mut self.options);
        let is_missing = |id: &String| touched.contains_key(id) && !shown.contains_key(id);
        // With nothing over the input box, it has a value that no rule knows.
        if last_shown.keys().any(is_missing)
            && matches!(self.detector.input(), Input::Ready | Input::Draft(_))
        {
            last_shown.retain(|id, _| !is_missing(id));
        }
        for (id, value) in shown {
            if !self.options.touched.contains_key(&id) {
                self.options.first_shown.entry(id.clone()).or_insert_with(|| value.clone());
            }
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
        let agent = &self.entry.agent;
        // Over ACP, only hive's own command for the model and those that the agent has named do anything.
        let works = |option: &LaunchOption, way: &str| {
            let is_offered =
                || agent.chat.commands.iter().any(|(name, _)| way.strip_prefix('/') == Some(name));
            self.bridge.is_none() || option.is_neutral() || is_offered()
        };
        let touched = agent
            .changeable_options()
            .filter(|option| option.changed_by.iter().any(|way| was_used(way) && works(option, way)));
        // What the manifest says of a key counts for more than what is usual.
        let (declared, usual): (Vec<_>, Vec<_>) = touched.partition(|it| agent.option(&it.id).is_ok());
        let touched = if declared.is_empty() { usual } else { declared };
        self.options.touched.extend(touched.iter().map(|option| (option.id.clone(), turns)));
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
                Some(value) if self.options.first_shown.get(id) != Some(value) => {
                    OptionChange::Shown(value.clone())
                }
                Some(value) if touched.is_some() => OptionChange::Undone(value.clone()),
                _ if *touched? < self.verdict().turns_started && can_be_stored => OptionChange::Stored,
                _ => OptionChange::Unknown,
            };
            Some((id.clone(), change))
        };
        self.entry.agent.changeable_options().filter_map(change).collect()
    }
}
