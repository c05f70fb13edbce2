//! Where a task's branch starts: at the project's head, with the work of the tasks that it waited for.

use hive_protocol::methods::TaskStatus;
use hive_protocol::{Code, Error};

use super::Board;
use crate::git::Git;

/// For a task that has been given its branch. `git` is in its project.
pub async fn of_branch(board: &Board, git: &Git, id: &str) -> Result<String, Error> {
    let (task, mut base) = (board.tasks.get(id)?, "HEAD".to_owned());
    let tip = async |branch: &Option<String>| match branch {
        Some(branch) => git.commit(&format!("refs/heads/{branch}")).await,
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
            let Ok(tree) = git.lines(["merge-tree", "--write-tree", &base, &work]).await else {
                let message =
                    format!("task {id} needs the work of {0}, which conflicts; merge {0} first", dep.id);
                return Err(Code::DepsUnmet.error(message));
            };
            base = commit_merge(
                git,
                &tree.concat(),
                [&base, &work],
                &format!("Merge task {}: {}", dep.id, dep.title),
            )
            .await?;
        }
    }
    Ok(base)
}

async fn commit_merge(
    git: &Git,
    tree: &str,
    [ours, theirs]: [&str; 2],
    message: &str,
) -> Result<String, Error> {
    // Unlike `git merge`, this command does not read the setting.
    let signs = git.lines(["config", "--type=bool", "--default=false", "commit.gpgSign"]).await? == ["true"];
    let signing = if signs { "--gpg-sign" } else { "--no-gpg-sign" };
    Ok(git.lines(["commit-tree", signing, "-p", ours, "-p", theirs, "-m", message, tree]).await?.concat())
}
