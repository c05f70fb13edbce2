//! `hive exec`: an agent's own one-shot mode, run in the foreground.

use std::fs::File;
use std::io::{ErrorKind, Read, Seek};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{ExitCode, Stdio};
use std::time::{Duration, SystemTime};

use clap::Args;
use hive_agents::findings::{self, FailedTurn, Findings, Run};
use hive_agents::history::{History, Millis};
use hive_agents::{Providers, auto_add};
use hive_catalog::catalogs::Catalogs;
use hive_catalog::{ChooseError, LookupError, Registry, Wish, find_on_path};
use hive_daemon::advise;
use hive_daemon::confinement::Confined;
use hive_daemon::one_shot::OneShot;
use hive_holder::LaunchError;
use hive_protocol::methods::{AccessLevel, Cause};
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::json;
use tokio::process::Command;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{sleep, timeout};

use super::{Access, when};
use crate::failure::{Failure, TIMEOUT_EXIT};
use crate::host;
use crate::output::{Outcome, Output};

const TIME_TO_LEAVE: Duration = Duration::from_secs(3);
/// Limit on tasks and schedules: bytes of each output that `hive exec` keeps. The rest is cut, and marked
/// `truncated`.
const MOST_KEPT_BYTES: u64 = 16 << 20;

#[derive(Args)]
pub struct Arguments {
    /// The agent [default: the profile's, or the default one]
    #[arg(long, value_name = "AGENT")]
    agent: Option<String>,
    /// What it may do; a level that cannot be enforced is refused
    #[arg(long)]
    access: Access,
    /// Where it runs [default: the current folder]
    #[arg(long, value_name = "FOLDER")]
    cwd: Option<PathBuf>,
    /// Use this profile's command and variables
    #[arg(long, value_name = "PROFILE")]
    profile: Option<String>,
    /// Stop it after this long, such as 90s or 10m, and exit with 4
    #[arg(long, value_name = "DURATION", value_parser = crate::time::seconds_with_unit)]
    timeout: Option<u32>,
    /// The prompt, or - to read it from standard input
    prompt: String,
}

