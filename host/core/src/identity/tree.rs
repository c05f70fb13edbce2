//! Finds the outermost agent of a process group, then its own process behind any launcher.

use super::program::{Host, Program};
use super::{Identified, Recognizer, Source};
use crate::process::Process;

pub(super) fn search(recognizer: &Recognizer, group: &[Process]) -> Option<Identified> {
    let mut outermost_first: Vec<&Process> = group.iter().collect();
    outermost_first.sort_by_cached_key(|process| ancestors(group, process).count());

    let mut found: Option<(&Process, Program, &str, String)> = None;
    for process in outermost_first {
        let program = Program::of(process);
        let Some((agent, evidence)) = recognizer.by_program(&program) else { continue };
        let takes_over = found.as_ref().is_none_or(|(outer, launcher, outer_agent, _)| {
            let below = ancestors(group, process).position(|ancestor| ancestor.pid == outer.pid);
            *outer_agent == agent && below.is_some_and(|gap| launches(launcher, &program, gap == 0))
        });
        if takes_over {
            found = Some((process, program, agent, evidence));
        }
    }
    found.map(|(process, _, agent, evidence)| Identified {
        agent: agent.to_owned(),
        source: Source::ProcessTree,
        pid: Some(process.pid),
        why: format!("process {} {evidence}", process.pid),
    })
}

/// Tells a launcher's real program from a copy of the same agent that a tool call started.
fn launches(outer: &Program, inner: &Program, is_child: bool) -> bool {
    match outer.host {
        Host::Native => false,
        Host::Shell | Host::Runner => true,
        Host::Language => is_child && (inner.host == Host::Native || inner.arguments == outer.arguments),
    }
}

/// Nearest first. Bounded, because pids that were reused while facts were gathered can form a loop.
fn ancestors<'a>(group: &'a [Process], process: &'a Process) -> impl Iterator<Item = &'a Process> {
    let parent =
        |child: &Process| group.iter().find(|other| other.pid == child.parent && other.pid != child.pid);
    std::iter::successors(parent(process), move |child| parent(child)).take(group.len())
}
