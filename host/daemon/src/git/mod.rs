//! Asking the `git` program as the user's own shell would, except that no hook runs and that no setting, variable or
//! file name changes the question.

pub mod base;
pub mod comparison;
pub mod files;
mod forward;
pub mod history;
pub mod location;
pub mod merge;
pub mod removal;
pub mod repository;
pub mod rewind;
pub mod snapshot;
pub mod status;
mod submodule;
mod trust;
pub mod unsaved;
mod version;
pub mod worktree;

use std::ffi::{OsStr, OsString};
use std::fmt::{Display, Write};
use std::io::{Seek, Write as _};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use hive_config::Places;
use hive_protocol::{Code, Error};

pub use self::repository::Repository;
use crate::base::{Environment, Invocation, Job, subprocess};

/// Limit on Git: the time of a Git command. Then it is ended.
const PATIENCE: Duration = Duration::from_secs(30);
/// Limit on Git: bytes that a Git command prints. Then it is ended.
const MOST_BYTES: usize = 16 << 20;
const NAMED_FILES: usize = 20;

const SETTINGS: [&str; 10] = [
    "color.ui=false",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "diff.autoRefreshIndex=false",
    "diff.suppressBlankEmpty=false",
    "i18n.logOutputEncoding=UTF-8",
    "log.showSignature=false",
    "status.renames=true",
    "status.showUntrackedFiles=normal",
    "submodule.recurse=false",
];

/// What says where the caller's own repository is, as inside a Git hook.
const REPOSITORY_VARIABLES: [&str; 12] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// What would change how a path is read or a patch is written.
const QUESTION_VARIABLES: [&str; 6] = [
    "GIT_DIFF_OPTS",
    "GIT_EXTERNAL_DIFF",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
];

#[derive(Clone)]
pub struct Git {
    pub folder: PathBuf,
    /// The code of its failures.
    code: Code,
    patience: Duration,
    most_bytes: usize,
    env: Arc<Environment>,
    /// Where its data is. Without any, that is found from the folder.
    variables: Vec<(&'static str, PathBuf)>,
}

pub struct Printed {
    pub bytes: Vec<u8>,
    pub is_cut: bool,
}

impl Git {
    /// `env` is the whole environment of the command that asks.
    pub fn in_folder(folder: impl Into<PathBuf>, code: Code, env: Environment) -> Git {
        let (folder, env) = (folder.into(), Arc::new(env));
        Git { folder, code, patience: PATIENCE, most_bytes: MOST_BYTES, env, variables: Vec::new() }
    }

    /// The same, with more variables.
    pub fn with<const N: usize>(&self, more: [(&str, String); N]) -> Git {
        let mut env = self.environment().clone();
        env.extend(more.map(|(name, value)| (name.to_owned(), value)));
        self.with_environment(env)
    }

    pub fn with_environment(&self, env: Environment) -> Git {
        Git { env: Arc::new(env), ..self.clone() }
    }

    pub fn environment(&self) -> &Environment {
        &self.env
    }

    pub fn in_other(&self, folder: &Path) -> Git {
        Git { folder: folder.to_owned(), variables: Vec::new(), ..self.clone() }
    }

    fn with_data(&self, git_dir: &Path, root: &Path) -> Git {
        let variables = vec![("GIT_DIR", git_dir.to_owned()), ("GIT_WORK_TREE", root.to_owned())];
        Git { variables, ..self.in_other(root) }
    }

    /// The same, at the top of its worktree.
    pub async fn at_root(self) -> Result<Git, Error> {
        let root = self.run(["rev-parse", "--show-toplevel"]).await?;
        Ok(Git { folder: path(root.line()), ..self })
    }

    pub fn with_patience(&self, patience: Duration) -> Git {
        Git { patience, ..self.clone() }
    }

    pub fn with_most_bytes(&self, most_bytes: usize) -> Git {
        Git { most_bytes, ..self.clone() }
    }

