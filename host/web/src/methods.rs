//! What the page may ask of the daemon, and what the server fills in for it.

use std::path::PathBuf;

use hive_hosts::Daemon;
use hive_protocol::registry::{Contract, Scope};
use hive_protocol::{Code, Error};
use serde_json::{Map, Value, json};

use crate::Setup;
use crate::door::Visitor;

/// One on each line. The page's types are generated for these.
const METHODS: &str = include_str!("../methods.txt");

/// Other reads of the admin scope fetch catalogs, run programs or search sessions that no pane shows.
const ADMIN_READS_FOR_WATCHERS: [&str; 2] = ["registry.list", "usage.report"];

/// The daemon to ask, if the visitor may. Whatever the registry does not call a read is an act.
pub fn daemon_for(
    setup: &Setup,
    visitor: &Visitor,
    host: Option<&str>,
    contract: &Contract,
) -> Result<Daemon, Error> {
    let is_admins = contract.scope == Scope::Admin && !ADMIN_READS_FOR_WATCHERS.contains(&contract.method);
    if is_admins || !contract.changes_nothing() {
        visitor.check_may_act()?;
    }
    host.map_or_else(|| Ok(setup.daemon.clone()), |host| setup.hosts.daemon(host))
}

/// Passes the methods that the page uses.
pub fn admit(
    setup: &Setup,
    visitor: &Visitor,
    host: Option<&str>,
    method: &str,
    mut params: Map<String, Value>,
) -> Result<(Daemon, Value), Error> {
    let contract = Contract::named(method).filter(|_| METHODS.lines().any(|allowed| allowed == method));
    let contract =
        contract.ok_or_else(|| Code::Forbidden.error(format!("the page may not call {method}")))?;
    let daemon = daemon_for(setup, visitor, host, contract)?;
    // Variables choose which files are read and which programs run, and a device does not name itself.
    params.retain(|name, _| {
        name != "env" && name != "device" && !(name == "path" && method.starts_with("registry."))
    });
    if let Some(device) = visitor.device().filter(|_| method == "approval.answer") {
        params.insert("device".into(), format!("{} ({})", device.name, device.id).into());
    }
    // This machine's variables, keys among them, stay on it.
    if host.is_none() {
        add_environment(setup, method, &mut params)?;
    }
    Ok((daemon, params.into()))
}

/// Methods run in the environment of `hive web`, which the page never sees.
fn add_environment(setup: &Setup, method: &str, params: &mut Map<String, Value>) -> Result<(), Error> {
    match method {
        "agent.spawn" => {
            let cwd = params.get("origin").and_then(|origin| origin["cwd"].as_str()).unwrap_or_default();
            let origin = json!({"cwd": folder(setup, cwd)?, "env": setup.env});
            params.insert("origin".into(), origin);
        }
        "agent.handoff" | "pane.restart" | "pane.land" | "task.done" | "task.merge" | "worktree.remove"
        | "history.list" | "usage.report" => {
            params.insert("env".into(), json!(setup.env));
        }
        "registry.list" | "registry.probe" | "registry.offers" => {
            params.insert("path".into(), json!(setup.env.get("PATH")));
        }
        _ => {}
    }
    Ok(())
}

/// A folder as a person types it: absolute, beneath `~`, or relative to where `hive web` runs.
fn folder(setup: &Setup, typed: &str) -> Result<String, Error> {
    let path = match (typed.strip_prefix('~'), setup.env.get("HOME")) {
        (Some(rest), Some(home)) if rest.is_empty() || rest.starts_with('/') => {
            PathBuf::from(format!("{home}{rest}"))
        }
        _ => setup.cwd.join(typed),
    };
    let refuse = |cause: String| Code::InvalidRequest.error(format!("the folder {typed}: {cause}"));
    let path = path.canonicalize().map_err(|error| refuse(error.to_string()))?;
    path.into_os_string().into_string().map_err(|_| refuse("its name is not UTF-8".into()))
}
