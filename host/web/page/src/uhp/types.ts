// Generated from the types of host/protocol and host/web by `cargo xtask web`.
// Schema: daa21a2e6839d0c5a0be27657157272548364c9438f2d0b69aea7c9201c61ded

/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "PaneRef".
 */
export type PaneRef = string;
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "PaneId".
 */
export type PaneId = string;
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Delivery".
 */
export type Delivery = "started" | "queued" | "entered";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "PaneMode".
 */
export type PaneMode = "terminal" | "acp";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "AccessLevel".
 */
export type AccessLevel = "read_only" | "workspace" | "full_access";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ApprovalDecision".
 */
export type ApprovalDecision = "allow" | "deny" | "always" | "never";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ApprovalOutcome".
 */
export type ApprovalOutcome = ("allow" | "deny" | "answer") | "closed";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ApprovalCoverKind".
 */
export type ApprovalCoverKind = "command" | "prefix" | "folder" | "input" | "tool";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "SlashCommandKind".
 */
export type SlashCommandKind = "command" | "skill";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ConversationItemKind".
 */
export type ConversationItemKind = "user" | "assistant" | "reasoning" | "notice" | "tool" | "subagent";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "TurnOutcome".
 */
export type TurnOutcome = "finished" | "interrupted" | "failed";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ConversationCommand".
 */
export type ConversationCommand =
  | {
      type: "prompt";
      text: string;
      images?: string[];
      key?: string | null;
    }
  | {
      type: "stop";
    }
  | {
      type: "continue";
    }
  | {
      type: "model";
      model: string;
    }
  | {
      type: "edit";
      item: string;
      text: string;
    };
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Position".
 */
export type Position = string;
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "DiffLayer".
 */
export type DiffLayer = ("staged" | "worktree" | "untracked" | "conflict") | "work";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "DiffStatus".
 */
export type DiffStatus =
  "added" | "modified" | "deleted" | "renamed" | "copied" | "type_changed" | "untracked" | "conflict";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "HunkLineKind".
 */
export type HunkLineKind = "context" | "addition" | "deletion";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "NoteKind".
 */
export type NoteKind = "question" | "issue" | "suggestion" | "praise";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "NoteState".
 */
export type NoteState = "open" | "resolved" | "outdated" | "orphaned";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "DiffSide".
 */
export type DiffSide = "old" | "new";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "QueueState".
 */
export type QueueState = ("waiting" | "sending") | "in_doubt" | "failed";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "OpenIn".
 */
export type OpenIn = "terminal" | "chat";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Presence".
 */
export type Presence = ("found" | "off") | "not_found";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "TaskStatus".
 */
export type TaskStatus =
  "queued" | "claimed" | "running" | "blocked" | "review" | "done" | "merging" | "merged" | "failed";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "AgentStatus".
 */
export type AgentStatus = ("idle" | "working" | "blocked" | "done") | "unknown";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ApprovalKind".
 */
export type ApprovalKind = "permission" | "question";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Trigger".
 */
export type Trigger =
  | {
      kind: "once";
      at_utc: number;
    }
  | {
      kind: "interval";
      every_seconds: number;
      anchor_utc: number | null;
    }
  | {
      kind: "daily";
      timezone: string;
      second_of_day: number;
    }
  | {
      kind: "weekly";
      timezone: string;
      weekdays: number[];
      second_of_day: number;
    };
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "AutomationTarget".
 */
export type AutomationTarget =
  | {
      kind: "new_worker";
    }
  | {
      kind: "active_agent";
      pane_id: PaneId;
      terminal_id: string | null;
      if_busy: IfBusy & string;
    };
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "IfBusy".
 */
export type IfBusy = "wait" | "skip";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "WorkerMode".
 */
export type WorkerMode = "worktree" | "workspace";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Misfire".
 */
export type Misfire = "run_latest" | "skip";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Overlap".
 */
export type Overlap = "skip" | "queue_one";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Axis".
 */
export type Axis = 0 | 1;
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Branch".
 */
export type Branch = "a" | "b";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "CaptureMode".
 */
export type CaptureMode = "visible" | "recent_unwrapped" | "detection";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Cause".
 */
export type Cause = "usage_limit" | "overloaded" | "auth" | "context_full" | "network" | "other";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "DiffMove".
 */
export type DiffMove =
  | "next"
  | "previous"
  | "next_line"
  | "previous_line"
  | "next_file"
  | "previous_file"
  | "next_hunk"
  | "previous_hunk"
  | "next_note"
  | "previous_note"
  | "top"
  | "bottom";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "DiffView".
 */
export type DiffView = ("split" | "stack") | "auto";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Event".
 */
