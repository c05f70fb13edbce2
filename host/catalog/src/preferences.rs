//! What the user has chosen for one agent. Settings that were written by hand may name it by an alias.

use hive_config::{OpenIn, Settings};
use hive_manifest::{Capability, ChoiceError, Choices};

use crate::{Entry, Registry};

impl Registry {
    /// Whether `name` is the id or an alias of the agent `id`.
    pub fn names(&self, name: &str, id: &str) -> bool {
        self.get(name).is_some_and(|entry| entry.id() == id)
    }

    pub fn open_in(&self, entry: &Entry) -> OpenIn {
        let stored = self.settings().open_in.iter().find(|(name, _)| self.names(name, entry.id()));
        let view = stored.map(|(_, view)| *view).unwrap_or_default();
        entry.check_view(view).map_or(OpenIn::Terminal, |()| view)
    }

    /// Checks what [`Registry::store_choices`] is to be given.
    pub fn check_changes(&self, entry: &Entry, changes: &Choices) -> Result<(), ChoiceError> {
        // A stored choice can be removed even after the agent has lost its option.
        let is_stored = |option: &str| self.stored_choices(entry).is_some_and(|it| it.contains_key(option));
        changes
            .iter()
            .filter(|(option, value)| !(value.is_empty() && is_stored(option)))
            .try_for_each(|(option, value)| entry.agent.check_choice(option, value))
    }

    pub fn switch(&self, settings: &mut Settings, id: &str, is_on: bool) {
        if is_on {
            settings.disabled.retain(|name| !self.names(name, id));
        } else {
            settings.set_disabled(id, true);
        }
    }

    /// An empty value removes a choice. Gives the choices that are stored afterwards.
    pub fn store_choices(&self, settings: &mut Settings, id: &str, changes: Choices) -> Choices {
        let alias = settings.options.keys().find(|name| self.names(name, id));
        let key = alias.filter(|_| !settings.options.contains_key(id)).map_or(id, |it| it).to_owned();
        let mut stored = settings.options.remove(&key).unwrap_or_default();
        stored.extend(changes);
        stored.retain(|_, value| !value.is_empty());
        if !stored.is_empty() {
            settings.options.insert(key, stored.clone());
        }
        stored
    }

    pub fn set_open_in(&self, settings: &mut Settings, id: &str, view: OpenIn) {
        settings.open_in.retain(|name, _| !self.names(name, id));
        if view != OpenIn::default() {
            settings.open_in.insert(id.to_owned(), view);
        }
    }
}

impl Entry {
    /// The chat view needs a conversation, which only a provider or an ACP command gives.
    pub fn check_view(&self, view: OpenIn) -> Result<(), String> {
        let agent = &self.agent;
        let has_journal =
            agent.provider.as_ref().is_some_and(|it| it.capabilities.contains(&Capability::Journal));
        match view == OpenIn::Terminal || has_journal || agent.speaks_acp() {
            true => Ok(()),
            false => Err(format!("{} has no chat view, since nothing reads its conversation", agent.id)),
        }
    }
}
