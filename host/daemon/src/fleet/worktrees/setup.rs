//! The command that gets a worktree ready for an agent, and the record of what it made.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::time::Duration;

use hive_protocol::{Code, Error};
use serde::{Deserialize, Serialize};

use super::occupants::Occupants;
use crate::base::{Ending, Invocation, Job, off_the_loop, subprocess};
use crate::fleet::Fleet;
use crate::git::location::{self, Location, last_change};
use crate::git::unsaved::Made;
use crate::git::{Git, job_about, shown};

/// Limit on Git: the time of a worktree's setup command. Then it is ended.
const PATIENCE: Duration = Duration::from_secs(30 * 60);
/// In the worktree's own part of `.git`, so that it goes with the worktree.
const SET_UP_MARK: &str = "hive-set-up";
pub const JOB_PREFIX: &str = "setup-";
const PLAN_FILE: &str = "plan";

/// Kept with the job, for whichever daemon sees it end.
#[derive(Serialize, Deserialize)]
struct Plan {
    /// The command's digest, since the command may hold a secret.
    script: String,
    /// The unsaved files that were there before. None if others may be writing too, so that nothing is the command's.
    before: Option<BTreeSet<String>>,
}

/// A command whose caller has gone is stopped.
struct StopOnDrop<'a>(&'a Job);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.stop();
    }
}

pub fn job(fleet: &Fleet, folder: &Path) -> Job {
    job_about(&fleet.places, JOB_PREFIX, folder)
}

/// A command that was given always runs. The one in the settings runs until a setup has succeeded there. One that
/// the last daemon began is not run again: its result counts.
pub async fn set_up(fleet: &Fleet, git: &Git, given: Option<&str>) -> Result<(), Error> {
    let job = job(fleet, &git.folder);
    let _stop = StopOnDrop(&job);
    let earlier = settle(fleet, git).await;
    let usual = fleet.agents.common().settings().worktree_setup.clone();
    let Some(script) = given.or(usual.as_deref()).filter(|it| !it.trim().is_empty()) else { return Ok(()) };
    let digest = hive_catalog::sha256(script.as_bytes());
    let is_set_up = || Location::at(&git.folder).is_some_and(|it| it.git_dir.join(SET_UP_MARK).exists());
    let ending = match earlier {
        Some((script, ending)) if script == digest && ending.at.is_some() => ending,
        _ if given.is_none() && is_set_up() => return Ok(()),
        _ => {
            let plan = Plan { script: digest, before: files_before(fleet, git).await? };
            fs::create_dir_all(&job.folder)
                .and_then(|()| fs::write(job.folder.join(PLAN_FILE), serde_json::to_vec(&plan)?))
                .map_err(|error| git.failure(format!("the setup command cannot be recorded: {error}")))?;
            let (argv, cwd) =
                (subprocess::script(script).into_iter().map(Into::into).collect(), git.folder.clone());
            let mut env = git.environment().clone();
            env.insert("PWD".to_owned(), cwd.display().to_string());
            super::ports::add_to(&mut env, fleet, &cwd);
            let ending = job.run(Invocation { argv, cwd, env, patience: PATIENCE }).await;
            settle(fleet, git).await;
            ending
        }
    };
    let Some(failure) = ending.failure else { return Ok(()) };
    let folder = git.folder.display();
    let message =
        format!("no agent was started: the setup command in {folder} {failure}\n{}", ending.last_words);
    Err(Code::SpawnFailed.error(message.trim_end()))
}

/// Waits for the worktree's setup command, if one has begun, and records what it did. Gives its digest and ending.
pub async fn settle(fleet: &Fleet, git: &Git) -> Option<(String, Ending)> {
    let job = job(fleet, &git.folder);
    let plan: Plan = serde_json::from_slice(&fs::read(job.folder.join(PLAN_FILE)).ok()?).ok()?;
    let ending = job.ending().await;
    if let Err(error) = record(git, plan.before, &ending).await {
        tracing::warn!("recording the setup of {}: {error}", git.folder.display());
    }
    job.forget();
    Some((plan.script, ending))
}

async fn files_before(fleet: &Fleet, git: &Git) -> Result<Option<BTreeSet<String>>, Error> {
    if Occupants::of(fleet, git, &git.folder).await?.first().is_some() {
        return Ok(None);
    }
    let Some(unsaved) = git.unsaved().await.ok().filter(|it| !it.is_cut) else { return Ok(None) };
    let root = git.folder.clone();
    off_the_loop(move || {
        let made = Made::load(&root);
        Some(
            unsaved.files.iter().filter(|(it, _)| !made.covers(&root, it)).map(|(it, _)| shown(it)).collect(),
        )
    })
    .await
}

async fn record(git: &Git, before: Option<BTreeSet<String>>, ending: &Ending) -> anyhow::Result<()> {
    let (Some(location), Some(ended)) = (Location::at(&git.folder), ending.at) else { return Ok(()) };
    if ending.failure.is_none() {
        location::write(&location.git_dir.join(SET_UP_MARK), b"")?;
    }
    let Some(before) = before else { return Ok(()) };
    let files = git.unsaved().await?.files;
    let saved = off_the_loop(move || {
        let (root, mut made) = (&location.root, Made::load(&location.root));
        for (name, _) in files.iter().filter(|(name, _)| !before.contains(&shown(name))) {
            if root.join(name).symlink_metadata().ok().is_none_or(|it| last_change(&it) <= ended) {
                made.add(root, name);
            }
        }
        made.save(&location)
    });
    Ok(saved.await??)
}