export type Event =
  | {
      event: "agent.authority_reported";
      data: AcceptedReport;
    }
  | {
      event: "agent.authority_released";
      data: {
        pane: PaneId;
        source: string;
        reason: ReleaseReason;
      };
    }
  | {
      event: "agent.hook";
      data: {
        pane: PaneId;
        agent: string;
        kind: string;
        message: string;
        tool: string;
      };
    }
  | {
      event: "agents.added";
      data: {
        agents: string[];
      };
    }
  | {
      event: "approval.requested";
      data: {
        id: string;
        pane: PaneId;
      };
    }
  | {
      event: "approval.changed";
      data: {
        id: string;
        pane: PaneId;
      };
    }
  | {
      event: "approval.closed";
      data: {
        id: string;
        pane: PaneId;
      };
    }
  | {
      event: "approval.standing_changed";
      data: {
        pane: PaneId;
      };
    }
  | {
      event: "automation.created";
      data: Automation;
    }
  | {
      event: "automation.updated";
      data: Automation;
    }
  | {
      event: "automation.enabled";
      data: Automation;
    }
  | {
      event: "automation.disabled";
      data: Automation;
    }
  | {
      event: "automation.rebound";
      data: Automation;
    }
  | {
      event: "automation.deleted";
      data: {
        id: string;
      };
    }
  | {
      event: "automation.run_queued";
      data: RunProgress;
    }
  | {
      event: "automation.run_started";
      data: RunProgress;
    }
  | {
      event: "automation.run_finished";
      data: RunProgress;
    }
  | {
      event: "config.changed";
      data: {};
    }
  | {
      event: "conversation.changed";
      data: {
        pane: PaneId;
        cursor: string;
      };
    }
  | {
      event: "conversation.draft_changed";
      data: {
        pane: PaneId;
      };
    }
  | {
      event: "events.resync_required";
      data: {
        reason: ResyncReason;
      };
    }
  | {
      event: "layout.applied";
      data: TabPlace;
    }
  | {
      event: "layout.ratio_changed";
      data: {
        workspace: Position;
        tab: Position;
        path: Branch[];
        ratio: number;
      };
    }
  | {
      event: "lease.acquired";
      data: PathLease;
    }
  | {
      event: "lease.released";
      data: ReleasedLeases;
    }
  | {
      event: "module.changed";
      data: {};
    }
  | {
      event: "notification";
      data: Notification;
    }
  | {
      event: "pane.created";
      data: {
        pane: PaneId;
        terminal_id: string;
      };
    }
  | {
      event: "pane.closed";
      data: {
        pane: PaneId;
      };
    }
  | {
      event: "pane.focused";
      data: {
        pane: PaneId;
      };
    }
  | {
      event: "pane.renamed";
      data: PaneName;
    }
  | {
      event: "pane.resized";
      data: {
        pane: PaneId;
        cells: number;
      };
    }
  | {
      event: "pane.moved";
      data: PanePlace;
    }
  | {
      event: "pane.swapped";
      data: PanesSwapped;
    }
  | {
      event: "pane.zoomed";
      data: Zoom;
    }
  | {
      event: "pane.forked";
      data: {
        from: PaneId;
        to: PaneId;
        agent: string;
        workspace: Position;
        tab: Position;
      };
    }
  | {
      event: "pane.notified";
      data: {
        pane: PaneId;
        title: string;
        body: string;
      };
    }
  | {
      event: "pane.agent_status_changed";
      data: AgentStatusChange;
    }
  | {
      event: "pane.activity";
      data: {
        pane: PaneId;
      };
    }
  | {
      event: "queue.changed";
      data: {
        pane: PaneId;
      };
    }
  | {
      event: "registry.changed";
      data: {};
    }
  | {
      event: "server.agent_manifests_reloaded";
      data: ManifestsReloaded;
    }
  | {
      event: "state.session";
      data: SessionState;
    }
  | {
      event: "state.workspace";
      data: WorkspaceState;
    }
  | {
      event: "state.tab";
      data: TabState;
    }
  | {
      event: "state.pane";
      data: PaneFacts;
    }
  | {
      event: "tab.created";
      data: {
        tab: Position;
        workspace: Position;
      };
    }
  | {
      event: "tab.closed";
      data: TabPlace;
    }
  | {
      event: "tab.moved";
      data: TabMovement;
    }
  | {
      event: "task.added";
      data: Task;
    }
  | {
      event: "task.updated";
      data: Task;
    }
  | {
      event: "task.ready";
      data: {
        id: string;
      };
    }
  | {
      event: "task.claimed";
      data: Task;
    }
  | {
      event: "task.started";
      data: StartedTask;
    }
  | {
      event: "task.needs_compaction";
      data: {
        id: string;
        context: number;
      };
    }
  | {
      event: "task.released";
      data: Task;
    }
  | {
      event: "task.gate_running";
      data: {
        id: string;
        gate: string | null;
      };
    }
  | {
      event: "task.gate_passed";
      data: {
        id: string;
      };
    }
  | {
      event: "task.gate_failed";
      data: {
        id: string;
        code: number | null;
      };
    }
  | {
      event: "task.done";
      data: Task;
    }
  | {
      event: "task.merge_started";
      data: {
        id: string;
        branch: string;
        into: string;
      };
    }
  | {
      event: "task.merged";
      data: {
        id: string;
        branch: string;
        into: string | null;
        commit: string;
      };
    }
  | {
      event: "task.merge_conflict";
      data: {
        id: string;
        branch: string;
        files: string[];
      };
    }
  | {
      event: "task.merge_failed";
      data: {
        id: string;
        branch: string;
        message: string;
      };
    }
  | {
      event: "task.deleted";
      data: {
        id: string;
      };
    }
  | {
      event: "terminal.created";
      data: TerminalEvent;
    }
  | {
      event: "terminal.output_ready";
      data: TerminalEvent;
    }
  | {
      event: "terminal.metadata_changed";
      data: TerminalEvent2;
    }
  | {
      event: "terminal.moved";
      data: TerminalEvent;
    }
  | {
      event: "terminal.exited";
      data: TerminalEvent;
    }
  | {
      event: "terminal.closed";
      data: TerminalEvent;
    }
  | {
      event: "terminal.frame";
      data: TerminalFrame;
    }
  | {
      event: "terminal.resync_required";
      data: {
        reason: ResyncReason;
      };
    }
  | {
      event: "ui.changed";
      data: {};
    }
  | {
      event: "ui.sidebar";
      data: UiSidebar;
    }
  | {
      event: "ui.toast";
      data: {
        text: string;
      };
    }
  | {
      event: "ui.open";
      data: ViewRequest;
    }
  | {
      event: "ui.navigate";
      data: {
        action: DiffMove;
      };
    }
  | {
      event: "workspace.created";
      data: {
        workspace: Position;
      };
    }
  | {
      event: "workspace.closed";
      data: {
        workspace: Position;
      };
    }
  | {
      event: "workspace.moved";
      data: WorkspaceMoved;
    }
  | {
      event: "workspace.block_moved";
      data: BlockMoved;
    }
  | {
      event: "workspace.metadata_reported";
      data: {
        workspace: Position;
      };
    };
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ReleaseReason".
 */
