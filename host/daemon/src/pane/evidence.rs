//! Why a pane has its status, in UHP's few words.

use hive_core::authority::Source;
use hive_core::rules::{Rule, Scope};
use hive_protocol::methods::{AgentDetail, AgentStatus, LeaseHolder, StateEvidence};

use super::PaneState;
use crate::base::now;

impl PaneState {
    pub fn agent_detail(&self) -> AgentDetail {
        AgentDetail {
            pane: self.record.id,
            name: self.record.name.clone(),
            agent: self.agent_or_command().to_owned(),
            status: self.status_word().to_owned(),
            authority: self.authority().to_owned(),
            state_source: self.state_source().to_owned(),
            session: self.session().map(|session| session.id),
            cwd: self.cwd.clone(),
            usage: self.reported.usage.clone(),
        }
    }

    pub fn state_source(&self) -> &'static str {
        self.source_and_confidence().0
    }

    pub(super) fn state_evidence(&self) -> StateEvidence {
        let (source, confidence) = self.source_and_confidence();
        let rule = self.matching_rule().filter(|_| source == "manifest_rule");
        let hint = || match self.hold() {
            Some(hold) => hold.message.clone(),
            None => Some(self.bottom_lines(1).trim().to_owned()),
        };
        StateEvidence {
            source: source.to_owned(),
            confidence: confidence.to_owned(),
            rule_priority: rule.map(|rule| rule.priority),
            rule_region: rule
                .map(|rule| if rule.scope == Scope::Title { "title" } else { "screen" }.to_owned()),
            blocked_hint: (self.status() == Some(AgentStatus::Blocked)).then(hint).flatten(),
        }
    }

    pub(super) fn lease_holder(&self) -> Option<LeaseHolder> {
        self.hold().map(|hold| LeaseHolder {
            source: hold.source.clone(),
            sequence: hold.sequence,
            message: hold.message.clone(),
            expires_in_ms: hold.expires.since(now()).as_millis() as u64,
        })
    }

    /// UHP has one word for all that an agent says of itself.
    fn source_and_confidence(&self) -> (&'static str, &'static str) {
        let detected = || Some(self.running()?.verdict().source());
        match self.hold().map(|_| Source::Report).or_else(detected) {
            None | Some(Source::Default | Source::Process) => ("no_positive_state_evidence", "none"),
            Some(Source::Screen | Source::Title) => ("manifest_rule", "high"),
            Some(_) => ("integration_report", "authoritative"),
        }
    }

    fn matching_rule(&self) -> Option<&Rule> {
        let resident = self.running()?;
        let reading = resident.detector.reading()?;
        let name = reading.rule.as_ref()?;
        let number = name.strip_prefix('#').and_then(|number| number.parse().ok());
        let mut rules = resident.entry.rules.sets.iter().flat_map(|set| (1..).zip(&set.rules));
        let found =
            rules.find(|(index, rule)| rule.name.as_ref().map_or(number == Some(*index), |it| it == name));
        found.map(|(_, rule)| rule)
    }
}
