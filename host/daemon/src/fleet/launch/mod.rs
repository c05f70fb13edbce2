//! Starting the holder of a new pane.

pub mod acp;
pub mod integration;

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use hive_catalog::ChooseError;
use hive_catalog::manifest::Agent;
use hive_holder::{Launch, LaunchError};
use hive_protocol::methods::{Origin, PaneMode};
use hive_protocol::{Code, Error, PaneId};
use hive_term::Size;
use serde::{Deserialize, Serialize};

use self::{acp, integration};
use super::layout::Placement;
use super::limits;
use crate::base::random;
use crate::base::store::Record;
use crate::base::subprocess::off_the_loop;
use crate::base::surroundings::Environment;
use crate::now;
use crate::pane::confinement::Confined;
use crate::pane::prompts::{Prompt, first};
use crate::pane::{Pane, PaneRecord, Stored, name};
use crate::server::connection::Call;
use crate::server::daemon::Daemon;

const DEFAULT_SIZE: Size = Size::new(120, 40);

/// What the caller's own terminal says about itself, which is untrue in a pane.
const OUTER_TERMINAL: [&str; 15] = [
    "COLUMNS",
    "HIVE_SESSION",
    "ITERM_SESSION_ID",
    "KITTY_WINDOW_ID",
    "LC_TERMINAL",
    "LINES",
    "LUVUS_SESSION",
    "STY",
    "TERM_PROGRAM_VERSION",
    "TERM_SESSION_ID",
    "TMUX",
    "TMUX_PANE",
    "VTE_VERSION",
    "WEZTERM_PANE",
    "ZELLIJ",
];

#[derive(Default)]
pub struct NewPane {
    /// Empty for the user's shell.
    pub argv: Vec<String>,
    /// Set on top of the caller's environment.
    pub env: Vec<(String, String)>,
    pub name: Option<String>,
    pub label: Option<String>,
    pub title: Option<String>,
    pub agent: Option<String>,
    /// The agent that it runs for one answer.
    pub one_shot_of: Option<String>,
    pub mode: PaneMode,
    pub profile: Option<String>,
    pub launch_session: Option<String>,
    pub is_fork: bool,
    /// Typed once the agent is ready.
    pub prompt: Option<String>,
    /// A prompt is among its arguments instead.
    pub has_prompt_argument: bool,
    pub origin: Origin,
    pub placement: Placement,
    pub focus: bool,
    pub confined: Option<Confined>,
    /// A launch that repeats a key, after a crash, gets the first one's pane.
    pub key: Option<String>,
}

/// Stored while a holder starts, since it may come up after the next daemon has looked for it.
#[derive(Serialize, Deserialize)]
pub struct Starting {
    key: String,
    pane: PaneId,
}

impl Record for Starting {
    const KIND: &'static str = "starting";

    fn key(&self) -> String {
        self.key.clone()
    }
}

impl NewPane {
    /// The user's shell.
    pub fn shell(cwd: String, placement: Placement, focus: bool) -> NewPane {
        NewPane { origin: Origin { cwd, ..Origin::default() }, placement, focus, ..NewPane::default() }
    }

    /// With the caller's environment, unless it has one, and within the caller's limits.
    pub async fn launch(mut self, call: &Call<'_>) -> Result<Rc<Pane>, Error> {
        self.origin = call.complete(self.origin);
        self.launch_unasked(call.daemon).await
    }

    /// For an origin that is complete. Every new pane comes this way.
    pub async fn launch_unasked(self, daemon: &Rc<Daemon>) -> Result<Rc<Pane>, Error> {
        let name = self.name.as_deref().map(name::checked).transpose()?;
        let _reservation = name.clone().map(|name| Reservation::make(daemon, name)).transpose()?;
        limits::admit_start(daemon, self.origin.parent)?;
        let Some(key) = self.key.clone() else {
            return NewPane { name, ..self }.start(daemon, daemon.next_pane_id()?, None).await;
        };
        // No name has a line break.
        let _turn = Reservation::make(daemon, format!("\n{key}"))
            .map_err(|_| Code::IdempotencyConflict.error("a launch with that key is under way"))?;
        let pane =
            daemon.store.get(&key).map_or_else(|| daemon.next_pane_id(), |it: Starting| Ok(it.pane))?;
        let starting = Starting { key, pane };
        daemon.store.put(&starting)?;
        let started = NewPane { name, ..self }.start(daemon, pane, None).await;
        daemon.store.forget(&starting);
        started
    }

    /// In the place of a pane whose holder is gone, with its id and name.
    pub async fn launch_as(mut self, daemon: &Rc<Daemon>, earlier: Stored) -> Result<Rc<Pane>, Error> {
        let record = &earlier.record;
        (self.name, self.label) = (record.name.clone(), Some(record.label.clone()));
        let _ = std::fs::remove_file(daemon.places.holder_socket(record.id));
        self.start(daemon, record.id, Some(earlier)).await
    }

