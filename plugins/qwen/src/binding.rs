//! The innermost of Qwen Code's processes names itself in a runtime file beside its journal.

use std::collections::BTreeSet;

use hive_sdk::{Agent, Binding, Bond, Files, Millis, Obstacle, Process, Result, Sink, plain_id};
use serde::Deserialize;

use crate::{Qwen, ROOT};

#[derive(Deserialize)]
struct Runtime {
    pid: u32,
    session_id: String,
    /// In seconds.
    started_at: f64,
    qwen_version: Option<String>,
}

impl Binding for Qwen {
    fn bind(agent: &dyn Agent, files: &dyn Files, sink: &mut dyn Sink) -> Result<Bond> {
        let processes = agent.processes();
        let leader = processes.first().ok_or("the agent has exited")?;
        let own: Vec<_> = processes.iter().filter(|it| it.pid == leader.pid || runs_qwen(it)).collect();
        let (mut found, mut fault) = (Vec::new(), None);
        for project in own.iter().map(|process| project(process)).collect::<BTreeSet<_>>() {
            for entry in files.follow(ROOT, &format!("projects/{project}/chats/*.runtime.json"))? {
                // These files outlive their processes.
                if leader.could_have_written(entry.modified) {
                    match files.json::<Runtime>(&entry.place) {
                        Ok(runtime) => found.extend(runtime.map(|runtime| (runtime, entry))),
                        Err(error) => fault = Some(error),
                    }
                }
            }
        }
        // Parents come first, so an agent that a tool call started is never taken for this one.
        let tie = own.iter().find_map(|process| {
            let written = found.iter().filter(|(runtime, _)| runtime.belongs_to(process));
            written.max_by_key(|(_, entry)| entry.modified)
        });
        // The id from the launch is no fallback: /clear outdates it.
        Ok(match (tie, agent.announced_session(), fault) {
            (Some((runtime, entry)), ..) => match plain_id(&runtime.session_id) {
                Ok(session) => {
                    runtime.qwen_version.iter().for_each(|version| sink.release(version));
                    let evidence = format!("the runtime file {}", entry.place.path);
                    Bond::Exact { session: session.to_owned(), evidence }
                }
                Err(error) => {
                    Bond::Unavailable(Obstacle::Malformed, format!("{}: {error}", entry.place.path))
                }
            },
            (None, Some(session), _) => Bond::Exact { session, evidence: "a hook".into() },
            (None, None, Some(error)) => Bond::Unavailable(Obstacle::Malformed, error.to_string()),
            (None, None, None) => {
                Bond::NotBound("no runtime file of Qwen Code names this process yet".into())
            }
        })
    }
}

fn runs_qwen(process: &Process) -> bool {
    process.argv.iter().filter(|word| !word.starts_with('-')).take(2).any(|word| word.contains("qwen"))
}

/// The name of its folder under `projects`: a dash for each UTF-16 unit that is no ASCII letter or digit.
fn project(process: &Process) -> String {
    let kept = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    process.cwd.as_ref().map_or("*".into(), |cwd| cwd.encode_utf16().map(kept).collect())
}

impl Runtime {
    fn belongs_to(&self, process: &Process) -> bool {
        let written = (self.started_at * 1000.0) as Millis;
        self.pid == process.pid && process.could_have_written(written)
    }
}
