//! `enable`, `disable`, `default` and `set`.

use clap::Args;
use hive_catalog::{Entry, Paths, Registry, Settings};
use serde_json::json;

use super::choices::{parse_pair, unique};
use super::{find, registry, rescan};
use crate::failure::Failure;
use crate::output::{Outcome, Output, table};

#[derive(Args)]
pub struct Switch {
    id: String,
}

#[derive(Args)]
pub struct DefaultAgent {
    id: Option<String>,
    /// Go back to the first agent on PATH
    #[arg(long, conflicts_with = "id")]
    unset: bool,
}

#[derive(Args)]
pub struct Set {
    id: String,
    /// An empty value removes the choice
    #[arg(value_name = "OPTION=VALUE", required = true, value_parser = parse_pair)]
    choices: Vec<(String, String)>,
}

/// Returns whether a running daemon has taken the change.
pub fn update(paths: &Paths, change: impl FnOnce(&mut Settings)) -> Result<bool, Failure> {
    Settings::update(paths, change).map_err(|error| Failure::new("SETTINGS_FAILED", error))?;
    Ok(rescan(paths))
}

pub fn check_choices<'a>(
    entry: &Entry,
    choices: impl IntoIterator<Item = (&'a String, &'a String)>,
) -> Result<(), Failure> {
    let checked = choices.into_iter().try_for_each(|(id, value)| entry.agent.check_choice(id, value));
    checked.map_err(|error| Failure::new("BAD_REQUEST", error))
}

/// Settings that were written by hand may name an agent by an alias.
fn names(registry: &Registry, name: &str, id: &str) -> bool {
    registry.get(name).is_some_and(|entry| entry.id() == id)
}

impl Switch {
    pub fn run(self, paths: &Paths, disabled: bool, output: Output) -> Outcome {
        let registry = registry(paths);
        let entry = find(&registry, &self.id)?;
        let id = entry.id();
        let rescanned = update(paths, |settings| match disabled {
            true => settings.set_disabled(id, true),
            false => settings.disabled.retain(|name| !names(&registry, name, id)),
        })?;
        if !disabled && !entry.agent.enabled {
            output.remark(&format!("{id} is only recognised until a manifest for it says `enabled: true`"));
        }
        output.data(json!({"id": id, "disabled": disabled, "rescanned": rescanned}), || {
            format!("{id} is {}", if disabled { "off" } else { "on" })
        })
    }
}

impl DefaultAgent {
    pub fn run(self, paths: &Paths, output: Output) -> Outcome {
        let registry = registry(paths);
        let mut stored = registry.settings().default_agent.clone();
        if self.unset || self.id.is_some() {
            let entry = self.id.map(|id| find(&registry, &id).map(Entry::id)).transpose()?;
            entry
                .map(|id| registry.spawnable(id))
                .transpose()
                .map_err(|error| Failure::new("BAD_REQUEST", error))?;
            stored = entry.map(str::to_owned);
            update(paths, |settings| settings.default_agent.clone_from(&stored))?;
        }
        let path = std::env::var_os("PATH").unwrap_or_default();
        let id = stored.as_deref().or_else(|| registry.first_found(&path).map(Entry::id));
        output.data(json!({"id": id, "stored": stored.is_some()}), || match id {
            Some(id) if stored.is_some() => format!("the default agent is {id}"),
            Some(id) => format!("no default is set; {id} is the first agent on PATH"),
            None => "no default is set, and no agent is on PATH".to_owned(),
        })
    }
}

impl Set {
    pub fn run(self, paths: &Paths, output: Output) -> Outcome {
        let registry = registry(paths);
        let entry = find(&registry, &self.id)?;
        let (id, changes) = (entry.id(), unique(self.choices)?);
        // A stored choice can be removed even after the agent has lost its option.
        let is_stored =
            |option: &str| registry.stored_choices(entry).is_some_and(|it| it.contains_key(option));
        check_choices(
            entry,
            changes.iter().filter(|(option, value)| !(value.is_empty() && is_stored(option))),
        )?;
        let mut stored = hive_catalog::Choices::new();
        let rescanned = update(paths, |settings| {
            let alias = settings.options.keys().find(|name| names(&registry, name, id));
            let key = alias.filter(|_| !settings.options.contains_key(id)).map_or(id, |it| it).to_owned();
            stored = settings.options.remove(&key).unwrap_or_default();
            stored.extend(changes);
            stored.retain(|_, value| !value.is_empty());
            if !stored.is_empty() {
                settings.options.insert(key, stored.clone());
            }
        })?;
        output.data(json!({"id": id, "options": stored, "rescanned": rescanned}), || {
            match stored.is_empty() {
                true => format!("{id} has no stored choice"),
                false => table(stored.iter().map(|(option, value)| [option.clone(), value.clone()])),
            }
        })
    }
}
