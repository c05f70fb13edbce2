//! The demo's temporary home, and the commands that it shows there.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, ensure};
use hive_agents::Providers;
use hive_catalog::{Plugin, example_plugin};
use hive_config::Paths;
use hive_config::Places;
use hive_protocol::Method;
use hive_protocol::client::Client;
use hive_protocol::condition::now_ms;
use hive_protocol::methods::Ping;
use hive_stand_in::VARIABLE_PREFIX;
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use tempfile::TempDir;

/// Time to read what is on the screen, before more comes.
const READING_PAUSE: Duration = Duration::from_millis(1500);
const PATIENCE: Duration = Duration::from_secs(60);
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);

/// Dropping it ends its daemon and panes, and removes its files.
pub struct Stage {
    home: TempDir,
    program: PathBuf,
    interrupted: Arc<AtomicBool>,
}

impl Stage {
    pub fn set_up() -> anyhow::Result<Stage> {
        let interrupted = Arc::default();
        for signal in [SIGHUP, SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, Arc::clone(&interrupted))?;
        }
        let stage = Stage { home: tempfile::tempdir()?, program: std::env::current_exe()?, interrupted };
        fs::create_dir(stage.project())?;
        fs::create_dir(stage.bin())?;
        std::os::unix::fs::symlink(&stage.program, stage.bin().join(hive_stand_in::NAME))?;
        let paths = stage.paths();
        let providers = Providers::new(paths.cache.clone());
        let plugin = Plugin::from_embedded(example_plugin().context("this build has no example plugin")?)?;
        plugin.install(&paths, |provider, component| providers.check(provider, component))?;
        Ok(stage)
    }

    fn project(&self) -> PathBuf {
        self.home.path().join("project")
    }

    pub fn was_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    pub fn say(&self, text: &str) -> anyhow::Result<()> {
        self.print("2", &format!("\n# {text}"))?;
        if io::stdout().is_terminal() {
            std::thread::sleep(READING_PAUSE);
        }
        Ok(())
    }

    /// Makes the project a repository with one commit. False if git does not run.
    pub fn make_repository(&self) -> anyhow::Result<bool> {
        let git = |line: &str| self.command("git", &line.split(' ').collect::<Vec<_>>()).output();
        if !git("--version").is_ok_and(|it| it.status.success()) {
            return Ok(false);
        }
        for line in [
            "init",
            "symbolic-ref HEAD refs/heads/main",
            "config user.name Demo",
            "config user.email demo@example.org",
            "commit --allow-empty -m Begin",
        ] {
            let ran = git(line)?;
            ensure!(ran.status.success(), "git {line}: {}", String::from_utf8_lossy(&ran.stderr));
        }
        Ok(true)
    }

    /// Until then, each of the stand-in's turns meets a usage limit.
    pub fn limit_usage(&self, time: Duration) -> io::Result<()> {
        fs::write(self.agent_home().join("limit"), (now_ms() / 1000 + time.as_secs()).to_string())
    }

    /// Prints a command of hive's and runs it. It must succeed.
    pub fn show(&self, args: &[&str]) -> anyhow::Result<()> {
        ensure!(self.attempt(args)?, "the demo stops at that command");
        Ok(())
    }

    /// The same, for a command that may fail.
    pub fn attempt(&self, args: &[&str]) -> anyhow::Result<bool> {
        self.perform("hive", self.command(&self.program, args))
    }

    pub fn show_other(&self, program: &str, args: &[&str]) -> anyhow::Result<()> {
        ensure!(self.perform(program, self.command(program, args))?, "the demo stops at that command");
        Ok(())
    }

    /// Asks the daemon, unseen.
    pub fn call<M: Method + Send + 'static>(&self, params: M) -> anyhow::Result<M::Reply>
    where
        M::Reply: Send,
    {
        // On a thread of its own, a long wait does not outlast Ctrl+C.
        let client = self.client();
        let call = std::thread::spawn(move || client.call(&params).map_err(|error| anyhow!("{error}")));
        self.until("the daemon", || Ok(call.is_finished().then_some(())))?;
        call.join().map_err(|_| anyhow!("asking the daemon failed"))?
    }

    pub fn until<T>(&self, what: &str, look: impl Fn() -> anyhow::Result<Option<T>>) -> anyhow::Result<T> {
        let began = Instant::now();
        loop {
            if let Some(found) = look()? {
                return Ok(found);
            }
            ensure!(!self.was_interrupted() && began.elapsed() < PATIENCE, "gave up waiting for {what}");
            std::thread::sleep(BETWEEN_LOOKS);
        }
    }

    /// Returns once the next command has started another.
    pub fn kill_daemon(&self) -> anyhow::Result<()> {
        let pid = self.call(Ping {})?.pid;
        let pid =
            pid.and_then(|pid| Pid::from_raw(pid.try_into().ok()?)).context("the daemon gave no pid")?;
        self.print("1", &format!("$ kill -9 {}", pid.as_raw_nonzero()))?;
        kill_process(pid, Signal::KILL)?;
        ensure!(self.command(&self.program, &["ls"]).output()?.status.success(), "no new daemon started");
        Ok(())
    }

    fn perform(&self, name: &str, mut command: Command) -> anyhow::Result<bool> {
        let words = command.get_args().map(OsStr::to_string_lossy);
        let quoted: String =
            words.map(|it| if it.contains(' ') { format!(" {it:?}") } else { format!(" {it}") }).collect();
        self.print("1", &format!("$ {name}{quoted}"))?;
        Ok(command.status()?.success())
    }

    fn print(&self, style: &str, text: &str) -> anyhow::Result<()> {
        ensure!(!self.was_interrupted(), "interrupted");
        let mut stdout = io::stdout();
        Ok(if crate::output::is_styled() {
            writeln!(stdout, "\x1b[{style}m{text}\x1b[m")
        } else {
            writeln!(stdout, "{text}")
        }?)
    }

    /// With none of the user's own settings for hive, the stand-in or git.
    fn command(&self, program: impl AsRef<OsStr>, args: &[&str]) -> Command {
        let mut path = OsString::from(self.bin());
        path.push(":");
        path.push(std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into()));
        let mut command = Command::new(program);
        let is_ours = |name: &OsString| {
            name.to_str()
                .is_some_and(|name| ["HIVE_", "GIT_", VARIABLE_PREFIX].iter().any(|it| name.starts_with(it)))
        };
        command.env_clear().envs(std::env::vars_os().filter(|(name, _)| !is_ours(name)));
        command
            .env("PATH", path)
            .env("HIVE_HOME", self.home.path())
            .env(format!("{VARIABLE_PREFIX}HOME"), self.agent_home())
            .env("HOME", self.home.path())
            .env_remove("XDG_CONFIG_HOME")
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command.args(args).current_dir(self.project());
        command
    }

    fn paths(&self) -> Paths {
        Paths::under(self.home.path())
    }

    fn client(&self) -> Client {
        Client::new(Places::new(self.paths()).socket)
    }

    fn agent_home(&self) -> PathBuf {
        self.home.path().join("agent")
    }

    fn bin(&self) -> PathBuf {
        self.home.path().join("bin")
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        let _ = self.command(&self.program, &["server", "stop", "--panes"]).output();
        // It lies outside the home when the path there is too long for a socket.
        let _ = fs::remove_dir_all(self.paths().runtime);
    }
}
