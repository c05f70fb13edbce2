use clap::Args;
use hive_agents::log::ProviderLog;
use hive_catalog::Registry;
use hive_config::Paths;
use serde_json::json;

use crate::failure::Failure;
use crate::output::{Outcome, Output, table};

#[derive(Args)]
pub struct Arguments {
    /// An agent's id
    #[arg(value_name = "AGENT")]
    id: String,
    /// How many of the latest lines to show
    #[arg(long, default_value_t = 200)]
    lines: usize,
}

impl Arguments {
    pub fn run(self, paths: &Paths, output: Output) -> Outcome {
        let registry = Registry::load(paths, None);
        let id = registry.find(&self.id).map_err(|error| Failure::new("NOT_FOUND", error))?.id();
        let all = ProviderLog::of(paths, id).read().map_err(|error| Failure::new("LOG_FAILED", error))?;
        let lines = &all[all.len().saturating_sub(self.lines)..];
        if all.is_empty() {
            output.remark(&format!("the provider of {id} has logged nothing"));
        }
        output.data(json!({"id": id, "lines": lines}), || {
            table(
                lines.iter().map(|line| [line.at.clone(), format!("pane {}", line.pane), line.text.clone()]),
            )
        })
    }
}
