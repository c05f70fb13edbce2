//! Running Git with the repository's hooks.
//!
//! Git itself needs the user's keys, which a confinement hides, while a hook may run what the agent wrote. So Git stays
//! outside, and finds stand-ins that start each real hook inside.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use hive_protocol::{Code, Error};

use super::Landing;
use crate::base::Job;
use crate::fleet::worker::gate;
use crate::git::{path, shown};

const HOOKS: [&str; 6] =
    ["pre-commit", "pre-merge-commit", "prepare-commit-msg", "commit-msg", "post-commit", "pre-push"];
/// A stand-in writes its name here when its hook fails.
const OBJECTOR: &str = "objector";

impl Landing<'_> {
    /// In `script`, `"$@"` is Git.
    pub(super) async fn with_hooks<const N: usize>(
        &self,
        script: &str,
        values: [(&str, &str); N],
    ) -> Result<(), Error> {
        let (job, mut env) = (self.job(), self.git.environment().clone());
        let real = self.folder_of_hooks().await?;
        let present: Vec<_> = HOOKS.into_iter().filter(|name| is_runnable(&real.join(name))).collect();
        let mut launcher = vec!["/usr/bin/env".to_owned()];
        if !present.is_empty() {
            launcher =
                gate::prepare(self.fleet, self.confined.as_ref(), launcher, &self.order.folder, &mut env)
                    .await?;
        }
        job.forget();
        let written = write_stand_ins(&job, &real, &present, &launcher);
        let stand_ins =
            written.map_err(|error| self.git.failure(format!("its hooks cannot be prepared: {error}")))?;
        env.extend(values.map(|(name, value)| (name.to_owned(), value.to_owned())));
        let settings = [
            &format!("core.hooksPath={}", stand_ins.display()),
            "maintenance.auto=false",
            "diff.ignoreSubmodules=dirty",
        ];
        let args = settings.iter().flat_map(|setting| ["-c".as_ref(), setting.as_ref()]).collect();
        let ended = self.git.with_environment(env).run_to_its_end(&job, script, args).await;
        let objector = fs::read_to_string(job.folder.join(OBJECTOR));
        job.forget();
        ended.map_err(|error| match objector {
            Ok(hook) => {
                let output = error
                    .message
                    .strip_prefix(&format!("in {}: ", self.order.folder))
                    .unwrap_or(&error.message);
                let what = format!("the {} hook refused it\n{output}", hook.trim());
                self.for_the_agent(Code::HookFailed, &what, "Mend what the hook objects to.")
            }
            Err(_) => error.code.error(format!("nothing was landed: {error}")),
        })
    }

    async fn folder_of_hooks(&self) -> Result<PathBuf, Error> {
        let listed = self.git.run(["config", "--get-all", "--type=path", "-z", "core.hooksPath"]).await?;
        // The last is hive's own, which turns them off.
        match listed.fields().map(path).collect::<Vec<_>>().iter().nth_back(1) {
            Some(folder) => Ok(self.git.folder.join(folder)),
            None => Ok(self.git.shared().await?.folder.join("hooks")),
        }
    }
}

fn is_runnable(file: &Path) -> bool {
    rustix::fs::access(file, rustix::fs::Access::EXEC_OK).is_ok()
}

fn write_stand_ins(job: &Job, real: &Path, names: &[&str], launcher: &[String]) -> io::Result<PathBuf> {
    let folder = job.folder.join("hooks");
    fs::create_dir_all(&folder)?;
    let quoted = |words: &[&str]| shlex::try_join(words.iter().copied()).map_err(io::Error::other);
    let launcher = quoted(&launcher.iter().map(String::as_str).collect::<Vec<_>>())?;
    for name in names {
        let (hook, objector) =
            (quoted(&[&shown(&real.join(name))])?, quoted(&[&shown(&job.folder.join(OBJECTOR))])?);
        // The variables are hive's, and would follow the hook into any other repository.
        let script = format!(
            "#!/bin/sh\nunset GIT_COMMON_DIR GIT_WORK_TREE GIT_CONFIG_PARAMETERS GIT_OPTIONAL_LOCKS\n\
             {launcher} /bin/sh -c '\"$0\" \"$@\"' {hook} \"$@\" && exit\necho {name} >{objector}\nexit 1\n"
        );
        fs::File::options()
            .write(true)
            .create_new(true)
            .mode(0o700)
            .open(folder.join(name))?
            .write_all(script.as_bytes())?;
    }
    Ok(folder)
}
