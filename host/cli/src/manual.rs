//! `hive man`, made from the command line's own definition.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use crate::failure::Failure;
use crate::output::{Outcome, Output};

#[derive(Args)]
pub struct Man {
    /// Write a page for every command into this folder
    #[arg(long, value_name = "DIR")]
    into: Option<PathBuf>,
}

impl Man {
    pub fn run(self, output: Output) -> Outcome {
        let command = crate::help::documented();
        let Some(folder) = self.into else {
            let mut page = Vec::new();
            clap_mangen::Man::new(command.disable_help_subcommand(true)).render(&mut page)?;
            return output.document(&page);
        };
        let name = folder.display().to_string();
        std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(command, &folder))
            .map_err(|error| Failure::new("WRITE_FAILED", format!("writing into {name}: {error}")))?;
        output.data(json!({"folder": name}), || format!("wrote the pages into {name}"))
    }
}
