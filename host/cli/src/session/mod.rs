//! `hive session`: named sessions, each a daemon with panes of its own.

use clap::Subcommand;
use hive_config::{Places, SessionError};
use hive_protocol::client::Client;
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::host::{self, Host};
use crate::output::{Outcome, Output, table};
use crate::server;

#[derive(Subcommand)]
pub enum Verb {
    /// List the sessions and their sockets; starts and creates nothing
    List,
    /// Stop a session's daemon; its panes keep running
    Stop {
        /// A session's name, as `hive session list` shows it
        name: String,
        /// End every pane too
        #[arg(long)]
        panes: bool,
    },
    /// Delete the state and log of a session in which nothing runs
    Delete {
        /// A session's name, as `hive session list` shows it
        name: String,
    },
}

pub fn run(verb: Verb, output: Output) -> Outcome {
    match verb {
        Verb::List => list(output),
        Verb::Stop { name, panes } => server::stop(&Host::of(existing(&name)?), panes, output),
        Verb::Delete { name } => {
            existing(&name)?.delete()?;
            output.result(json!({"ok": true}), || format!("deleted the session {name}"))
        }
    }
}

fn existing(name: &str) -> Result<Places, Failure> {
    let paths = host::paths()?;
    Some(Places::named(paths.clone(), name)?).filter(Places::exists).ok_or_else(|| {
        let hint = crate::mistyped::session_hint(&paths, name);
        Failure::new("NOT_FOUND", format!("there is no session {name}; `hive session list` shows them{hint}"))
    })
}

fn list(output: Output) -> Outcome {
    let sessions: Vec<(bool, Places)> = Places::all(&host::paths()?)
        .into_iter()
        .map(|places| (Client::new(&places.socket).connect().is_ok(), places))
        .collect();
    let entries = sessions.iter().map(|(running, places)| {
        let socket = places.socket.to_string_lossy();
        json!({
            "name": places.session,
            "default": places.is_default(),
            "running": running,
            "socket_path": socket,
            "session_dir": places.session_folder().to_string_lossy(),
            "endpoint": {"transport": "unix_socket", "address": socket},
        })
    });
    output.result(json!({"sessions": entries.collect::<Value>()}), || {
        let rows = sessions.iter().map(|(running, places)| {
            let state = if *running { "running" } else { "stopped" };
            [places.session.clone(), state.into(), places.socket.display().to_string()]
        });
        table(std::iter::once(["NAME", "DAEMON", "SOCKET"].map(String::from)).chain(rows))
    })
}

impl From<SessionError> for Failure {
    fn from(error: SessionError) -> Failure {
        let code = match error {
            SessionError::BadName(_) | SessionError::IsDefault => "USAGE",
            SessionError::Runs(_) | SessionError::HasPanes(_) => "SESSION_IN_USE",
            SessionError::Io(_) => "INTERNAL",
        };
        Failure::new(code, error)
    }
}
