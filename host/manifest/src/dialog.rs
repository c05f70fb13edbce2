//! The `dialog` block: the keys that answer an agent's dialogs.

use crate::keys;
use crate::tree::Item;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DialogKeys {
    pub deny: Vec<String>,
    /// A choice's number picks it at once.
    pub digits: bool,
    /// Moves along choices that show no pointer.
    pub next: String,
    /// How the labels start of choices that take the user's own words.
    pub words: Vec<String>,
    pub before_words: Vec<String>,
    /// Tools for which a supervisor's `allow` also stands for later requests.
    pub lasting: Vec<String>,
}

impl Default for DialogKeys {
    fn default() -> DialogKeys {
        DialogKeys {
            deny: vec!["escape".to_owned()],
            digits: false,
            next: "down".to_owned(),
            words: Vec::new(),
            before_words: Vec::new(),
            lasting: Vec::new(),
        }
    }
}

impl DialogKeys {
    pub(crate) fn parse(item: Item<'_>) -> Option<DialogKeys> {
        let fields = item.fields(&keys::DIALOG_KEYS)?;
        let label = |item: Item<'_>| Some(item.label()?.to_string());
        let labels = |name| fields.read(name, |item| item.filled_list(32, label));
        let usual = DialogKeys::default();
        Some(DialogKeys {
            deny: labels("deny").unwrap_or(usual.deny),
            digits: fields.read("digits", Item::boolean).unwrap_or_default(),
            next: fields.read("next", label).unwrap_or(usual.next),
            words: labels("words").unwrap_or_default(),
            before_words: labels("beforeWords").unwrap_or_default(),
            lasting: labels("lasting").unwrap_or_default(),
        })
    }

    pub fn takes_words(&self, label: &str) -> bool {
        self.words.iter().any(|start| label.starts_with(start))
    }
}