export type ReleaseReason = "released" | "expired";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "RunStatus".
 */
export type RunStatus = ("queued" | "running" | "succeeded" | "failed" | "skipped") | "delivered";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ResyncReason".
 */
export type ResyncReason = "subscriber_overflow";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ReleasedLeases".
 */
export type ReleasedLeases =
  | {
      id: string;
    }
  | {
      pane: PaneId;
      leases: string[];
    };
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "NotificationKind".
 */
export type NotificationKind = "blocked" | "done";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Tree".
 */
export type Tree =
  | {
      Leaf: number;
    }
  | {
      Split: {
        axis: Axis;
        ratio: number;
        a: Tree;
        b: Tree;
      };
    };
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "TabMoveMode".
 */
export type TabMoveMode = "swap";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Side".
 */
export type Side = "left" | "right";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "View".
 */
export type View = "files" | "git" | "diff" | "mission";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "LandingStage".
 */
export type LandingStage = ("succeeded" | "failed") | "under_way";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Urgency".
 */
export type Urgency = "stuck" | "waiting" | "calm";
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "PushMessage".
 */
export type PushMessage =
  | {
      type: "blocked";
      pane: string;
      title: string;
      body: string;
    }
  | {
      type: "ended";
      pane: string;
      title: string;
      body: string;
    }
  | {
      type: "withdrawn";
      pane: string;
    };
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Update".
 */
export type Update =
  | {
      hello: Hello;
    }
  | {
      here: PaneListing;
    }
  | {
      hosts: ListedHost[];
    };

