//! Merging a task's branch, so that what passed its gate either goes in whole or changes nothing.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use hive_protocol::methods::{DiffLayer, MergedTask, Task, TaskStatus};
use hive_protocol::{Code, Error, Event};
use tokio::sync::Mutex;
use tokio::task::spawn_local;

use super::{Board, Busy, change, gating, wrong_status};
use crate::base::{Environment, Job};
use crate::git::{Git, Printed, path, shown, text};

const PATIENCE: Duration = Duration::from_secs(600);
const NAMED_FILES: usize = 50;

/// It undoes a conflict by itself, so that none is left when the daemon dies. It reports the new head, or else the
/// files in conflict.
const MERGE: &str = r#"
"$@" merge --no-ff --commit --no-squash --no-edit --no-autostash --no-overwrite-ignore --no-rerere-autoupdate \
    -m "$HIVE_MERGE_MESSAGE" "$HIVE_MERGE_COMMIT" && exec "$@" rev-parse HEAD >"$HIVE_MERGE_REPORT"
[ "$("$@" rev-parse --quiet --verify MERGE_HEAD)" = "$HIVE_MERGE_COMMIT" ] || exit 1
"$@" diff --name-only --diff-filter=U --ignore-submodules=dirty -z >"$HIVE_MERGE_REPORT"
"$@" merge --abort
exit 1"#;
const REPORT_FILE: &str = "report";

static MERGING: Mutex<()> = Mutex::const_new(());

/// What would be merged, and where.
struct Plan {
    git: Git,
    into: String,
    commit: String,
}

pub async fn merge(board: &Rc<Board>, id: &str, env: Option<Environment>) -> Result<MergedTask, Error> {
    let env = super::environment::for_step(board, &board.tasks.get(id)?, env)?;
    if let Some(merged) = merge_if_gated(board, id, &env).await? {
        return Ok(merged);
    }
    gating::begin(board, id, Some(env.clone()))?;
    let task = board.until_gated(id).await?;
    if task.status == TaskStatus::Review {
        let output = task.outputs.last().map_or("", String::as_str);
        return Err(unavailable(&format!("the branch has commits that had not been checked, and {output}")));
    }
    merge_if_gated(board, id, &env).await?.ok_or_else(|| unavailable("the branch moved while its gate ran"))
}

/// None if the gate has yet to see the branch as it is.
async fn merge_if_gated(board: &Rc<Board>, id: &str, env: &Environment) -> Result<Option<MergedTask>, Error> {
    let task = board.at_rest(id)?;
    let (Some(cwd), Some(branch)) = (&task.cwd, &task.branch) else {
        return Err(Code::MergeUnavailable.error(format!("task {id} has no branch of its own")));
    };
    if task.status != TaskStatus::Done {
        return Err(wrong_status(&task, "only a done one can be merged"));
    }
    let _busy = Busy::with(board, id, "is being merged");
    let _alone = MERGING.lock().await;
    let project = Git::in_folder(cwd, Code::GitError, env.clone());
    let Plan { git, into, commit } = plan(project, &task, branch).await?;
    if task.gate.is_some() && task.gated_commit.as_ref() != Some(&commit) {
        if !task.worktree.as_ref().is_some_and(|folder| Path::new(folder).exists()) {
            return Err(unavailable(&format!(
                "the gate has not seen {commit}, and needs the worktree for it: `hive worktree create {branch}`"
            )));
        }
        return Ok(None);
    }
    let written = written_by(&git, &commit).await?;
    let absent = check_nothing_untracked_is_hit(&git, &written).await?;

    let job = job(board, id);
    job.forget();
    change(board, id, |task| (task.status, task.into) = (TaskStatus::Merging, Some(into.clone())))?;
    board.fleet.events.publish(Event::TaskMergeStarted { id: task.id.clone(), branch: branch.clone(), into });
    let git = git.with_patience(PATIENCE).with([
        ("HIVE_MERGE_MESSAGE", format!("Merge task {id}: {}", task.title)),
        ("HIVE_MERGE_COMMIT", commit.clone()),
        ("HIVE_MERGE_REPORT", job.folder.join(REPORT_FILE).display().to_string()),
    ]);
    let ended = git.run_to_its_end(&job, MERGE, Vec::new()).await;
    // Git says this when it stops for the user's own changes, before it has written anything.
    if ended.as_ref().is_err_and(|error| !error.message.contains("would be overwritten"))
        && !job.folder.join(REPORT_FILE).exists()
        && let Err(error) = take_back(&git, &commit, &absent).await
    {
        tracing::warn!("undoing the merge of task {id}: {:?}", error.code);
    }
    conclude(board, &task, &job, ended).map(Some)
}

