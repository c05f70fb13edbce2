//! Where a task's branch starts: at the branch that it will land on, with the work of the tasks that it waited for.

use hive_protocol::methods::TaskStatus;
use hive_protocol::{Code, Error};

use super::Board;
use crate::git::Git;
use crate::git::merge::Merged;

/// For a task that has been given its branch. `git` is in its project.
pub async fn of_branch(board: &Board, git: &Git, id: &str) -> Result<String, Error> {
    let task = board.tasks.get(id)?;
    let mut base = task.into.as_ref().map_or("HEAD".to_owned(), |into| format!("refs/heads/{into}"));
    let tip = async |branch: &Option<String>| match branch {
        Some(branch) => git.tip(branch).await,
        None => Ok(None),
    };
    let is_unmerged = |status| matches!(status, TaskStatus::Done | TaskStatus::Merging);
    let deps =
        board.tasks.select(|it| task.deps.contains(&it.id) && is_unmerged(it.status) && it.into == task.into);
    if deps.is_empty() || task.branch.is_none() || tip(&task.branch).await?.is_some() {
        return Ok(base);
    }
    for dep in deps {
        // One of another repository has no branch here.
        let Some(tip) = tip(&dep.branch).await? else { continue };
        let work = dep.gated_commit.unwrap_or(tip);
        if git.is_ancestor(&base, &work).await? {
            base = work;
        } else if !git.is_ancestor(&work, &base).await? {
            let Merged::Tree(tree) = git.merge(&base, &work).await? else {
                let message =
                    format!("task {id} needs the work of {0}, which conflicts; merge {0} first", dep.id);
                return Err(Code::DepsUnmet.error(message));
            };
            base = git
                .commit_tree(&tree, [&base, &work], &format!("Merge task {}: {}", dep.id, dep.title))
                .await?;
        }
    }
    Ok(base)
}
