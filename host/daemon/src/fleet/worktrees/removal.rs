//! Removing a worktree, which takes force if that would lose work or end an agent.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hive_protocol::Error;

use super::occupants::Occupants;
use super::setup;
use crate::fleet::Fleet;
use crate::git::Git;
use crate::git::removal::kept;
use crate::git::worktree::{CHANGING, real};
use crate::pane::Pane;

/// Closes a pane so that its worktree can go, unless that holds work which would keep it anyway.
pub async fn vacate(git: &Git, folder: &Path, pane: &Rc<Pane>) -> Result<(), Error> {
    let worktree = git.worktree_at(folder).await?;
    git.shared().await?.check_removable(&worktree, false).await?;
    if pane.is_needed() {
        return Err(kept(&worktree, &format!("pane {} is working, or has a prompt or a draft", pane.id)));
    }
    pane.close().await;
    Ok(())
}

/// The one way in which a worktree that was in use goes. Gives the folder that it had.
pub async fn remove_worktree(fleet: &Fleet, git: &Git, folder: &Path, force: bool) -> Result<PathBuf, Error> {
    let _alone = CHANGING.lock().await;
    let (worktree, shared) = (git.worktree_at(folder).await?, git.shared().await?);
    let folder = real(&worktree.path);
    shared.check_removable(&worktree, true).await?;
    let occupants = Occupants::of(fleet, git, &folder).await?;
    if force {
        occupants.evict(fleet).await;
    } else {
        let check = |occupants: Occupants| match occupants.first() {
            Some(who) => Err(kept(&worktree, &format!("{who}; --force removes it all the same"))),
            None if fleet.setups.is_wanted(&folder) => {
                Err(kept(&worktree, "an agent is being started there"))
            }
            None => Ok(()),
        };
        check(occupants)?;
        setup::settle(fleet, &git.in_other(&folder)).await;
        shared.check_removable(&worktree, false).await?;
        // Looking through a large worktree takes a while.
        check(Occupants::of(fleet, git, &folder).await?)?;
    }
    shared.delete_worktree(&worktree).await?;
    setup::job(fleet, &folder).forget();
    Ok(worktree.path)
}
