//! Ports of its own for each linked worktree, so that the servers and tests of several can run side by side.

use std::net::{Ipv4Addr, TcpListener};
use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::{Environment, random, record};
use crate::fleet::Fleet;
use crate::git::worktree::real;
use crate::git::{Repository, shown};

/// Below those that systems give to outgoing connections.
const ALL: Range<u16> = 20_000..32_000;
const EACH: u16 = 10;
const VARIABLES: [&str; 2] = ["HIVE_PORT", "HIVE_PORT_LAST"];

#[derive(Serialize, Deserialize)]
pub struct Ports {
    worktree: String,
    first: u16,
}

record!(Ports, "ports", |it| it.worktree);

/// For a program that runs in `cwd`.
pub fn add_to(env: &mut Environment, fleet: &Fleet, cwd: &Path) {
    env.retain(|name, _| !VARIABLES.contains(&name.as_str()));
    let Some(repository) = Repository::around(&real(cwd)).filter(|it| it.is_linked) else { return };
    let worktree = shown(&repository.root);
    if let Some(Ports { first, .. }) = fleet.store.get(&worktree).or_else(|| allot(fleet, worktree)) {
        env.extend(
            VARIABLES.map(String::from).into_iter().zip([first, first + EACH - 1].map(|it| it.to_string())),
        );
    }
}

fn allot(fleet: &Fleet, worktree: String) -> Option<Ports> {
    let (taken, gone): (Vec<Ports>, _) =
        fleet.store.all().ok()?.into_iter().partition(|it: &Ports| Path::new(&it.worktree).exists());
    gone.iter().for_each(|ports| fleet.store.forget(ports));
    let is_free = |first: &u16| {
        taken.iter().all(|it| it.first != *first)
            && (*first..first + EACH).all(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok())
    };
    // Another session's daemon does not know what this one has given out.
    let (ranges, start) = (ALL.step_by(EACH.into()), usize::from_str_radix(&random::hex()[..4], 16).ok()?);
    let first = ranges.clone().cycle().skip(start % ranges.len()).take(ranges.len()).find(is_free)?;
    Some(Ports { worktree, first }).inspect(|ports| fleet.store.note(ports))
}
