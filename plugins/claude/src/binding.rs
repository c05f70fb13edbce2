//! Claude Code keeps no journal open, so its pid file is the tie.

use std::{thread, time::Duration};

use hive_sdk::{
    Agent, Binding, Bond, Files, Millis, Obstacle, Place, Process, Result, Sink, WaitKind, plain_id,
};
use serde::Deserialize;

use crate::{Claude, ROOT};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PidFile {
    pid: u32,
    session_id: String,
    proc_start: Option<String>,
    started_at: Millis,
    version: Option<String>,
    status: Option<String>,
    waiting_for: Option<String>,
    status_updated_at: Option<Millis>,
}

impl Binding for Claude {
    fn bind(agent: &dyn Agent, files: &dyn Files, sink: &mut dyn Sink) -> Result<Bond> {
        let processes = agent.processes();
        let leader = processes.first().ok_or("the agent has exited")?;
        // A launcher's child is the agent. The agent's own children are tools, even those named claude.
        let launcher = !leader.argv.first().and_then(|path| path.rsplit('/').next()).is_some_and(is_claude);
        let own = if launcher { "*".into() } else { leader.pid.to_string() };
        files.watch(ROOT, &format!("sessions/{own}.json"))?;

        let mut reason =
            "Claude Code has no pid file yet; it writes one after its start-up dialogs".to_owned();
        for process in
            processes.iter().filter(|it| it.pid == leader.pid || launcher && it.parent == leader.pid)
        {
            let place = Place::new(ROOT, format!("sessions/{}.json", process.pid));
            match read(files, &place) {
                Ok(Some(file)) if file.belongs_to(process) => {
                    if let Err(error) = plain_id(&file.session_id) {
                        return Ok(Bond::Unavailable(
                            Obstacle::Malformed,
                            format!("{}: {error}", place.path),
                        ));
                    }
                    file.report(sink);
                    let evidence = format!("the pid file {}", place.path);
                    return Ok(Bond::Exact { session: file.session_id, evidence });
                }
                Ok(Some(_)) => {
                    reason = format!("{} was left by an earlier process with this pid", place.path)
                }
                Ok(None) => {}
                Err(error) => return Ok(Bond::Unavailable(Obstacle::Malformed, error.to_string())),
            }
        }
        // The id from the launch is no fallback: /clear outdates it, and the pid file goes before the process.
        Ok(match agent.announced_session() {
            Some(session) => Bond::Exact { session, evidence: "a hook".into() },
            None => Bond::NotBound(reason),
        })
    }
}

fn is_claude(program: &str) -> bool {
    program.starts_with("claude")
}

/// Tries again briefly, so that a file caught halfway through a write does not unbind the pane.
fn read(files: &dyn Files, place: &Place) -> Result<Option<PidFile>> {
    for pause in [1, 4, 16] {
        match files.json(place) {
            Err(_) => thread::sleep(Duration::from_millis(pause)),
            read => return read,
        }
    }
    files.json(place)
}

impl PidFile {
    fn belongs_to(&self, process: &Process) -> bool {
        let ticks = |marker: &str| marker.parse::<u64>().ok();
        self.pid == process.pid
            && match (self.proc_start.as_deref().and_then(ticks), ticks(&process.start_marker)) {
                (Some(written), Some(actual)) => written == actual,
                _ => process.could_have_written(self.started_at),
            }
    }

    fn report(&self, sink: &mut dyn Sink) {
        sink.at(self.status_updated_at);
        if let Some(version) = &self.version {
            sink.release(version);
        }
        match (self.status.as_deref(), self.waiting_for.as_deref()) {
            (Some("idle"), _) => sink.idle(),
            (Some("busy"), _) => sink.working(),
            // A picker that the user opened holds up no turn.
            (Some("waiting"), None | Some("dialog open")) => {}
            (Some("waiting"), Some(what @ "permission prompt")) => sink.blocked(WaitKind::Permission, what),
            (Some("waiting"), Some(what @ "input needed")) => sink.blocked(WaitKind::Question, what),
            (Some("waiting"), Some(what)) => sink.blocked(WaitKind::Other, what),
            _ => {}
        }
    }
}
