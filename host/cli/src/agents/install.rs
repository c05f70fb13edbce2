use std::path::PathBuf;

use clap::Args;
use hive_agents::Providers;
use hive_catalog::{Paths, Plugin, Trust};
use serde_json::json;

use crate::failure::Failure;
use crate::output::{Outcome, Output};

#[derive(Args)]
pub struct Arguments {
    /// A folder with an agent.yaml
    path: PathBuf,
    /// Let its provider run, with the grants that its manifest lists
    #[arg(long)]
    trust: bool,
    /// Replace a built-in agent of the same id
    #[arg(long, visible_alias = "yes")]
    replace: bool,
}

impl Arguments {
    pub fn run(self, paths: &Paths, output: Output) -> Outcome {
        let failed = |error: &dyn std::error::Error| Failure::new("INSTALL_FAILED", error);
        let trust = if self.trust { Trust::Trusted } else { Trust::Plain };
        let plugin = Plugin::read(&self.path, trust).map_err(|error| failed(&error))?;
        if plugin.replaces_builtin() && !self.replace {
            let message =
                format!("{} is built in; give --replace to use this one in its place", plugin.agent.id);
            return Err(Failure::new("INSTALL_REFUSED", message));
        }
        let providers = Providers::new(paths.cache.clone());
        let installed = plugin.install(paths, |provider, component| providers.check(provider, component));
        let installed = installed.map_err(|error| failed(&error))?;
        let folder = installed.folder.display().to_string();
        output.data(json!({"id": installed.id, "dir": folder}), || {
            format!("installed {} in {folder}", installed.id)
        })
    }
}