export interface Methods {
  /**
   * @minItems 2
   * @maxItems 2
   */
  "agent.deliver": [AgentDeliver, Receipt];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "agent.handoff": [AgentHandoff, Launched];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "agent.spawn": [AgentSpawn, Launched];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "agent.switch": [AgentSwitch, Launched];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "approval.answer": [ApprovalAnswer, ApprovalRecord];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "approval.standing": [ApprovalStanding, StandingAnswers];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "approval.withdraw": [ApprovalWithdraw, StandingAnswer];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "conversation.draft": [ConversationDraft, ConversationDrafted];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "conversation.files": [ConversationFiles, ConversationFileList];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "conversation.options": [ConversationOptions, ConversationChoices];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "conversation.read": [ConversationRead, ConversationPage];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "conversation.send": [ConversationSend, ConversationSent];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "conversation.set_draft": [ConversationSetDraft, Done];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "diff.get": [DiffGet, FileDiff];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "diff.list": [DiffList, DiffFiles];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "diff.note.add": [DiffNoteAdd, OneNote];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "diff.note.list": [DiffNoteList, ReviewNotes];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "diff.note.remove": [DiffNoteRemove, Done];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "diff.note.send": [DiffNoteSend, NotesSent];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "history.list": [HistoryList, PastSessions];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "pane.close": [PaneClose, Done];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "pane.land": [PaneLand, Landed];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "pane.read": [PaneRead, ScreenText];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "pane.restart": [PaneRestart, Launched];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "pane.seen": [PaneSeen, Done];
  /**
   * @minItems 2
   * @maxItems 2
   */
  ping: [Ping, Pong];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "queue.cancel": [QueueCancel, Done];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "queue.edit": [QueueEdit, ThePrompt];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "queue.list": [QueueList, Queue];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "queue.resume": [QueueResume, Done];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "queue.retry": [QueueRetry, ThePrompt];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "quota.list": [QuotaList, Quotas];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "registry.configure": [RegistryConfigure, Done];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "registry.consent": [RegistryConsent, Done];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "registry.install": [RegistryInstall, Done];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "registry.list": [RegistryList, KnownAgents];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "registry.offers": [RegistryOffers, CatalogOffers];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "registry.probe": [RegistryProbe, ProbedAgent];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "registry.remove": [RegistryRemove, RemovedAgent];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "registry.review": [RegistryReview, InstallTerms];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "task.delete": [TaskDelete, TheTask];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "task.done": [TaskDone, FinishedTask];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "task.list": [TaskList, Tasks];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "task.merge": [TaskMerge, MergedTask];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "task.release": [TaskRelease, ReleasedTask];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "turn.list": [TurnList, Turns];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "turn.redo": [TurnRedo, Rewound];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "turn.undo": [TurnUndo, Rewound];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "usage.report": [UsageReport, DailyUsage];
  /**
   * @minItems 2
   * @maxItems 2
   */
  "worktree.remove": [WorktreeRemove, Done];
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "AgentDeliver".
 */
export interface AgentDeliver {
  pane: PaneRef;
  text: string;
  timeout_ms?: number | null;
  idempotency_key?: string | null;
  force?: boolean;
  agent_only?: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Receipt".
 */
export interface Receipt {
  pane: PaneId;
  delivery: Delivery;
  prompt_id: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "AgentHandoff".
 */
export interface AgentHandoff {
  pane: PaneRef;
  agent?: string | null;
  profile?: string | null;
  name?: string | null;
  env?: {
    [k: string]: string;
  } | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Launched".
 */
export interface Launched {
  pane: PaneId;
  prompt_id?: string | null;
  note?: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "AgentSpawn".
 */
export interface AgentSpawn {
  agent?: string | null;
  name?: string | null;
  prompt?: string | null;
  args?: string[];
  options?: {
    [k: string]: string;
  };
  unattended?: boolean;
  mode?: PaneMode;
  fetch_adapter?: boolean;
  profile?: string | null;
  workspace?: string | null;
  report?: boolean;
  continues?: Continuation | null;
  worktree?: OwnWorktree | null;
  supervise?: string[];
  access?: AccessLevel | null;
  on_limit?: string | null;
  idempotency_key?: string | null;
  origin: Origin;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Continuation".
 */
export interface Continuation {
  session: string;
  fork?: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "OwnWorktree".
 */
export interface OwnWorktree {
  branch: string;
  base?: string | null;
  setup?: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Origin".
 */
export interface Origin {
  cwd: string;
  env?: {
    [k: string]: string;
  } | null;
  size?: TerminalSize | null;
  parent?: PaneId | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "TerminalSize".
 */
export interface TerminalSize {
  columns: number;
  rows: number;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "AgentSwitch".
 */
export interface AgentSwitch {
  pane: PaneRef;
  mode: PaneMode;
  fetch_adapter?: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ApprovalAnswer".
 */
export interface ApprovalAnswer {
  id: string;
  decision?: ApprovalDecision | null;
  choices?: string[];
  text?: string | null;
  reason?: string | null;
  prefix?: string | null;
  device?: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ApprovalRecord".
 */
export interface ApprovalRecord {
  id: string;
  pane: PaneId;
  tool: string | null;
  text: string;
  outcome: ApprovalOutcome;
  detail: string | null;
  remembered: boolean;
  by: string | null;
  via: string | null;
  at_ms: number;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ApprovalStanding".
 */
export interface ApprovalStanding {
  pane?: PaneRef | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "StandingAnswers".
 */
export interface StandingAnswers {
  answers: StandingAnswer[];
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "StandingAnswer".
 */
export interface StandingAnswer {
  id: string;
  pane: PaneId;
  agent: string;
  tool: string;
  decision: ApprovalDecision;
  covers: ApprovalCover;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ApprovalCover".
 */
export interface ApprovalCover {
  kind: ApprovalCoverKind;
  value: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ApprovalWithdraw".
 */
export interface ApprovalWithdraw {
  id: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ConversationDraft".
 */
export interface ConversationDraft {
  pane: PaneRef;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ConversationDrafted".
 */
export interface ConversationDrafted {
  text: string;
  images: string[];
  history: string[];
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ConversationFiles".
 */
export interface ConversationFiles {
  pane: PaneRef;
  query?: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ConversationFileList".
 */
export interface ConversationFileList {
  files: string[];
  truncated: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ConversationOptions".
 */
export interface ConversationOptions {
  pane: PaneRef;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ConversationChoices".
 */
export interface ConversationChoices {
  models: ConversationModel[];
  commands: SlashCommand[];
  can_edit: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ConversationModel".
 */
export interface ConversationModel {
  id: string;
  name: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "SlashCommand".
 */
export interface SlashCommand {
  name: string;
  description: string;
  kind: SlashCommandKind;
  opens_screen: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ConversationRead".
 */
export interface ConversationRead {
  pane: PaneRef;
  since?: string | null;
  before?: string | null;
  subagent?: string | null;
  limit?: number | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ConversationPage".
 */
export interface ConversationPage {
  pane: PaneId;
  agent: string | null;
  session: string | null;
  model: string | null;
  title: string | null;
  cursor: string;
  reset: boolean;
  more: boolean;
  items: ConversationItem[];
  removed: string[];
  turn: ConversationTurn | null;
  note: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ConversationItem".
 */
export interface ConversationItem {
  id: string;
  seq: number;
  at_ms: number;
  kind: ConversationItemKind;
  text: string;
  cut: boolean;
  truncated: boolean;
  tool?: ConversationTool | null;
  subagent?: ConversationSubagent | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ConversationTool".
 */
export interface ConversationTool {
  name: string;
  summary: string;
  input: string;
  output: string;
  outcome: TurnOutcome | null;
  diffs: ConversationDiff[];
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ConversationDiff".
 */
export interface ConversationDiff {
  path: string;
  old: string;
  new: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ConversationSubagent".
 */
export interface ConversationSubagent {
  id: string;
  title: string;
  outcome: TurnOutcome | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ConversationTurn".
 */
export interface ConversationTurn {
  outcome: TurnOutcome | null;
  detail: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ConversationSend".
 */
export interface ConversationSend {
  pane: PaneRef;
  command: ConversationCommand;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ConversationSent".
 */
export interface ConversationSent {
  pane: PaneId;
  delivery?: Delivery | null;
  prompt_id?: string | null;
  show_terminal: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ConversationSetDraft".
 */
export interface ConversationSetDraft {
  pane: PaneRef;
  text: string;
  images?: string[];
  base?: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Done".
 */
export interface Done {}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "DiffGet".
 */
export interface DiffGet {
  workspace?: Position | null;
  workspace_id?: string | null;
  pane?: PaneRef | null;
  turn?: number | null;
  path: string;
  layer?: DiffLayer | null;
  include_patch?: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "FileDiff".
 */
export interface FileDiff {
  path: string;
  old_path: string | null;
  layer: DiffLayer;
  status: DiffStatus;
  additions: number | null;
  deletions: number | null;
  binary: boolean;
  notes: number;
  viewed: boolean;
  fingerprint: string;
  hunks: Hunk[];
  truncated: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Hunk".
 */
export interface Hunk {
  header: string;
  old_start: number;
  new_start: number;
  lines: HunkLine[] | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "HunkLine".
 */
export interface HunkLine {
  kind: HunkLineKind;
  old_line: number | null;
  new_line: number | null;
  text: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "DiffList".
 */
export interface DiffList {
  workspace?: Position | null;
  workspace_id?: string | null;
  pane?: PaneRef | null;
  turn?: number | null;
  layer?: DiffLayer | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "DiffFiles".
 */
export interface DiffFiles {
  files: DiffFile[];
  refreshing: boolean;
  truncated: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "DiffFile".
 */
export interface DiffFile {
  path: string;
  old_path: string | null;
  layer: DiffLayer;
  status: DiffStatus;
  additions: number | null;
  deletions: number | null;
  binary: boolean;
  notes: number;
  viewed: boolean;
  fingerprint: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "DiffNoteAdd".
 */
export interface DiffNoteAdd {
  workspace?: Position | null;
  workspace_id?: string | null;
  pane?: PaneRef | null;
  turn?: number | null;
  file: string;
  layer?: DiffLayer | null;
  old_line?: number | null;
  new_line?: number | null;
  end_line?: number | null;
  body: string;
  kind?: NoteKind | null;
  author?: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "OneNote".
 */
export interface OneNote {
  note: ReviewNote;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ReviewNote".
 */
export interface ReviewNote {
  id: string;
  review: string;
  author: string;
  kind: NoteKind;
  body: string;
  state: NoteState;
  path: string;
  layer: DiffLayer;
  side: DiffSide;
  start_line: number;
  end_line: number;
  revision: number;
  deliveries: NoteDelivery[];
  created_at_ms: number;
  updated_at_ms: number;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "NoteDelivery".
 */
export interface NoteDelivery {
  pane: PaneId;
  revision: number;
  at_ms: number;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "DiffNoteList".
 */
export interface DiffNoteList {
  workspace?: Position | null;
  workspace_id?: string | null;
  pane?: PaneRef | null;
  turn?: number | null;
  file?: string | null;
  state?: NoteState | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ReviewNotes".
 */
export interface ReviewNotes {
  notes: ReviewNote[];
  truncated: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "DiffNoteRemove".
 */
export interface DiffNoteRemove {
  id: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "DiffNoteSend".
 */
export interface DiffNoteSend {
  workspace?: Position | null;
  workspace_id?: string | null;
  pane?: PaneRef | null;
  turn?: number | null;
  to: PaneRef;
  ids?: string[] | null;
  all_open?: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "NotesSent".
 */
export interface NotesSent {
  pane: PaneId;
  ids: string[];
  delivery: Delivery;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "HistoryList".
 */
export interface HistoryList {
  agent?: string | null;
  cwd?: string | null;
  query?: string | null;
  in_messages?: boolean;
  limit?: number | null;
  env?: {
    [k: string]: string;
  } | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "PastSessions".
 */
export interface PastSessions {
  sessions: PastSession[];
  more: boolean;
  unread: number;
  warnings: string[];
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "PastSession".
 */
export interface PastSession {
  agent: string;
  profile: string | null;
  id: string;
  cwd: string | null;
  title: string | null;
  updated_ms: number;
  pane: PaneId | null;
  can_resume: boolean;
  can_fork: boolean;
  snippet: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "PaneClose".
 */
export interface PaneClose {
  pane?: PaneRef | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "PaneLand".
 */
export interface PaneLand {
  pane: PaneRef;
  message?: string | null;
  gate?: string | null;
  into?: string | null;
  squash?: boolean;
  pr?: boolean;
  env?: {
    [k: string]: string;
  } | null;
  idempotency_key?: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Landed".
 */
export interface Landed {
  commit: string;
  url?: string | null;
  branch: string;
  into: string;
  worktree: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "PaneRead".
 */
export interface PaneRead {
  pane?: PaneRef | null;
  lines?: number | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ScreenText".
 */
export interface ScreenText {
  text: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "PaneRestart".
 */
export interface PaneRestart {
  pane: PaneRef;
  fresh?: boolean;
  env?: {
    [k: string]: string;
  } | null;
  args?: string[];
  new_env?: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "PaneSeen".
 */
export interface PaneSeen {
  pane: PaneRef;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Ping".
 */
export interface Ping {}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Pong".
 */
export interface Pong {
  version: string;
  protocol: number;
  session: string;
  pid: number | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "QueueCancel".
 */
export interface QueueCancel {
  id: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "QueueEdit".
 */
export interface QueueEdit {
  id: string;
  text: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ThePrompt".
 */
export interface ThePrompt {
  prompt: QueuedPrompt;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "QueuedPrompt".
 */
export interface QueuedPrompt {
  id: string;
  pane: PaneId;
  text: string;
  cut: boolean;
  state: QueueState;
  created_ms: number;
  note: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "QueueList".
 */
export interface QueueList {
  pane?: PaneRef | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Queue".
 */
export interface Queue {
  prompts: QueuedPrompt[];
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "QueueResume".
 */
export interface QueueResume {
  pane: PaneRef;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "QueueRetry".
 */
export interface QueueRetry {
  id: string;
  force?: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "QuotaList".
 */
export interface QuotaList {}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Quotas".
 */
export interface Quotas {
  accounts: AccountQuota[];
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "AccountQuota".
 */
export interface AccountQuota {
  agent: string;
  profile: string | null;
  seen_at_ms: number;
  windows: QuotaWindow[];
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "QuotaWindow".
 */
export interface QuotaWindow {
  minutes: number;
  used_percent: number;
  resets_at_ms: number | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "RegistryConfigure".
 */
export interface RegistryConfigure {
  agent?: string | null;
  enabled?: boolean | null;
  default?: boolean | null;
  options?: {
    [k: string]: string;
  };
  open_in?: OpenIn | null;
  auto_add?: boolean | null;
  cwd?: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "RegistryConsent".
 */
export interface RegistryConsent {
  id: string;
  catalog?: string | null;
  digest?: string | null;
  decline?: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "RegistryInstall".
 */
export interface RegistryInstall {
  id: string;
  catalog?: string | null;
  digest: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "RegistryList".
 */
export interface RegistryList {
  cwd?: string | null;
  path?: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "KnownAgents".
 */
export interface KnownAgents {
  default: string | null;
  default_is_chosen: boolean;
  auto_add: boolean;
  agents: KnownAgent[];
  failures: LoadFailure[];
  pending: PendingConsent[];
  profiles: LaunchProfile[];
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "KnownAgent".
 */
export interface KnownAgent {
  id: string;
  label: string;
  icon: string;
  state: Presence;
  command: string;
  found: string | null;
  install: InstallAdvice | null;
  note: string | null;
  source: string;
  signer: string | null;
  grants: string[];
  provider: ProviderHealth | null;
  options: AgentOption[];
  open_in: OpenIn;
  can: AgentAbilities;
  warnings: string[];
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "InstallAdvice".
 */
export interface InstallAdvice {
  url: string;
  command: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ProviderHealth".
 */
export interface ProviderHealth {
  healthy: boolean;
  detail: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "AgentOption".
 */
export interface AgentOption {
  id: string;
  label: string;
  choices: string[];
  free_text: boolean;
  value: string | null;
  default: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "AgentAbilities".
 */
export interface AgentAbilities {
  spawn: boolean;
  resume: boolean;
  fork: boolean;
  acp: boolean;
  chat: boolean;
  remove: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "LoadFailure".
 */
export interface LoadFailure {
  id: string;
  path: string;
  reason: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "PendingConsent".
 */
export interface PendingConsent {
  id: string;
  catalog: string;
  what: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "LaunchProfile".
 */
export interface LaunchProfile {
  name: string;
  agent: string;
  options: {
    [k: string]: string;
  };
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "RegistryOffers".
 */
export interface RegistryOffers {
  path?: string | null;
  refresh?: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "CatalogOffers".
 */
export interface CatalogOffers {
  offers: CatalogOffer[];
  warnings: string[];
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "CatalogOffer".
 */
export interface CatalogOffer {
  id: string;
  label: string;
  version: string;
  catalog: string;
  signer: string | null;
  command: string;
  found: boolean;
  installed: string | null;
  unavailable: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "RegistryProbe".
 */
export interface RegistryProbe {
  agent: string;
  cwd?: string | null;
  path?: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ProbedAgent".
 */
export interface ProbedAgent {
  agent: string;
  version: string | null;
  options: AgentOption[];
  provider: ProviderHealth | null;
  note: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "RegistryRemove".
 */
export interface RegistryRemove {
  agent: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "RemovedAgent".
 */
export interface RemovedAgent {
  kept: string[];
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "RegistryReview".
 */
export interface RegistryReview {
  id: string;
  catalog?: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "InstallTerms".
 */
export interface InstallTerms {
  id: string;
  label: string;
  version: string | null;
  catalog: string;
  signer: string | null;
  grants: string[];
  widens: string[];
  replaces: string | null;
  warnings: string[];
  digest: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "TaskDelete".
 */
export interface TaskDelete {
  id: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "TheTask".
 */
export interface TheTask {
  task: Task;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Task".
 */
export interface Task {
  id: string;
  title: string;
  prompt: string | null;
  status: TaskStatus;
  assignee: number | null;
  deps: string[];
  paths: string[];
  gate: string | null;
  outputs: string[];
  notes: string[];
  cwd: string | null;
  worktree: string | null;
  branch: string | null;
  into: string | null;
  gate_run: string | null;
  gated_commit: string | null;
  access: AccessLevel | null;
  context: number | null;
  resumes_at: number | null;
  waits_for: string | null;
  race: string | null;
  created: number;
  updated: number;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "TaskDone".
 */
export interface TaskDone {
  id: string;
  wait?: boolean;
  only_wait?: boolean;
  env?: {
    [k: string]: string;
  } | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "FinishedTask".
 */
export interface FinishedTask {
  task: Task;
  gate_running: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "TaskList".
 */
export interface TaskList {
  after?: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Tasks".
 */
export interface Tasks {
  tasks: Task[];
  truncated: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "TaskMerge".
 */
export interface TaskMerge {
  id: string;
  env?: {
    [k: string]: string;
  } | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "MergedTask".
 */
export interface MergedTask {
  task: Task;
  commit: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "TaskRelease".
 */
export interface TaskRelease {
  id: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ReleasedTask".
 */
export interface ReleasedTask {
  task: Task;
  released_leases: string[];
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "TurnList".
 */
export interface TurnList {
  pane: PaneRef;
  after?: number | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Turns".
 */
export interface Turns {
  turns: TurnRow[];
  truncated: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "TurnRow".
 */
export interface TurnRow {
  turn: number;
  prompt: string | null;
  outcome: TurnOutcome | null;
  files: string[];
  skipped: string[];
  problem: string | null;
  undone: boolean;
  started_ms: number;
  ended_ms: number | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "TurnRedo".
 */
export interface TurnRedo {
  pane: PaneRef;
  partial?: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Rewound".
 */
export interface Rewound {
  turns: number[];
  files: string[];
  skipped: string[];
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "TurnUndo".
 */
export interface TurnUndo {
  pane: PaneRef;
  turn?: number | null;
  partial?: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "UsageReport".
 */
export interface UsageReport {
  days?: number | null;
  env?: {
    [k: string]: string;
  } | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "DailyUsage".
 */
export interface DailyUsage {
  days: string[];
  agents: AgentUsage[];
  total: TokenUsage;
  cost_note: string | null;
  warnings: string[];
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "AgentUsage".
 */
export interface AgentUsage {
  agent: string;
  total: TokenUsage;
  days: TokenUsage[];
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "TokenUsage".
 */
export interface TokenUsage {
  tokens: number;
  input: number;
  cached: number;
  cache_write: number;
  output: number;
  requests: number;
  cost_usd: number | null;
  unpriced: number;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "WorktreeRemove".
 */
export interface WorktreeRemove {
  path: string;
  force?: boolean;
  closing?: PaneRef | null;
  workspace?: Position | null;
  workspace_id?: string | null;
  cwd?: string | null;
  env?: {
    [k: string]: string;
  } | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "AcceptedReport".
 */
export interface AcceptedReport {
  pane: PaneId;
  agent: string;
  status: AgentStatus;
  source: string;
  sequence: number;
  ttl_s: number;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "AgentStatusChange".
 */
export interface AgentStatusChange {
  pane: PaneId;
  status: AgentStatus;
  agent: string;
  cwd: string;
  project: string | null;
  branch: string | null;
  authority: string;
  state_source: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ApprovalChoice".
 */
export interface ApprovalChoice {
  id: string;
  label: string;
  description: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ApprovalPart".
 */
export interface ApprovalPart {
  text: string;
  choices: ApprovalChoice[];
  multiple: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ApprovalRequest".
 */
export interface ApprovalRequest {
  id: string;
  pane: PaneId;
  kind: ApprovalKind;
  tool: string | null;
  text: string;
  cut: boolean;
  input: unknown;
  choices: ApprovalChoice[];
  multiple: boolean;
  parts: ApprovalPart[];
  free_text: boolean;
  answerable: boolean;
  always: ApprovalCover | null;
  prefixes: string[];
  asked_ms: number;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Automation".
 */
export interface Automation {
  id: string;
  name: string;
  enabled: boolean;
  trigger: Trigger;
  target: AutomationTarget;
  task: AutomationTask;
  policy: AutomationPolicy;
  next_run_at: number | null;
  created_at: number;
  updated_at: number;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "AutomationTask".
 */
export interface AutomationTask {
  title: string;
  prompt: string;
  agent_id: string | null;
  workspace_id: string | null;
  cwd: string | null;
  mode: WorkerMode & string;
  access: AccessLevel & string;
  gate: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "AutomationPolicy".
 */
export interface AutomationPolicy {
  misfire: Misfire & string;
  overlap: Overlap & string;
  misfire_grace_seconds: number;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "BlockMoved".
 */
export interface BlockMoved {
  workspaces: number[];
  positions: number[];
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ContextFill".
 */
export interface ContextFill {
  used: number;
  size: number;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "RunProgress".
 */
export interface RunProgress {
  automation_id: string;
  run_id: string;
  scheduled_at: number;
  status: RunStatus;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "TabPlace".
 */
export interface TabPlace {
  workspace: Position;
  tab: Position;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "PathLease".
 */
export interface PathLease {
  id: string;
  pane: number;
  task: string;
  paths: string[];
  acquired: number;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Notification".
 */
export interface Notification {
  pane: PaneId;
  kind: NotificationKind;
  title: string;
  body: string;
  via: string;
  cause: Cause | null;
  detail: string | null;
  resumes_at_ms: number | null;
  held: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "PaneName".
 */
export interface PaneName {
  pane: PaneId;
  name: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "PanePlace".
 */
export interface PanePlace {
  pane: PaneId;
  workspace: Position;
  tab: Position;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "PanesSwapped".
 */
export interface PanesSwapped {
  pane: PaneId;
  with: PaneId;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Zoom".
 */
export interface Zoom {
  pane: PaneId;
  enabled: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ManifestsReloaded".
 */
export interface ManifestsReloaded {
  rules: number;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "SessionState".
 */
export interface SessionState {
  workspace_ids: string[];
  active_workspace_id: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "WorkspaceState".
 */
export interface WorkspaceState {
  workspace_id: string;
  name: string;
  cwd: string;
  branch: string | null;
  pinned: boolean;
  tab_ids: string[];
  active_tab_id: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "TabState".
 */
export interface TabState {
  tab_id: string;
  name: string | null;
  tree: Tree;
  focus: PaneId;
  zoomed: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "PaneFacts".
 */
export interface PaneFacts {
  pane_id: PaneId;
  name: string | null;
  cwd: string;
  terminal_id: string;
  root_process: RootProcess | null;
  agent: string;
  agent_status: string;
  agent_authority: string;
  agent_session: string | null;
  exit: Exit | null;
  restore: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "RootProcess".
 */
export interface RootProcess {
  pid: number;
  start_marker: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Exit".
 */
export interface Exit {
  code: number | null;
  signal: number | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "TabMovement".
 */
export interface TabMovement {
  workspace: Position;
  from: Position;
  to: Position;
  active: Position;
  mode?: TabMoveMode | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "StartedTask".
 */
export interface StartedTask {
  id: string;
  pane: PaneId;
  mode: WorkerMode;
  cwd: string;
  worktree: string | null;
  branch: string | null;
  workspace_id: string | null;
  tab_id: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "TerminalEvent".
 */
export interface TerminalEvent {
  server_generation: string;
  terminal_id: string;
  pane_id: PaneId;
  content_revision: number;
  workspace: number | null;
  tab: number | null;
  detail: NoDetail;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "NoDetail".
 */
export interface NoDetail {}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "TerminalEvent2".
 */
export interface TerminalEvent2 {
  server_generation: string;
  terminal_id: string;
  pane_id: PaneId;
  content_revision: number;
  workspace: number | null;
  tab: number | null;
  detail: TerminalLabel;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "TerminalLabel".
 */
export interface TerminalLabel {
  label: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "TerminalFrame".
 */
export interface TerminalFrame {
  server_generation: string;
  terminal_id: string;
  pane_id: PaneId;
  mode: CaptureMode;
  ansi: boolean;
  text: string;
  lines: number;
  bytes: number;
  truncated: boolean;
  content_revision: number;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "UiSidebar".
 */
export interface UiSidebar {
  side: Side & string;
  width: number | null;
  visible: boolean | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ViewRequest".
 */
export interface ViewRequest {
  view: View;
  workspace_id: string;
  path: string | null;
  layer: DiffLayer | null;
  reveal: boolean;
  diff_view: DiffView;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "WorkspaceMoved".
 */
export interface WorkspaceMoved {
  workspace: Position;
  to: Position;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "Hello".
 */
export interface Hello {
  cwd: string;
  home: string | null;
  watch_only: boolean;
  push_key: string;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "LandingState".
 */
export interface LandingState {
  stage: LandingStage;
  words: string;
  url: string | null;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ListedHost".
 */
export interface ListedHost {
  name: string;
  stale: boolean;
  last_seen_ms: number | null;
  reason: string | null;
  panes: ListedPane[];
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "ListedPane".
 */
export interface ListedPane {
  address: string;
  host: string | null;
  pane: PaneId;
  name: string | null;
  label: string;
  agent: string | null;
  mode: PaneMode & string;
  status: AgentStatus | null;
  since_ms: number | null;
  question: string | null;
  branch: string | null;
  tool: string | null;
  subagents: SubagentSummary[];
  queued: number;
  session: string | null;
  pid: number | null;
  cwd: string;
  parent: PaneId | null;
  exit: Exit | null;
  note: string | null;
  access: AccessLevel | null;
  outcome: TurnOutcome | null;
  cause: Cause | null;
  detail: string | null;
  resumes_at_ms: number | null;
  held: boolean;
  context: ContextFill | null;
  changes: WorkTally | null;
  landing: LandingState | null;
  asleep: boolean;
  memory: number | null;
  condition: string | null;
  urgency: Urgency;
  obstacle: string | null;
  memory_in_words: string | null;
  context_percent: number | null;
  context_nearly_full: boolean;
  requests: ApprovalRequest[];
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "SubagentSummary".
 */
export interface SubagentSummary {
  id: string;
  title: string;
  running: boolean;
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "WorkTally".
 */
export interface WorkTally {
  files: number;
  added: number;
  removed: number;
  conflicts: WorkConflict[];
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "WorkConflict".
 */
export interface WorkConflict {
  pane: PaneId;
  files: string[];
}
/**
 * This interface was referenced by `Methods`'s JSON-Schema
 * via the `definition` "PaneListing".
 */
export interface PaneListing {
  panes: ListedPane[];
}
