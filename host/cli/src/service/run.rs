//! The service's process: the page's server, which also keeps a daemon running.

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use hive_protocol::methods::{EventsSubscribe, Ping};

use super::{Settings, arguments, keys};
use crate::host::Host;
use crate::output::Outcome;
use crate::{server, web};

const BEFORE_RESTARTING: Duration = Duration::from_secs(1);

pub fn run(Settings { address, env_file }: Settings) -> Outcome {
    if let Some(file) = env_file {
        // Only a new process can be given variables safely.
        let rest = arguments(&address)?;
        return Err(Command::new(hive_os::own::own_program()?)
            .args(rest)
            .envs(keys::read(&file)?)
            .exec()
            .into());
    }
    // First, so that a service whose port is taken does not stop the daemon at each of its tries.
    let listener = address.listen()?;
    let host = Arc::new(Host::find()?);
    // One that a login started has neither the service's variables nor its life.
    server::stop_daemon(&host, false)?;
    let server = web::prepare(listener, address)?;
    let is_ending = Arc::new(Mutex::new(false));
    let (keeper, flag) = (host.clone(), is_ending.clone());
    std::thread::spawn(move || keep_daemon(&keeper, &flag));
    let served = server.run();
    *is_ending.lock().unwrap_or_else(PoisonError::into_inner) = true;
    server::stop_daemon(&host, false)?;
    Ok(served.map(|()| ExitCode::SUCCESS)?)
}

/// Schedules need a daemon even while no client asks for one.
fn keep_daemon(host: &Host, is_ending: &Mutex<bool>) {
    loop {
        // The stream ends with the daemon.
        if let Ok((_, mut events)) = host.client.open(&EventsSubscribe { after_sequence: None }) {
            while let Ok(Some(_)) = events.receive_frame() {}
        }
        std::thread::sleep(BEFORE_RESTARTING);
        let is_ending = is_ending.lock().unwrap_or_else(PoisonError::into_inner);
        if *is_ending {
            return;
        }
        if let Err(failure) = host.call(&Ping {}) {
            eprintln!("warning: the daemon does not start: {}", failure.message);
        }
    }
}
