use clap::Args;
use hive_agents::probe::Probe;
use hive_catalog::manifest::{LaunchOption, PromptDelivery, Resume, Supervise, Template};
use hive_catalog::powers::{powers, templates};
use hive_catalog::{Agent, Component, Entry, Registry};
use hive_config::Paths;
use serde::Serialize;
use serde_json::{Value, json};

use super::list::{Row, failure_of};
use super::lookup;
use super::validate;
use crate::output::{Outcome, Output, table};

#[derive(Args)]
pub struct Arguments {
    /// An agent's id, as `hive agents list` shows it
    #[arg(value_name = "AGENT")]
    id: String,
}

#[derive(Serialize)]
struct ShownOption<'a> {
    id: &'a str,
    label: &'a str,
    flag: Option<&'a str>,
    /// Empty for free text.
    values: Vec<String>,
    default: Option<&'a str>,
    unattended: Option<&'a str>,
    stored: Option<&'a String>,
}

impl Arguments {
    pub fn run(self, paths: &Paths, output: Output) -> Outcome {
        let registry = lookup::registry(paths);
        let entry = &lookup::find_or_bundled(&registry, &self.id)?;
        let mut probe = Probe::start(entry, &std::env::var_os("PATH").unwrap_or_default(), &paths.cache);
        let stored = registry.stored_choices(entry);
        let mut options = Vec::new();
        for option in &entry.agent.options {
            let found = probe.as_mut().map(|probe| probe.values(option)).unwrap_or_default();
            options.push(ShownOption::new(option, found, stored.and_then(|stored| stored.get(&option.id))));
        }
        let mut data = facts(entry, &registry);
        data["installed"] = json!(registry.get(entry.id()).is_some());
        if data["installed"] == false {
            data["spawnable"] = json!(false);
            output.remark(&format!("{0} is not installed; `hive agents install {0}` adds it", entry.id()));
        }
        data["options"] = json!(options);
        data["version"] = json!(probe.as_ref().ok().map(|probe| &probe.version));
        data["probeError"] =
            json!(probe.as_ref().map_or_else(Some, |it| it.faults.first()).map(ToString::to_string));
        output.data(data.clone(), || {
            if entry.agent.caps.resume == Resume::Pane {
                data["caps"]["resume"] = json!("pane");
            }
            let mut rows = plain_rows(&data);
            rows.extend(powers(&entry.agent, entry.component.as_ref()));
            rows.extend(options.iter().map(ShownOption::cells));
            table(rows)
        })
    }
}

fn facts(entry: &Entry, registry: &Registry) -> Value {
    let (agent, settings) = (&entry.agent, registry.settings());
    let is_it = |name: &str| registry.get(name).is_some_and(|found| found.id() == entry.id());
    let mut row = Row::loaded(entry, registry);
    row.error = failure_of(entry, registry).map(|failure| failure.error.to_string());
    let command = |(name, template): (&str, &Template)| (name.to_owned(), json!(template.args));
    let more = json!({
        "bin": agent.bin,
        "aliases": agent.aliases,
        "note": agent.note,
        "verified": agent.verified.as_ref().map(ToString::to_string),
        "acpUntried": agent.commands.acp_untried,
        "default": settings.default_agent.as_deref().is_some_and(is_it),
        "install": agent.install.as_ref().map(|hint| json!({"url": hint.url, "command": hint.command})),
        "caps": caps(agent),
        "args": agent.spawn.args,
        "env": agent.env.iter().cloned().collect::<Value>(),
        "commands": templates(agent).map(command).collect::<Value>(),
        "identity": {
            "distinct": agent.identity.distinct,
            "ambiguous": agent.identity.ambiguous,
            "versioned": agent.identity.versioned,
            "packages": agent.identity.packages,
        },
        "rules": entry.rules.sets.iter().map(|set| set.rules.len()).sum::<usize>(),
        "detectionFiles": registry.detection_files(entry).iter().map(|it| it.display().to_string()).collect::<Value>(),
        "provider": agent.provider.as_ref().map(|provider| json!({
            "digest": entry.component.as_ref().map(Component::digest),
            "capabilities": provider.capabilities,
            "grants": provider.grants,
        })),
        "profiles": settings.profiles.iter().filter(|(_, it)| is_it(&it.agent)).map(|(name, _)| name.as_str()).collect::<Value>(),
        "warnings": validate::lines(&entry.warnings),
    });
    let fields = |value: Value| value.as_object().cloned().unwrap_or_default();
    fields(json!(row)).into_iter().chain(fields(more)).collect()
}

fn caps(agent: &Agent) -> Value {
    let caps = agent.caps;
    json!({
        "promptDelivery": if caps.prompt_delivery == PromptDelivery::Argv { "argv" } else { "typed" },
        "turnSignal": caps.turn_signal,
        "resume": match caps.resume { Resume::None => "none", Resume::Folder => "cwd", Resume::Pane => "tile" },
        "supervise": match caps.supervise { Supervise::None => "none", Supervise::Human => "human", Supervise::Broker => "broker" },
        "blockedDetection": caps.blocked_detection,
    })
}

/// The fields that say something, less those that have rows of their own.
fn plain_rows(data: &Value) -> Vec<[String; 2]> {
    const APART: [&str; 7] = ["installed", "bin", "args", "env", "commands", "provider", "options"];
    let fields = data.as_object().into_iter().flatten().filter(|(key, _)| !APART.contains(&key.as_str()));
    fields
        .filter(|(_, value)| **value != false)
        .filter_map(|(key, value)| Some([key.clone(), words(value)?]))
        .collect()
}

fn words(value: &Value) -> Option<String> {
    let text = match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().filter_map(words).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => {
            let field = |(key, value): (&String, &Value)| Some(format!("{key}: {}", words(value)?));
            fields.iter().filter_map(field).collect::<Vec<_>>().join("; ")
        }
        other => other.to_string(),
    };
    (!text.is_empty()).then_some(text)
}

impl<'a> ShownOption<'a> {
    fn new(option: &'a LaunchOption, found: Vec<String>, stored: Option<&'a String>) -> ShownOption<'a> {
        ShownOption {
            id: &option.id,
            label: &option.label,
            flag: option.flag.as_deref(),
            values: option.offered(found),
            default: option.default.as_deref(),
            unattended: option.unattended.as_deref(),
            stored,
        }
    }

    fn cells(&self) -> [String; 2] {
        let values = if self.values.is_empty() { "any text".to_owned() } else { self.values.join(", ") };
        let notes = json!({"flag": self.flag, "stored": self.stored, "default": self.default, "unattended": self.unattended});
        [
            format!("option {}", self.id),
            words(&notes).map_or(values.clone(), |notes| format!("{values} ({notes})")),
        ]
    }
}
