//! What the user has chosen for one agent. Settings that were written by hand may name it by an alias.

use hive_manifest::{Capability, ChoiceError, Choices};

use crate::{Entry, OpenIn, Registry, Settings};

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

    /// Checks what [`Settings::store_choices`] is to be given.
    pub fn check_changes(&self, entry: &Entry, changes: &Choices) -> Result<(), ChoiceError> {
        // A stored choice can be removed even after the agent has lost its option.
        let is_stored = |option: &str| self.stored_choices(entry).is_some_and(|it| it.contains_key(option));
        changes
            .iter()
            .filter(|(option, value)| !(value.is_empty() && is_stored(option)))
            .try_for_each(|(option, value)| entry.agent.check_choice(option, value))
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

impl Settings {
    pub fn switch(&mut self, registry: &Registry, id: &str, is_on: bool) {
        if is_on {
            self.disabled.retain(|name| !registry.names(name, id));
        } else {
            self.set_disabled(id, true);
        }
    }

    /// An empty value removes a choice. Gives the choices that are stored afterwards.
    pub fn store_choices(&mut self, registry: &Registry, id: &str, changes: Choices) -> Choices {
        let alias = self.options.keys().find(|name| registry.names(name, id));
        let key = alias.filter(|_| !self.options.contains_key(id)).map_or(id, |it| it).to_owned();
        let mut stored = self.options.remove(&key).unwrap_or_default();
        stored.extend(changes);
        stored.retain(|_, value| !value.is_empty());
        if !stored.is_empty() {
            self.options.insert(key, stored.clone());
        }
        stored
    }

    pub fn set_open_in(&mut self, registry: &Registry, id: &str, view: OpenIn) {
        self.open_in.retain(|name, _| !registry.names(name, id));
        if view != OpenIn::default() {
            self.open_in.insert(id.to_owned(), view);
        }
    }
}
