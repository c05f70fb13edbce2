//! Starting a pane again under its own id and name: its shell, or its agent in the same session.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use hive_agents::history::{History, HistoryError};
use hive_catalog::{Chosen, Entry, Invocation, Launch, Wish};
use hive_core::Millis;
use hive_protocol::methods::{AgentStatus, Origin, PaneMode};
use hive_protocol::{Code, Error};

use crate::daemon::Daemon;
use crate::launch::{NewPane, own_environment};
use crate::pane::{Memory, Pane, Revival, Stored};
use crate::prompts::queue;
use crate::tasks::watch::follow_successor;
use crate::{acp, random};

type Environment = BTreeMap<String, String>;

/// Runs the agent as a job of its own and leaves the user's shell behind it. Nothing is spliced into it.
const AGENT_THEN_SHELL: &str = r#"trap : INT; "$@"; exec "${SHELL:-/bin/sh}""#;

/// For a pane whose holder is gone. A command is never run again unasked, and an agent only in its session.
pub async fn after_reboot(daemon: Rc<Daemon>, mut stored: Stored, shutdown: Option<Millis>) {
    let env = own_environment();
    let is_cut_off = stored.revival.as_ref().is_some_and(|revival| revival.was_cut_off(shutdown));
    let is_on = daemon.registry().settings().restore != Some(false);
    let mut plan = None;
    if is_on && is_cut_off {
        match resumption(&daemon, &stored, env.clone()).await {
            Ok(pane) => plan = Some(pane),
            Err(error) => stored.record.note = Some(not_restored(&stored, &error)),
        }
    }
    match plan.or_else(|| (is_on && stored.record.is_shell).then(|| repetition(&stored, env))) {
        Some(pane) => drop(relaunch(&daemon, pane, stored).await),
        None => daemon.open(stored).until_greeted().await,
    }
}

/// For a pane whose program has ended: its agent's session, or with `fresh` a new one, or else its command.
pub async fn restart(pane: &Rc<Pane>, env: Option<Environment>, fresh: bool) -> Result<(), Error> {
    let (daemon, env) = (&pane.daemon, env.unwrap_or_else(own_environment));
    let has_ended = || match pane.state() {
        state if state.exit.is_some() && !state.closed => Ok(()),
        _ => Err(Code::InvalidRequest.error(format!("pane {} still runs", pane.id))),
    };
    has_ended()?;
    let mut stored = pane.state().stored();
    stored.record.note = None;
    let plan = match &stored.revival {
        Some(revival) if revival.argv.is_some() && fresh => fresh_start(daemon, &stored, revival, env)?,
        Some(revival) if revival.argv.is_some() => {
            resumption(daemon, &stored, env).await.map_err(|mut error| {
                error.message.push_str("; with --fresh it starts a new session");
                error
            })?
        }
        _ => repetition(&stored, env),
    };
    has_ended()?;
    pane.retire().await;
    relaunch(daemon, plan, stored).await
}

/// For a pane whose agent is at rest: the same session in another mode, with the environment that it has now.
pub async fn switch(pane: &Rc<Pane>, mode: PaneMode, may_fetch: bool) -> Result<(), Error> {
    let daemon = &pane.daemon;
    pane.until_greeted().await;
    let resting = || {
        let state = pane.state();
        let resident = state.running().ok_or_else(|| state.not_running())?;
        if !state.is_at_rest() || !matches!(resident.status(), AgentStatus::Idle | AgentStatus::Done) {
            return Err(Code::AgentNotReady.error(format!("nothing was switched: {}", state.situation())));
        }
        let has_spoken = resident.verdict().turns_started > 0
            || resident.observed.conversation.main.items().next().is_some();
        Ok((resident.entry.clone(), resident.pid, has_spoken))
    };
    if pane.state().record.mode == mode {
        return Ok(());
    }
    let (entry, pid, has_spoken) = resting()?;
    let env = pid.map(hive_broker::process::environment).filter(|env| !env.is_empty());
    let env: Environment = env.map_or_else(own_environment, |env| env.into_iter().collect());
    if mode == PaneMode::Acp {
        acp::prepare(daemon, &entry.agent, &env, may_fetch).await?;
    }
    let mut stored = pane.state().stored();
    (stored.record.mode, stored.record.is_shell) = (mode, false);
    // An agent stores no session until its first prompt.
    let plan = match stored.revival.as_ref().filter(|it| !has_spoken && it.argv.is_some()) {
        Some(revival) => fresh_start(daemon, &stored, revival, env)?,
        None => resumption(daemon, &stored, env).await?,
    };
    resting()?;
    if mode.is_terminal() {
        crate::together::relay::skip_past_turns(pane);
    }
    pane.retire().await;
    relaunch(daemon, plan, stored).await
}

