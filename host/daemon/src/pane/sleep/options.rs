//! Launch options that were changed inside the session, which the flags that started it would undo.

use std::collections::BTreeMap;

use hive_catalog::manifest::{LaunchOption, is_slash_command};
use hive_core::Outcome;
use hive_protocol::Error;
use hive_term::InputModes;
use hive_term::keys::Key;
use serde::{Deserialize, Serialize};

use super::hindrance::refusal;
use crate::pane::Resident;

/// Of one process, by the ids of the options.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OptionHistory {
    first_shown: BTreeMap<String, String>,
    /// How many turns had started when a key or a command that changes it was last used.
    touched: BTreeMap<String, u64>,
    /// The last value of each that the screen has shown with more than one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(in crate::pane) switched: BTreeMap<String, String>,
}

/// An option's id, and the value that it has now. With none, the session knows it.
pub type ChangedOptions = Vec<(String, Option<String>)>;

impl OptionHistory {
    pub fn is_empty(&self) -> bool {
        *self == OptionHistory::default()
    }
}

impl Resident {
    pub(in crate::pane) fn note_shown_options(&mut self) {
        let OptionHistory { first_shown, switched, .. } = &mut self.options;
        for (id, value) in self.detector.shown_options() {
            if *first_shown.entry(id.clone()).or_insert_with(|| value.clone()) != value
                || switched.contains_key(&id)
            {
                switched.insert(id, value);
            }
        }
    }

    pub(in crate::pane) fn note_option_keys(&mut self, bytes: &[u8], modes: &InputModes) {
        // An attached terminal may not know the protocol that the agent asked for.
        self.note_touched(|name| {
            let forms = Key::parse(name)
                .into_iter()
                .flat_map(|key| [key.encode(modes), key.encode(&InputModes::default())]);
            forms.into_iter().any(|form| bytes.windows(form.len()).any(|it| it == form))
        });
    }

    /// Enter completes the start of a command, too.
    pub(in crate::pane) fn note_option_command(&mut self, text: &str) {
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

    /// Fails if it would not wake with one of them.
    pub(super) fn changed_options(&self) -> Result<ChangedOptions, Error> {
        let (mut shown, OptionHistory { first_shown, touched, .. }) =
            (self.detector.shown_options(), &self.options);
        let change = |option: &LaunchOption| {
            let (id, is_touched) = (&option.id, touched.contains_key(&option.id));
            // A turn that failed or was cut short may have stored nothing.
            let has_had_turn = touched.get(id).is_some_and(|turns| *turns < self.verdict().turns_started)
                && self.verdict().outcome == Some(Outcome::Finished);
            match shown.remove(id) {
                Some(value) if is_touched || first_shown.get(id) != Some(&value) => {
                    Some(Ok((id.clone(), Some(value))))
                }
                _ if !is_touched => None,
                _ if option.is_remembered && has_had_turn && self.bridge.is_none() => {
                    Some(Ok((id.clone(), None)))
                }
                _ => Some(Err(refusal(format!(
                    "its {id} may have been changed in the session, and would be lost"
                )))),
            }
        };
        self.entry.agent.changeable_options().filter_map(change).collect()
    }
}
