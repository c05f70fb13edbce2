use std::path::Path;

use clap::Args;
use hive_agents::Providers;
use hive_catalog::catalogs::{Catalogs, Pending};
use hive_catalog::{Entry, Failure, Registry, Source, find_on_path};
use hive_config::Paths;
use serde::Serialize;
use serde_json::json;

use super::lookup;
use crate::output::{Outcome, Output, table};

#[derive(Args)]
pub struct Arguments {
    /// Only the agents that can be started on this machine
    #[arg(long)]
    found: bool,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    id: String,
    label: Option<String>,
    source: &'static str,
    pub error: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
    disabled: bool,
    spawnable: bool,
    /// The releases that it was proven on. Null if nobody has run it.
    verified: Option<String>,
    /// What was proven on them.
    proven: Vec<&'static str>,
    /// Where it runs. Empty for anywhere.
    platforms: Vec<&'static str>,
    shadowed: bool,
    /// It was installed with `--trust`.
    unsigned: bool,
    /// Its file is broken, and the version before stays in force.
    last_good: bool,
    /// The catalog that it came from.
    catalog: Option<String>,
    /// Its version there.
    plugin_version: Option<String>,
    signed_by: Option<String>,
    /// The command that gives the consent that it waits for.
    waiting: Option<String>,
    file: String,
    pub found: Option<String>,
}

impl Arguments {
    pub fn run(self, paths: &Paths, output: Output) -> Outcome {
        let (registry, providers) = (&lookup::registry(paths), Providers::new(paths.cache.clone()));
        let catalogs = Catalogs::new(paths, &providers);
        let loaded = registry.entries().iter().map(|entry| Row::loaded(entry, registry));
        let shadowed = registry.shadowed().iter().map(Row::shadowed);
        let mut rows: Vec<Row> =
            loaded.chain(shadowed).chain(registry.failures().iter().map(Row::failed)).collect();
        rows.extend(catalogs.pending(registry, &crate::catalog::path()).into_iter().map(Row::waiting));
        if !output.json {
            catalogs.take_news().iter().for_each(|id| output.remark(&crate::catalog::added(id)));
        }
        rows.retain(|row| !self.found || (row.found.is_some() && !row.disabled));
        if self.found && rows.is_empty() {
            output.remark(
                "no agent that is switched on has its program on PATH; `hive agents list` shows those that hive \
                 knows, and `hive demo` needs none",
            );
        }
        output.data(json!(rows), || table(rows.iter().map(Row::cells)))
    }
}

/// The failure of the very file that `entry` came from.
pub fn failure_of<'a>(entry: &Entry, registry: &'a Registry) -> Option<&'a Failure> {
    let is_its = |file: &Path| file == entry.file || Some(file) == entry.file.parent();
    registry.failures().iter().find(|failure| is_its(&failure.file))
}

impl Row {
    pub fn loaded(entry: &Entry, registry: &Registry) -> Row {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let found = entry.agent.enabled.then(|| find_on_path(&entry.agent.bin, &path)).flatten();
        Row {
            disabled: entry.disabled,
            spawnable: entry.is_spawnable(),
            last_good: entry.source != Source::Builtin
                && entry.receipt.is_none()
                && failure_of(entry, registry).is_some(),
            found: found.map(|path| path.display().to_string()),
            ..Row::of(entry)
        }
    }

    fn shadowed(entry: &Entry) -> Row {
        Row { shadowed: true, error: Some("shadowed by an installed agent".to_owned()), ..Row::of(entry) }
    }

    fn waiting(Pending { id, catalog, reason, command }: Pending) -> Row {
        let error = Some(format!("waiting for consent: {reason}; run `{command}`"));
        Row { id, catalog, error, source: Source::Catalog.as_str(), waiting: Some(command), ..Row::default() }
    }

    fn of(entry: &Entry) -> Row {
        let signed = entry.receipt.as_ref().and_then(|receipt| receipt.signed.as_ref());
        Row {
            catalog: entry.receipt.as_ref().map(|receipt| receipt.catalog.clone()),
            plugin_version: signed.map(|signed| signed.release.version.to_string()),
            signed_by: signed.map(|signed| signed.signer.clone()),
            id: entry.id().to_owned(),
            label: Some(entry.agent.label.clone()),
            source: entry.source.as_str(),
            verified: entry.agent.verified.as_ref().map(ToString::to_string),
            proven: entry.agent.proven(),
            platforms: entry.agent.platforms.clone(),
            unsigned: entry.source == Source::Trusted,
            file: entry.file.display().to_string(),
            ..Row::default()
        }
    }

    fn failed(failure: &Failure) -> Row {
        let problems = failure.error.problems();
        let first = problems.as_ref().and_then(|problems| problems.list.first());
        Row {
            id: failure.id.clone(),
            source: failure.source.as_str(),
            error: Some(failure.error.to_string()),
            line: first.map(|problem| problem.line),
            column: first.map(|problem| problem.column),
            file: failure.file.display().to_string(),
            ..Row::default()
        }
    }

    fn cells(&self) -> [String; 4] {
        let (state, detail) = match (&self.error, &self.found) {
            (Some(error), _) if self.waiting.is_some() => ("WAITING:", error.clone()),
            (Some(error), _) if error.contains(&self.file) || self.shadowed => {
                ("UNAVAILABLE:", error.clone())
            }
            (Some(error), _) => ("UNAVAILABLE:", format!("{}: {error}", self.file)),
            (None, found) if self.disabled => ("off", found.clone().unwrap_or_default()),
            (None, _) if !self.spawnable && !self.platforms.is_empty() => {
                ("on", format!("only for {}", self.platforms.join(", ")))
            }
            (None, _) if !self.spawnable => ("on", "recognised only".to_owned()),
            (None, found) => ("on", found.as_deref().unwrap_or("not found").to_owned()),
        };
        let is_unproven = self.error.is_none() && self.verified.is_none();
        let marks = [
            (is_unproven, " (unproven)"),
            (self.unsigned, " (unsigned)"),
            (self.last_good, " (last good version)"),
        ];
        let marks: String = marks.iter().filter(|(applies, _)| *applies).map(|(_, mark)| *mark).collect();
        let origin: Vec<&str> = self.catalog.iter().chain(&self.plugin_version).map(String::as_str).collect();
        let source = if origin.is_empty() { self.source.to_owned() } else { origin.join(" ") };
        [self.id.clone(), source, state.to_owned(), detail + &marks]
    }
}
