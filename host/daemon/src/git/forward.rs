//! Moving a checked-out branch and its files forward, whole or not at all, past whatever is not committed there.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use hive_protocol::{Code, Error};

use super::{Git, named, path, shown};
use crate::base::Job;

/// The branch is looked at once more, since a person may switch at any moment.
const FORWARD: &str = r#"
[ "$("$@" symbolic-ref --quiet HEAD)" = "refs/heads/$HIVE_BRANCH" ] || { echo "it left $HIVE_BRANCH"; exit 1; }
"$@" -c "branch.$HIVE_BRANCH.mergeOptions=" -c maintenance.auto=false \
    merge --quiet --ff-only --no-autostash --no-overwrite-ignore --no-verify-signatures "$HIVE_COMMIT""#;

/// For the top of a worktree.
impl Git {
    pub async fn forward(&self, job: &Job, branch: &str, commit: &str) -> Result<(), Error> {
        let refuse = |why: String| Code::MergeUnavailable.error(format!("{} {why}", self.folder.display()));
        if let Some(operation) = self.operation_under_way().await? {
            return Err(refuse(format!("is in the middle of {operation}")));
        }
        let (status, differences) =
            tokio::try_join!(self.own_status("no"), self.differences("HEAD", commit))?;
        let touched: Vec<_> =
            differences.iter().filter(|it| !it.is_submodule()).map(|it| it.path.clone()).collect();
        let changed = status.changes.iter().flat_map(|it| it.old_path.iter().chain([&it.path]));
        let changed: Vec<_> = changed.filter(|it| touched.contains(it)).map(|it| shown(it)).collect();
        if !changed.is_empty() {
            return Err(refuse(format!(
                "has uncommitted changes in {}, which would be overwritten",
                named(changed)
            )));
        }
        let new: Vec<_> = differences.into_iter().filter(|it| it.old.is_none()).map(|it| it.path).collect();
        if let Some(hit) = self.untracked_among(&new).await? {
            return Err(refuse(format!(
                "has the ignored or untracked file {}, which would be overwritten",
                shown(&hit)
            )));
        }
        let git = self.with([("HIVE_BRANCH", branch.to_owned()), ("HIVE_COMMIT", commit.to_owned())]);
        job.forget();
        let ended = git.run_to_its_end(job, FORWARD, Vec::new()).await;
        job.forget();
        // Git says this when it stops for somebody's changes, before it has written anything.
        if ended.as_ref().is_err_and(|error| !error.message.contains("would be overwritten"))
            && self.commit("HEAD").await? == status.head
            && let Err(error) = self.take_back(&touched, &new).await
        {
            tracing::warn!("putting {} back: {:?}", self.folder.display(), error.code);
        }
        ended
    }

    /// One that lies where any of these new files would.
    async fn untracked_among(&self, new: &[PathBuf]) -> Result<Option<PathBuf>, Error> {
        let others = self.run(["ls-files", "--others", "--directory", "--no-empty-directory", "-z"]).await?;
        let others: Vec<_> = others.fields().map(path).collect();
        let on_disk = |name: &Path| self.folder.join(name).symlink_metadata().ok();
        let hit_by = |new: &PathBuf| {
            let is_in_the_way = |it: &&Path| on_disk(it).is_some_and(|found| *it == new || !found.is_dir());
            let hit = others.iter().find_map(|other| match new.starts_with(other) {
                true => new.ancestors().take_while(|it| it.starts_with(other)).find(is_in_the_way),
                false => other.starts_with(new).then_some(other.as_path()),
            });
            hit.map(Path::to_owned)
        };
        Ok(new.iter().find_map(hit_by))
    }

    /// After Git failed while it wrote files, as when a filter does.
    async fn take_back(&self, touched: &[PathBuf], new: &[PathBuf]) -> Result<(), Error> {
        for name in new {
            let _ = fs::remove_file(self.folder.join(name));
            remove_empty_folders(&self.folder, name);
        }
        let changes = self.own_status("no").await?.changes;
        let spoilt: Vec<_> = changes.iter().map(|it| &it.path).filter(|it| touched.contains(it)).collect();
        for some in spoilt.chunks(500) {
            let args = ["--literal-pathspecs", "restore", "--source=HEAD", "--staged", "--worktree", "--"];
            self.run(args.into_iter().map(OsString::from).chain(some.iter().map(OsString::from))).await?;
        }
        Ok(())
    }
}

/// Those above a file that has gone.
pub(super) fn remove_empty_folders(root: &Path, file: &Path) {
    let folders = file.ancestors().skip(1).filter(|it| it.parent().is_some());
    folders.take_while(|it| fs::remove_dir(root.join(it)).is_ok()).for_each(drop);
}
