//! The launch that continues an earlier one: its flags, its variables and its folder, or the reason why not.

use std::path::Path;

use hive_agents::history::HistoryError;
use hive_catalog::manifest::flag_of;
use hive_catalog::{Chosen, Entry, Invocation, Launch, Wish};
use hive_os::process;
use hive_protocol::methods::Origin;
use hive_protocol::{Code, Error};

use super::options::{Sequel, present_argv};
use crate::base::{Environment, Surroundings, invalid, is_withheld, off_the_loop, random};
use crate::fleet::{Fleet, NewPane};
use crate::pane::{PaneState, Revival, Stored};

/// Runs the agent as a job of its own and leaves the user's shell behind it. Nothing is spliced into it.
const AGENT_THEN_SHELL: &str = r#"trap : INT; "$@"; exec "${SHELL:-/bin/sh}""#;

/// What a command has of the values that hive does not store.
#[derive(Default)]
pub struct Brought {
    pub env: Environment,
    pub args: Vec<String>,
    /// They are taken even if they differ from the earlier ones.
    pub is_new: bool,
}

impl Brought {
    /// From an agent that still runs, with what it was started with.
    pub fn by_running(fleet: &Fleet, revival: &Revival) -> Brought {
        let family = [revival.pid].into_iter().chain(process::ancestors(revival.pid).into_iter().take(2));
        for running in family.filter_map(process::facts) {
            fleet.vault.offer_arguments(revival.argv.as_deref().unwrap_or_default(), &running.argv);
        }
        Brought { env: process::environment(revival.pid), ..Brought::default() }
    }

    fn environment(&self, fleet: &Fleet, earlier: &Surroundings) -> Result<Environment, Error> {
        if self.is_new {
            return Ok(self.env.clone());
        }
        fleet.vault.expect(earlier);
        fleet.vault.offer(&self.env);
        Ok(fleet.vault.open(earlier)?)
    }

    /// The agent's flags that come back, and the brought ones.
    fn flags(
        &self,
        fleet: &Fleet,
        chosen: &Chosen<'_>,
        revival: &Revival,
        sequel: Sequel,
    ) -> Result<Vec<String>, Error> {
        let earlier = &present_argv(chosen, revival, sequel)?;
        let is_brought = |flag: &str| self.args.iter().any(|arg| flag_of(arg) == flag_of(flag));
        let lost: Vec<String> =
            chosen.lost_flags(earlier).into_iter().filter(|flag| !is_brought(flag)).collect();
        if !lost.is_empty() {
            let why = format!(
                "it ran with {}, which hive cannot repeat and which may restrict it",
                lost.join(", ")
            );
            return Err(Code::Conflict.error(why).with("arguments", lost));
        }
        fleet.vault.offer_arguments(earlier, &self.args);
        let mut flags = Vec::new();
        for flag in chosen.entry.agent.carried_flags(chosen.own_args(earlier)) {
            if !is_brought(&flag[0]) || !flag.iter().any(|word| is_withheld(word)) {
                flags.extend_from_slice(flag);
            } else if !self.is_new {
                fleet.vault.reveal(flag)?;
            }
        }
        Ok([fleet.vault.reveal(&flags)?, self.args.clone()].concat())
    }
}

/// The flags and the environment of a pane's agent, for another like it.
pub fn as_it_runs(fleet: &Fleet, state: &PaneState) -> Result<(Vec<String>, Environment), Error> {
    let unknown = || Code::UnsupportedAgent.error("its agent runs inside another program");
    let revival = state.revival().filter(|it| it.argv.is_some()).ok_or_else(unknown)?;
    let (brought, registry) = (Brought::by_running(fleet, revival), fleet.fresh_registry_in(&revival.cwd));
    let chosen = choose(&registry, state.record().profile.as_deref(), revival)?;
    Ok((
        brought.flags(fleet, &chosen, revival, Sequel::Elsewhere)?,
        brought.environment(fleet, &revival.surroundings)?,
    ))
}

