//! `hive ps`: the agents that run under this user, in hive or not. It asks no daemon.

use hive_agents::Providers;
use hive_agents::running::{Bond, Running, running};
use hive_os::process;
use serde::Serialize;
use serde_json::json;

use crate::history::stored::{Stored, or_dash};
use crate::output::{Outcome, Output, table};

#[derive(Serialize)]
struct Row {
    pid: u32,
    agent: String,
    cwd: Option<String>,
    started: u64,
    session: Option<String>,
    guess: bool,
    /// How the session is known, or why it is not.
    binding: String,
    status: &'static str,
    why: String,
    pane: Option<String>,
    /// Of the daemon that the pane belongs to.
    socket: Option<String>,
}

pub fn run(output: Output) -> Outcome {
    let Stored { paths, registry } = Stored::open()?;
    let rows: Vec<Row> = running(&registry, &Providers::new(paths.cache)).into_iter().map(Row::new).collect();
    output.data(json!(rows), || match rows.is_empty() {
        true => "no agent is running".to_owned(),
        false => {
            let head = ["PID", "AGENT", "STATUS", "PANE", "SESSION", "FOLDER"].map(String::from);
            table(std::iter::once(head).chain(rows.iter().map(Row::cells)))
        }
    })
}

impl Row {
    fn new(running: Running) -> Row {
        let (session, guess, binding) = match running.bond {
            Bond::Exact(tie) => (Some(tie.session), false, tie.evidence),
            Bond::Guess(tie) => (Some(tie.session), true, tie.evidence),
            Bond::NotBound { reason } | Bond::Unavailable { reason, .. } => (None, false, reason),
        };
        // A pane's variables also reach programs that have left it, so they count only beneath a holder.
        let is_holder =
            |it: process::Facts| it.argv.get(1).is_some_and(|word| word == hive_daemon::HOLDER_ARGUMENT);
        let is_in_pane = running.ancestors.iter().copied().filter_map(process::facts).any(is_holder);
        let mut env = if is_in_pane { process::environment(running.pid) } else { Default::default() };
        Row {
            pid: running.pid,
            agent: running.agent,
            cwd: running.cwd.map(|cwd| cwd.display().to_string()),
            started: running.started.0,
            session,
            guess,
            binding,
            status: running.status.map_or("unknown", |status| status.as_str()),
            why: running.why,
            pane: env.remove("HIVE_PANE_ID"),
            socket: env.remove("HIVE_SOCKET_PATH"),
        }
    }

    fn cells(&self) -> [String; 6] {
        let session = or_dash(self.session.as_deref()) + if self.guess { " (guess)" } else { "" };
        let [pane, cwd] = [&self.pane, &self.cwd].map(|text| or_dash(text.as_deref()));
        [self.pid.to_string(), self.agent.clone(), self.status.to_owned(), pane, session, cwd]
    }
}
