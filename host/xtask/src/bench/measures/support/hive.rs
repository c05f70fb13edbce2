//! A daemon in a temporary home, with the stand-in agent installed.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use hive_protocol::PaneId;
use hive_protocol::client::Client;
use hive_protocol::methods::{
    AgentSpawn, AgentStatus, EventsSubscribe, Origin, PaneKeys, PaneLaunch, PaneOverview, PaneRead,
    PaneSummary, Ping, TerminalSize,
};
use serde_json::Value;
use tempfile::TempDir;

use super::events::Events;
use super::{processes, wait};
use crate::workspace;

pub const AGENT: &str = "acme";
/// The size and the history at which hive is compared with tmux.
pub const SMALL: TerminalSize = TerminalSize { columns: 80, rows: 24 };
pub const HISTORY_LINES: usize = 3400;
const SHELL_PROMPT: &str = "ready>";
const BEFORE_ENTER: Duration = Duration::from_millis(60);

#[derive(Clone, Copy, PartialEq)]
pub enum Provider {
    With,
    Without,
}

/// Dropping it ends the daemon and every pane.
pub struct Hive {
    pub client: Client,
    program: PathBuf,
    provider: Provider,
    size: Option<TerminalSize>,
    env: BTreeMap<String, String>,
    home: TempDir,
}

impl Hive {
    pub fn start(program: &Path, provider: Provider) -> Result<Hive> {
        let home = tempfile::Builder::new().prefix("hive-bench-").tempdir()?;
        let (client, program) = (Client::new(""), program.canonicalize()?);
        let mut hive = Hive { client, program, provider, size: None, env: BTreeMap::new(), home };
        hive.set("HOME", hive.path("").display());
        hive.set("HIVE_HOME", hive.path("hive").display());
        hive.set("PATH", format!("{}:/usr/bin:/bin", hive.path("bin").display()));
        hive.set("SHELL", "/bin/sh");
        hive.set("PS1", format!("{SHELL_PROMPT} "));
        hive.set("LANG", "C.UTF-8");
        for folder in ["bin", "project"] {
            fs::create_dir(hive.path(folder))?;
        }
        hive.install_agent()?;
        hive.run(&["ctl", "list"])?;
        let status = hive.run(&["server", "status"])?;
        hive.client = Client::new(status["socket"].as_str().context("the daemon has no socket")?);
        Ok(hive)
    }

    pub fn with_small_panes(mut self) -> Hive {
        self.size = Some(SMALL);
        self
    }

    fn install_agent(&self) -> Result<()> {
        symlink(&self.program, self.path("bin").join(AGENT))?;
        let plugin = workspace().join("plugins").join(AGENT);
        if self.provider == Provider::With {
            return self.run(&["agents", "install", "--trust", &plugin.to_string_lossy()]).map(drop);
        }
        let mut manifest: serde_yaml::Mapping =
            serde_yaml::from_slice(&fs::read(plugin.join("agent.yaml"))?)?;
        manifest.remove("provider");
        manifest.remove("commands");
        manifest.remove("integration");
        manifest["caps"]["turnSignal"] = false.into();
        manifest["caps"]["resume"] = "none".into();
        let plain = self.path(AGENT);
        fs::create_dir(&plain)?;
        fs::write(plain.join("agent.yaml"), serde_yaml::to_string(&manifest)?)?;
        self.run(&["agents", "install", "--yes", &plain.to_string_lossy()]).map(drop)
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.home.path().join(relative)
    }

    pub fn env(&self) -> &BTreeMap<String, String> {
        &self.env
    }

