"""What UHP 1.0 promises of each result. Written from the protocol's description, not from the daemon's types.

A shape is a type, a pattern, a literal, a tuple of alternatives, a list of one shape, or a dict of fields
that must be present. Further fields are allowed, since the protocol grows by adding them.
"""

import re
from collections.abc import Iterator

Shape = dict[str, object]

ID = re.compile(r"[0-9]+")
HEX = re.compile(r"[0-9a-f]{32}")
TEXT = (str, None)
COUNT = (int, None)
STATUS = ("idle", "working", "blocked", "done", "unknown")
LAYER = ("staged", "worktree", "untracked", "conflict")


def each(shape: object, names: str) -> Shape:
    return dict.fromkeys(names.split(), shape)


def faults(value: object, shape: object, at: str) -> Iterator[str]:
    """Says where `value` departs from `shape`."""
    if isinstance(shape, dict) and isinstance(value, dict):
        for name, inner in shape.items():
            yield from faults(value[name], inner, f"{at}.{name}") if name in value else [f"no {at}.{name}"]
    elif isinstance(shape, list) and isinstance(value, list):
        for index, item in enumerate(value):
            yield from faults(item, shape[0], f"{at}[{index}]")
    elif not fits(value, shape):
        yield f"{at} is {value!r}, not {shape!r}"


def fits(value: object, shape: object) -> bool:
    if isinstance(shape, tuple):
        return any(not any(faults(value, option, "")) for option in shape)
    if isinstance(shape, re.Pattern):
        return isinstance(value, str) and shape.fullmatch(value) is not None
    if isinstance(shape, type):
        return shape is object or type(value) is shape or (shape is float and type(value) is int)
    return type(value) is type(shape) and value == shape


def carries_revision(method: str) -> bool:
    without = ("session.snapshot", "wait.output", "agent.start", "agent.prompt", "agent.wait")
    return method not in without and not method.startswith(("uhp.", "events.", "terminal."))


PROTOCOL = {"name": "luvus-uhp", "major": 1, "minor": 0}
PANE = {"pane": ID}
PLACE = each(ID, "workspace tab")
ROOT = {"pid": int, "start_marker": TEXT}
LOCATOR = each(HEX, "server_generation terminal_id") | {"pane_id": ID}
NAMED = each(ID, "workspace display_position") | each(str, "name cwd") | {"pinned": bool}
WORKSPACE = NAMED | {
    "workspace_id": re.compile("workspace_.+"),
    "terminal_cwd": str,
    "active": bool,
    "tabs": int,
}
TAB = {"tab": ID, "tab_id": str, "active": bool, "name": TEXT, "kind": ("panes", "git", "orch", "mission")}
STATE = PANE | {"agent": TEXT, "status": STATUS}
SOURCES = each(TEXT, "authority state_source")
AGENT = STATE | SOURCES | each(TEXT, "name session") | {"cwd": str}
KEPT = each(int, "history_budget_bytes history_bytes")
HISTORY = KEPT | each(int, "scroll_offset history_rows") | {"history_exact": bool}
PROCESSES = {"terminal_id": HEX, "root_process": ROOT, "scan": ("observed", "unavailable")}
PROCESSES |= {"executables": [str], "arguments_exposed": False}
TERMINAL = {"terminal_id": HEX, "pane_id": ID, "cwd": str, "root_process": ROOT, "content_revision": int}
INVENTORY: Shape = {"server_generation": HEX, "truncated": bool}
INVENTORY["terminals"] = [
    TERMINAL
    | each(TEXT, "terminal_title label")
    | {"workspace": {"index": int, "name": str, "root": str}, "tab": {"index": int, "name": TEXT}}
]
CAPTURE = each(str, "mode text") | each(bool, "ansi truncated") | each(int, "lines bytes content_revision")
LOSS = {"sequence": int, "loss_behavior": "resync_required_then_close"}
STREAM = LOCATOR | LOSS | each(int, "content_revision lines")
STREAM |= {"ansi": bool, "capture_mode": str, "frame_bytes": 65536, "queue_capacity": 2}
TERMINAL_EVENT = LOCATOR | each(COUNT, "workspace tab") | {"content_revision": int, "detail": dict}
TOKEN = {"id": re.compile("token_[0-9a-f]{32}"), "scopes": [str], "expires_at": int}
NOTE = each(str, "id review author kind body path side") | {"layer": LAYER, "deliveries": list}
NOTE |= each(int, "start_line end_line created_at_ms updated_at_ms")
NOTE |= {"state": ("open", "resolved", "outdated", "orphaned"), "revision": object}
CHANGES = [each(str, "code path")]
SEEN = TERMINAL | each(TEXT, "agent agent_authority agent_session")
SEEN |= {"kind": "terminal", "focused": bool, "agent_status": (*STATUS, None)}
POSITION = {"index": int, "active": bool}
SESSION = {"protocol": PROTOCOL, "session": str, "server_generation": HEX, "event_sequence": int}

