//! Starting an agent over ACP: the command line of its bridge, and the adapter that some agents need.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hive_bridge::{BRIDGE_ARGUMENT, Plan};
use hive_catalog::manifest::{Adapter, Agent};
use hive_catalog::{Chosen, Wish, find_on_path};
use hive_config::Paths;
use hive_os::own::own_program;
use hive_protocol::{Code, Error};
use serde_json::json;

use crate::base::{Environment, random, subprocess};
use crate::fleet::Fleet;
use crate::pane::PaneRecord;

/// Limit on ACP: the time to fetch an adapter. Then it fails.
const FETCH_PATIENCE: Duration = Duration::from_secs(600);
const MAX_NPM_OUTPUT: usize = 1024 * 1024;

/// Fails unless a bridge could start the agent. Nothing is downloaded without `may_fetch`.
pub async fn prepare(fleet: &Fleet, agent: &Agent, env: &Environment, may_fetch: bool) -> Result<(), Error> {
    if !agent.speaks_acp() {
        return Err(Code::UnsupportedCapability.error(format!("{} has no ACP mode", agent.label)));
    }
    match &agent.commands.acp_adapter {
        Some(adapter) if find_adapter(&fleet.places.paths, adapter, env).is_some() => Ok(()),
        Some(adapter) if may_fetch => fetch(fleet, adapter, env).await,
        Some(adapter) => Err(needs_consent(agent, adapter)),
        None => Ok(()),
    }
}

/// Adds to `env`. `terminal_argv` is the agent's command line in a terminal, from which either mode is started.
pub fn plan(
    fleet: &Fleet,
    record: &PaneRecord,
    terminal_argv: &[String],
    env: &mut Environment,
) -> Result<Plan, Error> {
    let registry = fleet.agents.at(&record.cwd);
    let wish = Wish { agent: record.agent.as_deref(), profile: record.profile.as_deref(), ..Wish::default() };
    let chosen = registry.choose(&wish).map_err(|error| Code::UnsupportedAgent.error(error.to_string()))?;
    let agent = &chosen.entry.agent;
    check_flags(&chosen, terminal_argv)?;
    let mut flags = chosen.carried_args(terminal_argv);
    let mut argv = command(&fleet.places.paths, &chosen, env)?;
    if takes_usual_flags(agent) {
        argv.append(&mut flags);
    }
    let model = take_model(agent, &mut flags);
    Ok(Plan {
        socket: fleet.places.bridge_socket(record.id),
        label: agent.label.clone(),
        argv,
        cwd: record.cwd.clone().into(),
        session: record.launch_session.clone(),
        model,
        notice: notice(agent, flags),
        injected: agent.chat.injected.clone(),
    })
}

fn notice(agent: &Agent, mut unused: Vec<String>) -> Option<String> {
    unused.retain(|flag| flag.starts_with('-'));
    let unused =
        (!unused.is_empty()).then(|| format!("These flags have no effect over ACP: {}", unused.join(" ")));
    let untried =
        agent.commands.acp_untried.then(|| format!("hive was not tried with {} over ACP.", agent.label));
    untried.into_iter().chain(unused).reduce(|first, second| format!("{first} {second}"))
}

/// What speaks ACP for an agent. Adds to `env`.
pub fn command(paths: &Paths, chosen: &Chosen<'_>, env: &mut Environment) -> Result<Vec<String>, Error> {
    let agent = &chosen.entry.agent;
    let invocation = chosen.acp().map_err(|error| Code::UnsupportedCapability.error(error.to_string()))?;
    let mut argv = invocation.argv;
    env.extend(invocation.env);
    let program =
        on_path(&argv[0], env).or_else(|| Some(PathBuf::from(&argv[0])).filter(|it| it.is_absolute()));
    let missing =
        |name: &str| Code::UnsupportedCapability.error(format!("the command {name:?} was not found"));
    let program = program.ok_or_else(|| missing(&argv[0]))?;
    let args = agent.commands.acp.as_ref().map(|acp| acp.args.as_slice()).unwrap_or_default();
    if agent.acp_program().is_some() && argv.len() > 1 + args.len() {
        let why = "an adapter cannot start the agent through a profile's command with arguments";
        return Err(Code::UnsupportedCapability.error(why));
    }
    if let Some(adapter) = &agent.commands.acp_adapter {
        let found = find_adapter(paths, adapter, env).ok_or_else(|| needs_consent(agent, adapter))?;
        argv[0] = found.display().to_string();
        env.extend(adapter.program_variable.clone().map(|name| (name, program.display().to_string())));
    } else if let Some(bin) = &agent.commands.acp_bin {
        argv[0] = on_path(bin, env).ok_or_else(|| missing(bin))?.display().to_string();
    }
    Ok(argv)
}