    pub async fn run(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Printed, Error> {
        self.carry_out(self.invocation(&self.whereabouts().await?, args), Stdio::null()).await
    }

    pub async fn feed(&self, args: &[&str], input: &[u8]) -> Result<Printed, Error> {
        let file = tempfile::tempfile().and_then(|mut file| {
            file.write_all(input)?;
            file.rewind().map(|()| file)
        });
        let file = file.map_err(|error| self.failure(error))?;
        self.carry_out(self.invocation(&self.whereabouts().await?, args), file.into()).await
    }

    /// For a command that prints one line.
    pub async fn word(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<String, Error> {
        Ok(text(self.run(args).await?.line()))
    }

    pub async fn setting(&self, name: &str) -> Result<Option<String>, Error> {
        Ok(Some(self.word(["config", "--default=", "--", name]).await?).filter(|it| !it.is_empty()))
    }

    pub async fn lines(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Vec<String>, Error> {
        Ok(text(&self.run(args).await?.bytes).lines().map(str::to_owned).collect())
    }

    /// For a change that the daemon's death must not cut in half. In `script`, `"$@"` is Git with `args`.
    pub async fn run_to_its_end(&self, job: &Job, script: &str, args: Vec<&OsStr>) -> Result<(), Error> {
        let mut invocation = self.invocation(&self.whereabouts().await?, args);
        invocation
            .argv
            .splice(..0, subprocess::script(script).into_iter().chain(["sh".into()]).map(Into::into));
        let ending = job.run(invocation).await;
        match ending.failure {
            None => Ok(()),
            Some(_) if ending.code.is_some() && !ending.last_words.is_empty() => {
                Err(self.failure(ending.last_words.trim_start_matches("fatal: ")))
            }
            Some(failure) => Err(self.failure(format!("git {failure}\n{}", ending.last_words))),
        }
    }

    fn invocation(
        &self,
        variables: &[(&str, PathBuf)],
        args: impl IntoIterator<Item: AsRef<OsStr>>,
    ) -> Invocation {
        let mut env = self.environment().clone();
        leave_repository(&mut env);
        env.retain(|name, _| !QUESTION_VARIABLES.contains(&name.as_str()));
        // `LANGUAGE` keeps Git's words English, and leaves filters the user's character set.
        let ours = [("GIT_OPTIONAL_LOCKS", "0"), ("GIT_TERMINAL_PROMPT", "0"), ("LANGUAGE", "C")];
        env.extend(ours.map(|(name, value)| (name.to_owned(), value.to_owned())));
        let mut argv = Vec::new();
        if !variables.is_empty() {
            // A path need not be UTF-8, as the values of `env` are.
            let assigned = |(name, value): &(&str, PathBuf)| {
                OsString::from_iter([name.as_ref(), "=".as_ref(), value.as_os_str()])
            };
            argv.extend(std::iter::once("/usr/bin/env".into()).chain(variables.iter().map(assigned)));
        }
        argv.extend(["git".into(), "-C".into(), self.folder.clone().into_os_string()]);
        argv.extend(SETTINGS.iter().flat_map(|it| ["-c".into(), it.into()]));
        argv.extend(args.into_iter().map(|it| it.as_ref().to_owned()));
        Invocation { argv, cwd: "/".into(), env, patience: self.patience }
    }

    async fn carry_out(&self, invocation: Invocation, input: Stdio) -> Result<Printed, Error> {
        let finished = invocation.run(input, self.most_bytes).await;
        let finished = finished.map_err(|error| self.failure(format!("git {error}")))?;
        match finished.status {
            Some(status) if status.success() => Ok(Printed { bytes: finished.output, is_cut: false }),
            Some(status) if finished.last_words.is_empty() => {
                Err(self.failure(format!("git ended with {status}")))
            }
            Some(status) => {
                let age = self.too_old_for(status).await;
                Err(self.failure(age.as_deref().unwrap_or(finished.last_words.trim_start_matches("fatal: "))))
            }
            None => Ok(Printed { bytes: finished.output, is_cut: true }),
        }
    }

    /// The commit that `name` stands for, if any.
    pub async fn commit(&self, name: &str) -> Result<Option<String>, Error> {
        Ok(self
            .lines(["rev-list", "--no-walk", "--ignore-missing", &format!("{name}^{{commit}}"), "--"])
            .await?
            .pop())
    }

    pub async fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool, Error> {
        Ok(self.run(["rev-list", "-n1", older, "--not", newer, "--"]).await?.bytes.is_empty())
    }

    /// None on a detached head.
    pub async fn current_branch(&self) -> Result<Option<String>, Error> {
        Ok(self.lines(["branch", "--show-current"]).await?.pop())
    }

    pub fn failure(&self, why: impl Display) -> Error {
        self.code.error(format!("in {}: {why}", self.folder.display()).trim_end())
    }
}

impl Printed {
    /// The fields that end with a NUL, so not one that was cut short.
    pub fn fields(&self) -> impl Iterator<Item = &[u8]> {
        self.bytes.split_inclusive(|byte| *byte == 0).filter_map(|field| field.strip_suffix(b"\0"))
    }

    pub fn line(&self) -> &[u8] {
        self.bytes.strip_suffix(b"\n").unwrap_or(&self.bytes)
    }
}

/// Takes out what would tie a program to the caller's repository, wherever it runs.
pub fn leave_repository(env: &mut Environment) {
    env.retain(|name, _| !REPOSITORY_VARIABLES.contains(&name.as_str()));
}

pub fn job_about(places: &Places, prefix: &str, subject: &Path) -> Job {
    Job::named(places, &job_name(prefix, subject))
}

pub fn job_name(prefix: &str, subject: &Path) -> String {
    format!("{prefix}{:.32}", hive_catalog::sha256(subject.as_os_str().as_bytes()))
}

pub fn path(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// Bytes that are not UTF-8 become `\xNN`, so that different names stay different.
pub fn text(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}

pub fn shown(path: &Path) -> String {
    text(path.as_os_str().as_bytes())
}

/// The first of many files, for a message.
pub fn named<T: AsRef<str>>(files: impl IntoIterator<Item = T>) -> String {
    let mut names: Vec<_> = files.into_iter().map(|it| hive_core::plain::one_line(it.as_ref())).collect();
    if names.len() > NAMED_FILES {
        let rest = format!("and {} more", names.len() - NAMED_FILES);
        names.splice(NAMED_FILES.., [rest]);
    }
    names.join(", ")
}
