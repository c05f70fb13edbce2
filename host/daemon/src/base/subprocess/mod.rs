//! Running a program to its end, within limits of time and output.

pub mod job;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use hive_catalog::find_on_path;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{Child, Command};

const KEPT_LAST_WORDS: usize = 8 * 1024;
/// A process that the program left behind may hold its pipes open for good.
pub const LAST_WORDS_PATIENCE: Duration = Duration::from_millis(200);

/// How long a program that is out of time gets to clear up. Git needs it to take back its locks.
const GRACE: Duration = Duration::from_secs(2);

pub type Environment = BTreeMap<String, String>;

/// A program with all that it runs with. It inherits nothing.
pub struct Invocation {
    pub argv: Vec<OsString>,
    pub cwd: PathBuf,
    pub env: Environment,
    pub patience: Duration,
}

impl Invocation {
    pub async fn run(self, input: Stdio, most_bytes: usize) -> Result<Finished, RunError> {
        // With a whole path it is started without a fork, which would copy the daemon's page tables.
        let found = self.argv[0]
            .to_str()
            .zip(self.env.get("PATH"))
            .and_then(|(name, path)| find_on_path(name, path.as_ref()));
        let mut command = Command::new(found.as_ref().map_or(&*self.argv[0], |it| it.as_os_str()));
        command.args(&self.argv[1..]).current_dir(self.cwd).env_clear().envs(self.env);
        run_with(command, input, self.patience, most_bytes).await
    }
}

/// The argv of a shell command, all of whose output goes to its standard error.
pub fn script(command: &str) -> Vec<String> {
    vec!["/bin/sh".to_owned(), "-c".to_owned(), format!("exec >&2; {command}")]
}

pub struct Finished {
    /// None if it was stopped for writing more than was wanted.
    pub status: Option<ExitStatus>,
    pub output: Vec<u8>,
    /// The end of its standard error.
    pub last_words: String,
}

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("could not be run: {0}")]
    Io(#[from] io::Error),
    #[error("was stopped after {} s\n{last_words}", patience.as_secs())]
    Late { patience: Duration, last_words: String },
}

/// Dropping the future ends the program and whatever it started.
pub async fn run(command: Command, patience: Duration, most_bytes: usize) -> Result<Finished, RunError> {
    run_with(command, Stdio::null(), patience, most_bytes).await
}

async fn run_with(
    mut command: Command,
    input: Stdio,
    patience: Duration,
    most_bytes: usize,
) -> Result<Finished, RunError> {
    command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    // Starting waits until the new process has had its turn on a core.
    let mut group =
        tokio::task::spawn_blocking(move || command.spawn().map(Group)).await.map_err(io::Error::other)??;
    let stdout = group.0.stdout.take().expect("it is piped");
    let mut stderr = group.0.stderr.take().expect("it is piped");
    let (mut output, mut tail) = (Vec::new(), Vec::new());
    let work = async {
        stdout.take(most_bytes as u64 + 1).read_to_end(&mut output).await?;
        if output.len() > most_bytes { Ok(None) } else { group.0.wait().await.map(Some) }
    };
    let ended = tokio::select! {
        ended = tokio::time::timeout(patience, work) => ended,
        never = async { keep_tail(&mut stderr, &mut tail).await; std::future::pending().await } => never,
    };
    if ended.is_err() {
        group.signal(Signal::TERM);
        // The pipe closes when the last of them has ended. Until it is waited for, the leader keeps the group's id.
        let _ = tokio::time::timeout(GRACE, keep_tail(&mut stderr, &mut tail)).await;
    }
    drop(group);
    let _ = tokio::time::timeout(LAST_WORDS_PATIENCE, keep_tail(&mut stderr, &mut tail)).await;
    let last_words = String::from_utf8_lossy(&tail).trim().to_owned();
    match ended {
        Ok(status) => Ok(Finished { status: status?, output, last_words }),
        Err(_) => Err(RunError::Late { patience, last_words }),
    }
}

async fn keep_tail(pipe: &mut (impl AsyncRead + Unpin), tail: &mut Vec<u8>) {
    let mut chunk = vec![0; KEPT_LAST_WORDS];
    while let Ok(count @ 1..) = pipe.read(&mut chunk).await {
        tail.extend(&chunk[..count]);
        tail.drain(..tail.len().saturating_sub(KEPT_LAST_WORDS));
    }
}

/// Dropping it ends the program and all that it started, unless it has ended by itself.
pub struct Group(pub Child);

impl Group {
    fn signal(&self, signal: Signal) {
        // A child that was waited for has no id.
        if let Some(leader) = self.0.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            let _ = kill_process_group(leader, signal);
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
    }
}

/// Runs blocking work beside the event loop.
pub async fn off_the_loop<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, hive_protocol::Error> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|error| hive_protocol::Code::Internal.error(error.to_string()))
}

/// Where a shell opens when nothing says where.
pub fn home() -> String {
    std::env::var("HOME")
        .ok()
        .filter(|home| std::path::Path::new(home).is_dir())
        .unwrap_or_else(|| "/".to_owned())
}
