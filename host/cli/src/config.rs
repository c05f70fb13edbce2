//! `hive config`: the settings by the names of their fields. It needs no daemon.

use clap::Subcommand;
use hive_catalog::Registry;
use hive_config::{PatchError, Settings};
use hive_protocol::methods::ServerReloadConfig;
use serde_json::{Map, Value, json};

use crate::failure::Failure;
use crate::output::{Outcome, Output};
use crate::{host, mistyped, rescan, uhp};

#[derive(Subcommand)]
pub enum Verb {
    /// Print the settings, or one of them
    Get {
        /// Dots lead into tables, as in `profiles.work.agent`
        #[arg(value_name = "SETTING")]
        key: Option<String>,
    },
    /// Change a setting
    Set {
        /// The setting's name; dots lead into tables, as in `profiles.work.agent`
        #[arg(value_name = "SETTING")]
        key: String,
        /// Text or JSON; `null` removes the setting
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
}

pub fn run(verb: Verb, output: Output) -> Outcome {
    let paths = host::paths()?;
    let find = |settings: &Settings, key: Option<&str>| {
        let mut names = key.into_iter().flat_map(|key| key.split('.'));
        names.try_fold(Value::Object(settings.to_json()), |value, name| value.get(name).cloned())
    };
    match verb {
        Verb::Get { key } => {
            let settings = Settings::load(&paths).map_err(|error| failure(error.into()))?;
            let name = key.as_deref().unwrap_or_default();
            let missing = || format!("there is no setting {name:?}{}", hint(&settings, name));
            let value =
                find(&settings, key.as_deref()).ok_or_else(|| Failure::new("NOT_FOUND", missing()))?;
            output.data(json!({"key": key, "value": value}), || show(name, &value))
        }
        Verb::Set { key, value } => {
            let set = |value: Value| {
                let mut patch = Map::new();
                uhp::insert(&mut patch, &key, value).map_err(PatchError::Refused)?;
                Settings::patch(&paths, &patch)
            };
            // `true` is a switch to one setting and text to another.
            let settings = match serde_json::from_str(&value) {
                Ok(json @ (Value::Bool(_) | Value::Number(_))) => {
                    set(json).or_else(|error| set(value.into()).or(Err(error)))
                }
                Ok(json) => set(json),
                Err(_) => set(value.into()),
            };
            let settings = settings.map_err(failure).map_err(|mut failure| {
                let advice = |settings: Settings| match find(&settings, Some(&key)) {
                    Some(Value::Array(_)) => r#"; write a list as JSON, as in '["one", "two"]'"#.to_owned(),
                    Some(_) => "; `null` removes the setting".to_owned(),
                    None => hint(&settings, &key),
                };
                failure.message.extend(Settings::load(&paths).map(advice));
                failure
            })?;
            // It may yet be installed, or belong to one repository.
            if let Some(agent) = settings.default_agent.as_ref().filter(|_| key == "default-agent")
                && let Err(error) = Registry::load(&paths, None).find(agent)
            {
                output.remark(&error.to_string());
            }
            let value = find(&settings, Some(&key)).unwrap_or_default();
            let data = json!({"key": key, "value": value, "rescanned": rescan::reload_with(&paths, ServerReloadConfig {})});
            output.data(data, || format!("{key} = {value}"))
        }
    }
}

/// A table is shown as a line for each setting in it, under the name that `set` takes.
fn show(key: &str, value: &Value) -> String {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match value {
        Value::Object(_) => leaves(key, value)
            .iter()
            .map(|(key, value)| match value {
                Value::Null | Value::Object(_) => format!("{key} is not set"),
                _ => format!("{key} = {value}"),
            })
            .collect::<Vec<_>>()
            .join("\n"),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join("\n"),
        other => plain(other),
    }
}

pub fn names(settings: &Settings) -> Vec<String> {
    leaves("", &Value::Object(settings.to_json())).into_iter().map(|(name, _)| name).collect()
}

fn hint(settings: &Settings, key: &str) -> String {
    mistyped::hint(key, names(settings).iter().map(String::as_str))
}

fn leaves<'a>(key: &str, value: &'a Value) -> Vec<(String, &'a Value)> {
    let within = |name: &str| if key.is_empty() { name.to_owned() } else { format!("{key}.{name}") };
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            fields.iter().flat_map(|(name, it)| leaves(&within(name), it)).collect()
        }
        _ => vec![(key.to_owned(), value)],
    }
}

fn failure(error: PatchError) -> Failure {
    Failure::new(
        if matches!(error, PatchError::Refused(_)) { "BAD_REQUEST" } else { "SETTINGS_FAILED" },
        error,
    )
}
