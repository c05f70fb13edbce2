//! `enable`, `disable`, `default`, `set` and `open-in`.

use clap::Args;
use hive_catalog::Entry;
use hive_config::{OpenIn, Paths, Settings};
use serde_json::json;

use super::choices::{parse_pair, unique};
use super::lookup::{find, registry};
use crate::failure::Failure;
use crate::output::{Outcome, Output, table};
use crate::rescan::rescan;

#[derive(Args)]
pub struct Switch {
    /// An agent's id, as `hive agents list` shows it
    #[arg(value_name = "AGENT")]
    id: String,
}

#[derive(Args)]
pub struct DefaultAgent {
    /// The agent that becomes the default; without it, the default is shown
    #[arg(value_name = "AGENT")]
    id: Option<String>,
    /// Go back to the first agent on PATH
    #[arg(long, conflicts_with = "id")]
    unset: bool,
}

#[derive(Args)]
pub struct Set {
    /// An agent's id, as `hive agents list` shows it
    #[arg(value_name = "AGENT")]
    id: String,
    /// An empty value removes the choice
    #[arg(value_name = "OPTION=VALUE", required = true, value_parser = parse_pair)]
    choices: Vec<(String, String)>,
}

#[derive(Args)]
pub struct View {
    /// An agent's id, as `hive agents list` shows it
    #[arg(value_name = "AGENT")]
    id: String,
    /// Where its panes are to open; without it, the choice is shown
    #[arg(value_parser = ["terminal", "chat"])]
    view: Option<String>,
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

impl Switch {
    pub fn run(self, paths: &Paths, disabled: bool, output: Output) -> Outcome {
        let registry = registry(paths);
        let entry = find(&registry, &self.id)?;
        let id = entry.id();
        let rescanned = update(paths, |settings| registry.switch(settings, id, !disabled))?;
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
        registry.check_changes(entry, &changes).map_err(|error| Failure::new("BAD_REQUEST", error))?;
        let mut stored = hive_catalog::Choices::new();
        let rescanned = update(paths, |settings| stored = registry.store_choices(settings, id, changes))?;
        output.data(json!({"id": id, "options": stored, "rescanned": rescanned}), || {
            match stored.is_empty() {
                true => format!("{id} has no stored choice"),
                false => table(stored.iter().map(|(option, value)| [option.clone(), value.clone()])),
            }
        })
    }
}

impl View {
    pub fn run(self, paths: &Paths, output: Output) -> Outcome {
        let registry = registry(paths);
        let entry = find(&registry, &self.id)?;
        let mut view = registry.open_in(entry);
        if let Some(wanted) = self.view {
            view = if wanted == "chat" { OpenIn::Chat } else { OpenIn::Terminal };
            entry.check_view(view).map_err(|error| Failure::new("BAD_REQUEST", error))?;
            update(paths, |settings| registry.set_open_in(settings, entry.id(), view))?;
        }
        output.data(json!({"id": entry.id(), "open_in": view}), || {
            format!("{} opens in the {}", entry.id(), if view == OpenIn::Chat { "chat" } else { "terminal" })
        })
    }
}