impl Arguments {
    pub fn run(self, output: Output) -> Outcome {
        let (cwd, level) = (super::folder(self.cwd.as_deref())?, AccessLevel::from(self.access));
        let path = std::env::var_os("PATH").unwrap_or_default();
        let wish = Wish { agent: self.agent.as_deref(), profile: self.profile.as_deref(), path: &path };
        let registry = registry_for(&wish, Path::new(&cwd))?;
        let prompt = super::prompt(self.prompt)?;
        let OneShot { agent, invocation, advice, .. } = OneShot::plan(&registry, &wish, level, &prompt)?;

        let mut env = hive_daemon::own_environment();
        // Its hooks must not speak for the caller's pane, nor must it take itself for the caller's tool call.
        env.retain(|name, _| name != "HIVE_PANE_ID" && name != "LUVUS_PANE_ID" && !registry.scrubs(name));
        env.extend(invocation.env.into_iter().chain([("PWD".to_owned(), cwd.clone())]));
        let argv = match Confined::at(Some(level), &agent, &cwd) {
            None => invocation.argv.clone(),
            Some(confined) => {
                let fence = confined.fence(&registry, &host::places()?, &mut env, false)?;
                fence.around(invocation.argv.clone()).map_err(|error| advise(error, &advice))?
            }
        };
        let began = Millis::from(SystemTime::now());
        let mut command = Command::new(&argv[0]);
        command.args(&argv[1..]).env_clear().envs(&env).current_dir(&cwd);
        // SAFETY: the closure makes one system call. With the caller's terminal as its own, it could type there.
        unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
        command.stdin(Stdio::null());
        // Files, since a process that it leaves behind would keep a pipe open.
        let kept = if output.json { Some((tempfile::tempfile()?, tempfile::tempfile()?)) } else { None };
        if let Some((stdout, stderr)) = &kept {
            command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let ended = runtime.block_on(supervise(command, self.timeout));
        let ended = ended.map_err(|error| {
            let command = invocation.argv[0].clone();
            let is_there = find_on_path(&command, &path).is_some()
                || (command.contains('/') && Path::new(&cwd).join(&command).exists());
            let reason = match error.kind() {
                ErrorKind::NotFound if is_there => "its interpreter was not found".to_owned(),
                ErrorKind::NotFound => {
                    return Failure::new(
                        "UNSUPPORTED",
                        format!("{}{advice}", LaunchError::MissingCommand(command)),
                    );
                }
                _ => error.to_string(),
            };
            Failure::new("SPAWN_FAILED", LaunchError::Exec { command, reason })
        })?;

        let paths = host::paths()?;
        let history = || History::new(Providers::new(paths.cache.clone()), &paths, env);
        let (folder, session) = (cwd.into(), invocation.session);
        let run = Run { folder, prompt, session, began, exited_well: ended == Some(0) };
        // One that a signal ended has nothing to add, and its caller does not want to wait.
        let entry = registry.get(&agent).filter(|_| ended.is_some_and(|code| code < 128));
        let found = entry.map(|entry| findings::read(&history(), entry, &run));
        let Findings { failed, denied } = found.unwrap_or_default();
        let denied = denied.filter(|_| ended == Some(0));
        failed
            .iter()
            .for_each(|it| output.remark(&format!("error [TURN_FAILED] {agent} failed: {}", why(it))));
        denied
            .iter()
            .for_each(|why| output.remark(&format!("error [DENIED] {agent} could not do its work: {why}")));
        let code = ended.unwrap_or(TIMEOUT_EXIT).max((denied.is_some() || failed.is_some()).into());
        if ended.is_none() {
            output.remark(&format!(
                "error [TIMEOUT] {agent} was stopped after {} s",
                self.timeout.unwrap_or_default()
            ));
        }
        if let Some((stdout, stderr)) = kept {
            let truncated = stdout.metadata()?.len().max(stderr.metadata()?.len()) > MOST_KEPT_BYTES;
            let (failure, detail) = failed.map(|it| (it.failure, it.detail)).unzip();
            let result = json!({
                "ok": code == 0, "agent": agent, "access": level, "exit_code": code, "timed_out": ended.is_none(),
                "output": text_of(stdout)?, "stderr": text_of(stderr)?, "truncated": truncated,
                "denied": denied, "cause": failure.map(|it| it.cause), "detail": detail,
                "resets_at_ms": failure.and_then(|it| it.resets_at),
            });
            output.result(result, String::new)?;
        }
        Ok(ExitCode::from(code))
    }
}

fn why(failed: &FailedTurn) -> String {
    let (failure, detail) = (failed.failure, failed.short_detail());
    let reset = failure.resets_at.map(|at| format!("; it resets at {}", when::local_millis(at.0)));
    Cause::from(failure.cause).with_detail(detail.as_deref()) + &reset.unwrap_or_default()
}

/// Adds an agent whose program is there, as a daemon would have.
fn registry_for(wish: &Wish<'_>, cwd: &Path) -> Result<Registry, Failure> {
    let paths = host::paths()?;
    let registry = Registry::load(&paths, Registry::repository_of(cwd));
    let Some(
        ChooseError::Lookup(LookupError::NotInstalled(id))
        | ChooseError::Default(LookupError::NotInstalled(id)),
    ) = registry.choose(wish).err()
    else {
        return Ok(registry);
    };
    let providers = Providers::new(paths.cache.clone());
    let catalogs = Catalogs::new(&paths, &providers);
    catalogs.leave_news(&auto_add::add_one(&catalogs, &id, wish.path).added);
    Ok(registry.reload())
}

/// The exit code as a shell would give it, or None if time ran out. A run that is stopped takes its group along.
async fn supervise(mut command: Command, seconds: Option<u32>) -> std::io::Result<Option<u8>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let (mut terminate, mut hang_up) = (signal(SignalKind::terminate())?, signal(SignalKind::hangup())?);
    let mut child = command.spawn()?;
    let group = child.id().and_then(|id| Pid::from_raw(id.cast_signed()));
    let killed_by = |signal: Signal| Some(128 + signal.as_raw() as u8);
    let (sent, code) = tokio::select! {
        status = child.wait() => {
            let status = status?;
            return Ok(Some(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8));
        }
        () = sleep(Duration::from_secs(seconds.unwrap_or_default().into())), if seconds.is_some() => (Signal::TERM, None),
        _ = interrupt.recv() => (Signal::INT, killed_by(Signal::INT)),
        _ = terminate.recv() => (Signal::TERM, killed_by(Signal::TERM)),
        _ = hang_up.recv() => (Signal::HUP, killed_by(Signal::HUP)),
    };
    for signal in [sent, Signal::KILL] {
        let _ = group.map(|group| kill_process_group(group, signal));
        let _ = timeout(TIME_TO_LEAVE, child.wait()).await;
    }
    Ok(code)
}

fn text_of(mut file: File) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MOST_KEPT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
