//! What mounts do not stop: devices, new mounts, and reaching other processes by sockets, signals or tracing.

use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::path::Path;

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};

use super::mounts::checked;
use super::view::{NAME_SERVICES, SHARED_MEMORY};
use crate::confine::{Area, Policy};

/// An older kernel enforces what it knows of this.
const WANTED: ABI = ABI::V9;
const DEVICES: [&str; 8] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts",
];

pub struct Lock(OwnedFd);

impl Lock {
    /// Needs the confined view.
    pub fn new(policy: &Policy) -> io::Result<Lock> {
        let missing = "the kernel lacks Landlock, or is older than 5.19";
        let rules = rules(policy).map_err(|error| io::Error::other(format!("{missing}: {error}")))?;
        rules.map(Lock).ok_or_else(|| io::Error::other(missing))
    }

    /// Safe after a fork. The next program that this process runs has no capability, even as root.
    pub fn close(&self) -> io::Result<()> {
        let no_root = libc::SECBIT_NOROOT | libc::SECBIT_NOROOT_LOCKED;
        rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
        // SAFETY: these take only numbers, and the descriptor is open.
        unsafe {
            checked(libc::prctl(libc::PR_SET_SECUREBITS, no_root as libc::c_ulong, 0, 0, 0).into())?;
            checked(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0).into())?;
            checked(libc::syscall(libc::SYS_landlock_restrict_self, self.0.as_raw_fd(), 0))?;
            // An inherited descriptor may lead to the real view.
            checked(libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC)).map(drop)
        }
    }
}

fn rules(policy: &Policy) -> Result<Option<OwnedFd>, RulesetError> {
    let writing = AccessFs::from_write(WANTED) & !AccessFs::ResolveUnix;
    let writable = policy.areas.iter().filter(|(_, area)| !matches!(area, Area::Readable | Area::Hidden));
    let writable = writable.map(|(path, _)| path.as_path());
    let sockets = policy.sockets.iter().map(|path| path.as_path());
    let mut rules = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_write(ABI::V2))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::from_write(WANTED))?
        .scope(Scope::from_all(WANTED))?
        .create()?
        .add_rules(path_beneath_rules(writable.chain(DEVICES.map(Path::new)), writing))?
        .add_rules(path_beneath_rules([SHARED_MEMORY], writing))?
        .add_rules(path_beneath_rules(sockets.chain(NAME_SERVICES.map(Path::new)), AccessFs::ResolveUnix))?;
    // Scripts open these again as /dev/stdout. A pipe takes no rule, and needs none.
    for stream in [io::stdout().as_fd(), io::stderr().as_fd()] {
        let _ = (&mut rules).add_rule(PathBeneath::new(stream, writing & AccessFs::from_file(WANTED)));
    }
    Ok(rules.into())
}
