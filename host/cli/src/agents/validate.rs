use std::path::{Path, PathBuf};

use clap::Args;
use hive_agents::Providers;
use hive_catalog::{DetectionFile, LoadError, Plugin, Problems, Trust};
use hive_config::Paths;
use serde_json::json;

use crate::failure::Failure;
use crate::output::{Outcome, Output};

const INVALID: &str = "INVALID_MANIFEST";

#[derive(Args)]
pub struct Arguments {
    /// An agent's folder, its agent.yaml, a detection file (.toml), or a bundled agent's id
    path: PathBuf,
}

impl Arguments {
    pub fn run(self, paths: &Paths, output: Output) -> Outcome {
        let invalid = |error| refusal(INVALID, &error);
        let bundled = self.path.to_str().filter(|_| !self.path.exists()).and_then(hive_catalog::bundled_id);
        let (id, warnings, needs_trust) = if let Some(id) = bundled {
            (id.to_owned(), hive_catalog::bundled_entry(id).map_err(invalid)?.warnings, false)
        } else if is_detection_file(&self.path) {
            let file = DetectionFile::read(&self.path).map_err(invalid)?;
            (file.id().to_owned(), file.parsed.warnings, false)
        } else {
            let mut plugin = Plugin::read(&self.path, Trust::Trusted).map_err(invalid)?;
            match plugin.agent.provider.as_ref().zip(plugin.component.as_ref()) {
                Some((provider, component)) => Providers::new(paths.cache.clone())
                    .check(provider, component)
                    .map_err(|reason| Failure::new(INVALID, format!("its provider is refused: {reason}")))?,
                // Without code it will be installed as a plain manifest, which may declare less.
                None => plugin = Plugin::read(&self.path, Trust::Plain).map_err(invalid)?,
            }
            (plugin.agent.id, plugin.warnings, plugin.component.is_some())
        };
        warn(&warnings, output);
        output.data(json!({"id": id, "warnings": lines(&warnings), "needsTrust": needs_trust}), || {
            format!(
                "{id} is valid{}",
                if needs_trust { "; it has a provider, so install it with --trust" } else { "" }
            )
        })
    }
}

pub fn is_detection_file(path: &Path) -> bool {
    DetectionFile::is_named_like_one(path) && !path.is_dir()
}

/// Shows every problem with its source line.
pub fn refusal(code: &'static str, error: &LoadError) -> Failure {
    match error.problems() {
        Some(problems) => {
            // Whoever prints a failure puts "error: " before it.
            let text = problems.render(false);
            Failure::new(code, text.strip_prefix("error: ").unwrap_or(&text).trim_end())
        }
        None => Failure::new(code, error),
    }
}

pub fn warn(warnings: &Problems, output: Output) {
    if !warnings.is_empty() {
        output.remark(&warnings.render(false));
    }
}

pub fn lines(problems: &Problems) -> Vec<String> {
    problems.list.iter().map(|problem| format!("{}:{problem}", problems.file.display())).collect()
}
