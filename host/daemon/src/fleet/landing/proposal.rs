//! Pushing a branch that passed its gate, and opening a pull request for it through `gh`.

use std::process::Stdio;
use std::time::Duration;

use hive_catalog::find_on_path;
use hive_protocol::methods::Landed;
use hive_protocol::{Code, Error};

use super::{Candidate, Landing, Manner, unavailable};
use crate::base::Invocation;
use crate::git::{Git, Repository, leave_repository, text};

/// Limit on Git: the time of `gh`. Then it is ended.
const PATIENCE: Duration = Duration::from_secs(120);
const MOST_BYTES: usize = 4 << 20;
const PUSH: &str = r#""$@" push --quiet $HIVE_FORCE -- "$HIVE_REMOTE" "$HIVE_REFSPEC""#;

/// Gives what it prints. It runs in the main worktree, since it asks Git with none of hive's care.
pub async fn gh(git: &Git, args: &[&str]) -> Result<String, Error> {
    let mut env = git.environment().clone();
    leave_repository(&mut env);
    env.extend(
        [("GH_PROMPT_DISABLED", "1"), ("NO_COLOR", "1")].map(|(name, value)| (name.into(), value.into())),
    );
    env.remove("CLICOLOR_FORCE");
    let cwd = Repository::around(&git.folder).map_or_else(|| git.folder.clone(), |it| it.main);
    let argv = ["gh"].iter().chain(args).map(Into::into).collect();
    let fail = |why: String| Code::GitError.error(format!("gh {} {why}", args[..2].join(" ")));
    let ended = Invocation { argv, cwd, env, patience: PATIENCE }.run(Stdio::null(), MOST_BYTES).await;
    let ended = ended.map_err(|error| fail(error.to_string()))?;
    match ended.status {
        Some(status) if status.success() => Ok(text(&ended.output)),
        _ => Err(fail(format!("failed: {}", ended.last_words))),
    }
}

impl Landing<'_> {
    /// The base as the remote has it, since the user's own may have commits that are not to be published. Fails for
    /// what would stop a proposal only after its gate.
    pub(super) async fn published_base(&self) -> Result<String, Error> {
        let pushed_to = self.remote().await?;
        let followed = self.git.shared().await?.setting(&format!("branch.{}.remote", self.into)).await?;
        for name in followed.into_iter().chain([pushed_to]).map(|remote| format!("{remote}/{}", self.into)) {
            if self.git.commit(&format!("refs/remotes/{name}")).await?.is_some() {
                return Ok(name);
            }
        }
        Ok(self.into.clone())
    }

    async fn remote(&self) -> Result<String, Error> {
        if find_on_path("gh", self.git.environment().get("PATH").map_or("", String::as_str).as_ref())
            .is_none()
        {
            return Err(Code::UnsupportedCapability.error("a pull request needs `gh`, which was not found"));
        }
        let (shared, Landing { branch, into, .. }) = (self.git.shared().await?, self);
        let remotes = shared.lines(["remote"]).await?;
        let mut wanted = Vec::new();
        for setting in
            [&format!("branch.{branch}.pushRemote"), "remote.pushDefault", &format!("branch.{into}.remote")]
        {
            wanted.extend(shared.setting(setting).await?);
        }
        let named = wanted.into_iter().chain(["origin".to_owned()]).find(|it| remotes.contains(it));
        let only = || remotes.first().filter(|_| remotes.len() == 1).cloned();
        named
            .or_else(only)
            .ok_or_else(|| unavailable("the repository has no remote to push to; set remote.pushDefault"))
    }

    pub(super) async fn propose(&self, Candidate { base, result, .. }: Candidate) -> Result<Landed, Error> {
        let (Landing { git, branch, into, order, .. }, remote) = (self, self.remote().await?);
        // Each squash takes the place of the last.
        let force = if order.manner == Manner::Squash { "--force-with-lease" } else { "" };
        let refspec = format!("{result}:refs/heads/{branch}");
        self.with_hooks(PUSH, [("HIVE_FORCE", force), ("HIVE_REMOTE", &remote), ("HIVE_REFSPEC", &refspec)])
            .await?;
        let range = format!("{base}..{result}");
        let commits = git
            .lines(["log", "--reverse", "--no-merges", "--max-count=100", "--format=- %s", &range, "--"])
            .await?;
        let (title, body) = order.message.split_once('\n').unwrap_or((&order.message, ""));
        let body = format!("{}\n\n{}", body.trim(), commits.join("\n"));
        let create =
            ["pr", "create", "--base", into, "--head", branch, "--title", title, "--body", body.trim()];
        let url = match gh(git, &create).await {
            Ok(printed) => printed.split_whitespace().last().unwrap_or_default().to_owned(),
            Err(error) => {
                let failure = || error.code.error(format!("{branch} was pushed to {remote}, but {error}"));
                self.open_request().await.ok_or_else(failure)?
            }
        };
        Ok(self.landed(result, Some(url)))
    }

    /// The address of one that the branch has already.
    async fn open_request(&self) -> Option<String> {
        let printed = gh(&self.git, &["pr", "view", &self.branch, "--json", "url,state"]).await.ok()?;
        let request: serde_json::Value = serde_json::from_str(&printed).ok()?;
        request["url"].as_str().filter(|_| request["state"] == "OPEN").map(str::to_owned)
    }
}
