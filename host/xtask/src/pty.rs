//! A program in a terminal of its own, as a person would run it.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use hive_term::{Size, Terminal};
use portable_pty::{Child, CommandBuilder, PtySize};

const PATIENCE: Duration = Duration::from_secs(30);

/// Dropping it ends the program.
pub struct UserTerminal {
    pub screen: Terminal,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    child: Box<dyn Child + Send + Sync>,
}

impl UserTerminal {
    pub fn run(
        argv: &[&OsStr],
        env: &BTreeMap<String, String>,
        cwd: &Path,
        size: Size,
    ) -> Result<UserTerminal> {
        let pty_size = PtySize { cols: size.columns, rows: size.rows, ..PtySize::default() };
        let pty = portable_pty::native_pty_system().openpty(pty_size)?;
        let mut command = CommandBuilder::from_argv(argv.iter().map(|word| word.to_os_string()).collect());
        command.cwd(cwd);
        command.env_clear();
        command.env("TERM", "xterm-256color");
        env.iter().for_each(|(name, value)| command.env(name, value));
        let child = pty.slave.spawn_command(command)?;
        let (mut reader, (sender, output)) = (pty.master.try_clone_reader()?, mpsc::channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 16 * 1024];
            while let Ok(length @ 1..) = reader.read(&mut buffer)
                && sender.send(buffer[..length].to_vec()).is_ok()
            {}
        });
        Ok(UserTerminal { screen: Terminal::new(size), keyboard: pty.master.take_writer()?, output, child })
    }

    pub fn press(&mut self, keys: &str) -> Result<()> {
        Ok(self.keyboard.write_all(keys.as_bytes())?)
    }

    fn show(&mut self, bytes: &[u8]) -> Result<()> {
        self.screen.feed(bytes, 0);
        Ok(self.keyboard.write_all(&self.screen.take_replies())?)
    }

    /// Takes in what has been written so far, and counts its bytes.
    pub fn catch_up(&mut self) -> Result<usize> {
        let bytes: Vec<u8> = self.output.try_iter().flatten().collect();
        self.show(&bytes).map(|()| bytes.len())
    }

    pub fn until(&mut self, test: impl Fn(&Terminal) -> bool) -> Result<()> {
        let deadline = Instant::now() + PATIENCE;
        while !test(&self.screen) {
            let next = self.output.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
            let stuck = || format!("the screen stayed as\n{}", self.screen.snapshot().text());
            let bytes = next.filter(|_| Instant::now() < deadline).with_context(stuck)?;
            self.show(&bytes)?;
        }
        Ok(())
    }

    pub fn see(&mut self, text: &str) -> Result<()> {
        self.until(|screen| screen.snapshot().text().contains(text))
    }
}

impl Drop for UserTerminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
