//! A program that runs once and to its end, whatever becomes of the daemon.
//!
//! A small keeper process owns it, enforces its time limit and writes down how it ended. The keeper holds a lock
//! for as long as it lives, so any daemon can wait for it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{ExitCode, Stdio};
use std::time::{Duration, SystemTime};

use hive_config::Places;
use hive_os::own::own_program;
use rustix::process::{Pid, Signal, kill_process};
use serde::{Deserialize, Serialize};
use tokio::process::Command;
use tokio::signal::unix::{SignalKind, signal};

use super::RunError;
use crate::base::{Invocation, off_the_loop};

/// The first argument that makes the binary a job's keeper.
pub const JOB_ARGUMENT: &str = "keep-job";

const LOCK: &str = "lock";
const KEEPER: &str = "keeper";
const ENDING: &str = "ending";

pub struct Job {
    /// Its owner may keep files here too. They go with the job.
    pub folder: PathBuf,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Ending {
    pub code: Option<i32>,
    /// What went wrong, as words that follow the program's name.
    pub failure: Option<String>,
    /// The end of its standard error.
    pub last_words: String,
    /// By the clock that stamps files. None if nobody saw it end.
    #[serde(skip)]
    pub at: Option<SystemTime>,
}

impl Ending {
    fn failed(why: impl ToString) -> Ending {
        Ending { failure: Some(why.to_string()), ..Ending::default() }
    }
}

impl Job {
    pub fn named(places: &Places, name: &str) -> Job {
        Job { folder: all_jobs(places).join(name) }
    }

    /// Those whose names begin so.
    pub fn all(places: &Places, prefix: &str) -> Vec<Job> {
        let entries = fs::read_dir(all_jobs(places)).into_iter().flatten().flatten();
        let wanted = entries.filter(|it| it.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()));
        wanted.map(|it| Job { folder: it.path() }).collect()
    }

    pub fn has_begun(&self) -> bool {
        self.is_running() || [KEEPER, ENDING].iter().any(|name| self.folder.join(name).exists())
    }

    /// By the clock that stamps files.
    pub fn began(&self) -> Option<SystemTime> {
        self.folder.join(LOCK).metadata().ok()?.modified().ok()
    }

    pub fn is_running(&self) -> bool {
        File::open(self.folder.join(LOCK)).is_ok_and(|lock| lock.try_lock_shared().is_err())
    }

    /// Starts it unless it has begun, and waits for its end.
    pub async fn run(&self, invocation: Invocation) -> Ending {
        if !self.has_begun()
            && let Err(error) = self.start(invocation)
        {
            return Ending::failed(RunError::Io(error));
        }
        self.ending().await
    }

    pub async fn ending(&self) -> Ending {
        let folder = self.folder.clone();
        let written = off_the_loop(move || {
            File::open(folder.join(LOCK)).ok()?.lock_shared().ok()?;
            let file = folder.join(ENDING);
            let ending = serde_json::from_slice(&fs::read(&file).ok()?).ok()?;
            Some(Ending { at: file.metadata().ok()?.modified().ok(), ..ending })
        });
        written.await.ok().flatten().unwrap_or_else(|| Ending::failed("was cut off, as by a reboot"))
    }

    /// Asks it to end. [`Job::ending`] waits for that.
    pub fn stop(&self) {
        let keeper = fs::read_to_string(self.folder.join(KEEPER)).ok().and_then(|pid| pid.parse().ok());
        if let Some(keeper) = keeper.filter(|_| self.is_running()) {
            stop_keeper(keeper);
        }
    }

    /// For once its ending has been acted on.
    pub fn forget(&self) {
        let _ = fs::remove_dir_all(&self.folder);
    }

    fn start(&self, Invocation { argv, cwd, env, patience }: Invocation) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        // The keeper inherits the lock already taken, so there is no moment in which it runs unseen.
        let lock = File::create(self.folder.join(LOCK))?;
        lock.try_lock()?;
        let mut command = std::process::Command::new(own_program()?);
        command.arg0("hive").arg(JOB_ARGUMENT).arg(&self.folder).arg(patience.as_secs().to_string());
        command.args(argv).current_dir(cwd).env_clear().envs(env).process_group(0);
        command.stdin(lock).stdout(Stdio::null()).stderr(Stdio::null());
        let keeper = Command::from(command).spawn()?;
        // Without this it cannot be stopped early, but it runs and is waited for.
        let _ = fs::write(self.folder.join(KEEPER), keeper.id().unwrap_or_default().to_string());
        Ok(())
    }
}

fn all_jobs(places: &Places) -> PathBuf {
    places.session_folder().join("jobs")
}

pub fn stop_keeper(pid: u32) {
    if let Some(pid) = Pid::from_raw(pid.cast_signed()) {
        let _ = kill_process(pid, Signal::TERM);
    }
}

/// The keeper's whole life. Its arguments are the job's folder, its limit in seconds, and the program.
pub fn keep_job() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().skip(2).collect();
    let [folder, seconds, program, rest @ ..] = &arguments[..] else { return ExitCode::FAILURE };
    let Some(seconds) = seconds.to_str().and_then(|it| it.parse().ok()) else { return ExitCode::FAILURE };
    let mut command = Command::new(program);
    command.args(rest);
    let kept = keep(folder.as_ref(), command, Duration::from_secs(seconds));
    if kept.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn keep(folder: &Path, command: Command, patience: Duration) -> io::Result<()> {
    let ending = tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let mut stop = signal(SignalKind::terminate())?;
        let ended = tokio::select! {
            ended = super::run(command, patience, 0) => ended,
            _ = stop.recv() => return io::Result::Ok(Ending::failed("was stopped")),
        };
        Ok(match ended {
            Ok(super::Finished { status: Some(status), last_words, .. }) => Ending {
                code: status.code(),
                failure: (!status.success()).then(|| format!("failed ({status})")),
                last_words,
                at: None,
            },
            Ok(_) => Ending::failed("wrote to its standard output"),
            Err(RunError::Late { patience, last_words }) => {
                Ending { last_words, ..Ending::failed(format!("was stopped after {} s", patience.as_secs())) }
            }
            Err(error) => Ending::failed(error),
        })
    })?;
    // Nobody reads it before the lock is free.
    fs::write(folder.join(ENDING), serde_json::to_vec(&ending)?)
}