# The methods, their result's `type`, and its fields.
TABLE: list[tuple[str, str, object]] = [
    ("ping", "pong", {"version": str, "protocol": 1, "session": str}),
    ("uhp.capabilities", "uhp_capabilities", SESSION | {
        "methods": [str],
        "method_contracts": [{"method": str, "access": ("read", "write"), "scope": str, "idempotent": bool}],
        "graphics": False,
        "identity": {"workspace": "stable", "tab": "stable", "terminal": "pty_lifetime"},
        "events": {"resume": "after_sequence", "loss": "resync_required"},
        "concurrency": {"mutation_guard": "if_revision"},
        "authorization": {"default": "local_owner", "delegation": "scoped_ephemeral_token", "scopes": [str]},
        **each([str], "agent_states agent_authorities atomic_methods"),
        "idempotency_keys": {"methods": [str], "max_bytes": int},
        "limits": {"frame_bytes": 1048576, "event_queue": 256, "event_subscribers": 64, "event_replay": 256}
        | each(int, "event_replay_bytes connection_capacity terminal_stream_capacity terminal_stream_queue")
        | each(int, "terminal_stream_frame_bytes event_wait_timeout_s active_connections")
        | each(int, "rejected_connections terminal_streams"),
        "terminal": {
            "capabilities": [str],
            "limits": each(int, "request_bytes response_bytes inventory_terminals capture_lines")
            | each(int, "observe_bytes observe_lines observers observer_queue input_bytes title_bytes")
            | each(int, "logical_keys_per_request notification_title_bytes notification_body_bytes")
            | each(int, "command_args command_bytes command_arg_bytes cwd_bytes event_queue")
            | each(int, "capture_bytes event_subscribers wait_timeout_ms"),
        },
    }),
    ("uhp.stats", "uhp_stats", {
        "uptime_ms": int,
        "connections": each(int, "active capacity accepted rejected initial_frame_timeouts"),
        "requests": each(float, "completed bytes_in bytes_out mean_latency_us"),
        "events": each(int, "replay_capacity replay_bytes terminal_streams terminal_stream_capacity"),
    }),
    ("uhp.token.create", "uhp_token", TOKEN | {"token": re.compile("luv_tok_[0-9a-f]{32}")}),
    ("uhp.token.list", "uhp_tokens", {"tokens": [TOKEN], "capacity": 64}),
    ("uhp.token.revoke", "uhp_token_revoked", {"id": str, "revoked": bool}),
    ("config.get config.patch", "config", {"config": dict}),
    ("server.reload_config", "config_reloaded", {"config": dict}),
    ("server.agent_manifests", "agent_manifests", {"rules": int, "agents": object}),
    ("server.reload_agent_manifests manifest.reload", "agent_manifests_reloaded", {"rules": int}),
    ("session.snapshot", "session_snapshot", SESSION | {"workspaces": [
        POSITION | each(str, "name cwd") | {"branch": TEXT, "pinned": bool}
        | {"tabs": [POSITION | {"name": TEXT, "kind": str, "panes": [SEEN]}]}
    ]}),
    ("events.subscribe terminal.backend.events.subscribe", "subscription_started",
     LOSS | {"replayed": int, "queue_capacity": 256}),
    ("events.wait", "event_wait", {"matched": bool, "sequence": int, "event": (dict, None)}),
    ("wait.output", "wait", PANE | {"matched": bool}),
    ("server.stop workspace.focus workspace.close tab.focus tab.close tab.rename pane.run pane.send_input "
     "pane.focus pane.close pane.report_session pane.report_event agent.resume worktree.open worktree.remove",
     "ok", {}),
    ("agent.keys attach.pane", "ok", PANE),
    ("workspace.list", "workspace_list", {"workspaces": [WORKSPACE]}),
    ("workspace.get workspace.report_metadata", "workspace",
     WORKSPACE | each(COUNT, "ahead behind") | {"branch": TEXT, "active_tab": ID}),
    ("workspace.open workspace.new", "workspace", {"workspace": ID}),
    ("workspace.rename", "workspace_rename", NAMED),
    ("workspace.pin", "workspace_pin", NAMED),
    ("workspace.move", "workspace_move", each(ID, "workspace to")),
    ("workspace.move_block", "workspace_move_block", each(list, "workspaces positions")),
    ("tab.list", "tab_list", {"tabs": [TAB]}),
    ("tab.get", "tab", TAB | PLACE | {"workspace_id": str, "focus": ID, "panes": [ID]}),
    ("tab.new", "tab", {"tab": ID}),
    ("tab.move", "tab_move", each(ID, "from to active")),
    ("tab.swap", "tab_swap", each(ID, "tab with active")),
    ("pane.list", "pane_list", {"panes": [STATE | HISTORY | {"focused": bool, "cwd": str, "module": TEXT}]}),
    ("pane.get pane.current", "pane",
     STATE | PLACE | KEPT | each(str, "workspace_id tab_id cwd command") | each(TEXT, "name module")
     | {"terminal_id": HEX, "focused": bool}),
    ("pane.status", "pane_status", STATE | SOURCES | HISTORY),
    ("pane.split", "pane", PANE | PLACE),
    ("pane.read", "pane_read", {"text": str}),
    ("pane.processes", "pane_processes", PANE | PROCESSES),
    ("pane.rename", "pane_rename", PANE | {"name": TEXT}),
    ("pane.move", "pane_move", PANE | PLACE),
    ("pane.swap", "pane_swap", each(ID, "pane with")),
    ("pane.zoom", "pane_zoom", PANE | {"enabled": bool}),
    ("pane.neighbor", "pane_neighbor", PANE | {"neighbor": (ID, None)}),
    ("pane.focus_direction", "pane_focus", PANE),
    ("pane.resize", "pane_resize", PANE),
    ("pane.edges", "pane_edges", PANE | {"edges": each(bool, "left right top bottom")}),
    ("pane.layout", "pane_layout", PANE | PLACE | {
        "logical_size": each(10000, "width height"), "rect": each(int, "x y width height"), "tree": dict,
    }),
    ("layout.export", "layout", PLACE | {"focus": ID, "tree": dict}),
    ("layout.apply", "layout_applied", PLACE),
    ("layout.set_split_ratio", "layout_split_ratio", PLACE | {"ratio": float}),
    ("agent.list", "agent_list", {"agents": [
        AGENT | PLACE | each(str, "workspace_id workspace_name project") | each(TEXT, "branch repo")
        | each(bool, "worktree focused") | {"terminal_id": HEX}
    ]}),
    ("agent.get", "agent", AGENT),
    ("agent.explain", "agent_explanation", STATE | {
        "available": bool,
        "identity": each(str, "source confidence"),
        "state_evidence": each(str, "source confidence") | each(TEXT, "rule_region blocked_hint")
        | {"rule_priority": COUNT},
        "authority": (None, {"source": str, "sequence": int, "message": TEXT, "expires_in_ms": int}),
        "session": (None, each(str, "agent id")),
    }),
    ("agent.report", "agent_report", STATE | {"source": str, "sequence": int, "ttl_s": int}),
    ("agent.release", "agent_release", PANE),
    ("agent.start", "agent_start", PANE | each(str, "name kind") | {"ready": bool, "status": STATUS}),
    ("agent.prompt", "agent_prompt", PANE | each(int, "baseline_revision content_revision") | {
        "submitted": True, "matched": bool, "status": STATUS,
        "evidence": ("queued", "state_transition", "timeout"),
    }),
    ("agent.wait", "agent_wait", PANE | {"matched": bool, "status": STATUS}),
    ("agent.send", "agent_send", STATE | {"name": TEXT}),
    ("agent.read", "agent_read", PANE | {"text": str}),
    ("agent.name", "agent_name", PANE | {"name": TEXT}),
    ("agent.sessions", "session_list", {"sessions": [each(str, "agent session_id cwd")]}),
    ("agent.fork", "agent_fork", PANE | PLACE | {"from": ID, "agent": str, "name": TEXT, "focused": bool}),
    ("terminal.backend.inventory", "terminal_backend_inventory", INVENTORY),
    ("terminal.backend.snapshot", "terminal_backend_snapshot", INVENTORY | {"event_sequence": int}),
    ("terminal.backend.validate", "terminal_backend_validation", {"state": ("alive", "gone", "unknown")}),
    ("terminal.backend.processes", "terminal_backend_processes", LOCATOR | PROCESSES),
    ("terminal.backend.capture", "terminal_backend_capture", CAPTURE),
    ("terminal.backend.type_literal terminal.backend.submit_text terminal.backend.send_key",
     "terminal_backend_action", {"state": "succeeded", "dispatch": "queued"}),
    ("terminal.backend.set_title terminal.backend.notify terminal.backend.close",
     "terminal_backend_action", {"state": "succeeded", "dispatch": "executed"}),
    ("terminal.backend.create", "terminal_backend_created", LOCATOR | {
        "state": "succeeded", "dispatch": "executed", "cwd": str, "root_process": ROOT,
        "placement": {"kind": str, "workspace": int, "tab": int},
    }),
    ("terminal.backend.wait_change", "terminal_backend_change", {"content_revision": int}),
    ("terminal.backend.wait_output", "terminal_backend_output", {"content_revision": int}),
    ("terminal.backend.observe", "terminal_backend_stream", STREAM | {"mode": "observe"}),
    ("terminal.backend.control", "terminal_backend_stream", STREAM | {"mode": "control"}),
    ("files.tree", "file_tree",
     {"root": str, "rows": [each(str, "path name") | each(bool, "dir expanded") | {"depth": int}]}),
    ("git.status", "git_status", each(TEXT, "branch upstream") | each(COUNT, "ahead behind")
     | each(CHANGES, "staged unstaged") | each(object, "untracked stashes")),
    ("git.branches", "git_branches",
     {"branches": [each(str, "name subject") | each(COUNT, "ahead behind") | {"head": object}]}),
    ("git.log", "git_log", {"commits": [each(str, "sha subject author") | each(object, "when refs")]}),
    ("worktree.list", "worktree_list",
     {"worktrees": [each(TEXT, "branch head") | {"path": str, "main": bool}]}),
    ("worktree.create", "ok", {"path": str}),
    ("diff.refresh", "ok", {"refresh": "complete", "generation": int}),
    ("diff.list", "diff_list", {"refreshing": bool, "files": [
        each(str, "path status fingerprint") | each(COUNT, "additions deletions")
        | each(bool, "binary viewed") | {"old_path": TEXT, "layer": LAYER, "notes": int}
    ]}),
    ("diff.get", "diff", {"hunks": [{"lines": (list, None)}]}),
    ("diff.note.add diff.note.edit diff.note.resolve diff.note.reopen", "diff_note", {"note": NOTE}),
    ("diff.note.apply", "diff_notes_applied", {"notes": [NOTE]}),
    ("diff.note.list", "diff_notes", {"notes": [NOTE]}),
    ("diff.note.send", "diff_note_send", {}),
    ("search", "search", {"query": str, **each(int, "total shown"), "matches": [
        PANE | each(str, "workspace_name text") | each(int, "line_offset col") | {"workspace": ID}
    ]}),
    ("search.query", "search_query", each(str, "query scope") | each(int, "total shown") | {
        "partial": bool,
        "matches": [each(str, "id kind label") | {"detail": TEXT, "score": float, "target": object}],
    }),
    ("mission.snapshot", "mission_snapshot", {
        "scope": str, "refreshing": bool, "rows": list,
        "summary": {"agents": int} | each(object, "tokens cost_usd burn_usd_per_hour"),
    }),
]  # fmt: skip

RESULTS = {method: (kind, shape) for methods, kind, shape in TABLE for method in methods.split()}


def broken(method: str, result: object) -> list[str]:
    """The promises that a result breaks. Of hive's own methods, the protocol promises only a revision."""
    found = list(faults(result, {"revision": int}, "result")) if carries_revision(method) else []
    if promise := RESULTS.get(re.sub(r"^node\.", "workspace.", method)):
        kind, shape = promise
        found += [*faults(result, {"type": kind}, "result"), *faults(result, shape, "result")]
    return found
