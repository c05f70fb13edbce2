//! Starting the holder of a new pane.

pub mod acp;
mod integration;
mod variables;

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

use super::{Fleet, Placement, limits, worktrees};
use crate::base::{Environment, invalid, now, off_the_loop, own_environment, random, record};
use crate::pane::turns::Occasion;
use crate::pane::{Confined, Pane, PaneRecord, Prompt, Stored, name};

const DEFAULT_SIZE: Size = Size::new(120, 40);

#[derive(Default)]
pub struct NewPane {
    /// Empty for the user's shell.
    pub argv: Vec<String>,
    /// Set on top of the caller's environment.
    pub env: Vec<(String, String)>,
    pub name: Option<String>,
    pub label: Label,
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
    /// The prompt that is among its arguments instead.
    pub prompt_argument: Option<String>,
    pub origin: Origin,
    pub placement: Placement,
    pub focus: bool,
    pub confined: Option<Confined>,
    /// A launch that repeats a key, after a crash, gets the first one's pane.
    pub key: Option<String>,
    pub closes_at_exit: bool,
    pub is_transient: bool,
    /// A pane whose holder is gone. The new one takes its id, its name and its place.
    pub replaces: Option<Stored>,
}

#[derive(Default)]
pub enum Label {
    #[default]
    OfProgram,
    /// As the agent's manifest has it, with the pane's id for its number.
    OfAgent {
        mode: Option<String>,
    },
    Given(String),
}

/// Stored while a holder starts, since it may come up after the next daemon has looked for it.
#[derive(Serialize, Deserialize)]
pub struct Starting {
    key: String,
    pane: PaneId,
}

record!(Starting, "starting", |it| it.key);

impl NewPane {
    /// The user's shell.
    pub fn shell(cwd: String, placement: Placement, focus: bool) -> NewPane {
        NewPane { origin: Origin { cwd, ..Origin::default() }, placement, focus, ..NewPane::default() }
    }
}

impl Fleet {
    /// Every pane is made here.
    pub async fn launch(self: &Rc<Self>, mut new: NewPane) -> Result<Rc<Pane>, Error> {
        if let Some(Stored { record, .. }) = &new.replaces {
            let id = record.id;
            (new.name, new.label) = (record.name.clone(), Label::Given(record.label.clone()));
            let _ = std::fs::remove_file(self.places.holder_socket(id));
            return new.start(self, id).await;
        }
        new.name = new.name.as_deref().map(name::checked).transpose()?;
        let _reservation = new.name.clone().map(|name| Reservation::make(self, name)).transpose()?;
        limits::admit_start(self, new.origin.parent)?;
        let Some(key) = new.key.clone() else { return new.start(self, self.next_pane_id()?).await };
        // No name has a line break.
        let _turn = Reservation::make(self, format!("\n{key}"))
            .map_err(|_| Code::IdempotencyConflict.error("a launch with that key is under way"))?;
        let pane = self.store.get(&key).map_or_else(|| self.next_pane_id(), |it: Starting| Ok(it.pane))?;
        let starting = Starting { key, pane };
        self.store.put(&starting)?;
        let started = new.start(self, pane).await;
        self.store.forget(&starting);
        started
    }

    /// An id that no pane has had.
    fn next_pane_id(&self) -> Result<PaneId, Error> {
        let highest = self.panes.borrow().keys().next_back().map_or(0, |id| id.0);
        Ok(PaneId(self.store.next("pane", highest)?))
    }
}

