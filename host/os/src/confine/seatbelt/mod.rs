//! On macOS, Seatbelt judges each operation by its path, also where nothing has that name yet. It cannot show a
//! program other files than the real ones, so there are no stand-ins, inserts or changes that last only for a run.

mod profile;
mod warden;

use std::fs;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use super::holds::{self, Hold};
use super::{Area, Policy};

const TEMPORARY: &str = "TMPDIR";
/// Ends well only if the first folder can be written and the second cannot.
const PROOF: &str = r#"mkdir "$1/proof" && rmdir "$1/proof" && ! mkdir "$2/proof" 2>/dev/null"#;

/// `launcher` takes a profile and a command as `sandbox-exec` does.
pub fn run(launcher: &Path, policy: &Policy, command: Option<Command>) -> io::Result<ExitStatus> {
    // Not beneath the user's own temporary folder, whose long path leaves sockets no room.
    let own = tempfile::Builder::new().prefix("hive-run-").tempdir_in(Path::new("/tmp").canonicalize()?)?;
    let temporary = own.path().join("tmp");
    fs::DirBuilder::new().mode(0o700).create(&temporary)?;
    let mut policy = policy.clone();
    policy.areas.extend([(own.path().to_owned(), Area::Readable), (temporary.clone(), Area::Writable)]);
    policy.sockets.push(temporary.clone());
    let profile = profile::of(&policy, &terminals())?;
    let confined = || {
        let mut confined = Command::new(launcher);
        confined.args(["-p", &profile, "--"]);
        confined
    };

    let mut proof = confined();
    proof.args(["/bin/sh", "-c", PROOF, "sh"]).args([&temporary, own.path()]).env("PATH", "/bin:/usr/bin");
    let proof = proof.stdin(Stdio::null()).output();
    let proof = proof.map_err(|error| io::Error::other(format!("{}: {error}", launcher.display())))?;
    if !proof.status.success() {
        let said = String::from_utf8_lossy(&proof.stderr);
        return Err(io::Error::other(format!("Seatbelt does not hold here. {said}").trim_end()));
    }
    let Some(command) = command else { return Ok(proof.status) };

    let mut confined = confined();
    confined.arg(command.get_program()).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => confined.env(name, value),
            None => confined.env_remove(name),
        };
    }
    if let Some(folder) = command.get_current_dir() {
        confined.current_dir(folder);
    }
    let made = make_pinned_folders(&policy);
    let status = warden::outlive(confined.env(TEMPORARY, &temporary));
    warden::end_those_with(TEMPORARY, &temporary);
    made.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
    status
}

/// The program may not make these, and may want to put other things than the guarded ones in them.
fn make_pinned_folders(policy: &Policy) -> Vec<PathBuf> {
    let pinned = holds::of(policy).into_iter().filter(|(_, hold)| matches!(hold, Hold::Pinned));
    pinned.map(|(folder, _)| folder).filter(|folder| fs::create_dir(folder).is_ok()).collect()
}

fn terminals() -> Vec<PathBuf> {
    let name = |stream| Some(rustix::termios::ttyname(stream, Vec::new()).ok()?.into_string().ok()?.into());
    [io::stdin().as_fd(), io::stdout().as_fd(), io::stderr().as_fd()].into_iter().filter_map(name).collect()
}

#[cfg(test)]
mod tests;
