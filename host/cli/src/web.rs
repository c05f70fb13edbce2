//! `hive web`: the page, served on loopback.

use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;
use hive_protocol::methods::Ping;
use hive_web::{Daemon, Server, Setup};
use serde_json::json;

use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output};

#[derive(Args)]
pub struct Arguments {
    /// The port on 127.0.0.1; 0 takes any free one [default: 7483 if it is free]
    #[arg(long)]
    port: Option<u16>,
}

impl Arguments {
    pub fn run(self, output: Output) -> Outcome {
        let host = Host::find()?;
        host.call(&Ping {})?;
        let pictures = host.places.paths.state.join("pictures");
        let daemon = Daemon {
            socket: host.client.socket().to_owned(),
            token: host.client.token().map(str::to_owned),
            start: Arc::new(move || host.call(&Ping {}).map(drop).map_err(|failure| failure.message)),
        };
        let setup =
            Setup { daemon, cwd: std::env::current_dir()?, env: hive_daemon::own_environment(), pictures };
        let server = Server::bind(self.port, setup).map_err(|error| {
            let place = self.port.map_or("any port".to_owned(), |port| format!("port {port}"));
            Failure::new("UNAVAILABLE", format!("cannot listen on {place} of 127.0.0.1: {error}"))
        })?;
        let (url, port) = (server.url()?, server.port()?);
        output.result(json!({"url": url}), || url.clone())?;
        output.remark(&format!(
            "Whoever has this address can act as you. Ctrl+C stops the page; agents keep running.\n\
             From another machine: ssh -L {port}:127.0.0.1:{port} THIS-MACHINE"
        ));
        server.run()?;
        Ok(ExitCode::SUCCESS)
    }
}
