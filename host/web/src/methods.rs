//! What the page may ask of the daemon, and what the server fills in for it.

use std::path::PathBuf;

use hive_protocol::{Code, Error};
use serde_json::{Map, Value, json};

use crate::Setup;

/// One on each line. The page's types are generated for these.
const METHODS: &str = include_str!("../methods.txt");

/// Passes the methods that the page uses. They run in the environment of `hive web`, which the page never sees.
pub fn admit(setup: &Setup, method: &str, mut params: Map<String, Value>) -> Result<Value, Error> {
    if !METHODS.lines().any(|allowed| allowed == method) {
        return Err(Code::Forbidden.error(format!("the page may not call {method}")));
    }
    match method {
        "agent.spawn" => {
            let cwd = params.get("origin").and_then(|origin| origin["cwd"].as_str()).unwrap_or_default();
            let origin = json!({"cwd": folder(setup, cwd)?, "env": setup.env});
            params.insert("origin".into(), origin);
        }
        "agent.handoff" | "pane.restart" | "history.list" | "usage.report" => {
            params.insert("env".into(), json!(setup.env));
        }
        "registry.list" | "registry.probe" | "registry.offers" => {
            params.insert("path".into(), json!(setup.env.get("PATH")));
        }
        _ => {}
    }
    Ok(params.into())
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
