//! The demo's temporary home, and the commands that it shows there.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, ensure};
use hive_agents::Providers;
use hive_catalog::{Plugin, example_plugin};
use hive_config::Paths;
use hive_config::Places;
use hive_os::wait::{PollFd, PollFlags, poll};
use hive_protocol::client::Client;
use hive_protocol::methods::Ping;
use hive_stand_in::VARIABLE_PREFIX;
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use tempfile::TempDir;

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

    pub fn project(&self) -> PathBuf {
        self.home.path().join("project")
    }

    pub fn was_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    pub fn say(&self, text: &str) -> anyhow::Result<()> {
        self.print("2", &format!("\n# {text}"))
    }

    /// Prints a command of hive's and runs it.
    pub fn show(&self, args: &[&str]) -> anyhow::Result<()> {
        let quoted: Vec<String> = args
            .iter()
            .map(|arg| if arg.contains(' ') { format!("{arg:?}") } else { (*arg).into() })
            .collect();
        self.print("1", &format!("$ hive {}", quoted.join(" ")))?;
        ensure!(self.command(args).status()?.success(), "the demo stops at that command");
        Ok(())
    }

    pub fn kill_daemon(&self) -> anyhow::Result<()> {
        let pid = Client::new(Places::new(self.paths()).socket).call(&Ping {})?.pid;
        let pid =
            pid.and_then(|pid| Pid::from_raw(pid.try_into().ok()?)).context("the daemon gave no pid")?;
        self.print("1", &format!("$ kill -9 {}", pid.as_raw_nonzero()))?;
        Ok(kill_process(pid, Signal::KILL)?)
    }

    pub fn await_enter(&self) -> anyhow::Result<()> {
        // Unlike a read, this ends at Ctrl+C.
        poll(&mut [PollFd::new(&io::stdin(), PollFlags::IN)], None)?;
        io::stdin().read_line(&mut String::new())?;
        Ok(())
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

    fn command(&self, args: &[&str]) -> Command {
        let mut path = OsString::from(self.bin());
        path.push(":");
        path.push(std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into()));
        let mut command = Command::new(&self.program);
        let is_ours = |name: &OsString| {
            name.to_str().is_some_and(|name| name.starts_with("HIVE_") || name.starts_with(VARIABLE_PREFIX))
        };
        command.env_clear().envs(std::env::vars_os().filter(|(name, _)| !is_ours(name)));
        command
            .env("PATH", path)
            .env("HIVE_HOME", self.home.path())
            .env(format!("{VARIABLE_PREFIX}HOME"), self.home.path().join("agent"));
        command.args(args).current_dir(self.project());
        command
    }

    fn paths(&self) -> Paths {
        Paths::under(self.home.path())
    }

    fn bin(&self) -> PathBuf {
        self.home.path().join("bin")
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        let _ = self.command(&["server", "stop", "--panes"]).output();
        // It lies outside the home when the path there is too long for a socket.
        let _ = fs::remove_dir_all(self.paths().runtime);
    }
}
