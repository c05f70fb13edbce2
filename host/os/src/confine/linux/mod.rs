//! Mounts in a namespace of its own decide what can be written. Landlock closes the ways around them.
//!
//! The caller stays on as the program's parent, the warden. Its first thread keeps the real view of the files,
//! and a second one has the confined view, with the right to mount that the program lacks.

mod family;
mod guards;
mod lock;
mod mirrors;
mod mounts;
mod view;

use std::fmt::Display;
use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::inotify;

use self::guards::Guards;
use self::mirrors::Mirrors;
use super::Policy;

/// Git and editors remove a file before they write its successor, and would fail on a stand-in.
const TIME_TO_REPLACE: Duration = Duration::from_secs(1);

pub fn run(policy: &Policy, command: Option<Command>) -> io::Result<ExitStatus> {
    enter_user_namespace().map_err(failed("the system does not let this user make namespaces"))?;
    family::prepare()?;
    let (guards, mirrors) = (Guards::new(policy), Mirrors::open(&policy.mirrors));
    let (stopped, stop) = io::pipe()?;
    let (started, start) = mpsc::channel();
    let status = thread::scope(|scope| {
        scope.spawn(|| match confine(policy, &guards, &mirrors, command) {
            Ok((child, changes)) => {
                let _ = started.send(Ok(child));
                if let Err(error) = keep_up(&guards, &mirrors, changes, &stopped) {
                    eprintln!("hive: the run is ended, since it can no longer be confined: {error}");
                    family::kill_children();
                }
            }
            Err(error) => drop(started.send(Err(error))),
        });
        let child = start.recv().map_err(io::Error::other).flatten();
        let status = child.map(|child| child.map_or_else(ExitStatus::default, family::outlive));
        drop(stop);
        status
    });
    guards.remove_stand_ins();
    status
}

/// The user stays the same, and gains the right to make a mount namespace.
fn enter_user_namespace() -> io::Result<()> {
    let (user, group) = (rustix::process::geteuid().as_raw(), rustix::process::getegid().as_raw());
    mounts::unshare(libc::CLONE_NEWUSER)?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))
}

/// Gives this thread the confined view. Returns the child's id, and what tells of changes to guards and mirrors.
fn confine(
    policy: &Policy,
    guards: &Guards<'_>,
    mirrors: &Mirrors,
    command: Option<Command>,
) -> io::Result<(Option<u32>, OwnedFd)> {
    view::build(policy)?;
    let changes = inotify::init(inotify::CreateFlags::CLOEXEC).map_err(failed("watching files"))?;
    guards.enforce(&changes, true)?;
    view::insert_files(policy)?;
    mirrors.watch(&changes)?;
    let lock = lock::Lock::new(policy)?;
    let child = command.map(|command| family::start(command, lock)).transpose()?;
    Ok((child, changes))
}

fn keep_up(guards: &Guards<'_>, mirrors: &Mirrors, changes: OwnedFd, stopped: &impl AsFd) -> io::Result<()> {
    let (mut changes, mut stand_ins_due) = (fs::File::from(changes), None::<Instant>);
    loop {
        let mut sources = [PollFd::new(stopped, PollFlags::IN), PollFd::new(&changes, PollFlags::IN)];
        let patience =
            stand_ins_due.and_then(|due| due.saturating_duration_since(Instant::now()).try_into().ok());
        rustix::io::retry_on_intr(|| poll(&mut sources, patience.as_ref()))?;
        let [has_stopped, has_changed] = sources.map(|source| !source.revents().is_empty());
        if has_stopped {
            mirrors.level();
            return Ok(());
        }
        if has_changed {
            // Any event means that all is looked at again, so none has to be understood.
            let _events = changes.read(&mut [0; 16 * 1024])?;
        }
        let is_due = stand_ins_due.is_some_and(|due| due <= Instant::now());
        let is_any_missing = guards.enforce(&changes, is_due)?;
        stand_ins_due = is_any_missing.then(|| stand_ins_due.unwrap_or(Instant::now() + TIME_TO_REPLACE));
        mirrors.level();
    }
}

fn failed<E: Into<io::Error>>(what: impl Display) -> impl FnOnce(E) -> io::Error {
    move |error| io::Error::other(format!("{what}: {}", error.into()))
}

fn failed_at<E: Into<io::Error>>(path: &Path) -> impl FnOnce(E) -> io::Error {
    failed(path.display())
}
