//! `hive web`: the page, served on loopback.

mod devices;

use std::net::TcpListener;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;
use hive_hosts::Daemon;
use hive_protocol::methods::Ping;
use hive_web::{Origin, Server, Setup, USUAL_PORT};
use serde_json::json;

use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output};
use crate::remote;

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(flatten)]
    address: Address,
    #[command(subcommand)]
    verb: Option<devices::Verb>,
}

/// Where the page is served.
#[derive(Args)]
pub struct Address {
    /// The port on 127.0.0.1; 0 takes any free one [default: 7483 if it is free]
    #[arg(long)]
    pub port: Option<u16>,
    /// Where your own HTTPS proxy or tunnel shows the page, such as https://box.example.org; may be repeated
    #[arg(long = "origin", value_name = "URL")]
    pub origins: Vec<Origin>,
}

impl Arguments {
    pub fn run(self, output: Output) -> ExitCode {
        match self.verb {
            Some(verb) => output.finish_coded(verb.run(output)),
            None => output.finish(serve(self.address, output)),
        }
    }
}

fn serve(address: Address, output: Output) -> Outcome {
    let public = address.origins.first().map(Origin::to_string);
    let listener = address.listen()?;
    let (port, server) = (listener.local_addr()?.port(), prepare(listener, address)?);
    output.result(json!({"url": server.url(), "origin": public, "port": port}), || server.url())?;
    output.remark("Whoever has this address can act as you. Ctrl+C stops the page; agents keep running.");
    output.remark(&match public {
        Some(origin) => {
            format!("Point {origin} at 127.0.0.1:{port}, and let a device in with `hive web pair`.")
        }
        None => format!("From another machine: ssh -L {port}:127.0.0.1:{port} THIS-MACHINE"),
    });
    server.run()?;
    Ok(ExitCode::SUCCESS)
}

impl Address {
    pub fn listen(&self) -> Result<TcpListener, Failure> {
        Server::listen(self.port, !self.origins.is_empty()).map_err(|error| {
            let port = self.port.unwrap_or(USUAL_PORT);
            Failure::new("UNAVAILABLE", format!("cannot listen on port {port} of 127.0.0.1: {error}"))
        })
    }
}

/// A server with a daemon behind it.
pub fn prepare(listener: TcpListener, Address { origins, .. }: Address) -> Result<Server, Failure> {
    let host = Host::find()?;
    host.call(&Ping {})?;
    let setup = Setup {
        places: host.places.clone(),
        daemon: Daemon {
            socket: host.client.socket().to_owned(),
            token: host.client.token().map(str::to_owned),
        },
        hosts: remote::live::follow(&host)?,
        start_daemon: Arc::new(move || host.call(&Ping {}).map(drop).map_err(|failure| failure.message)),
        origins,
        cwd: std::env::current_dir()?,
        env: hive_daemon::own_environment(),
        tls: hive_catalog::catalogs::tls_config(),
    };
    Ok(Server::new(listener, setup)?)
}
