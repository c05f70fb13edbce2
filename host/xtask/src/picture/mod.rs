//! `cargo xtask picture`: runs the real binary with stand-in agents, and draws its screen into docs/tui.svg.

mod svg;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use hive_term::{Palette, Size};

use crate::pty::UserTerminal;

/// Each agent's folder, name and prompt, and the status that this leads to.
const AGENTS: [[&str; 4]; 6] = [
    ["shop", "checkout-tests", "run: sleep 600", "blocked"],
    ["shop", "migrate-orders", "run: psql -f migrations/0042_orders.sql", "blocked"],
    ["shop", "review", "say: The refund path rounds twice. I left two notes on cart.rs.", "idle"],
    ["shop", "rename-skus", "hang: rename the SKU type everywhere", "working"],
    ["website", "pricing-page", "say: The table now fits on a phone.", "idle"],
    ["website", "dark-mode", "hang: add a dark mode", "working"],
];

#[derive(clap::Args)]
pub struct Options {
    /// The binary to run; without it, hive is built
    #[arg(long)]
    program: Option<PathBuf>,
}

/// Dropping it ends the daemon and every pane.
struct Stage {
    program: PathBuf,
    env: BTreeMap<String, String>,
    home: tempfile::TempDir,
}

impl Stage {
    fn run(&self, program: &Path, arguments: &[&str]) -> Result<()> {
        let mut command = Command::new(program);
        let output =
            command.env_clear().envs(&self.env).current_dir(self.home.path()).args(arguments).output()?;
        ensure!(output.status.success(), "{arguments:?} failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }

    fn hive(&self, arguments: &[&str]) -> Result<()> {
        self.run(&self.program, arguments)
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        let _ = self.hive(&["server", "stop", "--panes"]);
    }
}

fn build(workspace: &Path) -> Result<PathBuf> {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    ensure!(
        cargo.args(["build", "--package=hive"]).current_dir(workspace).status()?.success(),
        "the build failed"
    );
    Ok(workspace.join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into())).join("debug/hive"))
}

pub fn write(workspace: &Path, options: Options) -> Result<()> {
    let program = options.program.map_or_else(|| build(workspace), Ok)?.canonicalize()?;
    let home = tempfile::Builder::new().prefix("hive-").tempdir()?;
    let root = home.path().display();
    let env = [
        ("HOME", root.to_string()),
        ("HIVE_HOME", format!("{root}/hive")),
        ("PATH", format!("{root}:/usr/bin:/bin")),
        ("LANG", "C.UTF-8".to_owned()),
    ];
    std::os::unix::fs::symlink(&program, home.path().join("acme"))?;
    let stage = Stage { program, env: env.map(|(name, value)| (name.to_owned(), value)).into(), home };
    stage.hive(&["agents", "install", "--trust", &workspace.join("plugins/acme").to_string_lossy()])?;
    for (folder, branch) in [("shop", "main"), ("website", "redesign")] {
        stage.run(Path::new("git"), &["init", "--initial-branch", branch, folder])?;
    }
    for [folder, name, prompt, status] in AGENTS {
        stage.hive(&[
            "ctl", "spawn", "--agent", "acme", "--cwd", folder, "--name", name, "--prompt", prompt,
        ])?;
        stage.hive(&["ctl", "wait", name, "--until", status, "--timeout", "120000"])?;
    }
    stage.hive(&["ctl", "keys", "checkout-tests", "1"])?;
    stage.hive(&["call", "pane.focus", "pane=migrate-orders"])?;

    let ansi: [u32; 8] = [0x282c34, 0xf7768e, 0x9ece6a, 0xe0af68, 0x7aa2f7, 0xbb9af7, 0x7dcfff, 0xc8cee0];
    let ansi: [[u8; 3]; 16] =
        std::array::from_fn(|index| [16, 8, 0].map(|shift| (ansi[index % 8] >> shift) as u8));
    let palette = Palette { foreground: ansi[7], background: [0x16, 0x18, 0x20], ansi };
    let mut terminal =
        UserTerminal::run(&[stage.program.as_os_str()], &stage.env, stage.home.path(), Size::new(124, 32))?;
    terminal.screen.set_palette(palette);
    terminal.see("1. Yes")?;
    terminal.press("\x1dmcheckout\r\x1do")?;
    terminal.until(|screen| {
        let text = screen.snapshot().text();
        ["━ ▲ migrate-orders", "1. Yes", "Working"].iter().all(|part| text.contains(part))
            && !screen.is_mid_frame(0)
    })?;
    Ok(fs::write(workspace.join("docs/tui.svg"), svg::render(&terminal.screen, &palette))?)
}
