//! Copies agents and settings from Hivemind and Luvus. Their files are only read.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use hive_config::files::{self, name_of};
use hive_config::{Paths, Settings};
use hive_manifest::{MAX_FILE_BYTES, Trust, is_agent_id};
use serde::{Deserialize, Serialize};

use crate::detection::MANAGED;
use crate::{DetectionFile, Plugin};

type Attempt = Result<Verdict, Box<dyn std::error::Error>>;

/// The folders in which the two keep their files.
#[derive(Clone, Debug)]
pub struct Peers {
    pub hivemind: Option<PathBuf>,
    pub luvus: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Imported {
    pub id: String,
    pub file: String,
    #[serde(flatten)]
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "result", content = "reason", rename_all = "lowercase")]
pub enum Verdict {
    Imported,
    Unchanged,
    /// It would displace something, which `replace` allows.
    Skipped(String),
    Failed(String),
}

impl Peers {
    pub fn from_variables(variable: impl Fn(&str) -> Option<OsString>) -> Peers {
        let folder = |name| variable(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let in_home = |name| Some(folder("HOME")?.join(name));
        Peers {
            hivemind: folder("XDG_CONFIG_HOME").or_else(|| in_home(".config")).map(|it| it.join("hivemind")),
            luvus: folder("LUVUS_HOME").or_else(|| in_home(".luvus")),
        }
    }

    /// One result for each file. A file that fails stops no other.
    pub fn import(&self, paths: &Paths, replace: bool) -> Vec<Imported> {
        let mut results = Results::default();
        if let Some(home) = &self.hivemind {
            for folder in results.listing(&home.join("agents")).into_iter().filter(|path| path.is_dir()) {
                results.add(&folder, |id| import_agent(paths, &folder, replace, id));
            }
            let settings = home.join("settings.json");
            if settings.exists() {
                results.add(&settings, |_| import_settings(paths, &settings));
            }
        }
        if let Some(from) = self.luvus.as_ref().map(|home| home.join("manifests")) {
            let to = paths.detection();
            for (from, to) in [(from.join(MANAGED), to.join(MANAGED)), (from, to)] {
                for file in results.listing(&from).iter().filter(|it| DetectionFile::is_named_like_one(it)) {
                    results.add(file, |id| import_detection(paths, file, &to, replace, id));
                }
            }
        }
        results.0
    }
}

#[derive(Default)]
struct Results(Vec<Imported>);

impl Results {
    /// The id is the file's name until `attempt` knows better.
    fn add(&mut self, file: &Path, attempt: impl FnOnce(&mut String) -> Attempt) {
        let mut id = name_of(file);
        let verdict = attempt(&mut id).unwrap_or_else(|error| Verdict::Failed(error.to_string()));
        self.0.push(Imported { id, file: file.display().to_string(), verdict });
    }

    fn listing(&mut self, folder: &Path) -> Vec<PathBuf> {
        let listed =
            files::optional(files::list(folder)).map_err(|error| self.add(folder, |_| Err(error.into())));
        listed.ok().flatten().unwrap_or_default()
    }
}

fn import_agent(paths: &Paths, folder: &Path, replace: bool, id: &mut String) -> Attempt {
    let plugin = Plugin::read(folder, Trust::Plain)?;
    id.clone_from(&plugin.agent.id);
    let obstacle = match plugin.equals_installed(paths) {
        Some(true) => return Ok(Verdict::Unchanged),
        Some(false) => Some("another version is installed"),
        None => plugin.replaces_builtin().then_some("it would replace the built-in agent"),
    };
    if let Some(obstacle) = obstacle.filter(|_| !replace) {
        return Ok(Verdict::Skipped(obstacle.to_owned()));
    }
    plugin.install(paths, |_, _| Err("an imported agent is not trusted".to_owned()))?;
    Ok(Verdict::Imported)
}

fn import_detection(paths: &Paths, file: &Path, to: &Path, replace: bool, id: &mut String) -> Attempt {
    let detection = DetectionFile::read(file)?;
    detection.id().clone_into(id);
    Ok(match detection.equals_copy_in(to) {
        Some(true) => Verdict::Unchanged,
        Some(false) if !replace => Verdict::Skipped("another file of this name is installed".to_owned()),
        _ => detection
            .keep_earlier(paths, to)
            .and_then(|_| detection.install(paths, to))
            .map(|_| Verdict::Imported)?,
    })
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PeerSettings {
    agents: PeerAgents,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PeerAgents {
    disabled: Vec<String>,
    declined: Vec<String>,
}

fn import_settings(paths: &Paths, file: &Path) -> Attempt {
    let text = hive_manifest::decode(&files::read(file, MAX_FILE_BYTES)?, file)?;
    let PeerSettings { agents } = serde_json::from_str(&text)?;
    let before = Settings::load(paths)?;
    let after = Settings::update(paths, |settings| {
        agents.disabled.iter().filter(|id| is_agent_id(id)).for_each(|id| settings.set_disabled(id, true));
        agents.declined.iter().filter(|id| is_agent_id(id)).for_each(|id| settings.decline(id));
    })?;
    Ok(if after == before { Verdict::Unchanged } else { Verdict::Imported })
}