    async fn start(
        mut self,
        daemon: &Rc<Daemon>,
        id: PaneId,
        earlier: Option<Stored>,
    ) -> Result<Rc<Pane>, Error> {
        let before = earlier.as_ref().map(|earlier| &earlier.record);
        let confined = before.map_or(self.confined.take(), |it| it.confined.clone());
        if let Some(confined) = &confined {
            self.origin.cwd.clone_from(&confined.folder);
        }
        let cwd = self.origin.cwd.clone();
        if !Path::new(&cwd).is_absolute() || !Path::new(&cwd).is_dir() {
            return Err(Code::InvalidRequest.error(format!("{cwd:?} is not the absolute path of a folder")));
        }
        let prompt = self.prompt.take().map(|text| Prompt::new(id, text, None)).transpose()?;
        let prompt = prompt.or_else(|| self.has_prompt_argument.then(|| first::in_argument(id)));
        let registry = daemon.registry_in(&cwd);
        let agent = self.agent.as_ref().or(self.one_shot_of.as_ref()).and_then(|id| registry.get(id));
        let mut env = self.origin.env.take().unwrap_or_else(crate::own_environment);
        // An agent that takes itself for another's tool call keeps no journal.
        env.retain(|name, _| !OUTER_TERMINAL.contains(&name.as_str()) && !daemon.registry().scrubs(name));
        env.extend(self.env.iter().cloned());
        let surroundings = daemon.vault.seal(&env, agent.map(|entry| &*entry.agent).as_slice());
        let surroundings = surroundings.doing_without(self.env.iter().map(|(name, _)| name));
        add_own_variables(&mut env, daemon, id, &cwd);
        let is_shell = self.argv.is_empty();
        if is_shell {
            self.argv.push(
                env.get("SHELL")
                    .filter(|shell| !shell.is_empty())
                    .map_or("/bin/sh", |shell| shell)
                    .to_owned(),
            );
        }
        let mut record = PaneRecord {
            id,
            terminal_id: random::hex(),
            name: self.name,
            label: self
                .label
                .unwrap_or_else(|| self.argv[0].rsplit('/').next().unwrap_or_default().to_owned()),
            title: before.map_or(self.title, |it| it.title.clone()),
            closes_at_exit: before.is_some_and(|it| it.closes_at_exit),
            argv: daemon.vault.withhold(&self.argv),
            cwd,
            created: now(),
            parent: before
                .map_or(self.origin.parent.filter(|parent| daemon.pane(*parent).is_some()), |it| it.parent),
            lineage: before.map_or(limits::lineage_under(daemon, self.origin.parent), |it| it.lineage),
            agent: self.agent,
            mode: before.map_or(self.mode, |it| it.mode),
            profile: self.profile,
            launch_session: self.launch_session,
            is_fork: self.is_fork,
            is_shell: before.map_or(is_shell, |it| it.is_shell),
            note: before.and_then(|it| it.note.clone()),
            unhooked: BTreeMap::new(),
            surroundings,
            confined,
            launch_key: before.map_or(self.key, |it| it.launch_key.clone()),
        };
        let argv = match record.mode {
            PaneMode::Terminal => {
                let argv = integration::hook_up(daemon, &mut record, self.argv, &mut env)?;
                confine(daemon, &record, argv, &mut env).await?
            }
            PaneMode::Acp => {
                let mut plan = acp::plan(daemon, &record, &self.argv, &mut env)?;
                plan.argv = confine(daemon, &record, plan.argv, &mut env).await?;
                acp::bridge(&plan)?
            }
        };
        let launch = Launch {
            socket: daemon.places.holder_socket(id),
            argv,
            cwd: record.cwd.clone().into(),
            env: env.into_iter().collect(),
            size: self
                .origin
                .size
                .map_or(DEFAULT_SIZE, |size| Size::new(size.columns, size.rows).clamped_or(DEFAULT_SIZE)),
            label: serde_json::to_string(&record).expect("a record has string keys"),
        };
        let unlisted = daemon.launches.read().await;
        // If the daemon dies from here on, the next one finds the holder, and the prompt for it.
        if let Some(prompt) = &prompt {
            daemon.store.put(prompt)?;
        }
        if let Err(error) = start_holder(daemon, launch).await {
            // The holder of the first try has this socket.
            let first = PaneRecord::ask(daemon.places.holder_socket(id)).await;
            let first =
                first.filter(|first| first.launch_key.is_some() && first.launch_key == record.launch_key);
            match first.filter(|_| earlier.is_none()) {
                Some(first) => record = first,
                None => {
                    prompt.iter().for_each(|prompt| daemon.store.forget(prompt));
                    return Err(error);
                }
            }
        }
        daemon.store.note(&record);
        tracing::info!("opened pane {id}");
        let stored = match earlier {
            Some(earlier) => Stored { record, ..earlier },
            None => Stored { prompts: prompt.into_iter().collect(), ..Stored::new(record) },
        };
        let pane = daemon.open_at(stored, &self.placement, self.focus);
        drop(unlisted);
        pane.until_greeted().await;
        Ok(pane)
    }
}

