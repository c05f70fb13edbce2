use std::path::PathBuf;

use clap::Args;
use hive_catalog::Registry;
use hive_detector::replay::replay;
use serde_json::json;

use super::lookup;
use crate::failure::Failure;
use crate::output::{Outcome, Output, table};

#[derive(Args)]
pub struct Arguments {
    /// The agent whose rules to apply
    #[arg(value_name = "AGENT")]
    id: String,
    /// An asciicast recording, in version 2 or 3
    cast: PathBuf,
}

impl Arguments {
    pub fn run(self, registry: &Registry, output: Output) -> Outcome {
        let entry = lookup::find_or_bundled(registry, &self.id)?;
        let failed = |error: &dyn std::error::Error| {
            Failure::new("REPLAY_FAILED", format!("{}: {error}", self.cast.display()))
        };
        let cast = std::fs::read_to_string(&self.cast).map_err(|error| failed(&error))?;
        let changes = replay(entry.rules.clone(), &cast).map_err(|error| failed(&error))?;
        output.data(json!({"changes": changes}), || {
            table(
                changes
                    .iter()
                    .map(|it| [format!("{:8.3}", it.t), it.status.as_str().to_owned(), it.why.clone()]),
            )
        })
    }
}
