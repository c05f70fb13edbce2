//! `install` and `remove`.

use std::path::{Path, PathBuf};

use clap::Args;
use hive_agents::Providers;
use hive_catalog::{DetectionFile, Entry, InstallError, Plugin, Problems, Registry, Removed, Source, Trust};
use hive_config::Paths;
use serde_json::json;

use super::replaced::Replaced;
use super::{from_catalog, validate};
use crate::ask;
use crate::failure::Failure;
use crate::output::{Outcome, Output, table};
use crate::rescan::rescan;

const FAILED: &str = "INSTALL_FAILED";
const REFUSED: &str = "INSTALL_REFUSED";

#[derive(Args)]
pub struct Arguments {
    /// NAME or NAME@VERSION in a catalog, an agent's folder, its agent.yaml, or a detection file (.toml)
    #[arg(value_name = "NAME_OR_PATH")]
    path: PathBuf,
    /// The catalog to take it from, when several offer it
    #[arg(long, value_name = "NAME")]
    catalog: Option<String>,
    /// Let its provider run, with the grants that its manifest lists
    #[arg(long)]
    trust: bool,
    /// Replace a built-in agent of the same id
    #[arg(long)]
    replace: bool,
    /// Ask nothing; implies --replace
    #[arg(long, short)]
    yes: bool,
}

#[derive(Args)]
pub struct Removal {
    /// An installed agent's id, or the name of a detection file
    #[arg(value_name = "AGENT")]
    id: String,
}

impl Arguments {
    pub fn run(self, paths: &Paths, output: Output) -> Outcome {
        if let Some(name) = from_catalog::name_in(&self.path, self.catalog.is_some()) {
            let wish = from_catalog::Wish {
                name,
                catalog: self.catalog.as_deref(),
                replace: self.replace,
                yes: self.yes,
            };
            return wish.install(paths, output);
        }
        if validate::is_detection_file(&self.path) {
            let file = DetectionFile::read(&self.path).map_err(|error| validate::refusal(FAILED, &error))?;
            let kept =
                file.keep_earlier(paths, &paths.detection()).map_err(|error| Failure::new(FAILED, error))?;
            let replaced =
                Replaced::new(kept.is_some().then(|| "a detection file".to_owned()), kept.as_deref());
            let copy =
                file.install(paths, &paths.detection()).map_err(|error| Failure::new(FAILED, error))?;
            let registry = Registry::load(paths, None);
            if let Some(failure) = registry.failures().iter().find(|failure| failure.file == copy) {
                output.remark(&format!("warning: {}", failure.error));
            }
            return announce(file.id(), &paths.detection(), &replaced, &file.parsed.warnings, paths, output);
        }
        let trust = if self.trust { Trust::Trusted } else { Trust::Plain };
        let plugin = Plugin::read(&self.path, trust).map_err(|error| validate::refusal(FAILED, &error))?;
        if plugin.replaces_builtin() && !self.replace && !self.yes {
            let message =
                format!("{} is built in; give --replace to use this one in its place", plugin.agent.id);
            return Err(Failure::new(REFUSED, message));
        }
        if self.trust {
            self.get_consent(&plugin, output)?;
        }
        let registry = Registry::load(paths, None);
        // Detection files stay in force.
        let earlier = registry.get(&plugin.agent.id).filter(|entry| entry.source != Source::Detection);
        let providers = Providers::new(paths.cache.clone());
        let installed = plugin.install(paths, |provider, component| providers.check(provider, component));
        let installed = installed.map_err(|error| Failure::new(FAILED, error))?;
        let replaced = Replaced::new(earlier.map(Entry::origin), installed.kept.as_deref());
        announce(&installed.id, &installed.folder, &replaced, &plugin.warnings, paths, output)
    }

    fn get_consent(&self, plugin: &Plugin, output: Output) -> Result<(), Failure> {
        let powers = table(hive_catalog::powers::powers(&plugin.agent, plugin.component.as_ref()));
        let summary = format!("{} is not signed. With your trust:\n{powers}", plugin.agent.id);
        if self.yes || !ask::is_attended() {
            output.remark(&summary);
            return Ok(());
        }
        match ask::agrees(&format!("{summary}\nInstall it?"))? {
            true => Ok(()),
            false => Err(Failure::new(REFUSED, "nothing was installed")),
        }
    }
}

fn announce(
    id: &str,
    folder: &Path,
    replaced: &Replaced,
    warnings: &Problems,
    paths: &Paths,
    output: Output,
) -> Outcome {
    validate::warn(warnings, output);
    replaced.tell(id, output);
    let folder = folder.display().to_string();
    let data = json!({
        "id": id,
        "dir": folder,
        "replaced": replaced.origin,
        "kept": replaced.kept,
        "rescanned": rescan(paths),
        "warnings": validate::lines(warnings),
    });
    output.data(data, || format!("installed {id} in {folder}"))
}

impl Removal {
    pub fn run(self, paths: &Paths, output: Output) -> Outcome {
        let Removed { folder, kept } = self.remove(paths).map_err(|error| {
            let registry =
                matches!(error, InstallError::NotInstalled(_)).then(|| Registry::load(paths, None));
            let known = registry.iter().flat_map(Registry::entries).map(|entry| entry.id());
            Failure::new("REMOVE_FAILED", format!("{error}{}", crate::mistyped::hint(&self.id, known)))
        })?;
        hive_agents::hooks::take_out(paths, &self.id).err().inspect(crate::hooks::warn_still_in);
        let place = folder.display().to_string();
        let kept: Vec<String> = kept.iter().map(|path| path.display().to_string()).collect();
        output.data(json!({"id": self.id, "dir": place, "kept": kept, "rescanned": rescan(paths)}), || {
            match kept[..] {
                [] => format!("removed {place}"),
                _ => format!("removed {}, and kept what is yours:\n  {}", self.id, kept.join("\n  ")),
            }
        })
    }

    fn remove(&self, paths: &Paths) -> Result<Removed, InstallError> {
        match hive_catalog::remove(paths, &self.id) {
            Err(error @ InstallError::NotInstalled(_)) => {
                let registry = Registry::load(paths, None);
                let registered = registry.get(&self.id).filter(|entry| entry.source == Source::Detection);
                let file = registered.and_then(|entry| entry.file.file_name()?.to_str());
                DetectionFile::remove(paths, file.unwrap_or(&self.id))?.ok_or(error)
            }
            result => result,
        }
    }
}
