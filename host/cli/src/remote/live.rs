//! The two ends of a lasting connection to a saved host.

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use hive_config::RemoteHost;
use hive_hosts::{Dialled, Hosts};
use hive_protocol::methods::Ping;

use super::ssh::{Call, Manner, Remote};
use crate::failure::Failure;
use crate::host::{Host, SESSION_FLAG};
use crate::output::Outcome;

const PATIENCE: Duration = Duration::from_secs(10);

pub fn follow(here: &Host) -> io::Result<Hosts> {
    let dial = |name: &str, host, start| dial(name, host, start).map_err(|failure| failure.message);
    Hosts::follow(here.places.paths.clone(), Arc::new(dial))
}

fn dial(name: &str, host: RemoteHost, start: bool) -> Result<Dialled, Failure> {
    let mut words = ["hosts", "relay"].map(OsString::from).to_vec();
    words.extend(start.then(|| "--start".into()));
    words.extend(SESSION_FLAG.get().map(|session| format!("--session={session}").into()));
    let mut call = Call::new(Remote::new(name, host)?, &words, Manner::Unattended(PATIENCE))?;
    let command = call.take_command();
    Ok(Dialled {
        command,
        explain: Box::new(move |status| call.exit_code(status).err().map(|it| it.message)),
    })
}

/// What runs on the saved host.
pub fn relay(start: bool) -> Outcome {
    let host = Host::find()?;
    if !start && !host.crashed() {
        return Err(Failure::new("UNAVAILABLE", "its daemon was stopped"));
    }
    host.call(&Ping {})?;
    hive_hosts::relay::serve(host.client.socket())?;
    Ok(ExitCode::SUCCESS)
}
