//! Telling that Git is too old, where it would only show its usage.

use std::process::{ExitStatus, Stdio};

use super::Git;

const OLDEST: (u32, u32) = (2, 39);
const WRONG_USAGE: i32 = 129;

impl Git {
    /// Why a command ended so, if the cause is Git's age.
    pub(super) async fn too_old_for(&self, status: ExitStatus) -> Option<String> {
        status.code().filter(|code| *code == WRONG_USAGE)?;
        let asked = self.invocation(&[], ["--version"]).run(Stdio::null(), self.most_bytes).await.ok()?;
        let version = str::from_utf8(&asked.output).ok()?.split_whitespace().nth(2)?;
        let mut numbers = version.split('.').map(|number| number.parse().ok());
        let (major, minor) = OLDEST;
        ((numbers.next()??, numbers.next()??) < OLDEST)
            .then(|| format!("this needs Git {major}.{minor} or later, and the one on the PATH is {version}"))
    }
}