async fn confine(
    daemon: &Daemon,
    record: &PaneRecord,
    argv: Vec<String>,
    env: &mut Environment,
) -> Result<Vec<String>, Error> {
    let Some(confined) = &record.confined else { return Ok(argv) };
    let fence = confined.fence(&daemon.registry_in(&record.cwd), &daemon.places, env, true)?;
    off_the_loop(move || fence.around(argv)).await?
}

fn add_own_variables(env: &mut Environment, daemon: &Daemon, id: PaneId, cwd: &str) {
    let ours = [
        ("TERM", "xterm-256color".to_owned()),
        ("COLORTERM", "truecolor".to_owned()),
        ("TERM_PROGRAM", "hive".to_owned()),
        ("PWD", cwd.to_owned()),
        ("HIVE_PANE_HOME", env.get("HIVE_HOME").cloned().unwrap_or_default()),
        ("HIVE_PANE_SESSION", daemon.places.session.clone()),
        ("HIVE_PANE_ID", id.to_string()),
        ("HIVE_SOCKET_PATH", daemon.places.socket.display().to_string()),
        ("HIVE_BIN_PATH", daemon.program.path.display().to_string()),
        // What existing UHP clients read.
        ("LUVUS_ENV", "1".to_owned()),
        ("LUVUS_PANE_ID", id.to_string()),
        ("LUVUS_SOCKET_PATH", daemon.places.socket.display().to_string()),
        ("LUVUS_API_ADDRESS", daemon.places.socket.display().to_string()),
        ("LUVUS_BIN_PATH", daemon.program.path.display().to_string()),
    ];
    env.extend(ours.map(|(name, value)| (name.to_owned(), value)));
    if daemon.places.session != "default" {
        env.extend(
            ["HIVE_SESSION", "LUVUS_SESSION"].map(|name| (name.to_owned(), daemon.places.session.clone())),
        );
    }
}

/// Where a shell opens when nothing says where.
pub fn home() -> String {
    std::env::var("HOME").ok().filter(|home| Path::new(home).is_dir()).unwrap_or_else(|| "/".to_owned())
}

/// To follow the message that an agent's program was not found. Empty if its manifest has no advice.
pub fn install_advice(agent: &Agent) -> String {
    let advice = agent.install.as_ref().map(|hint| format!("; to install {}, see {}", agent.label, hint.url));
    advice.unwrap_or_default()
}

/// Adds `advice` to a launch's error if that is about a missing program.
pub fn advise(mut error: Error, advice: &str) -> Error {
    if error.code == Code::UnsupportedCapability && error.message.ends_with("was not found") {
        error.message.push_str(advice);
    }
    error
}

pub fn refusal(error: ChooseError) -> Error {
    let code = match error {
        ChooseError::Lookup(_) | ChooseError::Default(_) => Code::UnsupportedAgent,
        ChooseError::UnknownProfile(_) | ChooseError::OtherAgent { .. } => Code::InvalidRequest,
        ChooseError::NoneFound => Code::UnsupportedCapability,
    };
    code.error(error.to_string())
}

async fn start_holder(daemon: &Daemon, launch: Launch) -> Result<(), Error> {
    let failed = |error: &dyn std::fmt::Display| Code::SpawnFailed.error(error.to_string());
    daemon.places.create().map_err(|error| failed(&error))?;
    let command = daemon.program.holder().map_err(|error| failed(&error))?;
    match tokio::task::spawn_blocking(move || hive_holder::launch(command, &launch)).await {
        Ok(Ok(_)) => Ok(()),
        Ok(Err(error @ LaunchError::MissingCommand(_))) => {
            Err(Code::UnsupportedCapability.error(error.to_string()))
        }
        Ok(Err(error)) => Err(failed(&error)),
        Err(error) => Err(failed(&error)),
    }
}

/// Keeps a name from a second launch while the first is under way.
struct Reservation<'a> {
    daemon: &'a Daemon,
    name: String,
}

impl<'a> Reservation<'a> {
    fn make(daemon: &'a Daemon, name: String) -> Result<Reservation<'a>, Error> {
        daemon.check_name_is_free(&name)?;
        daemon.reserved_names.borrow_mut().insert(name.clone());
        Ok(Reservation { daemon, name })
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.daemon.reserved_names.borrow_mut().remove(&self.name);
    }
}