impl NewPane {
    /// Its record, and what its holder is to run. `before` is the record of the pane whose place it takes.
    pub(super) async fn prepare(
        mut self,
        fleet: &Rc<Fleet>,
        id: PaneId,
        before: Option<&PaneRecord>,
    ) -> Result<(PaneRecord, Launch), Error> {
        let confined = before.map_or(self.confined.take(), |it| it.confined.clone());
        if let Some(confined) = &confined {
            self.origin.cwd.clone_from(&confined.folder);
        }
        let cwd = self.origin.cwd.clone();
        if !Path::new(&cwd).is_absolute() || !Path::new(&cwd).is_dir() {
            return Err(invalid(format!("{cwd:?} is not the absolute path of a folder")));
        }
        let registry = fleet.agents.at(&cwd);
        let agent = self.agent.as_ref().or(self.one_shot_of.as_ref()).and_then(|id| registry.get(id));
        let mut env = self.origin.env.take().unwrap_or_else(own_environment);
        // An agent that takes itself for another's tool call keeps no journal.
        env.retain(|name, _| {
            !variables::OUTER_TERMINAL.contains(&name.as_str()) && !fleet.agents.common().scrubs(name)
        });
        env.extend(self.env.iter().cloned());
        let surroundings = fleet.vault.seal(&env, agent.map(|entry| &*entry.agent).as_slice());
        let surroundings = surroundings.doing_without(self.env.iter().map(|(name, _)| name));
        variables::add_own(&mut env, fleet, id, &cwd);
        worktrees::ports::add_to(&mut env, fleet, cwd.as_ref());
        worktrees::confinement::note(fleet, confined.as_ref());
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
            label: match (self.label, agent) {
                (Label::Given(label), _) => label,
                (Label::OfAgent { mode }, Some(entry)) => entry.agent.pane_label(id.0, mode.as_deref()),
                _ => self.argv[0].rsplit('/').next().unwrap_or_default().to_owned(),
            },
            title: before.map_or(self.title, |it| it.title.clone()),
            closes_at_exit: before.map_or(self.closes_at_exit, |it| it.closes_at_exit),
            is_transient: before.map_or(self.is_transient, |it| it.is_transient),
            argv: fleet.vault.withhold(&self.argv),
            cwd,
            created: now(),
            parent: before
                .map_or(self.origin.parent.filter(|parent| fleet.pane(*parent).is_some()), |it| it.parent),
            lineage: before.map_or(limits::lineage_under(fleet, self.origin.parent), |it| it.lineage),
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
                let argv = integration::hook_up(fleet, &mut record, self.argv, &mut env)?;
                confine(fleet, &record, argv, &mut env).await?
            }
            PaneMode::Acp => {
                let mut plan = acp::plan(fleet, &record, &self.argv, &mut env)?;
                plan.argv = confine(fleet, &record, plan.argv, &mut env).await?;
                acp::bridge(&plan)?
            }
        };
        if let Some(prompt) = &self.prompt_argument {
            let occasion = if self.one_shot_of.is_some() { Occasion::OneShot } else { Occasion::Launch };
            fleet.before_launch(id, &record.cwd, &env, occasion, prompt).await;
        }
        let launch = Launch {
            socket: fleet.places.holder_socket(id),
            argv,
            cwd: record.cwd.clone().into(),
            env: env.into_iter().collect(),
            size: self
                .origin
                .size
                .map_or(DEFAULT_SIZE, |size| Size::new(size.columns, size.rows).clamped_or(DEFAULT_SIZE)),
            label: serde_json::to_string(&record).expect("a record has string keys"),
        };
        Ok((record, launch))
    }

    async fn start(mut self, fleet: &Rc<Fleet>, id: PaneId) -> Result<Rc<Pane>, Error> {
        let (earlier, placement, focus) =
            (self.replaces.take(), std::mem::take(&mut self.placement), self.focus);
        let has_prompt =
            self.prompt.is_some() || (self.prompt_argument.is_some() && self.one_shot_of.is_none());
        let prompt = has_prompt.then(|| Prompt::first(id, self.prompt.take())).transpose()?;
        let (mut record, launch) = self.prepare(fleet, id, earlier.as_ref().map(|it| &it.record)).await?;
        let unlisted = fleet.launches.read().await;
        // If the daemon dies from here on, the next one finds the holder, and the prompt for it.
        if let Some(prompt) = &prompt {
            fleet.store.put(prompt)?;
        }
        if let Err(error) = start_holder(fleet, launch).await {
            // The holder of the first try has this socket.
            let first = fleet.ask_holder(id).await;
            let first =
                first.filter(|first| first.launch_key.is_some() && first.launch_key == record.launch_key);
            match first.filter(|_| earlier.is_none()) {
                Some(first) => record = first,
                None => {
                    prompt.iter().for_each(|prompt| fleet.store.forget(prompt));
                    if earlier.is_none() {
                        fleet.forget_turns(id);
                    }
                    return Err(error);
                }
            }
        }
        fleet.store.note(&record);
        tracing::info!("opened pane {id}");
        let stored = match earlier {
            Some(earlier) => Stored { record, ..earlier },
            None => Stored { prompts: prompt.into_iter().collect(), ..Stored::new(record) },
        };
        let pane = fleet.open(stored, &placement, focus);
        drop(unlisted);
        pane.until_greeted().await;
        Ok(pane)
    }
}

async fn confine(
    fleet: &Fleet,
    record: &PaneRecord,
    argv: Vec<String>,
    env: &mut Environment,
) -> Result<Vec<String>, Error> {
    let Some(confined) = &record.confined else { return Ok(argv) };
    let fence = confined.fence(&fleet.agents.at(&record.cwd), &fleet.places, env, true)?;
    off_the_loop(move || fence.around(argv)).await?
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

async fn start_holder(fleet: &Fleet, launch: Launch) -> Result<(), Error> {
    let failed = |error: &dyn std::fmt::Display| Code::SpawnFailed.error(error.to_string());
    fleet.places.create().map_err(|error| failed(&error))?;
    let command = fleet.program.holder().map_err(|error| failed(&error))?;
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
    fleet: &'a Fleet,
    name: String,
}

impl<'a> Reservation<'a> {
    fn make(fleet: &'a Fleet, name: String) -> Result<Reservation<'a>, Error> {
        fleet.free_name(&name)?;
        fleet.reserved_names.borrow_mut().insert(name.clone());
        Ok(Reservation { fleet, name })
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.fleet.reserved_names.borrow_mut().remove(&self.name);
    }
}
