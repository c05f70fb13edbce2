//! `hive` with no arguments: the terminal interface.

use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::sync::Arc;

use hive_protocol::PaneId;
use hive_protocol::methods::{Origin, Ping};
use hive_tui::{Ending, Options};

use crate::failure::Failure;
use crate::host::Host;
use crate::output::Outcome;

pub fn has_terminal() -> bool {
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    io::stdin().is_terminal() && io::stdout().is_terminal() && !is_dumb
}

/// `action` is the name of one to begin with.
pub fn run(action: Option<&'static str>) -> Outcome {
    if !has_terminal() {
        return Err(Failure::new("USAGE", "this needs a terminal; `hive agents` and `hive config` do not"));
    }
    let host = Host::find()?;
    if host.own_pane().is_some() {
        let advice = "this is one of hive's panes, which cannot show itself; \
                      open hive in another terminal, or another session here with `hive --session NAME`";
        return Err(Failure::new("USAGE", advice));
    }
    host.call(&Ping {})?;
    let cwd =
        std::env::current_dir().map_err(|error| Failure::new("USAGE", format!("this folder: {error}")))?;
    let env = Some(hive_daemon::own_environment());
    let options = Options {
        client: host.client.clone(),
        origin: Origin { cwd: cwd.to_string_lossy().into_owned(), env, ..Origin::default() },
        action,
        hosts: crate::remote::live::follow(&host)?,
        attach,
        start_daemon: Arc::new(move || drop(host.open(&Ping {}))),
    };
    match hive_tui::run(options)? {
        Ending::Left => Ok(ExitCode::SUCCESS),
        Ending::Demo => Err(Command::new(hive_os::own::own_program()?).arg("demo").exec().into()),
    }
}

fn attach(socket: &Path, pane: PaneId) -> io::Result<()> {
    let mut command = Command::new(hive_os::own::own_program()?);
    command.args(["attach", &pane.to_string()]).env("HIVE_SOCKET_PATH", socket);
    // These are about this machine's daemon, and some would lead back to it.
    for name in ["HIVE_TOKEN", "HIVE_PANE_ID", "HIVE_PANE_HOME", "HIVE_PANE_SESSION"] {
        command.env_remove(name);
    }
    let ended = command.stdin(Stdio::inherit()).stdout(Stdio::inherit()).output()?;
    let last_words = String::from_utf8_lossy(&ended.stderr).trim().to_owned();
    if ended.status.success() || last_words.is_empty() { Ok(()) } else { Err(io::Error::other(last_words)) }
}
