//! The one list of methods. Dispatch and discovery are derived from it.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Code, Error};

/// The methods that go on as a stream after their reply.
const STREAMS: [&str; 5] = [
    "events.subscribe",
    "terminal.attach",
    "terminal.backend.events.subscribe",
    "terminal.backend.observe",
    "terminal.backend.control",
];

/// A method, named by the type of its parameters.
pub trait Method: Serialize + DeserializeOwned + JsonSchema {
    type Reply: Serialize + DeserializeOwned + JsonSchema + Send + 'static;
    const CONTRACT: Contract;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contract {
    pub method: &'static str,
    /// The `type` of its result.
    pub result: &'static str,
    pub access: Access,
    pub scope: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    Read,
    Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Read,
    Terminal,
    Agent,
    Orchestration,
    Extensions,
    Workspace,
    Admin,
    All,
}

impl Contract {
    /// Whether its result carries `revision`, and, if it writes, whether it takes `if_revision`.
    pub fn has_revision(&self) -> bool {
        const WITHOUT: [&str; 5] =
            ["session.snapshot", "wait.output", "agent.start", "agent.prompt", "agent.wait"];
        const NAMESPACES_WITHOUT: [&str; 3] = ["uhp.", "events.", "terminal."];
        !WITHOUT.contains(&self.method)
            && !NAMESPACES_WITHOUT.iter().any(|prefix| self.method.starts_with(prefix))
    }

    pub fn takes_if_revision(&self) -> bool {
        self.access == Access::Write && self.has_revision()
    }

    /// UHP counts `task.next` as a read, although it claims a task.
    pub fn changes_nothing(&self) -> bool {
        self.access == Access::Read && self.method != "task.next"
    }

    pub fn is_stream(&self) -> bool {
        STREAMS.contains(&self.method)
    }

    pub fn is_idempotent(&self) -> bool {
        (self.access == Access::Read && !self.is_stream()) || self.method == "automation.rebind"
    }

    /// The error for parameters that cannot be read.
    pub fn refuse_params(&self, reason: impl std::fmt::Display) -> Error {
        let message = format!("{}: {reason}", self.method);
        match (self.method.starts_with("terminal.backend."), self.access) {
            (true, Access::Write) => Code::InvalidParams.error(message).with("dispatch", "not_started"),
            (true, Access::Read) => Code::InvalidParams.error(message),
            _ if self.method == "events.subscribe" => Code::InvalidParams.error(message),
            _ => Code::InvalidRequest.error(message),
        }
    }

    pub fn named(method: &str) -> Option<&'static Contract> {
        CONTRACTS.iter().find(|contract| contract.method == method)
    }
}

