//! Access levels. An agent's command runs behind `hive confine`, which has the kernel keep it to its level.
//!
//! Whoever launches says what is the agent's and what is hive's. The files are looked at in the confining
//! process, so that no launcher waits for that.

mod exclusion;
mod policy;
mod repository;
mod rules;

use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use hive_broker::{expand, without_links};
use hive_catalog::Registry;
use hive_catalog::manifest::{Agent, Home};
use hive_config::Paths;
use serde::{Deserialize, Serialize};

/// The first argument that makes the binary confine. A [`Plan`] follows, as JSON, and then the command.
pub const ARGUMENT: &str = "confine";
/// As a shell's, for a command that cannot be run.
const REFUSED: u8 = 126;
const LONGEST_NAME: usize = 200;
/// From these, hive reads a repository's agents.
const OWN_SETTINGS: [&str; 2] = [".hive", ".hivemind"];
/// What any tool may expect to write.
const CACHES: [&[&str]; 2] = [&["$XDG_CACHE_HOME", "~/.cache"], &["~/.npm"]];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    folder: PathBuf,
    may_change_folder: bool,
    user_home: Option<PathBuf>,
    homes: Vec<OwnHome>,
    /// Changes to these last only for the run.
    scratch: Vec<PathBuf>,
    /// Of every agent, in the folder or wherever else they lie.
    settings: Vec<PathBuf>,
    stand_ins: Vec<(PathBuf, String)>,
    other_homes: Vec<PathBuf>,
    hidden: Vec<PathBuf>,
    /// Each folder two levels down is a worktree.
    worktrees: PathBuf,
    /// What the agent runs from hive's folders.
    shown: Vec<PathBuf>,
    hook_folder: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct OwnHome {
    folder: PathBuf,
    sessions: Vec<String>,
    logins: Vec<String>,
    except: Vec<String>,
}

/// Where, as whom and how far an agent is to work.
pub struct Terms<'a> {
    pub agent: &'a Agent,
    pub registry: &'a Registry,
    pub folder: &'a Path,
    pub may_change_folder: bool,
    /// The agent's own.
    pub env: &'a BTreeMap<String, String>,
    pub paths: &'a Paths,
    /// The sockets of every daemon, or their folders.
    pub sockets: Vec<PathBuf>,
    /// Holds the one socket that it may reach.
    pub hook_folder: Option<PathBuf>,
}

impl Plan {
    pub fn new(terms: Terms<'_>) -> Plan {
        let Terms { agent, folder, env, paths, .. } = terms;
        let first =
            |choices: &[&str]| choices.iter().find_map(|it| expand(it, env)).filter(|it| it.is_absolute());
        let place = |home: &Home| first(&home.paths.iter().map(String::as_str).collect::<Vec<_>>());
        let own = |home: &Home| {
            let [sessions, except] = [&home.sessions, &home.except].map(|paths| naming(folder, paths));
            Some(OwnHome { folder: place(home)?, sessions, logins: home.logins.clone(), except })
        };
        let all = || terms.registry.entries().iter().map(|entry| &entry.agent.confinement);
        let in_project = all().flat_map(|it| it.settings.iter().map(String::as_str)).chain(OWN_SETTINGS);
        let copies = agent.confinement.copies.iter().filter_map(|path| first(&[path]));
        Plan {
            folder: folder.to_owned(),
            may_change_folder: terms.may_change_folder,
            user_home: env.get("HOME").map(PathBuf::from),
            homes: agent.confinement.homes.iter().filter_map(own).collect(),
            scratch: CACHES.into_iter().filter_map(first).chain(copies).collect(),
            settings: in_project.map(|path| folder.join(path)).collect(),
            stand_ins: all()
                .flat_map(|it| &it.stand_ins)
                .map(|(path, text)| (folder.join(path), text.clone()))
                .collect(),
            other_homes: all().flat_map(|it| &it.homes).filter_map(place).collect(),
            hidden: [&paths.config, &paths.state, &paths.cache]
                .into_iter()
                .cloned()
                .chain(terms.sockets)
                .chain(first(&["$XDG_RUNTIME_DIR"]))
                .collect(),
            worktrees: paths.state.join("worktrees"),
            shown: ["integrations", "adapters"].map(|name| paths.state.join(name)).into(),
            hook_folder: terms.hook_folder,
        }
    }

    /// What goes before the agent's command. `hive` is this program.
    pub fn prefix(&self, hive: &Path) -> std::io::Result<Vec<String>> {
        Ok(vec![hive.display().to_string(), ARGUMENT.to_owned(), serde_json::to_string(self)?])
    }

    /// Confines nothing, to learn whether this can be enforced. The error says why not.
    pub fn rehearse(&self, hive: &Path, env: &BTreeMap<String, String>) -> Result<(), String> {
        let prefix = self.prefix(hive).map_err(|error| error.to_string())?;
        let mut command = Command::new(hive);
        command.args(&prefix[1..]).env_clear().envs(env).stdin(Stdio::null());
        let output = command.output().map_err(|error| error.to_string())?;
        let said = String::from_utf8_lossy(&output.stderr);
        if output.status.success() {
            Ok(())
        } else {
            Err(said.trim().trim_start_matches("hive: ").to_owned())
        }
    }
}

/// Fills in `{folder}`. Agents shorten a long name each in their own way, so then the folder above is meant.
fn naming(folder: &Path, paths: &[String]) -> Vec<String> {
    let letter =
        |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let name: String = without_links(folder).to_string_lossy().encode_utf16().map(letter).collect();
    let (pattern, name) =
        if name.len() > LONGEST_NAME { ("{folder}/", "") } else { ("{folder}", name.as_str()) };
    paths.iter().map(|path| path.replace(pattern, name)).collect()
}

/// The whole life of the confining process. Call it first thing in `main`.
pub fn run() -> ExitCode {
    let mut words = std::env::args_os().skip(2);
    let plan = words.next().unwrap_or_default();
    let ended = serde_json::from_slice(plan.as_encoded_bytes()).map_err(Into::into).and_then(|plan: Plan| {
        let command = words.next().map(|program| {
            let mut command = Command::new(program);
            command.args(words).current_dir(&plan.folder).env("TMPDIR", policy::TEMPORARY[0]);
            command
        });
        let policy = policy::of(&plan)?;
        let _exclusion = plan.may_change_folder.then(|| exclusion::Exclusion::add(&plan.folder, &policy));
        hive_os::confine::run(&policy, command)
    });
    match ended {
        Ok(status) => ExitCode::from(status.code().or(status.signal().map(|it| 128 + it)).unwrap_or(1) as u8),
        Err(error) => {
            eprintln!("hive: {error}");
            ExitCode::from(REFUSED)
        }
    }
}
