//! `hive ps`: the agents that run under this user, in hive or not. It asks no daemon.

use hive_agents::Providers;
use hive_agents::running::{Bond, Running, running};
use hive_os::process;
use hive_protocol::condition::{now_ms, time_in_words};
use hive_protocol::methods::{Cause, ContextFill};
use serde::Serialize;
use serde_json::json;

use crate::history::stored::{Stored, or_dash};
use crate::output::{Outcome, Output, table};
use crate::trouble;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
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
    cause: Option<Cause>,
    detail: Option<String>,
    /// When its usage limit ends.
    resets_at: Option<u64>,
    context: Option<ContextFill>,
}

pub fn run(output: Output) -> Outcome {
    let Stored { paths, registry } = Stored::open()?;
    let mut rows: Vec<Row> =
        running(&registry, &Providers::new(paths.cache)).into_iter().map(Row::new).collect();
    output.data(json!(rows), || match rows.is_empty() {
        true => "no agent is running".to_owned(),
        false => {
            rows.sort_by_key(|row| row.status != "blocked" && row.cause.is_none());
            let head =
                ["PID", "AGENT", "STATUS", "CONTEXT", "PANE", "SESSION", "FOLDER", ""].map(String::from);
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
        let (failure, detail) = running.failure.unzip();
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
            cause: failure.map(|it| it.cause.into()),
            detail: detail.flatten(),
            resets_at: failure.and_then(|it| it.resets_at).map(|at| at.0),
            context: running.context.map(|fill| ContextFill { used: fill.used, size: fill.size }),
        }
    }

    fn cells(&self) -> [String; 8] {
        let session = or_dash(self.session.as_deref()) + if self.guess { " (guess)" } else { "" };
        let [pane, cwd] = [&self.pane, &self.cwd].map(|text| or_dash(text.as_deref()));
        let reset = self.resets_at.map(|at| format!(", resets at {}", time_in_words(at, now_ms())));
        let reason = self.cause.map(|cause| cause.in_words().to_owned() + &reset.unwrap_or_default());
        let status = if reason.is_some() { "failed" } else { self.status }.to_owned();
        let remark = reason.map(|reason| trouble::with_words(reason, self.detail.as_deref()));
        let (pid, context) = (self.pid.to_string(), trouble::fill(self.context));
        [pid, self.agent.clone(), status, context, pane, session, cwd, remark.unwrap_or_default()]
    }
}