/// The command line that carries out a plan.
pub fn bridge(plan: &Plan) -> Result<Vec<String>, Error> {
    let failed = |error: &dyn std::fmt::Display| Code::SpawnFailed.error(error.to_string());
    let hive = own_program().map_err(|error| failed(&error))?.display().to_string();
    Ok(vec![hive, BRIDGE_ARGUMENT.to_owned(), serde_json::to_string(plan).map_err(|error| failed(&error))?])
}

/// Fails if a flag that may restrict the agent would have no effect over ACP.
pub fn check_flags(chosen: &Chosen<'_>, terminal_argv: &[String]) -> Result<(), Error> {
    let agent = &chosen.entry.agent;
    let mut dropped = chosen.lost_flags(terminal_argv);
    if !takes_usual_flags(agent) {
        let mut flags = chosen.carried_args(terminal_argv);
        take_model(agent, &mut flags);
        dropped.extend(agent.essential_flags(&flags));
    }
    if dropped.is_empty() {
        return Ok(());
    }
    let (label, dropped) = (&agent.label, dropped.join(", "));
    Err(Code::UnsupportedCapability.error(format!(
        "over ACP, {label} would run without {dropped}, and so perhaps with other permissions; run it in a terminal"
    )))
}

/// So it does where ACP is a flag of its usual command.
fn takes_usual_flags(agent: &Agent) -> bool {
    let first = agent.commands.acp.as_ref().and_then(|acp| acp.args.first());
    agent.acp_program().is_none() && first.is_some_and(|first| first.starts_with('-'))
}

fn take_model(agent: &Agent, flags: &mut Vec<String>) -> Option<String> {
    let flag = agent.option("model").ok()?.flag.as_ref()?;
    let at = flags.windows(2).position(|pair| pair[0] == *flag)?;
    flags.drain(at..at + 2).next_back()
}

fn needs_consent(agent: &Agent, adapter: &Adapter) -> Error {
    let why =
        format!("{} needs the ACP adapter {adapter}, which hive would fetch with npm and run", agent.label);
    Code::ConsentRequired.error(why).with("adapter", json!(adapter.to_string()))
}

fn on_path(program: &str, env: &Environment) -> Option<PathBuf> {
    find_on_path(program, env.get("PATH")?.as_ref())
}

fn folder_of(paths: &Paths, adapter: &Adapter) -> PathBuf {
    paths.state.join("adapters").join(adapter.to_string().replace('/', "+"))
}

fn program_in(folder: &Path, adapter: &Adapter) -> Option<PathBuf> {
    Some(folder.join("node_modules/.bin").join(&adapter.bin)).filter(|program| program.is_file())
}

/// The fetched one, else one that the user has installed.
fn find_adapter(paths: &Paths, adapter: &Adapter, env: &Environment) -> Option<PathBuf> {
    program_in(&folder_of(paths, adapter), adapter).or_else(|| on_path(&adapter.bin, env))
}

async fn fetch(fleet: &Fleet, adapter: &Adapter, env: &Environment) -> Result<(), Error> {
    let failed = |why: &dyn std::fmt::Display| Code::SpawnFailed.error(format!("fetching {adapter}: {why}"));
    let npm = on_path("npm", env).ok_or_else(|| failed(&"npm is not on PATH"))?;
    let folder = folder_of(&fleet.places.paths, adapter);
    let draft = Draft(folder.with_file_name(format!(".{}", random::hex())));
    fs::create_dir_all(&draft.0).map_err(|error| failed(&error))?;
    let mut command = tokio::process::Command::new(npm);
    command.env_clear().envs(env).current_dir(&draft.0);
    command.args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"]).arg(&draft.0);
    // What is optional is a copy of the agent, which an adapter that is told of the user's does not need.
    command.args(adapter.program_variable.as_ref().map(|_| "--omit=optional")).arg(adapter.to_string());
    let npm = subprocess::run(command, FETCH_PATIENCE, MAX_NPM_OUTPUT).await;
    let npm = npm.map_err(|error| failed(&format!("npm {error}")))?;
    if !npm.status.is_some_and(|status| status.success()) {
        return Err(failed(&npm.last_words));
    }
    program_in(&draft.0, adapter).ok_or_else(|| failed(&format!("it has no program {}", adapter.bin)))?;
    if program_in(&folder, adapter).is_none() {
        let _ = fs::remove_dir_all(&folder);
        fs::rename(&draft.0, &folder).map_err(|error| failed(&error))?;
    }
    Ok(())
}

/// A folder that is removed unless it has been moved into place.
struct Draft(PathBuf);

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}