/// Records the end of a merge that the last daemon began.
pub fn resume(board: &Rc<Board>, task: Task) {
    let busy = Busy::with(board, &task.id, "is being merged");
    spawn_local(async move {
        let _alone = MERGING.lock().await;
        let job = job(&busy.board, &task.id);
        let ending = job.ending().await;
        let ended = match (ending.failure, ending.at) {
            (None, _) => Ok(()),
            (Some(failure), Some(_)) => Err(format!("the merge {failure}\n{}", ending.last_words)),
            (Some(_), None) => {
                Err("the merge was cut off; look at the checkout, then merge again".to_owned())
            }
        };
        let _ = conclude(&busy.board, &task, &job, ended.map_err(|why| Code::GitError.error(why)));
    });
}

fn job(board: &Board, id: &str) -> Job {
    Job::named(&board.fleet.places, &format!("merge-{id}"))
}

fn conclude(board: &Board, task: &Task, job: &Job, ended: Result<(), Error>) -> Result<MergedTask, Error> {
    let (id, branch) = (task.id.clone(), task.branch.clone().unwrap_or_default());
    let report = Printed { bytes: fs::read(job.folder.join(REPORT_FILE)).unwrap_or_default(), is_cut: false };
    let Err(mut error) = ended else {
        let task = change(board, &id, |task| task.status = TaskStatus::Merged)?;
        job.forget();
        let commit = text(report.line());
        board.fleet.events.publish(Event::TaskMerged {
            id,
            branch,
            into: task.into.clone(),
            commit: commit.clone(),
        });
        return Ok(MergedTask { task, commit });
    };
    let files: Vec<_> = report.fields().take(NAMED_FILES).map(text).collect();
    let (status, event) = if files.is_empty() {
        (TaskStatus::Done, Event::TaskMergeFailed { id, branch, message: error.message.clone() })
    } else {
        let message = format!("nothing was merged: {branch} conflicts in {}", files.join(", "));
        error = Code::MergeConflict.error(message).with("files", files.clone());
        (TaskStatus::Blocked, Event::TaskMergeConflict { id, branch, files })
    };
    change(board, &task.id, |task| {
        task.status = status;
        task.notes.push(error.message.clone());
    })?;
    job.forget();
    board.fleet.events.publish(event);
    Err(error)
}

fn unavailable(why: &str) -> Error {
    Code::MergeUnavailable.error(format!("nothing was merged: {why}"))
}

async fn plan(project: Git, task: &Task, branch: &str) -> Result<Plan, Error> {
    let git = match project.clone().at_root().await {
        Ok(git) => git,
        // A bare repository has its branches checked out elsewhere.
        Err(error) => {
            let all = project.worktrees().await?;
            let holder = all.iter().find(|it| it.branch.is_some() && it.branch == task.into);
            project.in_other(&holder.ok_or(error)?.path)
        }
    };
    // Git itself merges past untracked files and submodules that lag behind.
    let changes = git.own_status("no").await?.changes.into_iter();
    let changed = { changes }.find(|it| !it.is_submodule || it.layer != DiffLayer::Worktree);
    let into = branch_at_rest(&git, changed.map(|it| it.path)).await?;
    if let Some(wanted) = task.into.as_ref().filter(|wanted| **wanted != into) {
        let (id, folder) = (&task.id, git.folder.display());
        return Err(Code::MergeUnavailable
            .error(format!("task {id} merges into {wanted}, but {folder} is on {into}")));
    }
    if let Some(folder) = task.worktree.as_ref().filter(|folder| Path::new(folder).exists()) {
        let worktree = git.in_other(folder.as_ref());
        if branch_at_rest(&worktree, worktree.uncommitted().await?).await? != branch {
            return Err(Code::MergeUnavailable.error(format!("{folder} is no longer on {branch}")));
        }
    }
    let commit = git.commit(&format!("refs/heads/{branch}")).await?;
    Ok(Plan {
        commit: commit.ok_or_else(|| unavailable(&format!("the branch {branch} is gone")))?,
        git,
        into,
    })
}

