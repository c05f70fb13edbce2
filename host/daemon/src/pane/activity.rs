//! What a pane is busy with, and the `pane.activity` event that tells of it.

use std::path::Path;
use std::rc::Rc;

use hive_core::conversation::Body;
use hive_core::{Status, plain};
use hive_protocol::Event;
use hive_protocol::methods::{LandingState, PaneSummary, SubagentSummary, WorkTally};

use super::{Pane, PaneState};
use crate::git::Repository;

const LONGEST_LINE: usize = 160;

#[derive(Default)]
pub struct Activity {
    pub branch: Option<String>,
    pub changes: Option<WorkTally>,
    pub landing: Option<LandingState>,
    /// The folder that the branch was read in.
    folder: String,
    /// What subscribers last heard, less the fields that have events of their own.
    published: Option<PaneSummary>,
}

impl Pane {
    /// For when a head has moved.
    pub fn follow_checkout(self: &Rc<Self>) {
        self.update(PaneState::read_branch);
    }
    pub(super) fn publish_activity(&self, state: &mut PaneState) {
        if state.activity.folder != state.cwd {
            state.activity.folder.clone_from(&state.cwd);
            state.read_branch();
            self.host.folder_changed();
        }
        let summary = PaneSummary {
            name: None,
            status: None,
            since_ms: None,
            session: None,
            exit: None,
            ..state.summary()
        };
        if state.activity.published.as_ref().is_some_and(|published| *published != summary) {
            self.context.events.publish(Event::PaneActivity { pane: self.id });
        }
        state.activity.published = Some(summary);
    }
}

impl PaneState {
    fn read_branch(&mut self) {
        self.activity.branch = Repository::around(Path::new(&self.cwd)).and_then(|it| it.branch);
    }

    /// The latest tool call of the open turn that has no result yet.
    pub(super) fn current_tool(&self) -> Option<String> {
        let resident = self.running().filter(|resident| resident.verdict().status != Status::Idle)?;
        let thread = &resident.observed.conversation.main;
        let turn = thread.turns().next_back();
        // The agent may have been killed in an earlier turn, which leaves that turn's calls open for good.
        let since = turn.map(|turn| turn.started).unwrap_or_default().max(resident.started);
        if turn.is_some_and(|turn| turn.outcome.is_some()) {
            return None;
        }
        thread.items().rev().take_while(|item| item.at >= since).find_map(|item| match &item.body {
            Body::Tool { name, summary, outcome: None, .. } => {
                Some(plain::line(&format!("{name} {summary}"), LONGEST_LINE))
            }
            _ => None,
        })
    }

    /// Those that run, and those that have worked since the latest turn began.
    pub(super) fn subagents(&self) -> Vec<SubagentSummary> {
        let Some(resident) = self.running() else { return Vec::new() };
        let (conversation, verdict) = (&resident.observed.conversation, resident.verdict());
        let turn_started = conversation.main.turns().next_back().map(|turn| turn.started);
        let may_run = verdict.status != Status::Idle || verdict.background > 0;
        let summaries = conversation.subagents.iter().filter_map(|(id, subagent)| {
            let last_word = subagent.thread.items().next_back().map(|item| item.at);
            let running =
                may_run && subagent.outcome.is_none() && last_word.is_none_or(|at| at >= resident.started);
            (running || last_word.is_some_and(|at| Some(at) >= turn_started)).then(|| SubagentSummary {
                id: id.clone(),
                title: plain::line(&subagent.title, LONGEST_LINE),
                running,
            })
        });
        summaries.collect()
    }
}
