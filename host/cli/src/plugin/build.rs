use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use hive_agents::Providers;
use hive_catalog::Component;
use hive_config::Paths;
use serde_json::json;

use super::compile::{compile, remaps, replace};
use crate::failure::Failure;
use crate::output::{Outcome, Output};

#[derive(Args)]
pub struct Arguments {
    /// A folder with an agent.yaml and a Cargo.toml
    dir: PathBuf,
}

impl Arguments {
    pub fn run(self, paths: &Paths, output: Output) -> Outcome {
        let built = self.build(paths, output);
        let (id, file) = built.map_err(|error| Failure::new("BUILD_FAILED", format!("{error:#}")))?;
        let file = file.display().to_string();
        output.data(json!({"id": id, "component": file}), || format!("built {file}"))
    }

    /// A component that does not fit its manifest never replaces the last one.
    fn build(&self, paths: &Paths, output: Output) -> Result<(String, PathBuf)> {
        let (agent, provider) = super::read_manifest(&self.dir)?;
        ensure!(self.dir.join("Cargo.toml").is_file(), "{} holds no Cargo.toml", self.dir.display());
        let folder = self.dir.canonicalize()?;
        let component = Component::new(compile(&folder, &remaps(&folder, "plugin")?, &[])?);
        let loaded = Providers::new(paths.cache.clone()).load(&provider, &component)?;
        for unclaimed in loaded.exports().iter().filter(|it| !provider.capabilities.contains(it)) {
            let name = unclaimed.as_str();
            output
                .remark(&format!("warning: the provider exports {name}, which its manifest does not claim"));
        }
        let file = self.dir.join(&provider.component);
        std::fs::create_dir_all(file.parent().unwrap_or(&self.dir))?;
        replace(&file, component.bytes())?;
        Ok((agent.id, file))
    }
}
