//! Deciding that a block or a finish is news. It is stored before it is told, so no daemon tells it again.

use hive_core::Outcome;
use hive_protocol::PaneId;
use hive_protocol::methods::{AgentStatus, NotificationKind, PaneSummary};
use serde::{Deserialize, Serialize};

use super::{Pane, PaneState};
use crate::base::{Store, clock, record};

#[derive(Clone)]
pub struct News {
    pub kind: NotificationKind,
    /// What the agent does, to follow its label.
    pub what: &'static str,
    pub detail: Option<String>,
    pub summary: PaneSummary,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Noticed {
    pane: PaneId,
    blocked: bool,
    /// How many turns had ended at the last finish.
    finished: Option<u64>,
}

record!(Noticed, "noticed", |it| it.pane, observed);

impl Noticed {
    pub(super) fn load(store: &Store, pane: PaneId) -> Noticed {
        store.get(&pane.to_string()).unwrap_or(Noticed { pane, blocked: false, finished: None })
    }

    /// `turns` counts the ended turns. A client that reports the status has no such count.
    fn observe(&mut self, status: AgentStatus, turns: u64, is_reported: bool) -> Option<NotificationKind> {
        let was_blocked = std::mem::replace(&mut self.blocked, status == AgentStatus::Blocked);
        if status == AgentStatus::Done {
            return (self.finished.replace(turns) != Some(turns)).then_some(NotificationKind::Done);
        }
        // A count that has fallen is that of another agent.
        self.finished = self.finished.filter(|finished| !is_reported && *finished <= turns);
        (self.blocked && !was_blocked).then_some(NotificationKind::Blocked)
    }
}

impl Pane {
    pub(super) fn notice(&self, state: &mut PaneState) {
        let Some(status) = state.status().filter(|_| !state.is_ending_in_doubt()) else { return };
        let verdict = state.running().map(|resident| resident.verdict());
        let (turns, outcome) = verdict.map_or((0, None), |verdict| (verdict.turns_ended, verdict.outcome));
        let (before, is_reported) = (state.noticed, state.hold().is_some());
        let kind = state.noticed.observe(status, turns, is_reported);
        if state.noticed != before {
            self.context.store.note(&state.noticed);
        }
        let Some(kind) = kind.filter(|_| state.watchers == 0) else { return };
        let what = match (kind, outcome.filter(|_| !is_reported)) {
            (NotificationKind::Blocked, _) => "needs you",
            (_, Some(Outcome::Failed)) => "failed",
            (_, Some(Outcome::Interrupted)) => "was interrupted",
            _ => "finished",
        };
        let summary = state.summary();
        let reported = state.hold().and_then(|hold| hold.message.clone());
        let failure = summary.trouble.cause.map(|cause| {
            let words = summary.trouble.detail.as_deref().unwrap_or_default();
            let resumes = state.resumes_at().map(|at| format!(", goes on at {}", clock::in_words(at)));
            format!("{}{}. {words}", cause.in_words(), resumes.unwrap_or_default())
        });
        let detail = reported.or(summary.question.clone()).or(failure);
        self.host.notice(&News { kind, what, detail, summary });
    }
}

#[cfg(test)]
mod tests {
    use AgentStatus::{Blocked, Done, Idle, Working};

    use super::*;

    /// The positions of the steps that are news.
    fn news(is_reported: bool, steps: &[(AgentStatus, u64)]) -> Vec<usize> {
        let mut noticed = Noticed { pane: PaneId(1), blocked: false, finished: None };
        let is_news = |&index: &usize| noticed.observe(steps[index].0, steps[index].1, is_reported).is_some();
        (0..steps.len()).filter(is_news).collect()
    }

    #[test]
    fn each_block_and_each_ended_turn_is_news_once() {
        assert_eq!(
            news(false, &[(Blocked, 0), (Blocked, 0), (Working, 0), (Blocked, 0), (Done, 1)]),
            [0, 3, 4]
        );
        assert_eq!(news(false, &[(Done, 1), (Done, 1), (Working, 1), (Done, 1), (Done, 2)]), [0, 4]);
        assert_eq!(news(false, &[(Done, 1), (Idle, 0), (Done, 1)]), [0, 2], "the pane's next agent");
        assert_eq!(news(true, &[(Done, 0), (Done, 0), (Working, 0), (Done, 0)]), [0, 3]);
    }
}
