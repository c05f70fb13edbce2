//! Every event that the daemon publishes. The schema, `docs/reference/events.md` and the page's types come from here.

mod data;

pub use data::*;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::methods::{
    AcceptedReport, Automation, BlockMoved, DiffMove, ManifestsReloaded, Notification, PaneFacts, PaneName,
    PanePlace, PanesSwapped, PathLease, TabPlace, Task, TerminalFrame, UiSidebar, ViewRequest,
    WorkspaceMoved, Zoom,
};
use crate::tree::Branch;
use crate::{PaneId, Position, frame};

macro_rules! events {
    ($($(#[$doc:meta])+ $name:literal $variant:ident $data:tt,)*) => {
        wire! {
            /// An event's name and its data.
            #[serde(tag = "event", content = "data")]
            pub enum Event {
                $($(#[$doc])+ #[serde(rename = $name)] $variant $data,)*
            }
        }

        impl Event {
            pub fn name(&self) -> &'static str {
                match self {
                    $(Event::$variant { .. } => $name,)*
                }
            }
        }
    };
}

events! {
    /// `agent.report` was accepted.
    "agent.authority_reported" AgentAuthorityReported(AcceptedReport),
    /// A report no longer holds.
    "agent.authority_released" AgentAuthorityReleased { pane: PaneId, source: String, reason: ReleaseReason },
    /// What a client passed to `pane.report_event`.
    "agent.hook" AgentHook { pane: PaneId, agent: String, kind: String, message: String, tool: String },
    /// A catalog's agents were added, because their programs were found.
    "agents.added" AgentsAdded { agents: Vec<String> },

    /// An agent asks for a permission or an answer.
    "approval.requested" ApprovalRequested { id: String, pane: PaneId },
    /// `approval.list` shows an open request differently.
    "approval.changed" ApprovalChanged { id: String, pane: PaneId },
    /// A request was answered, or went away.
    "approval.closed" ApprovalClosed { id: String, pane: PaneId },
    /// A pane's standing answers changed.
    "approval.standing_changed" ApprovalStandingChanged { pane: PaneId },

    /// An automation was made.
    "automation.created" AutomationCreated(Automation),
    /// An automation was changed, by a client or by its schedule.
    "automation.updated" AutomationUpdated(Automation),
    /// An automation was turned on.
    "automation.enabled" AutomationEnabled(Automation),
    /// An automation was turned off.
    "automation.disabled" AutomationDisabled(Automation),
    /// An automation has another terminal as its target.
    "automation.rebound" AutomationRebound(Automation),
    /// An automation was deleted, with its runs.
    "automation.deleted" AutomationDeleted { id: String },
    /// A run waits for its turn.
    "automation.run_queued" AutomationRunQueued(RunProgress),
    /// A run began.
    "automation.run_started" AutomationRunStarted(RunProgress),
    /// A run ended or was skipped.
    "automation.run_finished" AutomationRunFinished(RunProgress),

    /// `config.get` has something new.
    "config.changed" ConfigChanged {},
    /// `conversation.read` has something new, up to `cursor`.
    "conversation.changed" ConversationChanged { pane: PaneId, cursor: String },
    /// `conversation.draft` has something new.
    "conversation.draft_changed" ConversationDraftChanged { pane: PaneId },
    /// The last frame for a subscriber that fell too far behind.
    "events.resync_required" EventsResyncRequired { reason: ResyncReason },

    /// A tab was given a new tree.
    "layout.applied" LayoutApplied(TabPlace),
    /// The split at `path` has a new ratio.
    "layout.ratio_changed" LayoutRatioChanged { workspace: Position, tab: Position, path: Vec<Branch>, ratio: f64 },

    /// A task took a lease on paths.
    "lease.acquired" LeaseAcquired(PathLease),
    /// One lease was given back, or all those of a pane that ended.
    "lease.released" LeaseReleased(ReleasedLeases),

    /// `module.list` has something new.
    "module.changed" ModuleChanged {},
    /// An agent wants a person.
    "notification" Notification(Notification),

    /// A pane was opened.
    "pane.created" PaneCreated { pane: PaneId, terminal_id: String },
    /// A pane was closed.
    "pane.closed" PaneClosed { pane: PaneId },
    /// The focus went to a pane.
    "pane.focused" PaneFocused { pane: PaneId },
    /// A pane was given a name, or none.
    "pane.renamed" PaneRenamed(PaneName),
    /// A pane's border was pushed.
    "pane.resized" PaneResized { pane: PaneId, cells: u32 },
    /// A pane went to another tab.
    "pane.moved" PaneMoved(PanePlace),
    /// Two panes changed places.
    "pane.swapped" PaneSwapped(PanesSwapped),
    /// A pane began or ceased to fill its tab.
    "pane.zoomed" PaneZoomed(Zoom),
    /// An agent's session was forked into a new pane.
    "pane.forked" PaneForked { from: PaneId, to: PaneId, agent: String, workspace: Position, tab: Position },
    /// What a client passed to `terminal.backend.notify`.
    "pane.notified" PaneNotified { pane: PaneId, title: String, body: String },
    /// A pane's agent or its status changed.
    "pane.agent_status_changed" PaneAgentStatusChanged(AgentStatusChange),
    /// A pane's `label`, `question`, `branch`, `tool`, `subagents`, `queued`, `changes` or `landing` in `pane.overview` changed.
    "pane.activity" PaneActivity { pane: PaneId },

    /// A pane's waiting prompts changed.
    "queue.changed" QueueChanged { pane: PaneId },
    /// The agents and their settings were read again.
    "registry.changed" RegistryChanged {},
    /// A client had the manifests read again.
    "server.agent_manifests_reloaded" ServerAgentManifestsReloaded(ManifestsReloaded),

    /// The order of the workspaces, or the active one, changed.
    "state.session" StateSession(SessionState),
    /// A workspace, whole, when it is new or changed. It follows its tabs.
    "state.workspace" StateWorkspace(WorkspaceState),
    /// A tab, whole, when it is new or changed. It follows its panes.
    "state.tab" StateTab(TabState),
    /// A pane, whole, when it is new or changed.
    "state.pane" StatePane(PaneFacts),

    /// A tab was opened.
    "tab.created" TabCreated { tab: Position, workspace: Position },
    /// The tab that was at this place was closed.
    "tab.closed" TabClosed(TabPlace),
    /// A tab was moved, or swapped with another.
    "tab.moved" TabMoved(TabMovement),

    /// A task was put on the board.
    "task.added" TaskAdded(Task),
    /// A task changed.
    "task.updated" TaskUpdated(Task),
    /// The last task that this one waited for is done.
    "task.ready" TaskReady { id: String },
    /// A pane took a task.
    "task.claimed" TaskClaimed(Task),
    /// A pane was opened to work on a task.
    "task.started" TaskStarted(StartedTask),
    /// A task's worker reported that its context is nearly full.
    "task.needs_compaction" TaskNeedsCompaction { id: String, context: f64 },
    /// A task was given back.
    "task.released" TaskReleased(Task),
    /// A task's gate began.
    "task.gate_running" TaskGateRunning { id: String, gate: Option<String> },
    /// A task's gate passed.
    "task.gate_passed" TaskGatePassed { id: String },
    /// A task's gate failed. `code` is its exit status, if it has one.
    "task.gate_failed" TaskGateFailed { id: String, code: Option<i32> },
    /// A task is done.
    "task.done" TaskDone(Task),
    /// The merge of a task's branch began.
    "task.merge_started" TaskMergeStarted { id: String, branch: String, into: String },
    /// A task's branch was merged.
    "task.merged" TaskMerged { id: String, branch: String, into: Option<String>, commit: String },
    /// Nothing was merged, because these files conflict.
    "task.merge_conflict" TaskMergeConflict { id: String, branch: String, files: Vec<String> },
    /// Nothing was merged, for another reason.
    "task.merge_failed" TaskMergeFailed { id: String, branch: String, message: String },
    /// A task was taken off the board.
    "task.deleted" TaskDeleted { id: String },

    /// A terminal's program runs.
    "terminal.created" TerminalCreated(TerminalEvent),
    /// A terminal's screen changed.
    "terminal.output_ready" TerminalOutputReady(TerminalEvent),
    /// A terminal's label changed; `detail` has it.
    "terminal.metadata_changed" TerminalMetadataChanged(TerminalEvent<TerminalLabel>),
    /// A terminal went to another tab.
    "terminal.moved" TerminalMoved(TerminalEvent),
    /// A terminal's program ended.
    "terminal.exited" TerminalExited(TerminalEvent),
    /// A terminal was closed.
    "terminal.closed" TerminalClosed(TerminalEvent),
    /// A screen, only in the streams of `terminal.backend.observe` and `terminal.backend.control`.
    "terminal.frame" TerminalFrame(TerminalFrame),
    /// The last frame of a `terminal.backend.*` stream whose reader fell too far behind.
    "terminal.resync_required" TerminalResyncRequired { reason: ResyncReason },

    /// `ui.state` has something new.
    "ui.changed" UiChanged {},
    /// What a client passed to `ui.sidebar`.
    "ui.sidebar" UiSidebar(UiSidebar),
    /// Clients with a screen are to show a short message.
    "ui.toast" UiToast { text: String },
    /// Clients with a screen are to open a view.
    "ui.open" UiOpen(ViewRequest),
    /// Clients that show changes are to move in them.
    "ui.navigate" UiNavigate { action: DiffMove },

    /// A workspace was opened.
    "workspace.created" WorkspaceCreated { workspace: Position },
    /// The workspace that was at this place was closed.
    "workspace.closed" WorkspaceClosed { workspace: Position },
    /// A workspace was moved.
    "workspace.moved" WorkspaceMoved(WorkspaceMoved),
    /// Several workspaces were moved together.
    "workspace.block_moved" WorkspaceBlockMoved(BlockMoved),
    /// A client called `workspace.report_metadata`.
    "workspace.metadata_reported" WorkspaceMetadataReported { workspace: Position },
}

impl Event {
    pub fn data(&self) -> Value {
        json!(self)["data"].take()
    }

    pub fn to_frame(&self, sequence: u64) -> frame::Event {
        frame::Event { event: self.name().to_owned(), sequence, data: self.data() }
    }

    /// None for an event that only another version of hive knows.
    pub fn from_frame(frame: &frame::Event) -> Option<Event> {
        Event::deserialize(json!(frame)).ok()
    }
}