async fn relaunch(daemon: &Rc<Daemon>, pane: NewPane, mut stored: Stored) -> Result<(), Error> {
    let mut successor = Stored { memory: None, revival: None, ..stored.clone() };
    match (&stored.revival, &pane.launch_session) {
        (Some(revival), Some(session)) if revival.session.as_ref() == Some(session) => {
            // Should the machine go down again before the agent is bound, its session is still known.
            successor.revival = Some(Revival { left: None, ..revival.clone() });
            successor.memory = Some(Memory::of_session(revival.pane, &revival.agent, session))
                .filter(|_| pane.agent.is_some());
            queue::carry_over(&daemon.store, &mut successor.prompts, true);
        }
        _ => queue::carry_over(&daemon.store, &mut successor.prompts, false),
    }
    let kept: Vec<String> = successor.prompts.iter().map(|prompt| prompt.key.clone()).collect();
    let stale_revival = stored.revival.as_ref().filter(|_| successor.revival.is_none());
    match pane.launch_as(daemon, successor).await {
        Ok(pane) => {
            follow_successor(&pane);
            let dropped = stored.prompts.iter().filter(|prompt| !kept.contains(&prompt.key));
            dropped.for_each(|prompt| daemon.store.forget(prompt));
            if pane.state().running().is_none() {
                stale_revival.iter().for_each(|revival| daemon.store.forget(*revival));
                stored.memory.iter().for_each(|memory| daemon.store.forget(memory));
            }
            Ok(())
        }
        Err(error) => {
            stored.record.note = Some(not_restored(&stored, &error));
            let pane = daemon.open(stored);
            follow_successor(&pane);
            pane.until_greeted().await;
            Err(error)
        }
    }
}

async fn resumption(daemon: &Daemon, stored: &Stored, env: Environment) -> Result<NewPane, Error> {
    let unknown = |why: String| Code::SessionUnknown.error(why);
    let revival = stored.revival.as_ref().ok_or_else(|| unknown("it ran no agent".into()))?;
    let Revival { agent, .. } = revival;
    let session = revival
        .session
        .as_ref()
        .ok_or_else(|| unknown(format!("the session of {agent} was not known exactly")))?;
    let argv = revival.argv.as_ref().ok_or_else(|| unknown(format!("{agent} ran inside another program")))?;
    let registry = daemon.fresh_registry_in(&revival.cwd);
    let chosen = choose(&registry, stored, revival)?;
    let invocation = chosen.resume(session, argv).map_err(|error| unknown(error.to_string()))?;
    let env = overlaid(env, revival);
    let mut agents_env = env.clone();
    agents_env.extend(invocation.env.iter().cloned());
    let cwd = stored_folder(daemon, chosen.entry, session, agents_env).await?.unwrap_or(revival.cwd.clone());
    agent_pane(stored, revival, invocation, cwd, env)
}

fn fresh_start(
    daemon: &Daemon,
    stored: &Stored,
    revival: &Revival,
    env: Environment,
) -> Result<NewPane, Error> {
    let registry = daemon.fresh_registry_in(&revival.cwd);
    let chosen = choose(&registry, stored, revival)?;
    let args = chosen.carried_args(revival.argv.as_deref().unwrap_or_default());
    // Over ACP, the agent names a new session.
    let new_session = stored.record.mode.is_terminal().then(random::uuid);
    let invocation = chosen.invocation(&Launch { args, new_session, ..Launch::default() });
    let invocation = invocation.map_err(|error| Code::InvalidRequest.error(error.to_string()))?;
    agent_pane(stored, revival, invocation, revival.cwd.clone(), overlaid(env, revival))
}

fn repetition(stored: &Stored, env: Environment) -> NewPane {
    let record = &stored.record;
    NewPane {
        argv: if record.is_shell { Vec::new() } else { record.argv.clone() },
        agent: record.agent.clone(),
        origin: Origin { cwd: record.cwd.clone(), env: Some(env), ..Origin::default() },
        ..NewPane::default()
    }
}

fn agent_pane(
    stored: &Stored,
    revival: &Revival,
    invocation: Invocation,
    cwd: String,
    env: Environment,
) -> Result<NewPane, Error> {
    if !Path::new(&cwd).is_dir() {
        return Err(Code::InvalidRequest.error(format!("its folder {cwd} no longer exists")));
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

fn choose<'a>(
    registry: &'a hive_catalog::Registry,
    stored: &Stored,
    revival: &Revival,
) -> Result<Chosen<'a>, Error> {
    let wish =
        Wish { agent: Some(&revival.agent), profile: stored.record.profile.as_deref(), ..Wish::default() };
    registry.choose(&wish).map_err(|error| Code::UnsupportedAgent.error(error.to_string()))
}

fn overlaid(mut env: Environment, revival: &Revival) -> Environment {
    for (name, value) in &revival.env {
        match value {
            Some(value) => env.insert(name.clone(), value.clone()),
            None => env.remove(name),
        };
    }
    env
}

/// The folder in which the session began. An error if the agent no longer has the session, since some
/// would then start a blank one without a word.
async fn stored_folder(
    daemon: &Daemon,
    entry: &Entry,
    session: &str,
    env: Environment,
) -> Result<Option<String>, Error> {
    let (providers, cache) = (daemon.providers.clone(), daemon.places.paths.cache.clone());
    let (entry, id) = (entry.clone(), session.to_owned());
    let found =
        tokio::task::spawn_blocking(move || History::new(providers, cache, env).find(&entry, &id)).await;
    match found.map_err(|error| Code::Internal.error(error.to_string()))? {
        Ok(found) if found.id == session => Ok(found.cwd),
        Err(HistoryError::Unsupported { .. }) => Ok(None),
        Err(error @ HistoryError::Unreadable { .. }) => Err(Code::SessionUnknown.error(error.to_string())),
        _ => Err(Code::SessionUnknown.error(format!("its session {session} is gone, or never had a prompt"))),
    }
}

fn not_restored(stored: &Stored, error: &Error) -> String {
    let cure = format!("; `hive ctl restart {} --fresh` starts anew", stored.record.id);
    format!("not restored: {error}{}", if stored.record.is_shell { "" } else { &cure })
}
