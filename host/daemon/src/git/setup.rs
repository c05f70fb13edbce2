//! Getting a worktree ready for an agent.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::{Rc, Weak};
use std::time::Duration;

use hive_protocol::methods::{Origin, OwnWorktree};
use hive_protocol::{Code, Error};
use tokio::process::Command;
use tokio::sync::Mutex;

use super::{Git, path};
use crate::daemon::Daemon;
use crate::{own_environment, subprocess};

const PATIENCE: Duration = Duration::from_secs(30 * 60);
/// In the worktree's own part of `.git`, so that it goes with the worktree.
const SET_UP_MARK: &str = "hive-set-up";

/// What says where the caller's own repository is, as inside a Git hook.
const REPOSITORY_VARIABLES: [&str; 6] =
    ["GIT_COMMON_DIR", "GIT_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_WORK_TREE"];

/// Lets one setup command at a time run in each worktree.
#[derive(Default)]
pub struct Setups(RefCell<BTreeMap<String, Weak<Mutex<()>>>>);

impl Setups {
    fn turn_in(&self, folder: &str) -> Rc<Mutex<()>> {
        let mut turns = self.0.borrow_mut();
        turns.retain(|_, turn| turn.strong_count() > 0);
        let turn = turns.get(folder).and_then(Weak::upgrade).unwrap_or_default();
        turns.insert(folder.to_owned(), Rc::downgrade(&turn));
        turn
    }
}

/// The origin, moved into the branch's worktree.
pub async fn enter_worktree(daemon: &Daemon, branch: &str, origin: Origin) -> Result<Origin, Error> {
    if !Path::new(&origin.cwd).is_absolute() {
        return Err(Code::InvalidRequest.error(format!("{:?} is not an absolute path", origin.cwd)));
    }
    let git = Git::in_folder(&origin.cwd, Code::GitError);
    let (folder, _) = git.worktree_for(branch, &daemon.places.paths.state).await?;
    let cwd = folder.to_str().ok_or_else(|| git.failure("the worktree's name is not UTF-8"))?.to_owned();
    let mut env = origin.env.unwrap_or_else(own_environment);
    env.retain(|name, _| !REPOSITORY_VARIABLES.contains(&name.as_str()));
    Ok(Origin { cwd, env: Some(env), ..origin })
}

/// A command that was given always runs. The one in the settings runs until a setup has succeeded there.
pub async fn set_up(daemon: &Daemon, wanted: &OwnWorktree, origin: &Origin) -> Result<(), Error> {
    let usual = daemon.registry().settings().worktree_setup.clone();
    let Some(script) = wanted.setup.as_ref().or(usual.as_ref()).filter(|it| !it.trim().is_empty()) else {
        return Ok(());
    };
    let turn = daemon.setups.turn_in(&origin.cwd);
    let _alone = turn.lock().await;
    let git = Git::in_folder(&origin.cwd, Code::GitError);
    let mark = path(git.run(["rev-parse", "--absolute-git-dir"]).await?.line()).join(SET_UP_MARK);
    if wanted.setup.is_none() && mark.exists() {
        return Ok(());
    }
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &format!("exec >&2; {script}")]).current_dir(&origin.cwd);
    command.env_clear().envs(origin.env.iter().flatten()).env("PWD", &origin.cwd);
    command.env("HIVE_WORKTREE_BRANCH", &wanted.branch);
    command.envs(git.worktrees().await?.first().map(|main| ("HIVE_MAIN_WORKTREE", &main.path)));
    let why = match subprocess::run(&mut command, PATIENCE, 0).await {
        Ok(ended) if ended.status.is_some_and(|status| status.success()) => {
            if let Err(error) = std::fs::write(&mark, "") {
                tracing::warn!("writing {}: {error}", mark.display());
            }
            return Ok(());
        }
        Ok(ended) => format!("failed ({})\n{}", ended.status.unwrap_or_default(), ended.last_words),
        Err(error) => error.to_string(),
    };
    let message = format!("no agent was started: the setup command in {} {why}", origin.cwd);
    Err(Code::SpawnFailed.error(message.trim_end()).with("worktree", origin.cwd.as_str()))
}
