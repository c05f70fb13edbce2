//! How the user has set an agent up, as its own settings files say. They are read anew each time.

mod keys;
mod limits;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use hive_catalog::manifest::{Agent, Setting};
use hive_os::process;
use serde_json::Value;

pub use self::keys::Submit;
pub use self::limits::{Limit, Limits, Reach};
use super::PaneState;

const LARGEST_FILE: u64 = 4 << 20;

/// Where an agent works, and what it was started with.
pub struct Site {
    /// Without links.
    pub folder: PathBuf,
    pub env: BTreeMap<String, String>,
    pub argv: Vec<String>,
}

pub enum Source {
    File(PathBuf),
    Text(String),
}

/// A setting that is in force.
pub struct Found {
    pub key: String,
    pub value: Value,
    pub source: String,
}

impl Site {
    pub fn of(state: &PaneState) -> Option<Site> {
        let pid = state.running()?.pid?;
        let agent = process::facts(pid)?;
        // An agent that was typed into a shell works where that shell had gone.
        let folder = if state.record.agent.is_some() { state.record.cwd.clone().into() } else { agent.cwd? };
        let mut pids =
            [pid].into_iter().chain(state.hello.iter().flat_map(|it| [it.child_pid, it.holder_pid]));
        let env = pids.find_map(|pid| Some(process::environment(pid)).filter(|env| !env.is_empty()))?;
        let argv = [agent.argv, state.record.argv.clone()].concat();
        Some(Site { folder: fs::canonicalize(folder).ok()?, env, argv })
    }

    /// For an agent that has yet to start.
    pub fn planned(folder: &Path, env: BTreeMap<String, String>, argv: Vec<String>) -> Site {
        Site { folder: fs::canonicalize(folder).unwrap_or_else(|_| folder.into()), env, argv }
    }

    /// A path of a manifest that starts with `~` or `$VARIABLE`.
    pub fn expand(&self, path: &str) -> Option<PathBuf> {
        hive_broker::expand(path, &self.env).map(|path| self.folder.join(path))
    }

    /// What a manifest's list of flags, variables and paths comes to here. A folder stands for its files with
    /// this extension.
    pub fn sources(&self, list: &[String], extension: &str) -> Vec<Source> {
        let (mut sources, mut paths) = (Vec::new(), Vec::new());
        let (projects, displaced) = (project_folders(&self.folder), self.displaced(list));
        for from in list {
            let given = match from.strip_prefix('$') {
                _ if from.starts_with('-') => values_of(from, &self.argv),
                Some(name) if !name.contains('/') => {
                    self.env.get(name).map(String::as_str).into_iter().collect()
                }
                Some(_) => {
                    paths.extend(self.expand(from));
                    continue;
                }
                None => {
                    let named = match from.starts_with('~') {
                        true => self.expand(from).into_iter().collect(),
                        false => projects.iter().map(|folder| folder.join(from)).collect::<Vec<_>>(),
                    };
                    let is_read =
                        |path: &PathBuf| !displaced.contains(path) || *path == self.folder.join(from);
                    paths.extend(named.into_iter().filter(is_read));
                    continue;
                }
            };
            for value in given.into_iter().filter(|value| !value.is_empty()) {
                let to_path = |path| self.expand(path).unwrap_or_else(|| self.folder.join(path));
                match value.trim_start().starts_with('{') {
                    true => sources.push(Source::Text(value.to_owned())),
                    false => paths.extend(value.split(',').chain([value]).map(to_path)),
                }
            }
        }
        paths.sort();
        paths.dedup();
        let with_children = |path: PathBuf| {
            let children = fs::read_dir(&path).into_iter().flatten().flatten().map(|entry| entry.path());
            children.filter(move |child| child.extension().is_some_and(|it| it == extension)).chain([path])
        };
        sources.extend(
            paths.into_iter().flat_map(with_children).filter(|path| path.is_file()).map(Source::File),
        );
        sources
    }

    /// The files in the home folder that a variable, listed just before, has moved elsewhere.
    fn displaced(&self, list: &[String]) -> Vec<PathBuf> {
        let is_moved = |pair: &&[String]| {
            let [moved, usual] = [&pair[0], &pair[1]].map(|it| Path::new(it).file_name());
            pair[0].starts_with('$')
                && pair[1].starts_with('~')
                && moved == usual
                && self.expand(&pair[0]).is_some()
        };
        list.windows(2).filter(is_moved).filter_map(|pair| self.expand(&pair[1])).collect()
    }

    pub fn settings_of(&self, agent: &Agent) -> Vec<Source> {
        let of_rules = agent.dialog.user_rules.as_ref().filter(|_| agent.settings.from.is_empty());
        self.sources(of_rules.map_or(&agent.settings.from, |rules| &rules.from), "json")
    }
}

/// Those of `settings` that any of the sources has.
pub fn find(settings: &[Setting], sources: &[Source]) -> Vec<Found> {
    let mut found = Vec::new();
    for source in sources.iter().filter(|_| !settings.is_empty()) {
        let document = source.document().unwrap_or_default();
        let set = settings.iter().flat_map(|setting| setting.found_in(&document));
        found.extend(set.map(|(key, value)| Found { key, value: value.clone(), source: source.to_string() }));
    }
    found
}

impl Source {
    pub fn text(&self) -> Option<String> {
        match self {
            Source::Text(text) => Some(text.clone()),
            Source::File(path) => {
                fs::metadata(path).ok().filter(|file| file.len() <= LARGEST_FILE)?;
                fs::read_to_string(path).ok()
            }
        }
    }

    fn document(&self) -> Option<Value> {
        match self {
            Source::File(path) if path.extension().is_some_and(|it| it == "toml") => {
                toml_edit::de::from_str(&self.text()?).ok()
            }
            _ => loose_json(&self.text()?),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Source::File(path) => path.display().fmt(formatter),
            Source::Text(_) => formatter.write_str("the agent's launch"),
        }
    }
}

impl fmt::Display for Found {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} is set in {}", self.key, self.source)
    }
}

/// With comments, single quotes and bare keys.
pub fn loose_json(text: &str) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{feff}'), &Default::default()).ok()
}

/// One text, or those of a list.
pub fn texts(value: &Value) -> Vec<&str> {
    value.as_array().into_iter().flatten().chain([value]).filter_map(Value::as_str).collect()
}

/// The folder and those above it. A linked worktree also obeys its main one.
fn project_folders(folder: &Path) -> Vec<PathBuf> {
    let main = folder.ancestors().map(|it| it.join(".git")).filter(|it| it.is_file()).filter_map(|link| {
        Some(link.parent()?.join(fs::read_to_string(&link).ok()?.strip_prefix("gitdir:")?.trim()))
    });
    let starts: Vec<_> = main.chain([folder.to_owned()]).collect();
    starts.iter().flat_map(|start| start.ancestors()).map(Path::to_owned).collect()
}

fn values_of<'a>(flag: &str, argv: &'a [String]) -> Vec<&'a str> {
    let apart = argv.windows(2).filter(|pair| pair[0] == flag).map(|pair| pair[1].as_str());
    apart.chain(argv.iter().filter_map(|word| word.strip_prefix(flag)?.strip_prefix('='))).collect()
}
