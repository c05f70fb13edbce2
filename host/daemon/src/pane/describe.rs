//! A pane in the words of the wire.

use std::path::Path;

use hive_core::gauges::Fill;
use hive_core::identity::Source;
use hive_core::plain;
use hive_protocol::methods::{
    ContextFill, Evidence, Explanation, IdentityEvidence, PaneFacts, PaneSummary, Question,
};
use hive_protocol::{Code, Error};

use super::prompts::Obstacle;
use super::{PaneState, Resident};
use crate::base::home;

const LAST_WORDS_LINES: usize = 8;

impl PaneState {
    pub fn summary(&self) -> PaneSummary {
        let running = self.running();
        let task = running.and_then(|resident| resident.entry.agent.task_in_title(&self.screen.title));
        let label = self.record.name.as_deref().or(self.record.title.as_deref()).or(task);
        PaneSummary {
            mode: self.record.mode,
            pane: self.record.id,
            name: self.record.name.clone(),
            label: plain::one_line(label.unwrap_or(&self.record.label)),
            agent: self.agent_id().map(str::to_owned),
            status: self.status(),
            since_ms: running.map(|resident| resident.verdict().since.0),
            question: self.question().map(|question| plain::lines(&question.text)),
            branch: self.activity.branch.clone(),
            tool: self.current_tool(),
            subagents: self.subagents(),
            queued: self.prompts.pending().count(),
            session: self.session().map(|session| session.id),
            pid: self.pid(),
            cwd: self.record.cwd.clone(),
            parent: self.record.parent,
            note: self.note(),
            exit: self.exit,
            access: self.record.confined.as_ref().map(|confined| confined.level),
            outcome: self.last_ending().map(|end| end.outcome.into()),
            trouble: self.trouble(),
            context: running
                .and_then(|it| it.observed.gauges.context)
                .map(|(_, Fill { used, size })| ContextFill { used, size }),
            changes: self.activity.changes.clone(),
            landing: self.activity.landing.clone(),
            asleep: self.is_asleep(),
            memory: None,
        }
    }

    pub fn facts(&self) -> PaneFacts {
        PaneFacts {
            pane_id: self.record.id,
            name: self.record.name.clone(),
            cwd: self.cwd.clone(),
            terminal_id: self.record.terminal_id.clone(),
            root_process: self.root.clone(),
            agent: self.agent_or_command().to_owned(),
            agent_status: self.status_word().to_owned(),
            agent_authority: self.authority().to_owned(),
            agent_session: self.session().map(|session| session.id),
            exit: self.exit,
            restore: !self.record.is_transient,
        }
    }

    fn note(&self) -> Option<String> {
        let lost = "hive met a bug while it followed this pane, and tries again; the daemon's log says where";
        let note = self.is_lost.then(|| lost.to_owned()).or_else(|| self.record.note.clone());
        note.or_else(|| self.heir().map(super::prompts::handed_over))
    }

    /// UHP names a pane's command where it has no agent.
    pub fn agent_or_command(&self) -> &str {
        self.agent_id().unwrap_or(&self.record.label)
    }

