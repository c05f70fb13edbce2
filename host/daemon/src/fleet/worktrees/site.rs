//! Where a pane is about to start: the caller's folder, or a worktree that goes again if the start fails.

use std::cell::RefCell;
use std::path::Path;

use hive_protocol::methods::{Origin, OwnWorktree};
use hive_protocol::{Code, Error};

use super::remove_worktree;
use super::setup;
use crate::base::{Lock, invalid, own_environment};
use crate::fleet::Fleet;
use crate::git::worktree::{Checkout, Start, real};
use crate::git::{Git, leave_repository};

pub struct Site<'a> {
    fleet: &'a Fleet,
    /// Moved into the worktree, if there is one.
    pub origin: Origin,
    worktree: RefCell<Option<Entered>>,
}

struct Entered {
    /// In the folder that asked.
    git: Git,
    checkout: Checkout,
    turn: Lock,
}

impl<'a> Site<'a> {
    pub async fn enter(
        fleet: &'a Fleet,
        origin: Origin,
        wanted: Option<&OwnWorktree>,
    ) -> Result<Site<'a>, Error> {
        let start = wanted.and_then(|it| it.base.as_deref()).map_or(Start::Main, Start::Base);
        Site::enter_from(fleet, origin, wanted.map(|it| it.branch.as_str()), start).await
    }

    pub async fn enter_from(
        fleet: &'a Fleet,
        origin: Origin,
        branch: Option<&str>,
        start: Start<'_>,
    ) -> Result<Site<'a>, Error> {
        let Some(branch) = branch else { return Ok(Site { fleet, origin, worktree: RefCell::new(None) }) };
        if !Path::new(&origin.cwd).is_absolute() {
            return Err(invalid(format!("{:?} is not an absolute path", origin.cwd)));
        }
        let mut env = origin.env.unwrap_or_else(own_environment);
        leave_repository(&mut env);
        let git = Git::in_folder(&origin.cwd, Code::GitError, env.clone());
        let checkout = git.worktree_for(branch, start, &fleet.places).await?;
        let cwd = checkout.folder.to_str().map(str::to_owned);
        let named = cwd.as_ref().map(drop).ok_or_else(|| git.failure("the worktree's name is not UTF-8"));
        let turn = fleet.setups.of(real(&checkout.folder));
        let origin = Origin { cwd: cwd.unwrap_or_default(), env: Some(env), ..origin };
        let site = Site { fleet, origin, worktree: RefCell::new(Some(Entered { git, checkout, turn })) };
        site.or_undo(named).await?;
        Ok(site)
    }

    /// Whether its worktree was made for it.
    pub fn is_new(&self) -> bool {
        self.worktree.borrow().as_ref().is_some_and(|it| it.checkout.is_new)
    }

    /// Runs the setup command in its worktree: the one given, or else that of the settings.
    pub async fn set_up(&self, given: Option<&str>) -> Result<(), Error> {
        let (git, turn) = {
            let entered = self.worktree.borrow();
            let Some(Entered { git, checkout, turn }) = &*entered else { return Ok(()) };
            let (branch, main) = (checkout.branch.clone(), checkout.main.display().to_string());
            let git = git.with([("HIVE_WORKTREE_BRANCH", branch), ("HIVE_MAIN_WORKTREE", main)]);
            (git.in_other(&real(&checkout.folder)), turn.clone())
        };
        let _alone = turn.lock().await;
        setup::set_up(self.fleet, &git, given).await
    }

    /// Passes on the result of a step. After a failure, the worktree and the branch that were made for the start are
    /// gone, unless somebody has put them to use.
    pub async fn or_undo<T>(&self, result: Result<T, Error>) -> Result<T, Error> {
        let Err(error) = result else { return result };
        let Some(Entered { git, checkout, turn }) = self.worktree.take() else { return Err(error) };
        drop(turn);
        let folder = real(&checkout.folder);
        if checkout.is_new && !self.fleet.setups.is_wanted(&folder) {
            // A setup command that was told to stop may still be ending.
            setup::job(self.fleet, &folder).ending().await;
            if remove_worktree(self.fleet, &git, &checkout.folder, false).await.is_ok() {
                let _ = checkout.folder.parent().map(std::fs::remove_dir);
                git.delete_new_branch(&checkout).await;
                return Err(error);
            }
        }
        Err(error.with("worktree", self.origin.cwd.as_str()))
    }
}
