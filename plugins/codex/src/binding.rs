//! A Codex that runs its own turns holds a lock and a rollout open for each session.
//!
//! It keeps those of earlier sessions and of sub-agents too. But /new, /resume and /fork each make the lock
//! afresh, so the session on screen is the one whose lock is the latest, leaving sub-agents aside.

use hive_sdk::{Agent, Binding, Bond, Entry, Files, Process, Result, Sink, jsonl};

use crate::store::{self, LOCKS};
use crate::{Codex, ROOT, name::session_of, record::Record};

const TAIL: u32 = 64 << 10;

impl Binding for Codex {
    fn bind(agent: &dyn Agent, files: &dyn Files, sink: &mut dyn Sink) -> Result<Bond> {
        files.watch(ROOT, &format!("{LOCKS}*.lock"))?;
        let processes = agent.processes();
        // Deeper ones are tools, or the shared daemon, which holds the sessions of every terminal.
        let owner = processes.iter().find(|process| is_codex(process)).or(processes.first());
        let owner = owner.ok_or("the agent has exited")?;
        let open = if is_daemon(owner) { Vec::new() } else { agent.open_files(owner.pid)? };
        let (mut locks, mut rollouts): (Vec<_>, Vec<_>) =
            open.into_iter().partition(|entry| entry.place.path.starts_with(LOCKS));
        rollouts.retain(|entry| entry.place.stem().starts_with("rollout-"));
        locks.sort_by_key(|lock| lock.modified);

        let bond =
            if locks.is_empty() { by_rollout(files, rollouts)? } else { by_lock(files, &locks, &rollouts)? };
        if let Some(Bond::Exact { session, .. }) = &bond {
            files.watch(ROOT, store::INDEX)?;
            if let Some(title) = store::title(files, session) {
                sink.title(&title);
            }
        }
        Ok(bond.unwrap_or_else(|| unbound(owner)))
    }
}

fn is_codex(process: &Process) -> bool {
    process.argv.first().and_then(|path| path.rsplit('/').next()).is_some_and(|name| name.contains("codex"))
}

fn is_daemon(process: &Process) -> bool {
    process.argv.get(1).is_some_and(|command| command == "app-server")
}

fn by_lock(files: &dyn Files, locks: &[Entry], rollouts: &[Entry]) -> Result<Option<Bond>> {
    for (index, lock) in locks.iter().enumerate().rev() {
        let session = lock.place.stem();
        let header = match rollouts.iter().find(|rollout| session_of(&rollout.place) == session) {
            Some(rollout) => store::header(files, &rollout.place)?,
            None => None,
        };
        let subagent = match header {
            Some(header) => header.is_subagent(),
            // A sub-agent's lock comes a moment before its rollout. Only a running turn starts one.
            None if index > 0 && any_in_turn(files, rollouts)? => {
                files.watch(ROOT, &store::pattern_of(session))?;
                true
            }
            None => false,
        };
        if !subagent {
            let evidence = format!("the open lock {}", lock.place.path);
            return Ok(Some(Bond::Exact { session: session.to_owned(), evidence }));
        }
    }
    Ok(None)
}

fn any_in_turn(files: &dyn Files, rollouts: &[Entry]) -> Result<bool> {
    for rollout in rollouts {
        let tail = files.tail(rollout, TAIL)?;
        let last_mark = jsonl::lines(&tail).filter_map(|line| {
            let payload = jsonl::parse::<Record>(&line).ok()?.payload;
            match &*payload.kind {
                "task_started" | "function_call" | "custom_tool_call" => Some(true),
                "task_complete" | "turn_aborted" => Some(false),
                _ => None,
            }
        });
        if last_mark.last() == Some(true) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Older releases take no locks.
fn by_rollout(files: &dyn Files, rollouts: Vec<Entry>) -> Result<Option<Bond>> {
    let mut roots = Vec::new();
    for rollout in rollouts {
        if store::header(files, &rollout.place)?.is_some_and(|header| !header.is_subagent()) {
            roots.push(rollout);
        }
    }
    Ok(roots.iter().max_by_key(|rollout| rollout.modified).map(|latest| {
        let session = session_of(&latest.place).to_owned();
        match roots.len() {
            1 => Bond::Exact { session, evidence: format!("the open rollout {}", latest.place.path) },
            count => Bond::Guess { session, evidence: format!("the last written of {count} open rollouts") },
        }
    }))
}

/// Hooks are no help to a client: the daemon runs them with the environment of its first terminal.
fn unbound(owner: &Process) -> Bond {
    let own_turns = |word: &String| word == "--no-daemon" || word == "exec" || word.starts_with("hooks.");
    Bond::NotBound(if owner.argv.iter().any(own_turns) {
        "Codex has not opened a session yet".into()
    } else {
        "this Codex holds no session open: it is only a client of the shared Codex daemon, and nothing ties \
         it to one of the daemon's sessions; start it with --no-daemon"
            .into()
    })
}
