//! `hive server`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Subcommand};
use hive_daemon::Manner;
use hive_protocol::client::ClientError;
use hive_protocol::methods::{Ping, ServerStop};
use serde_json::json;

use crate::failure::Failure;
use crate::host::{self, Host};
use crate::output::{Outcome, Output};

#[derive(Args)]
pub struct Arguments {
    /// Listen here; clients find it through HIVE_SOCKET_PATH
    #[arg(long, value_name = "PATH")]
    socket: Option<PathBuf>,
    /// Also listen here, in a folder of its own, for clients that must show a token
    #[arg(long, value_name = "PATH")]
    token_socket: Option<PathBuf>,
    #[arg(long, hide = true)]
    detached: bool,
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(Subcommand)]
enum Verb {
    /// Say whether the daemon runs; starts nothing
    Status,
    /// Stop the daemon; its panes keep running
    Stop {
        /// End every pane too
        #[arg(long)]
        panes: bool,
    },
}

pub fn run(arguments: Arguments, output: Output) -> Outcome {
    let socket = arguments.socket.map(std::path::absolute).transpose()?;
    let Some(verb) = arguments.verb else {
        let mut places = host::places()?;
        places.socket = socket.unwrap_or(places.socket);
        places.token_socket = arguments.token_socket.map(std::path::absolute).transpose()?;
        let manner = if arguments.detached { Manner::Detached } else { Manner::Foreground };
        hive_daemon::serve(places, manner)
            .map_err(|error| Failure::new("UNAVAILABLE", format!("{error:#}")))?;
        return Ok(ExitCode::SUCCESS);
    };
    let mut host = Host::find()?;
    if let Some(socket) = socket {
        host.client = host::client(socket);
    }
    match verb {
        Verb::Status => status(&host, output),
        Verb::Stop { panes } => stop(&host, panes, output),
    }
}

fn status(host: &Host, output: Output) -> Outcome {
    let socket = host.client.socket().display().to_string();
    match host.client.call(&Ping {}) {
        Ok(pong) => {
            let status = json!({"running": true, "pid": pong.pid, "socket": socket, "version": pong.version});
            let process = pong.pid.map(|pid| format!(" as process {pid}")).unwrap_or_default();
            output.result(status, || format!("hive {} runs{process} at {socket}", pong.version))
        }
        // A daemon that is just dying can still accept the connection.
        Err(ClientError::NotRunning { .. } | ClientError::Lost(_)) => output
            .result(json!({"running": false, "pid": null, "socket": socket}), || {
                "the daemon is not running".into()
            }),
        Err(error) => Err(error.into()),
    }
}

/// False if none ran.
pub fn stop_daemon(host: &Host, panes: bool) -> Result<bool, Failure> {
    let request = ServerStop { panes };
    // Panes outlive their daemon, and it takes a new one to end them.
    let opened =
        if panes && host.places.has_holders() { host.open(&request) } else { host.client.open(&request) };
    match opened {
        // The connection ends with the daemon.
        Ok((_, mut stream)) => {
            let _ = stream.receive_frame();
            Ok(true)
        }
        Err(ClientError::NotRunning { .. }) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

pub fn stop(host: &Host, panes: bool, output: Output) -> Outcome {
    let stopped = stop_daemon(host, panes)?;
    output.result(json!({"ok": true, "stopped": stopped}), || {
        match (stopped, panes) {
            (false, _) => "the daemon was not running",
            (true, false) => "stopped the daemon; its panes keep running",
            (true, true) => "stopped the daemon and its panes",
        }
        .into()
    })
}