/// The branch of a checkout that has no work of its own under way.
async fn branch_at_rest(git: &Git, changed: Option<PathBuf>) -> Result<String, Error> {
    let refuse = |why: &str| unavailable(&format!("{} {why}", git.folder.display()));
    if let Some(operation) = git.operation_under_way().await? {
        return Err(refuse(&format!("is in the middle of {operation}")));
    }
    if let Some(file) = changed {
        return Err(refuse(&format!("has uncommitted changes, such as {}", shown(&file))));
    }
    git.current_branch().await?.ok_or_else(|| refuse("is on no branch"))
}

/// The files that the branch adds or changes.
async fn written_by(git: &Git, commit: &str) -> Result<Vec<PathBuf>, Error> {
    changed_by(git, commit, "--diff-filter=d").await
}

async fn changed_by(git: &Git, commit: &str, filter: &str) -> Result<Vec<PathBuf>, Error> {
    let range = format!("HEAD...{commit}");
    let args = ["diff", "--name-only", "--no-renames", "--ignore-submodules=all", filter, "-z", &range, "--"];
    Ok(git.run(args).await?.fields().map(path).collect())
}

/// Git's default way of merging overwrites ignored files, whatever it is told. Gives the files that would be new.
async fn check_nothing_untracked_is_hit(git: &Git, written: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let others = git.run(["ls-files", "--others", "--directory", "--no-empty-directory", "-z"]).await?;
    let others: Vec<_> = others.fields().map(path).collect();
    let on_disk = |name: &Path| git.folder.join(name).symlink_metadata().ok();
    for new in written {
        let is_in_the_way = |it: &&Path| on_disk(it).is_some_and(|found| *it == new || !found.is_dir());
        let hit = others.iter().find_map(|other| match new.starts_with(other) {
            true => new.ancestors().take_while(|it| it.starts_with(other)).find(is_in_the_way),
            false => other.starts_with(new).then_some(other.as_path()),
        });
        if let Some(hit) = hit {
            return Err(unavailable(&format!(
                "it would overwrite the ignored or untracked file {}",
                shown(hit)
            )));
        }
    }
    Ok(written.iter().filter(|it| on_disk(it).is_none()).cloned().collect())
}

/// Puts the checkout back after a merge that was stopped, or that failed while it wrote files, as when a filter does.
async fn take_back(git: &Git, commit: &str, absent: &[PathBuf]) -> Result<(), Error> {
    if let Some(merged) = git.commit("MERGE_HEAD").await? {
        return if merged == commit { git.run(["merge", "--abort"]).await.map(drop) } else { Ok(()) };
    }
    let (touched, tracked) = (changed_by(git, commit, "--diff-filter=u").await?, git.index().await?);
    for name in absent.iter().filter(|name| !tracked.iter().any(|it| it.path == **name)) {
        let _ = fs::remove_file(git.folder.join(name));
        let folders = name.ancestors().skip(1).filter(|it| it.parent().is_some());
        folders.take_while(|it| fs::remove_dir(git.folder.join(it)).is_ok()).for_each(drop);
    }
    let changes = git.own_status("no").await?.changes;
    let spoilt: Vec<_> = changes.iter().map(|it| &it.path).filter(|it| touched.contains(it)).collect();
    for some in spoilt.chunks(500) {
        let args = ["--literal-pathspecs", "restore", "--source=HEAD", "--staged", "--worktree", "--"];
        git.run(args.into_iter().map(OsString::from).chain(some.iter().map(OsString::from))).await?;
    }
    Ok(())
}
