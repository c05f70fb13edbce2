//! A tmux server of its own. Dropping it ends the server.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::hive::{HISTORY_LINES, Hive, SMALL};

pub struct Tmux<'a> {
    /// Lends its folder and its environment.
    beside: &'a Hive,
    socket: PathBuf,
    panes: usize,
}

impl<'a> Tmux<'a> {
    pub fn new(beside: &'a Hive) -> Result<Tmux<'a>> {
        Command::new("tmux").arg("-V").output().context("this benchmark needs tmux")?;
        let settings = format!("set -g history-limit {}\nset -g status off\n", 2 * HISTORY_LINES);
        std::fs::write(beside.path("tmux.conf"), settings)?;
        Ok(Tmux { beside, socket: beside.path("tmux.sock"), panes: 0 })
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.beside.command("tmux");
        command.arg("-S").arg(&self.socket).arg("-f").arg(self.beside.path("tmux.conf")).args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        let output = self.command(arguments).output()?;
        ensure!(output.status.success(), "tmux failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?)
    }

    /// Runs a script in a new 80x24 window.
    pub fn pane(&mut self, script: &str) -> Result<()> {
        let (columns, rows) = (SMALL.columns.to_string(), SMALL.rows.to_string());
        self.panes += 1;
        match self.panes {
            1 => self.run(&["new-session", "-d", "-x", &columns, "-y", &rows, script]),
            _ => self.run(&["new-window", "-d", script]),
        }
        .map(drop)
    }

    pub fn pid(&self) -> Result<u32> {
        Ok(self.run(&["display", "-p", "#{pid}"])?.trim().parse()?)
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        let _ = self.run(&["kill-server"]);
    }
}