    /// Sets a variable for later commands and panes.
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.env.insert(name.to_owned(), value.to_string());
    }

    /// Any program, in this home.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.env).current_dir(self.path("project"));
        command
    }

    /// Runs a script in a new 80x24 pane.
    pub fn script(&self, script: &str) -> Result<PaneId> {
        let argv = ["/bin/sh", "-c", script].map(String::from).into();
        let origin = Origin { size: Some(SMALL), ..self.origin() };
        Ok(self.client.call(&PaneLaunch { argv, name: None, agent: None, origin })?.pane)
    }

    /// Runs `hive --json` with these arguments.
    pub fn run(&self, arguments: &[&str]) -> Result<Value> {
        let mut command = self.command(&self.program);
        command.arg("--json").args(arguments);
        // In a group of its own, the command that cleans up survives a second Ctrl-C.
        let output = command.process_group(0).output().context("starting hive")?;
        let said = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
        ensure!(output.status.success(), "`hive {}` failed: {said}", arguments.join(" "));
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    pub fn subscribe(&self) -> Result<Events> {
        Ok(Events::follow(self.client.open(&EventsSubscribe { after_sequence: None })?.1))
    }

    /// Starts the stand-in. It is idle on return, and bound to its session if it has a provider.
    pub fn agent(&self) -> Result<PaneId> {
        let (agent, origin) = (Some(AGENT.to_owned()), self.origin());
        let pane = self.client.call(&AgentSpawn { agent, origin, ..AgentSpawn::default() })?.pane;
        self.until_shown(pane, "ready")?;
        let is_ready = |summary: &PaneSummary| {
            let has_session = self.provider == Provider::With;
            summary.pane == pane
                && summary.status == Some(AgentStatus::Idle)
                && summary.session.is_some() == has_session
        };
        wait::until("the agent to be ready", || Ok(self.panes()?.iter().any(is_ready).then_some(pane)))
    }

    /// Starts a shell and waits for its prompt.
    pub fn shell(&self) -> Result<PaneId> {
        let launch = PaneLaunch { argv: Vec::new(), name: None, agent: None, origin: self.origin() };
        let pane = self.client.call(&launch)?.pane;
        self.until_shown(pane, SHELL_PROMPT).map(|()| pane)
    }

    /// Gives the time just before the key was sent.
    pub fn press(&self, pane: PaneId, key: &str) -> Result<SystemTime> {
        let now = SystemTime::now();
        self.client.call(&PaneKeys { pane: pane.into(), keys: vec![key.to_owned()] })?;
        Ok(now)
    }

    /// Types a line, and gives the time just before Enter.
    pub fn enter(&self, pane: PaneId, line: &str) -> Result<SystemTime> {
        self.press(pane, line)?;
        wait::pause(BEFORE_ENTER)?;
        self.press(pane, "enter")
    }

    /// The daemon and the holders.
    pub fn own_processes(&self) -> Result<Vec<u32>> {
        let holders = self.panes()?.into_iter().filter_map(|pane| processes::parent(pane.pid?));
        Ok(self.client.call(&Ping {})?.pid.into_iter().chain(holders).collect())
    }

    /// Like dropping it, but fails if a process stays behind.
    pub fn stop(self) -> Result<()> {
        let mut pids = self.own_processes()?;
        pids.extend(self.panes()?.iter().filter_map(|pane| pane.pid));
        drop(self);
        let are_gone = || Ok(pids.iter().all(|pid| processes::parent(*pid).is_none()).then_some(()));
        wait::until(&format!("the processes {pids:?} to end"), are_gone)
    }

    pub fn origin(&self) -> Origin {
        let cwd = self.path("project").display().to_string();
        Origin { cwd, env: Some(self.env.clone()), size: self.size, ..Origin::default() }
    }

    pub fn panes(&self) -> Result<Vec<PaneSummary>> {
        let overview = self.client.call(&PaneOverview {})?;
        Ok(overview.workspaces.into_iter().flat_map(|workspace| workspace.panes).collect())
    }

    pub fn until_shown(&self, pane: PaneId, text: &str) -> Result<()> {
        let read = PaneRead { pane: Some(pane.into()), lines: None };
        wait::until(&format!("{text:?} on the screen"), || {
            Ok(self.client.call(&read)?.text.contains(text).then_some(()))
        })
    }
}

impl Drop for Hive {
    fn drop(&mut self) {
        if let Err(error) = self.run(&["server", "stop", "--panes"]) {
            eprintln!("{error:#}");
        }
    }
}
