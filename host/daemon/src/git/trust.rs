//! Keeping Git from running a program that an agent in a worktree has named.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use hive_protocol::Error;

use super::location::{self, Location};
use super::worktree::real;
use super::{Git, path, text};

/// How the settings begin, or end, through which a command of hive's could come to run a program.
const RUNNING_SECTIONS: [&str; 10] = [
    "credential.",
    "filter.",
    "gc.",
    "hook.",
    "include",
    "lfs.customtransfer.",
    "lfs.extension.",
    "protocol.",
    "pull.twohead",
    "url.",
];
const RUNNING_NAMES: [&str; 10] = [
    "askpass",
    "command",
    "driver",
    "gitproxy",
    "mergeoptions",
    "partialclone",
    "program",
    "promisor",
    "uploadpack",
    "vcs",
];

impl Git {
    /// The variables that hold Git to a linked worktree's true data. Fails if Git would read a config that an agent
    /// can write, and that names a program.
    pub async fn whereabouts(&self) -> Result<Vec<(&'static str, PathBuf)>, Error> {
        let found = self.variables.is_empty().then(|| Location::around(&real(&self.folder)));
        let Some(location) = found.flatten() else { return Ok(self.variables.clone()) };
        let (git_dir, common) = (&location.git_dir, location.common_dir());
        let stray = git_dir.join("commondir");
        // One that names its own folder keeps a confined agent from making another.
        let leads_away = |named: Vec<u8>| real(&git_dir.join(path(named.trim_ascii()))) != real(git_dir);
        if common.is_none() && location::read(&stray).is_some_and(leads_away) {
            return Err(self.failure(format!("{} leads to another repository's config", stray.display())));
        }
        let own_config = git_dir.join("config.worktree");
        if location.enclosing().is_some_and(|outer| outer.common_dir() != common) {
            self.check_config(&common.unwrap_or(git_dir).join("config"), None).await?;
            self.check_config(&own_config, None).await?;
        } else if let Some(common) = common {
            // Git gives each new worktree a copy of the main one's.
            self.check_config(&own_config, Some(&common.join("config.worktree"))).await?;
        }
        let Some(common) = common.filter(|_| location.is_this_users()) else { return Ok(Vec::new()) };
        Ok(vec![
            ("GIT_DIR", git_dir.clone()),
            ("GIT_COMMON_DIR", common.into()),
            ("GIT_WORK_TREE", location.root.clone()),
        ])
    }

    async fn check_config(&self, file: &Path, trusted: Option<&Path>) -> Result<(), Error> {
        let mut running = self.running_settings(file).await?;
        if let Some(trusted) = trusted.filter(|_| !running.is_empty()) {
            let trusted = self.running_settings(trusted).await?;
            running.retain(|it| !trusted.contains(it));
        }
        match running.first().map(|setting| key(setting)) {
            Some(key) => Err(self.failure(format!(
                "{key:?} can run a program, and is set in {}, which an agent can write; set it elsewhere",
                file.display()
            ))),
            None => Ok(()),
        }
    }

    async fn running_settings(&self, file: &Path) -> Result<Vec<String>, Error> {
        if !file.exists() {
            return Ok(Vec::new());
        }
        let args = ["config", "--list", "-z", "--file"].map(OsStr::new).into_iter().chain([file.as_ref()]);
        let listed = self.carry_out(self.in_other("/".as_ref()).invocation(&[], args), Stdio::null()).await?;
        if listed.is_cut {
            return Err(self.failure(format!("{} is too large", file.display())));
        }
        let can_run = |setting: &String| {
            RUNNING_SECTIONS.iter().any(|it| key(setting).starts_with(it))
                || RUNNING_NAMES.iter().any(|it| key(setting).ends_with(it))
        };
        Ok(listed.fields().map(text).filter(can_run).collect())
    }
}

fn key(setting: &str) -> &str {
    setting.split_once('\n').map_or(setting, |(key, _)| key)
}