    /// Where the name in [`PaneState::agent_or_command`] comes from.
    pub fn authority(&self) -> &'static str {
        match &self.resident {
            _ if self.is_named_by_report() => "integration_report",
            Some(resident) => resident.identity.source.as_str(),
            None => "command_fallback",
        }
    }

    fn is_named_by_report(&self) -> bool {
        self.hold().is_some() || (self.reported.session.is_some() && self.detected_agent().is_none())
    }

    fn identity_evidence(&self) -> IdentityEvidence {
        let (confidence, why) = match &self.resident {
            _ if self.is_named_by_report() => ("authoritative", "a client reported it"),
            Some(Resident { identity, .. }) => (confidence(identity.source), identity.why.as_str()),
            None => ("none", ""),
        };
        IdentityEvidence {
            source: self.authority().to_owned(),
            confidence: confidence.to_owned(),
            why: why.to_owned(),
        }
    }

    /// The folder for a shell that opens beside it.
    pub fn existing_folder(&self) -> String {
        let found = [&self.cwd, &self.record.cwd].into_iter().find(|folder| Path::new(folder).is_dir());
        found.cloned().unwrap_or_else(home)
    }

    pub fn explanation(&self) -> Explanation {
        let resident = self.resident.as_ref();
        let verdict = self.running().map(Resident::verdict);
        let evidence = verdict.iter().flat_map(|verdict| &verdict.evidence).map(|weighed| Evidence {
            source: weighed.source.as_str().to_owned(),
            says: weighed.says.clone(),
            won: weighed.won,
        });
        let held = self.hold().filter(|_| verdict.is_none()).map(|hold| Evidence {
            source: "report".to_owned(),
            says: format!("{} (reported by {})", hold.status.as_str(), hold.source),
            won: true,
        });
        Explanation {
            pane: self.record.id,
            available: true,
            agent: self.agent_id().map(str::to_owned),
            status: self.status(),
            guess: verdict.is_some_and(|verdict| verdict.guess),
            identity: Some(self.identity_evidence()),
            state_evidence: Some(self.state_evidence()),
            authority: self.lease_holder(),
            session: self.session(),
            binding: resident.map(|resident| match self.record.unhooked.get(resident.entry.id()) {
                Some(why) => format!("{}; it runs without hive's hooks, since {why}", resident.binding()),
                None => resident.binding(),
            }),
            pid: self.pid(),
            asleep: self.is_asleep(),
            question: self.question(),
            outcome: resident.and_then(|resident| resident.verdict().outcome).map(Into::into),
            background: verdict.map_or(0, |verdict| verdict.background),
            queued: self.prompts.pending().count(),
            provider_fault: resident.and_then(|resident| resident.observed.fault.clone()),
            mismatch: self.running().and_then(Resident::mismatch),
            exit: self.exit,
            note: self.note(),
            evidence: evidence.chain(held).collect(),
            trouble: self.trouble(),
        }
    }

    pub fn question(&self) -> Option<Question> {
        let dialog = self.running()?.verdict().dialog.clone()?;
        Some(Question { kind: dialog.kind.as_str().to_owned(), text: dialog.text, choices: dialog.choices })
    }

    /// What a wait that ran out was still waiting on.
    pub fn situation(&self) -> String {
        if self.running().is_none() {
            return "no agent runs in the pane".to_owned();
        }
        let is_pending = self.prompts.pending().next().is_some();
        if let Some(why) = self.why_held().filter(|_| self.trouble().held) {
            return why;
        }
        match self.obstacle() {
            Some(obstacle) if is_pending => format!("a prompt has yet to start: {obstacle}"),
            None if is_pending => "a prompt has yet to start".to_owned(),
            Some(
                obstacle @ (Obstacle::Working | Obstacle::Dialog(_) | Obstacle::Starting | Obstacle::Unknown),
            ) => obstacle.to_string(),
            _ => format!("the agent is {}", self.status_word()),
        }
    }

    /// Why nothing can be typed or awaited here, with the pane's last output.
    pub fn not_running(&self) -> Error {
        let (id, what) = (self.record.id, self.agent_or_command());
        let Some(exit) = self.exit else {
            return Code::AgentNotRunning.error(format!("no agent runs in pane {id} any more"));
        };
        if let Some(note) = self.record.note.as_ref().filter(|_| self.hello.is_none()) {
            return Code::AgentNotRunning.error(format!("{what} in pane {id} was {note}"));
        }
        let output = self.bottom_lines(LAST_WORDS_LINES);
        let last_words =
            if output.is_empty() { String::new() } else { format!("; its last output:\n{output}") };
        Code::AgentNotRunning.error(format!("{what} in pane {id} {exit}{last_words}"))
    }

    pub fn check_is_live(&self) -> Result<(), Error> {
        self.exit.map_or(Ok(()), |_| Err(self.not_running()))
    }

    /// The last rows of the screen that hold anything.
    pub fn bottom_lines(&self, count: usize) -> String {
        let text = self.screen.text();
        let lines: Vec<&str> = text.lines().collect();
        lines[lines.len().saturating_sub(count)..].join("\n")
    }

    pub fn pid(&self) -> Option<u32> {
        let own = self.resident.as_ref().and_then(|resident| resident.pid);
        own.or(self.hello.as_ref().map(|hello| hello.child_pid))
            .filter(|_| self.exit.is_none() && !self.is_asleep())
    }
}

fn confidence(source: Source) -> &'static str {
    match source {
        Source::ProcessTree => "authoritative",
        Source::Given | Source::LaunchCommand | Source::OscTitle => "high",
        Source::ScreenText | Source::PriorIdentity => "heuristic",
    }
}
