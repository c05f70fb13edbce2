//! The start of a holder process: detaching, binding and answering whoever launched it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::process::ExitCode;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::holder::Holder;
use crate::launch::{Launch, LaunchError, read_message};
use crate::socket::bind;
use crate::wire;

/// In a holder's own environment: the limit on open files for it and its child.
pub const OPEN_FILES_VARIABLE: &str = "HIVE_OPEN_FILES";

/// The whole life of a holder process. It forks and closes descriptors, so call it first thing in `main`.
pub fn run() -> ExitCode {
    // SAFETY: a holder starts here, and has opened nothing.
    unsafe { hive_os::own::close_inherited_descriptors() };
    // Not the standard library's, whose buffers would stay for good.
    let streams = (rustix::stdio::stdin().try_clone_to_owned(), rustix::stdio::stdout().try_clone_to_owned());
    let (Ok(input), Ok(output)) = streams else { return ExitCode::FAILURE };
    let holder = start(File::from(input));
    let answer = holder.as_ref().map(Holder::started).map_err(LaunchError::clone);
    // A launcher that died leaves a holder for the next daemon to adopt.
    let _ = File::from(output).write_all(&wire::encode(&answer).unwrap_or_default());
    match holder.map(Holder::serve) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}

fn start(mut input: File) -> Result<Holder, LaunchError> {
    let (_version, mut launch): (u32, Launch) = read_message(&mut input).map_err(LaunchError::holder)?;
    drop(input);
    if let Some(limit) = std::env::var(OPEN_FILES_VARIABLE).ok().and_then(|limit| limit.parse().ok()) {
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(limit), ..getrlimit(Resource::Nofile) });
    }
    detach().map_err(LaunchError::holder)?;
    let refused =
        |error: io::Error| LaunchError::Socket { path: launch.socket.clone(), reason: error.to_string() };
    let listener = bind(&launch.socket).map_err(refused)?;
    let socket = std::path::absolute(&launch.socket).map_err(refused)?;
    launch.socket.clone_from(&socket);
    let holder = Holder::new(listener, launch).inspect_err(|_| drop(fs::remove_file(socket)))?;
    // Staying in the launcher's folder would keep its file system busy.
    let _ = std::env::set_current_dir("/");
    Ok(holder)
}

/// Goes on in a process with its own session and no parent to wait for it.
fn detach() -> io::Result<()> {
    // SAFETY: the process has one thread, and the parent does nothing but exit.
    unsafe {
        match libc::fork() {
            -1 => return Err(io::Error::last_os_error()),
            0 => {}
            _ => libc::_exit(0),
        }
    }
    rustix::process::setsid()?;
    crate::child::reset_signals();
    // SAFETY: ignoring a signal installs no handler.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    let null = File::options().read(true).write(true).open("/dev/null")?;
    rustix::stdio::dup2_stdin(&null)?;
    rustix::stdio::dup2_stdout(&null)?;
    Ok(rustix::stdio::dup2_stderr(&null)?)
}
