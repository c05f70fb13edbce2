use std::path::PathBuf;

use clap::Args;
use hive_catalog::{Entry, Failure, Registry, find_on_path};
use serde::Serialize;
use serde_json::json;

use crate::output::{Outcome, Output, table};

#[derive(Args)]
pub struct Arguments {
    /// Only the agents that can be started on this machine
    #[arg(long)]
    found: bool,
}

#[derive(Serialize)]
struct Row {
    id: String,
    source: &'static str,
    error: Option<String>,
    disabled: bool,
    file: String,
    found: Option<String>,
}

impl Arguments {
    pub fn run(self, registry: &Registry, output: Output) -> Outcome {
        let loaded = registry.entries().iter().map(Row::loaded);
        let mut rows: Vec<Row> = loaded.chain(registry.failures().iter().map(Row::failed)).collect();
        rows.retain(|row| !self.found || (row.found.is_some() && !row.disabled));
        output.data(json!(rows), || table(rows.iter().map(Row::cells)))
    }
}

impl Row {
    fn loaded(entry: &Entry) -> Row {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let found: Option<PathBuf> =
            entry.agent.enabled.then(|| find_on_path(&entry.agent.bin, &path)).flatten();
        Row {
            id: entry.id().to_owned(),
            source: entry.source.as_str(),
            error: None,
            disabled: entry.disabled,
            file: entry.file.display().to_string(),
            found: found.map(|path| path.display().to_string()),
        }
    }

    fn failed(failure: &Failure) -> Row {
        Row {
            id: failure.id.clone(),
            source: failure.source.as_str(),
            error: Some(failure.error.to_string()),
            disabled: false,
            file: failure.file.display().to_string(),
            found: None,
        }
    }

    fn cells(&self) -> [String; 4] {
        let (state, detail) = match (&self.error, self.disabled) {
            (Some(error), _) => ("UNAVAILABLE:", error.as_str()),
            (None, disabled) => {
                (if disabled { "off" } else { "on" }, self.found.as_deref().unwrap_or("not found"))
            }
        };
        [self.id.as_str(), self.source, state, detail].map(String::from)
    }
}