/// Hands every method to the macro `$with`, as `"name" Params => "result type" Reply, Access, Scope;`.
/// The types are those of [`methods`](crate::methods).
#[macro_export]
macro_rules! for_all_methods {
    ($with:ident) => {
        $with! {
            "ping" Ping => "pong" Pong, Read, Read;
            "server.stop" ServerStop => "ok" Done, Write, Admin;
            "server.reload_config" ServerReloadConfig => "config_reloaded" Config, Write, Admin;
            "server.agent_manifests" ServerAgentManifests => "agent_manifests" AgentManifests, Read, Admin;
            "server.reload_agent_manifests" ServerReloadAgentManifests => "agent_manifests_reloaded" ManifestsReloaded, Write, Admin;

            "config.get" ConfigGet => "config" Config, Read, Admin;
            "config.patch" ConfigPatch => "config" Config, Write, Admin;

            "registry.list" RegistryList => "registry" KnownAgents, Read, Admin;
            "registry.probe" RegistryProbe => "registry_probe" ProbedAgent, Read, Admin;
            "registry.configure" RegistryConfigure => "ok" Done, Write, Admin;
            "registry.offers" RegistryOffers => "registry_offers" CatalogOffers, Read, Admin;
            "registry.review" RegistryReview => "registry_review" InstallTerms, Read, Admin;
            "registry.install" RegistryInstall => "ok" Done, Write, Admin;
            "registry.consent" RegistryConsent => "ok" Done, Write, Admin;
            "registry.remove" RegistryRemove => "ok" RemovedAgent, Write, Admin;

            "history.list" HistoryList => "history_list" PastSessions, Read, Admin;
            "history.show" HistoryShow => "history_session" PastConversation, Read, Admin;
            "usage.report" UsageReport => "usage_report" DailyUsage, Read, Admin;

            "uhp.capabilities" UhpCapabilities => "uhp_capabilities" Capabilities, Read, Read;
            "uhp.stats" UhpStats => "uhp_stats" Stats, Read, Read;
            "uhp.token.create" UhpTokenCreate => "uhp_token" NewToken, Write, Admin;
            "uhp.token.list" UhpTokenList => "uhp_tokens" TokenList, Read, Admin;
            "uhp.token.revoke" UhpTokenRevoke => "uhp_token_revoked" TokenRevoked, Write, Admin;

            "events.wait" EventsWait => "event_wait" AwaitedEvent, Read, Read;
            "events.subscribe" EventsSubscribe => "subscription_started" Subscription, Read, Read;

            "session.snapshot" SessionSnapshot => "session_snapshot" Snapshot, Read, Read;

            "workspace.list" WorkspaceList => "workspace_list" Workspaces, Read, Workspace;
            "workspace.get" WorkspaceGet => "workspace" WorkspaceDetail, Read, Workspace;
            "workspace.new" WorkspaceNew => "workspace" ActiveWorkspace, Write, Workspace;
            "workspace.open" WorkspaceOpen => "workspace" ActiveWorkspace, Write, Workspace;
            "workspace.focus" WorkspaceFocus => "ok" Done, Write, Workspace;
            "workspace.rename" WorkspaceRename => "workspace_rename" WorkspaceRow, Write, Workspace;
            "workspace.pin" WorkspacePin => "workspace_pin" WorkspaceRow, Write, Workspace;
            "workspace.move" WorkspaceMove => "workspace_move" WorkspaceMoved, Write, Workspace;
            "workspace.move_block" WorkspaceMoveBlock => "workspace_move_block" BlockMoved, Write, Workspace;
            "workspace.report_metadata" WorkspaceReportMetadata => "workspace" WorkspaceDetail, Write, Workspace;
            "workspace.close" WorkspaceClose => "ok" Done, Write, Workspace;

            "node.list" NodeList => "workspace_list" Workspaces, Read, Workspace;
            "node.new" NodeNew => "workspace" ActiveWorkspace, Write, Workspace;
            "node.open" NodeOpen => "workspace" ActiveWorkspace, Write, Workspace;
            "node.focus" NodeFocus => "ok" Done, Write, Workspace;
            "node.rename" NodeRename => "workspace_rename" WorkspaceRow, Write, Workspace;
            "node.pin" NodePin => "workspace_pin" WorkspaceRow, Write, Workspace;
            "node.close" NodeClose => "ok" Done, Write, Workspace;

            "tab.list" TabList => "tab_list" Tabs, Read, Workspace;
            "tab.get" TabGet => "tab" TabDetail, Read, Workspace;
            "tab.new" TabNew => "tab" NewTab, Write, Workspace;
            "tab.focus" TabFocus => "ok" Done, Write, Workspace;
            "tab.move" TabMove => "tab_move" TabMoved, Write, Workspace;
            "tab.swap" TabSwap => "tab_swap" TabsSwapped, Write, Workspace;
            "tab.rename" TabRename => "ok" Done, Write, Workspace;
            "tab.close" TabClose => "ok" Done, Write, Workspace;

            "git.status" GitStatus => "git_status" RepositoryStatus, Read, Workspace;
            "git.branches" GitBranches => "git_branches" Branches, Read, Workspace;
            "git.open" GitOpen => "ok" Done, Write, Workspace;
            "git.log" GitLog => "git_log" Commits, Read, Workspace;

            "worktree.list" WorktreeList => "worktree_list" Worktrees, Read, Workspace;
            "worktree.create" WorktreeCreate => "ok" WorktreePath, Write, Workspace;
            "worktree.open" WorktreeOpen => "ok" Done, Write, Workspace;
            "worktree.remove" WorktreeRemove => "ok" Done, Write, Workspace;

            "task.add" TaskAdd => "task" TheTask, Write, Orchestration;
            "task.list" TaskList => "task_list" Tasks, Read, Orchestration;
            "task.get" TaskGet => "task" TheTask, Read, Orchestration;
            "task.claim" TaskClaim => "task" TheTask, Write, Orchestration;
            "task.next" TaskNext => "task" NextTask, Read, Orchestration;
            "task.start" TaskStart => "task" TheTask, Write, Orchestration;
            "task.heartbeat" TaskHeartbeat => "ok" TaskPulse, Write, Orchestration;
            "task.update" TaskUpdate => "task" TheTask, Write, Orchestration;
            "task.done" TaskDone => "task" FinishedTask, Write, Orchestration;
            "task.merge" TaskMerge => "task" MergedTask, Write, Orchestration;
            "task.release" TaskRelease => "task" ReleasedTask, Write, Orchestration;
            "task.delete" TaskDelete => "task" TheTask, Write, Orchestration;
            "task.run" TaskRun => "task_run" RunReport, Write, Orchestration;
            "task.progress" TaskProgress => "task_run" RunReport, Read, Orchestration;
            "task.stop" TaskStop => "task_run" RunReport, Write, Orchestration;
            "race.start" RaceStart => "task_run" RunReport, Write, Orchestration;
            "race.get" RaceGet => "race" Race, Read, Orchestration;

            "lease.acquire" LeaseAcquire => "lease" TheLease, Write, Orchestration;
            "lease.list" LeaseList => "lease_list" PathLeases, Read, Orchestration;
            "lease.release" LeaseRelease => "ok" Done, Write, Orchestration;

            "automation.create" AutomationCreate => "automation" TheAutomation, Write, Orchestration;
            "automation.list" AutomationList => "automation_list" Automations, Read, Orchestration;
            "automation.get" AutomationGet => "automation" TheAutomation, Read, Orchestration;
            "automation.update" AutomationUpdate => "automation" TheAutomation, Write, Orchestration;
            "automation.enable" AutomationEnable => "automation" TheAutomation, Write, Orchestration;
            "automation.disable" AutomationDisable => "automation" TheAutomation, Write, Orchestration;
            "automation.rebind" AutomationRebind => "automation" TheAutomation, Write, Orchestration;
            "automation.delete" AutomationDelete => "automation" TheAutomation, Write, Orchestration;
            "automation.run" AutomationRun => "automation_run" TheRun, Write, Orchestration;
            "automation.history" AutomationHistory => "automation_history" ScheduledRuns, Read, Orchestration;
            "automation.preview" AutomationPreview => "automation_preview" Occurrences, Read, Orchestration;
            "automation.health" AutomationHealth => "automation_health" AutomationsHealth, Read, Orchestration;

            "files.tree" FilesTree => "file_tree" FileTree, Read, Workspace;
            "files.open" FilesOpen => "ok" Done, Write, Workspace;
            "files.reveal" FilesReveal => "ok" Done, Write, Workspace;
            "files.refresh" FilesRefresh => "ok" Done, Write, Workspace;

            "diff.refresh" DiffRefresh => "ok" DiffRefreshed, Write, Workspace;
            "diff.list" DiffList => "diff_list" DiffFiles, Read, Workspace;
            "diff.get" DiffGet => "diff" FileDiff, Read, Workspace;
            "diff.open" DiffOpen => "diff_open" DiffOpened, Write, Workspace;
            "diff.navigate" DiffNavigate => "ok" Done, Write, Workspace;
            "diff.note.add" DiffNoteAdd => "diff_note" OneNote, Write, Workspace;
            "diff.note.apply" DiffNoteApply => "diff_notes_applied" ReviewNotes, Write, Workspace;
            "diff.note.list" DiffNoteList => "diff_notes" ReviewNotes, Read, Workspace;
            "diff.note.edit" DiffNoteEdit => "diff_note" OneNote, Write, Workspace;
            "diff.note.resolve" DiffNoteResolve => "diff_note" OneNote, Write, Workspace;
            "diff.note.reopen" DiffNoteReopen => "diff_note" OneNote, Write, Workspace;
            "diff.note.remove" DiffNoteRemove => "ok" Done, Write, Workspace;
            "diff.note.send" DiffNoteSend => "diff_note_send" NotesSent, Write, Workspace;

            "search" Search => "search" OutputMatches, Read, Workspace;
            "search.capabilities" SearchCapabilities => "search_capabilities" SearchAbilities, Read, Workspace;
            "search.query" SearchQuery => "search_query" SearchResults, Read, Workspace;
            "search.activate" SearchActivate => "ok" Done, Write, Workspace;

            "mission.snapshot" MissionSnapshot => "mission_snapshot" MissionReport, Read, Workspace;
            "mission.open" MissionOpen => "ok" Done, Write, Workspace;
            "mission.refresh" MissionRefresh => "ok" Done, Read, Workspace;

            "attach.pane" AttachPane => "ok" ThePane, Write, Admin;

            "ui.state" UiState => "ui_state" Surroundings, Read, Admin;
            "ui.sidebar" UiSidebar => "ok" Sidebar, Write, Admin;
            "ui.toast" UiToast => "ok" Done, Write, Admin;
            "ui.dock.push" UiDockPush => "ok" Done, Write, Admin;
            "ui.dock.list" UiDockList => "dock_list" Docks, Read, Admin;
            "ui.dock.move" UiDockMove => "ok" Done, Write, Admin;
            "ui.bar.push" UiBarPush => "ok" BarPushed, Write, Admin;
            "ui.bar.list" UiBarList => "bar_list" BarWidgets, Read, Admin;
            "ui.bar.move" UiBarMove => "ok" BarMoved, Write, Admin;
            "ui.bar.remove" UiBarRemove => "ok" BarRemoved, Write, Admin;
            "ui.notification.push" UiNotificationPush => "ok" Done, Write, Admin;
            "ui.notification.clear" UiNotificationClear => "ok" BannersRemoved, Write, Admin;

            "theme.list" ThemeList => "theme_list" Themes, Read, Admin;
            "theme.path" ThemePath => "theme_path" ThemeFolder, Read, Admin;
            "theme.use" ThemeUse => "theme_selected" ThemeSelected, Write, Admin;
            "theme.reload" ThemeReload => "themes_reloaded" Themes, Write, Admin;

            "module.list" ModuleList => "module_list" Modules, Read, Extensions;
            "module.info" ModuleInfo => "module_info" ModuleRow, Read, Extensions;
            "module.link" ModuleLink => "module" ModuleLinked, Write, Extensions;
            "module.unlink" ModuleUnlink => "ok" Done, Write, Extensions;
            "module.uninstall" ModuleUninstall => "ok" Done, Write, Extensions;
            "module.enable" ModuleEnable => "ok" Done, Write, Extensions;
            "module.disable" ModuleDisable => "ok" Done, Write, Extensions;
            "module.action.list" ModuleActionList => "module_action_list" ModuleActions, Read, Extensions;
            "module.action.invoke" ModuleActionInvoke => "module_command" ModuleCommand, Write, Extensions;
            "module.pane.open" ModulePaneOpen => "pane" ThePane, Write, Extensions;
            "module.pane.focus" ModulePaneFocus => "ok" Done, Write, Extensions;
            "module.pane.close" ModulePaneClose => "ok" Done, Write, Extensions;
            "module.config_dir" ModuleConfigDir => "module_config_dir" ModuleFolder, Read, Extensions;
            "module.settings.list" ModuleSettingsList => "module_settings" ModuleSettings, Read, Extensions;
            "module.settings.get" ModuleSettingsGet => "module_setting" ModuleSetting, Read, Extensions;
            "module.settings.set" ModuleSettingsSet => "module_setting" ModuleSetting, Write, Extensions;
            "module.log.list" ModuleLogList => "module_log_list" ModuleLogs, Read, Extensions;

            "layout.export" LayoutExport => "layout" TabLayout, Read, Workspace;
            "layout.apply" LayoutApply => "layout_applied" TabPlace, Write, Workspace;
            "layout.set_split_ratio" LayoutSetSplitRatio => "layout_split_ratio" SplitRatio, Write, Workspace;

            "pane.list" PaneList => "pane_list" Panes, Read, Workspace;
            "pane.get" PaneGet => "pane" PaneDetail, Read, Workspace;
            "pane.current" PaneCurrent => "pane" PaneDetail, Read, Workspace;
            "pane.status" PaneStatus => "pane_status" PaneCondition, Read, Workspace;
            "pane.timeline" PaneTimeline => "pane_timeline" Timeline, Read, Workspace;
            "pane.processes" PaneProcesses => "pane_processes" ProcessesOfPane, Read, Workspace;
            "pane.run" PaneRun => "ok" Done, Write, Workspace;
            "pane.send_input" PaneSendInput => "ok" Done, Write, Workspace;
            "pane.report_session" PaneReportSession => "ok" Done, Write, Agent;
            "pane.report_event" PaneReportEvent => "ok" Done, Write, Agent;
            "pane.layout" PaneLayout => "pane_layout" PaneGeometry, Read, Workspace;
            "pane.neighbor" PaneNeighbor => "pane_neighbor" Neighbor, Read, Workspace;
            "pane.edges" PaneEdges => "pane_edges" TouchedEdges, Read, Workspace;
            "pane.split" PaneSplit => "pane" PanePlace, Write, Workspace;
            "pane.move" PaneMove => "pane_move" PanePlace, Write, Workspace;
            "pane.swap" PaneSwap => "pane_swap" PanesSwapped, Write, Workspace;
            "pane.focus" PaneFocus => "ok" Done, Write, Workspace;
            "pane.focus_direction" PaneFocusDirection => "pane_focus" ThePane, Write, Workspace;
            "pane.resize" PaneResize => "pane_resize" ThePane, Write, Workspace;
            "pane.zoom" PaneZoom => "pane_zoom" Zoom, Write, Workspace;
            "pane.rename" PaneRename => "pane_rename" PaneName, Write, Workspace;
            "pane.launch" PaneLaunch => "pane_launched" Launched, Write, Workspace;
            "pane.overview" PaneOverview => "pane_overview" Overview, Read, Workspace;
            "pane.seen" PaneSeen => "ok" Done, Write, Workspace;
            "pane.read" PaneRead => "pane_read" ScreenText, Read, Workspace;
            "pane.output" PaneOutput => "pane_output" OutputText, Read, Workspace;
            "pane.keys" PaneKeys => "pane_keys" KeysSent, Write, Workspace;
            "pane.restart" PaneRestart => "pane_launched" Launched, Write, Workspace;
            "pane.close" PaneClose => "ok" Done, Write, Workspace;

            "wait.output" WaitOutput => "wait" AwaitedOutput, Read, Read;

            "agent.list" AgentList => "agent_list" Agents, Read, Agent;
            "agent.get" AgentGet => "agent" AgentDetail, Read, Agent;
            "agent.report" AgentReport => "agent_report" AcceptedReport, Write, Agent;
            "agent.release" AgentRelease => "agent_release" ThePane, Write, Agent;
            "agent.start" AgentStart => "agent_start" AgentStarted, Write, Agent;
            "agent.prompt" AgentPrompt => "agent_prompt" Prompted, Write, Agent;
            "agent.wait" AgentWait => "agent_wait" AwaitedStatus, Read, Agent;
            "agent.name" AgentName => "agent_name" PaneName, Write, Agent;
            "agent.fork" AgentFork => "agent_fork" Forked, Write, Agent;
            "agent.send" AgentSend => "agent_send" Sent, Write, Agent;
            "agent.keys" AgentKeys => "ok" ThePane, Write, Agent;
            "agent.read" AgentRead => "agent_read" AgentText, Read, Agent;
            "agent.sessions" AgentSessions => "session_list" StoredSessions, Read, Agent;
            "agent.resume" AgentResume => "ok" ThePane, Write, Agent;
            "agent.spawn" AgentSpawn => "pane_launched" Launched, Write, Agent;
            "agent.switch" AgentSwitch => "pane_launched" Launched, Write, Agent;
            "agent.deliver" AgentDeliver => "agent_delivery" Receipt, Write, Agent;
            "agent.reply" AgentReply => "agent_reply" TurnReply, Read, Agent;
            "agent.collect" AgentCollect => "agent_reply" TurnReply, Write, Agent;
            "agent.connect" AgentConnect => "agent_connections" Connections, Write, Agent;
            "agent.disconnect" AgentDisconnect => "agent_connections" Connections, Write, Agent;
            "agent.tell_parent" AgentTellParent => "agent_parent_told" ParentTold, Write, Agent;
            "agent.until" AgentUntil => "agent_wait" Waited, Read, Agent;
            "agent.hook" AgentHook => "agent_hook" HookReply, Write, Agent;
            "queue.list" QueueList => "queue" Queue, Read, Agent;
            "queue.edit" QueueEdit => "queued_prompt" ThePrompt, Write, Agent;
            "queue.cancel" QueueCancel => "ok" Done, Write, Agent;
            "queue.retry" QueueRetry => "queued_prompt" ThePrompt, Write, Agent;
            "queue.resume" QueueResume => "ok" Done, Write, Agent;
            "agent.stop" AgentStop => "ok" Done, Write, Agent;
            "agent.sleep" AgentSleep => "ok" Done, Write, Agent;
            "agent.handoff" AgentHandoff => "pane_launched" Launched, Write, Agent;

            "turn.list" TurnList => "turn_list" Turns, Read, Agent;
            "turn.changes" TurnChanges => "turn_changes" ChangeSet, Read, Agent;
            "turn.undo" TurnUndo => "rewound" Rewound, Write, Agent;
            "turn.redo" TurnRedo => "rewound" Rewound, Write, Agent;
            "pane.land" PaneLand => "landed" Landed, Write, Orchestration;
            "quota.list" QuotaList => "quota" Quotas, Read, Agent;
            "approval.list" ApprovalList => "approval_list" ApprovalRequests, Read, Agent;
            "approval.answer" ApprovalAnswer => "approval_record" ApprovalRecord, Write, Admin;
            "approval.standing" ApprovalStanding => "standing_answers" StandingAnswers, Read, Agent;
            "approval.withdraw" ApprovalWithdraw => "standing_answer" StandingAnswer, Write, Agent;
            "approval.log" ApprovalLog => "approval_log" ApprovalRecords, Read, Agent;
            "agent.explain" AgentExplain => "agent_explanation" Explanation, Read, Agent;

            "conversation.read" ConversationRead => "conversation" ConversationPage, Read, Agent;
            "conversation.send" ConversationSend => "conversation_sent" ConversationSent, Write, Agent;
            "conversation.options" ConversationOptions => "conversation_options" ConversationChoices, Read, Agent;
            "conversation.files" ConversationFiles => "conversation_files" ConversationFileList, Read, Agent;
            "conversation.draft" ConversationDraft => "conversation_draft" ConversationDrafted, Read, Agent;
            "conversation.set_draft" ConversationSetDraft => "ok" Done, Write, Agent;

            "manifest.reload" ManifestReload => "agent_manifests_reloaded" ManifestsReloaded, Write, Admin;

            "terminal.backend.inventory" BackendInventory => "terminal_backend_inventory" TerminalInventory, Read, Terminal;
            "terminal.backend.snapshot" BackendSnapshot => "terminal_backend_snapshot" TerminalSnapshot, Read, Terminal;
            "terminal.backend.validate" BackendValidate => "terminal_backend_validation" TerminalValidation, Read, Terminal;
            "terminal.backend.processes" BackendProcesses => "terminal_backend_processes" TerminalProcesses, Read, Terminal;
            "terminal.backend.capture" BackendCapture => "terminal_backend_capture" TerminalCapture, Read, Terminal;
            "terminal.backend.observe" BackendObserve => "terminal_backend_stream" TerminalStream, Read, Terminal;
            "terminal.backend.control" BackendControl => "terminal_backend_stream" TerminalStream, Write, Terminal;
            "terminal.backend.type_literal" BackendTypeLiteral => "terminal_backend_action" TerminalAction, Write, Terminal;
            "terminal.backend.submit_text" BackendSubmitText => "terminal_backend_action" TerminalAction, Write, Terminal;
            "terminal.backend.send_key" BackendSendKey => "terminal_backend_action" TerminalAction, Write, Terminal;
            "terminal.backend.set_title" BackendSetTitle => "terminal_backend_action" TerminalAction, Write, Terminal;
            "terminal.backend.notify" BackendNotify => "terminal_backend_action" TerminalAction, Write, Terminal;
            "terminal.backend.create" BackendCreate => "terminal_backend_created" CreatedTerminal, Write, Terminal;
            "terminal.backend.close" BackendClose => "terminal_backend_action" TerminalAction, Write, Terminal;
            "terminal.backend.wait_change" BackendWaitChange => "terminal_backend_change" ContentRevision, Read, Terminal;
            "terminal.backend.wait_output" BackendWaitOutput => "terminal_backend_output" ContentRevision, Read, Terminal;
            "terminal.backend.events.subscribe" BackendSubscribe => "subscription_started" Subscription, Read, Terminal;
            "terminal.attach" TerminalAttach => "terminal_attached" Attached, Write, Terminal;
        }
    };
}

macro_rules! define {
    ($($name:literal $params:ident => $result:literal $reply:ident, $access:ident, $scope:ident;)*) => {
        $(impl Method for crate::methods::$params {
            type Reply = crate::methods::$reply;
            const CONTRACT: Contract =
                Contract { method: $name, result: $result, access: Access::$access, scope: Scope::$scope };
        })*

        pub const CONTRACTS: &[Contract] = &[$(crate::methods::$params::CONTRACT),*];
    };
}

for_all_methods!(define);
