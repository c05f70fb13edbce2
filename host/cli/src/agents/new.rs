use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use clap::Args;
use hive_catalog::manifest::{MANIFEST_NAME, is_agent_id};
use hive_catalog::{Plugin, Trust};
use serde_json::json;

use crate::failure::Failure;
use crate::output::{Outcome, Output};

const TEMPLATE: &str = include_str!("new.yaml");

#[derive(Args)]
pub struct Arguments {
    /// Lower-case letters, digits and dashes; also the name of the new folder
    id: String,
}

impl Arguments {
    pub fn run(self, output: Output) -> Outcome {
        let id = &self.id;
        if !is_agent_id(id) {
            let rule = "1 to 32 lower-case letters, digits and dashes, not starting with a dash";
            return Err(Failure::new("USAGE", format!("{id:?} is not an id, which is {rule}")));
        }
        let failed = |error: &dyn std::error::Error| Failure::new("NEW_FAILED", format!("./{id}: {error}"));
        let folder = Path::new(id);
        fs::create_dir(folder).map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => {
                Failure::new("NEW_FAILED", format!("./{id} exists already; move it, or choose another id"))
            }
            _ => failed(&error),
        })?;
        fs::write(folder.join(MANIFEST_NAME), TEMPLATE.replace("{ID}", id))
            .map_err(|error| failed(&error))?;
        let plugin = Plugin::read(folder, Trust::Plain).map_err(|error| failed(&error))?;
        let replace = if plugin.replaces_builtin() { " --replace" } else { "" };
        output.data(json!({"id": id, "dir": std::path::absolute(folder)?.display().to_string()}), || {
            format!(
                "made {id}/{MANIFEST_NAME}; next:\n  hive agents record --out {id}/turn.cast -- {id}\n  \
                 hive agents test {id}\n  hive agents install ./{id}{replace}"
            )
        })
    }
}
