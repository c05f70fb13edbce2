//! Merging a task's branch, so that it either goes in whole or changes nothing.

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use hive_protocol::methods::{MergedTask, TaskStatus};
use hive_protocol::{Code, Error};
use serde_json::json;
use tokio::sync::Mutex;

use super::{Busy, change, wrong_status};
use crate::daemon::Daemon;
use crate::git::{Git, shown, text};

const PATIENCE: Duration = Duration::from_secs(600);
const NAMED_FILES: usize = 50;

static MERGING: Mutex<()> = Mutex::const_new(());

pub async fn merge(daemon: &Rc<Daemon>, id: &str) -> Result<MergedTask, Error> {
    let task = daemon.tasks.at_rest(id)?;
    let (Some(cwd), Some(branch)) = (&task.cwd, &task.branch) else {
        return Err(Code::MergeUnavailable.error(format!("task {id} has no branch of its own")));
    };
    if task.status != TaskStatus::Done {
        return Err(wrong_status(&task, "only a done one can be merged"));
    }
    let _busy = Busy::with(daemon, id, "is being merged");
    let _alone = MERGING.lock().await;
    let git = Git::in_folder(cwd, Code::GitError).at_root().await?;
    let into = clean_branch(&git).await?;
    if let Some(wanted) = task.into.as_ref().filter(|wanted| **wanted != into) {
        return Err(
            Code::MergeUnavailable.error(format!("task {id} merges into {wanted}, but {cwd} is on {into}"))
        );
    }
    if let Some(worktree) = task.worktree.as_ref().filter(|folder| Path::new(folder).exists())
        && clean_branch(&Git::in_folder(worktree, Code::GitError)).await? != *branch
    {
        return Err(Code::MergeUnavailable.error(format!("{worktree} is no longer on {branch}")));
    }

    change(daemon, id, "task.updated", |task| task.status = TaskStatus::Merging)?;
    daemon.events.publish("task.merge_started", json!({"id": id, "branch": branch, "into": into}));
    match attempt(&git, branch, &format!("Merge task {id}: {}", task.title)).await {
        Ok(commit) => {
            let task = change(daemon, id, "task.updated", |task| task.status = TaskStatus::Merged)?;
            daemon
                .events
                .publish("task.merged", json!({"id": id, "branch": branch, "into": into, "commit": commit}));
            Ok(MergedTask { task, commit })
        }
        Err(error) => {
            let files = error.details.get("files");
            change(daemon, id, "task.updated", |task| {
                task.status = if files.is_some() { TaskStatus::Blocked } else { TaskStatus::Done };
                task.notes.push(error.message.clone());
            })?;
            let (event, data) = match files {
                Some(files) => ("task.merge_conflict", json!({"id": id, "branch": branch, "files": files})),
                None => ("task.merge_failed", json!({"id": id, "branch": branch, "message": error.message})),
            };
            daemon.events.publish(event, data);
            Err(error)
        }
    }
}

/// The branch of a checkout that has no work of its own under way.
async fn clean_branch(git: &Git) -> Result<String, Error> {
    let refuse = |why: &str| {
        Code::MergeUnavailable.error(format!("nothing was merged: {} {why}", git.folder.display()))
    };
    if let Some(change) = git.status().await?.changes.first() {
        return Err(refuse(&format!("has uncommitted changes, such as {}", shown(&change.path))));
    }
    if is_merging(git).await {
        return Err(refuse("is in the middle of a merge"));
    }
    current_branch(git).await.ok_or_else(|| refuse("is on no branch"))
}

pub async fn current_branch(git: &Git) -> Option<String> {
    let printed = git.run(["branch", "--show-current"]).await.ok()?;
    Some(text(printed.line())).filter(|name| !name.is_empty())
}

async fn is_merging(git: &Git) -> bool {
    git.run(["rev-parse", "--quiet", "--verify", "MERGE_HEAD"]).await.is_ok()
}

/// Gives the new head.
async fn attempt(git: &Git, branch: &str, message: &str) -> Result<String, Error> {
    let (git, branch_ref) = (git.with_patience(PATIENCE), format!("refs/heads/{branch}"));
    git.run(["rev-parse", "--verify", &branch_ref]).await?;
    let flags = ["--no-ff", "--commit", "--no-squash", "--no-edit", "--no-overwrite-ignore", "-m", message];
    // Git's default way of merging overwrites ignored files, whatever it is told.
    check_nothing_ignored_is_hit(&git, &branch_ref).await?;
    let Err(failure) = git.run(["merge"].into_iter().chain(flags).chain([branch_ref.as_str()])).await else {
        return Ok(text(git.run(["rev-parse", "HEAD"]).await?.line()));
    };
    let unmerged = git.run(["diff", "--name-only", "--diff-filter=U", "-z"]).await;
    if is_merging(&git).await {
        git.run(["merge", "--abort"]).await?;
    }
    let files: Vec<_> = unmerged?.fields().take(NAMED_FILES).map(text).collect();
    if files.is_empty() {
        return Err(failure);
    }
    let message = format!("nothing was merged: {branch} conflicts in {}", files.join(", "));
    Err(Code::MergeConflict.error(message).with("files", files))
}

async fn check_nothing_ignored_is_hit(git: &Git, branch_ref: &str) -> Result<(), Error> {
    let range = format!("HEAD...{branch_ref}");
    let added =
        git.run(["diff", "--name-only", "--no-renames", "--diff-filter=A", "-z", &range, "--"]).await?;
    let ignored =
        git.run(["ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"]).await?;
    let ignored: Vec<_> = ignored.fields().map(crate::git::path).collect();
    let is_hit = |new: &std::path::PathBuf| {
        git.folder.join(new).symlink_metadata().is_ok() && ignored.iter().any(|path| new.starts_with(path))
    };
    match added.fields().map(crate::git::path).find(is_hit) {
        Some(path) => Err(Code::MergeUnavailable
            .error(format!("nothing was merged: it would overwrite the ignored file {}", shown(&path)))),
        None => Ok(()),
    }
}
