use std::path::Path;

use anyhow::{Context, Result};
use clap::Args;
use hive_agents::Providers;
use hive_catalog::manifest::is_agent_id;
use hive_catalog::{Component, Provider, Registry};
use hive_config::Paths;
use serde_json::json;

use crate::failure::Failure;
use crate::output::{Outcome, Output, table};

#[derive(Args)]
pub struct Arguments {
    /// An agent's id, or a plugin's folder; write ./NAME for a folder that is named like a known agent
    #[arg(value_name = "DIR|ID")]
    plugin: String,
}

impl Arguments {
    pub fn run(self, paths: &Paths, output: Output) -> Outcome {
        let failed = |error: anyhow::Error| Failure::new("INSPECT_FAILED", format!("{error:#}"));
        let (id, provider, component) = self.find(paths).map_err(failed)?;
        let loaded = Providers::new(paths.cache.clone()).load(&provider, &component);
        let loaded = loaded.map_err(|error| failed(error.into()))?;
        let exports: Vec<_> = loaded.exports().iter().map(|capability| capability.as_str()).collect();
        let interface = loaded.built_for().map(|version| format!("hive:agent@{version}"));
        let (digest, grants) = (component.digest(), &provider.grants);
        let data = json!({
            "id": id, "exports": exports, "interface": interface, "digest": digest,
            "bytes": component.bytes().len(), "grants": grants,
        });
        output.data(data, || {
            let mut rows = vec![
                ("id", id),
                ("exports", exports.join(", ")),
                ("interface", interface.unwrap_or_default()),
                ("sha256", digest.to_owned()),
            ];
            for root in &grants.roots {
                rows.push(("root", format!("{}: {}", root.name, root.paths.join(" or "))));
                rows.extend(root.files.iter().map(|file| ("  reads", file.clone())));
                let databases = root.databases.iter();
                rows.extend(
                    databases.map(|it| ("  queries", format!("{}: {}", it.file, it.tables.join(", ")))),
                );
            }
            rows.extend(grants.variables.iter().map(|name| ("variable", name.clone())));
            table(rows.into_iter().map(|(label, value)| [label.to_owned(), value]))
        })
    }

    fn find(&self, paths: &Paths) -> Result<(String, Provider, Component)> {
        let (registry, folder) = (Registry::load(paths, None), Path::new(&self.plugin));
        match registry.find(&self.plugin) {
            Ok(entry) => {
                let parts = entry.agent.provider.clone().zip(entry.component.clone());
                let (provider, component) =
                    parts.with_context(|| format!("{} has no provider", entry.id()))?;
                Ok((entry.id().to_owned(), provider, component))
            }
            Err(error) if is_agent_id(&self.plugin) && !folder.is_dir() => Err(anyhow::anyhow!("{error}")),
            Err(_) => {
                super::read_built(folder).map(|(agent, provider, component)| (agent.id, provider, component))
            }
        }
    }
}