pub async fn resumption(fleet: &Fleet, stored: &Stored, brought: &Brought) -> Result<NewPane, Error> {
    let unknown = |why: String| Code::SessionUnknown.error(why);
    let revival = stored.revival.as_ref().ok_or_else(|| unknown("it ran no agent".into()))?;
    let Revival { agent, .. } = revival;
    let session = revival
        .session
        .as_ref()
        .ok_or_else(|| unknown(format!("the session of {agent} was not known exactly")))?;
    if revival.argv.is_none() {
        return Err(unknown(format!("{agent} ran inside another program")));
    }
    let registry = fleet.fresh_registry_in(&revival.cwd);
    let chosen = choose(&registry, stored.record.profile.as_deref(), revival)?;
    let flags = |sequel| brought.flags(fleet, &chosen, revival, sequel);
    let invocation = match stored.record.mode.is_terminal() {
        true => chosen.resume_with(session, &flags(Sequel::SameSession)?),
        false => chosen.load_with(session, &flags(Sequel::Elsewhere)?),
    };
    let invocation = invocation.map_err(|error| unknown(error.to_string()))?;
    let env = brought.environment(fleet, &revival.surroundings)?;
    let mut agents_env = env.clone();
    agents_env.extend(invocation.env.iter().cloned().chain([("PWD".to_owned(), revival.cwd.clone())]));
    let cwd = stored_folder(fleet, chosen.entry, session, agents_env).await?.unwrap_or(revival.cwd.clone());
    agent_pane(stored, revival, invocation, cwd, env)
}

pub fn fresh_start(
    fleet: &Fleet,
    stored: &Stored,
    revival: &Revival,
    brought: &Brought,
) -> Result<NewPane, Error> {
    start_as(random::uuid(), fleet, stored, revival, brought)
}

/// A new session, which has this id if the agent takes one.
pub fn start_as(
    session: String,
    fleet: &Fleet,
    stored: &Stored,
    revival: &Revival,
    brought: &Brought,
) -> Result<NewPane, Error> {
    let registry = fleet.fresh_registry_in(&revival.cwd);
    let chosen = choose(&registry, stored.record.profile.as_deref(), revival)?;
    let args = brought.flags(fleet, &chosen, revival, Sequel::Elsewhere)?;
    // Over ACP, the agent names a new session.
    let new_session = stored.record.mode.is_terminal().then_some(session);
    let invocation = chosen.invocation(&Launch { args, new_session, ..Launch::default() });
    let invocation = invocation.map_err(|error| invalid(error.to_string()))?;
    agent_pane(
        stored,
        revival,
        invocation,
        revival.cwd.clone(),
        brought.environment(fleet, &revival.surroundings)?,
    )
}

pub fn repetition(fleet: &Fleet, stored: &Stored, brought: &Brought) -> Result<NewPane, Error> {
    let record = &stored.record;
    fleet.vault.offer_arguments(&record.argv, &brought.args);
    let env = Some(brought.environment(fleet, &record.surroundings)?);
    Ok(NewPane {
        argv: if record.is_shell { Vec::new() } else { fleet.vault.reveal(&record.argv)? },
        agent: record.agent.clone(),
        origin: Origin { cwd: record.cwd.clone(), env, ..Origin::default() },
        ..NewPane::default()
    })
}

fn agent_pane(
    stored: &Stored,
    revival: &Revival,
    invocation: Invocation,
    cwd: String,
    env: Environment,
) -> Result<NewPane, Error> {
    if !Path::new(&cwd).is_dir() {
        return Err(invalid(format!("its folder {cwd} no longer exists")));
    }
    let in_shell = stored.record.is_shell;
    let shell = ["/bin/sh", "-mc", AGENT_THEN_SHELL, "sh"].map(String::from).into_iter().filter(|_| in_shell);
    Ok(NewPane {
        argv: shell.chain(invocation.argv).collect(),
        env: invocation.env,
        agent: (!in_shell).then(|| revival.agent.clone()),
        profile: stored.record.profile.clone(),
        launch_session: invocation.session,
        origin: Origin { cwd, env: Some(env), ..Origin::default() },
        ..NewPane::default()
    })
}

pub fn choose<'a>(
    registry: &'a hive_catalog::Registry,
    profile: Option<&str>,
    revival: &Revival,
) -> Result<Chosen<'a>, Error> {
    let wish = Wish { agent: Some(&revival.agent), profile, ..Wish::default() };
    registry.choose(&wish).map_err(|error| Code::UnsupportedAgent.error(error.to_string()))
}

/// The folder in which the session began. An error if the agent no longer has the session, since some
/// would then start a blank one without a word.
async fn stored_folder(
    fleet: &Fleet,
    entry: &Entry,
    session: &str,
    env: Environment,
) -> Result<Option<String>, Error> {
    let (history, entry, id) = (fleet.history(env), entry.clone(), session.to_owned());
    match off_the_loop(move || history.find(&entry, &id)).await? {
        Ok(found) if found.id == session => Ok(found.cwd),
        Err(HistoryError::Unsupported { .. }) => Ok(None),
        Err(error @ HistoryError::Unreadable { .. }) => Err(Code::SessionUnknown.error(error.to_string())),
        _ => Err(Code::SessionUnknown.error(format!("its session {session} is gone, or never had a prompt"))),
    }
}
