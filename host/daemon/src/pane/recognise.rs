//! Keeping track of which agent, if any, is in a pane's foreground.

use std::rc::Rc;
use std::time::Duration;

use hive_broker::process;
use hive_core::Millis;
use hive_core::identity::Clues;
use hive_core::process::Process;
use hive_holder::wire::Report;

use super::prolonging::Prolonging;
use super::{Pane, PaneState, Resident};
use crate::base::now;

/// While output flows, processes are looked at again. That is slowly once an agent is up. Until then it is quickly
/// after Enter or a new job, when a launcher may start the real one, and ever more slowly from there.
const EAGER: Duration = Duration::from_millis(50);
pub(super) const RELAXED: Duration = Duration::from_secs(1);
const KEPT_REPORTS: usize = 64;

#[derive(Default)]
pub struct Schedule {
    last: Millis,
    due: Option<Millis>,
    /// When the holder last said that another program may run.
    hinted: Millis,
}

impl Schedule {
    pub fn due(&self) -> Option<Millis> {
        self.due
    }

    pub fn look_again_at(&mut self, due: Millis) {
        self.due = Some(due);
    }

    pub fn note_hint(&mut self, now: Millis) {
        self.hinted = now;
    }

    fn after_output(&self, is_settled: bool) -> Millis {
        self.last
            + if is_settled { RELAXED } else { (self.last.since(self.hinted) / 4).clamp(EAGER, RELAXED) }
    }
}

impl Pane {
    /// Looks at the foreground processes now. An agent can leave without a trace on the screen.
    pub fn recognise(self: &Rc<Self>) {
        self.update(|state| state.recognise(self));
    }
}

impl PaneState {
    /// A new program can take over without a new process group, but hardly without output.
    pub(super) fn after_output(&mut self, pane: &Rc<Pane>, foreground: Option<u32>) {
        let is_settled = self.resident.as_ref().is_some_and(|resident| !resident.starting);
        let due = self.scan.after_output(is_settled);
        let now = now();
        if std::mem::replace(&mut self.foreground, foreground) != foreground
            || due <= now
            || now < self.scan.last
        {
            self.recognise(pane);
        } else {
            self.scan.due = Some(due);
        }
    }

    pub(super) fn keep_report(&mut self, report: Report) {
        self.reports.retain(|kept| kept.report.id != report.report.id);
        if self.reports.len() == KEPT_REPORTS {
            self.reports.remove(0);
        }
        self.reports.push(report);
    }

    pub(super) fn recognise(&mut self, pane: &Rc<Pane>) {
        self.scan = Schedule { last: now(), due: None, ..self.scan };
        let is_live = self.greeted && self.exit.is_none() && !self.closed;
        let Some(root) = self.hello.as_ref().map(|hello| hello.child_pid).filter(|_| is_live) else { return };
        if self.is_asleep() {
            return self.doze(pane);
        }
        let mut processes = process::foreground(root, self.foreground.unwrap_or(root));
        // The bridge of an ACP tab stands for its agent.
        processes.retain(|_| self.record.mode.is_terminal());
        if processes.is_empty() {
            // The job has just ended, and the shell has yet to take the terminal back.
            processes.extend(process::facts(root));
        }
        // Without a descriptor to spare no process can be seen, which does not show that the agent has left.
        if processes.is_empty() && self.resident.is_some() && std::fs::File::open("/dev/null").is_err() {
            return;
        }
        if let Some(cwd) = processes.first().and_then(|leader| leader.cwd.as_ref()?.to_str()) {
            cwd.clone_into(&mut self.cwd);
        }
        let registry = pane.context.agents.at(&self.record.cwd);
        let screen = processes.is_empty().then(|| hive_detector::to_screen(&self.screen));
        let found = registry.recognizer().identify(Clues {
            given: self.record.agent.as_deref(),
            processes: &processes,
            command: &self.record.argv,
            screen: screen.as_ref(),
            previous: self.resident.as_ref().map(|resident| resident.entry.id()),
        });
        if self.awaits_its_agent(pane, found.as_ref()) {
            return;
        }
        let Some((identity, entry)) =
            found.and_then(|found| registry.get(&found.agent).map(|entry| (found, entry)))
        else {
            self.resident = None;
            return;
        };
        // An agent that the pane was launched as stays the same one whichever job is in front.
        let group = self.foreground.filter(|_| self.record.agent.is_none());
        // Where the agent's process is hidden, the pane's first process stands for it.
        let pid = identity.pid.unwrap_or(root);
        let process = processes.into_iter().find(|process| process.pid == pid);
        let process = process.unwrap_or(Process { pid, started: self.record.created, ..Process::default() });
        // A pane that is ending has no job in front.
        let is_same = |resident: &&mut Resident| {
            resident.entry.id() == identity.agent && (group.is_none() || resident.group == group)
        };
        if let Some(resident) = self.resident.as_mut().filter(is_same) {
            if identity.pid.is_some() {
                resident.move_to(pane, identity, &process, self.record.launch_session.clone());
            }
            return;
        }
        if self.resident.take().is_some() {
            self.prompts.abandon(&pane.context.store, "the agent that it was meant for has left");
        }
        let memory =
            self.memory.take().filter(|memory| memory.agent == identity.agent && memory.group == group);
        let mut resident = Resident::new(entry.clone(), identity.clone(), group, memory);
        if !self.record.mode.is_terminal() {
            resident.run_over_acp(pane);
        }
        resident.move_to(pane, identity, &process, self.record.launch_session.clone());
        self.reports.iter().for_each(|report| resident.hear_report(report));
        resident.detector.screen(&self.screen, now());
        if resident.starting && entry.rules.input.is_none() {
            // Stillness will tell when it is up, so every frame of a spinner counts.
            let pane = pane.clone();
            let is_up = |state: &PaneState| state.running().is_none_or(|it| !it.starting).then_some(());
            pane.clone().spawn(async move { pane.until_drawn(None, is_up).await });
        }
        self.resident = Some(resident);
        let prolonging = Prolonging::of(pane, self);
        if let Some(resident) = &mut self.resident {
            resident.prolonging = prolonging;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn looks_grow_rarer_with_the_time_since_a_hint() {
        let pause = |last, is_settled| {
            Schedule { last: Millis(last), due: None, hinted: Millis(1000) }.after_output(is_settled).0 - last
        };
        assert_eq!([1000, 1200, 2000, 60_000].map(|last| pause(last, false)), [50, 50, 250, 1000]);
        assert_eq!(pause(1000, true), 1000);
    }
}
