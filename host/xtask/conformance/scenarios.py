"""What a client does with hive. Each scenario starts in a new workspace: a repository, with one shell."""

import base64
import json
from pathlib import Path

from callers import callers
from client import Client, Connection, Json, until, violations
from conversation import conversation
from promises import CAPTURE, LOCATOR, TERMINAL_EVENT, faults
from settings import SETTINGS_SCENARIOS
from waiting import queue_and_approvals
from work import automations, tasks_and_leases, turns_and_landings

BACKEND = "terminal.backend."
AT_REST = ["idle", "done"]


def has_exactly(data: Json, shape: Json) -> None:
    assert data.keys() == shape.keys() and not any(faults(data, shape, "data")), data


def server(uhp: Client, folder: Path) -> None:
    for method in ("ping", "uhp.stats", "config.get", "server.reload_config", "server.agent_manifests"):
        uhp(method)
    assert uhp("manifest.reload")["rules"] == uhp("server.reload_agent_manifests")["rules"] > 0
    assert uhp("config.patch", patch={"worktree-setup": "true"})["config"]["worktree-setup"] == "true"
    assert uhp.refusal("config.patch", patch={"unheard-of": 1})["code"] == "invalid_request"
    assert uhp.refusal("no.such.method")["code"] == "invalid_request"
    conflict = uhp.refusal("tab.new", if_revision=0)
    assert (conflict["code"], conflict["expected"]) == ("revision_conflict", 0) and conflict["actual"] > 0


def bad_frames(uhp: Client, folder: Path) -> None:
    for frame, code in [
        (b"{", "invalid_request"),
        (b'{"id":"\xff"}', "invalid_request"),
        (b'{"id":"a","method":"ping","params":{"x":1,"x":2}}', "invalid_request"),
        (b" " * (1 << 20) + b"{}", "frame_too_large"),
    ]:
        connection = Connection(uhp.path)
        connection.socket.sendall(frame + b"\n")
        reply = connection.receive()
        connection.close()
        assert (reply["id"], reply["error"]["code"]) == ("0", code), reply


def tokens(uhp: Client, folder: Path) -> None:
    token = uhp("uhp.token.create", scopes=["read"], ttl_s=600)
    assert [row["id"] for row in uhp("uhp.token.list")["tokens"]] == [token["id"]]
    for contract in uhp("uhp.capabilities")["method_contracts"]:
        if contract["access"] == "write" or contract["scope"] == "admin":
            assert uhp.refusal(contract["method"], auth=token["token"])["code"] == "forbidden", contract
    assert uhp("uhp.token.revoke", id=token["id"])["revoked"]
    assert uhp.refusal("ping", auth=token["token"])["code"] == "forbidden"


def events(uhp: Client, folder: Path) -> None:
    with uhp.stream("events.subscribe") as (started, stream):
        assert uhp("session.snapshot")["event_sequence"] >= started["sequence"]
        pane = uhp("pane.split")["pane"]
        assert uhp.event(stream, "pane.created")["pane"] == pane
    found = uhp("events.wait", event="pane.created", where={"pane": pane}, after_sequence=started["sequence"])
    assert found["matched"] and found["event"]["data"]["pane"] == pane
    assert uhp.refusal("events.subscribe", after_sequence=1 << 40)["code"] == "invalid_params"


def workspaces(uhp: Client, folder: Path) -> None:
    for space in ("workspace", "node"):
        (folder / space).mkdir()
        position = uhp(f"{space}.open", path=str(folder / space))["workspace"]
        it = {"workspace_id": uhp("workspace.get", workspace=position)["workspace_id"]}
        assert uhp(f"{space}.rename", name=" named ", **it)["name"] == "named"
        assert uhp(f"{space}.pin", pinned=True, **it)["pinned"]
        assert uhp("workspace.report_metadata", branch="topic", ahead=1, behind=2, **it)["branch"] == "topic"
        uhp(f"{space}.new")
        uhp("workspace.move", to=0, **it)
        uhp("workspace.move_block", workspace_ids=[it["workspace_id"]], to=1)
        uhp(f"{space}.focus", **it)
        active = [row for row in uhp(f"{space}.list")["workspaces"] if row["active"]]
        assert [(row["workspace"], row["workspace_id"]) for row in active] == [("1", it["workspace_id"])]
        uhp(f"{space}.close", **it)
        assert uhp.refusal("workspace.get", **it)["code"] == "not_found"


def tabs(uhp: Client, folder: Path) -> None:
    assert uhp("tab.new")["tab"] == "2"
    uhp("tab.rename", name="second")
    uhp("tab.move", tab=2, to=1)
    assert uhp("tab.get", tab="1")["name"] == "second"
    uhp("tab.swap", **{"tab": 1, "with": 2})
    uhp("tab.focus", tab=1)
    assert [(row["active"], row["name"]) for row in uhp("tab.list")["tabs"]] == [
        (True, None),
        (False, "second"),
    ]
    uhp("tab.close", tab=2)


def layout(uhp: Client, folder: Path) -> None:
    left = uhp("pane.current")["pane"]
    right = uhp("pane.split", direction="right")["pane"]
    assert uhp("pane.neighbor", pane=left, direction="right")["neighbor"] == right
    assert uhp("pane.edges", pane=left)["edges"] == {
        "left": True,
        "right": False,
        "top": True,
        "bottom": True,
    }
    assert uhp("pane.focus_direction", direction="left")["pane"] == left
    tree = uhp("layout.export")["tree"]
    assert tree == {"Split": {"axis": 0, "ratio": 0.5, "a": {"Leaf": int(left)}, "b": {"Leaf": int(right)}}}
    uhp("pane.resize", direction="right", cells=3)
    uhp("pane.swap", **{"pane": left, "with": right})
    uhp("layout.apply", tree=tree)
    uhp("layout.set_split_ratio", path=[], ratio=0.25)
    assert uhp("pane.layout", pane=left)["rect"]["width"] == 2500
    assert uhp("pane.zoom")["enabled"] and not uhp("pane.zoom")["enabled"]
    assert uhp("pane.move", pane=right, new_tab=True)["tab"] == "2"
    uhp("pane.focus", pane=int(left))
    assert [row["pane"] for row in uhp("pane.list")["panes"]] == [left]
    uhp("pane.close", pane=right)
    assert uhp.refusal("pane.get", pane=right)["code"] == "not_found"


def panes(uhp: Client, folder: Path) -> None:
    pane = uhp("pane.get")["pane"]
    uhp("pane.rename", name="shell")
    uhp("pane.run", command="echo ran$((1+1))$LUVUS_ENV")
    assert uhp("wait.output", pane=pane, match="ran21", timeout_s=50)["matched"]
    uhp("pane.send_input", text="echo typed$((1+2))")
    uhp("pane.keys", pane=pane, keys=["Enter"])
    assert uhp("wait.output", pane=pane, match="typed3", timeout_s=50)["matched"]
    assert "typed3" in uhp("pane.read")["text"]
    assert "sh" in uhp("pane.processes")["executables"]
    uhp("pane.status")
    uhp("pane.overview")
    assert [match["pane"] for match in uhp("search", query="typed3")["matches"]] == [pane]
    uhp("search.capabilities")
    match = uhp("search.query", query="typed3", scope="output", limit=5)["matches"][0]
    uhp("search.activate", kind=match["kind"], target=match["target"])


def attach_and_restart(uhp: Client, folder: Path) -> None:
    pane = uhp("pane.launch", argv=["head", "-n1"], origin={"cwd": str(folder)})["pane"]
    with uhp.stream("terminal.attach", pane=pane) as (_, stream):
        stream.send({"input": base64.b64encode(b"bye\r").decode()})
        frame: Json = {}
        while "exited" not in frame:
            frame = stream.receive()
            assert not violations(frame, uhp.schema["attach"]["output"]), frame
    assert uhp("pane.restart", pane=pane)["pane"] == pane


def terminals(uhp: Client, folder: Path) -> None:
    with uhp.stream(BACKEND + "events.subscribe") as (_, stream):
        place = {"kind": "workspace"}
        made = uhp(BACKEND + "create", cwd=str(folder), placement=place, focus=False, command=["cat"])
        it = {name: made[name] for name in LOCATOR}
        has_exactly(uhp.event(stream, "terminal.created"), TERMINAL_EVENT)
        before = uhp(BACKEND + "capture", mode="visible", lines=24, ansi=False, **it)["content_revision"]
        uhp(BACKEND + "submit_text", text="one", **it)
        # The shells of earlier scenarios may print too.
        while uhp.event(stream, "terminal.output_ready")["terminal_id"] != it["terminal_id"]:
            pass
    wait = {"after_revision": before, "timeout_ms": 50_000, **it}
    assert uhp(BACKEND + "wait_change", **wait)["content_revision"] > before
    uhp(BACKEND + "type_literal", text="two", **it)
    uhp(BACKEND + "send_key", key="digit-2", **it)
    uhp(BACKEND + "wait_output", match="two2", **wait)
    uhp(BACKEND + "set_title", title="titled", **it)
    uhp(BACKEND + "notify", title="a", body="b", **it)
    for listing in ("inventory", "snapshot"):
        assert "titled" in [row["label"] for row in uhp(BACKEND + listing)["terminals"]]
    assert uhp(BACKEND + "processes", **it)["executables"] == ["cat"]
    assert uhp(BACKEND + "validate", expected_root=made["root_process"], **it)["state"] == "alive"
    with (
        uhp.stream(BACKEND + "observe", **it) as (_, seen),
        uhp.stream(BACKEND + "control", **it) as (_, hand),
    ):
        assert uhp.refusal(BACKEND + "control", **it)["code"] == "control_conflict"
        hand.send({"id": "k", "action": "type_literal", "params": {"text": "three"}})
        assert until("the action's reply", lambda: hand.receive().get("result"))["dispatch"] == "queued"
        while "three" not in (frame := uhp.event(seen, "terminal.frame"))["text"]:
            pass
        has_exactly(frame, LOCATOR | CAPTURE)
        uhp(BACKEND + "close", **it)
        has_exactly(uhp.event(seen, "terminal.closed"), TERMINAL_EVENT)
    assert uhp(BACKEND + "validate", **it)["state"] == "gone"


def reports(uhp: Client, folder: Path) -> None:
    pane = uhp("pane.current")["pane"]
    report = {"pane": pane, "agent": "stranger", "status": "blocked"}
    assert uhp("agent.report", source="mine", message="why?", **report)["sequence"] == 1
    assert uhp("agent.explain", pane=pane)["state_evidence"]["blocked_hint"] == "why?"
    assert uhp.refusal("agent.report", source="other", **report)["code"] == "authority_conflict"
    assert uhp.refusal("agent.report", source="mine", sequence=1, **report)["code"] == "stale_report"
    uhp("agent.release", source="mine")
    uhp("pane.report_session", agent="acme", session_id="reported")
    with uhp.stream("events.subscribe") as (_, stream):
        uhp("pane.report_event", agent="acme", kind="stop", message="m", tool="t")
        assert uhp.event(stream, "agent.hook")["kind"] == "stop"


def agents(uhp: Client, folder: Path) -> None:
    started = uhp("agent.start", name="first", kind="acme", timeout_s=50)
    pane = started["pane"]
    assert started["ready"] and uhp("agent.wait", pane=pane, statuses=AT_REST, timeout_s=50)["matched"]
    assert uhp("agent.prompt", target="first", text="slow: hello", wait=True, timeout_s=50)["matched"]
    assert "hello" in uhp("agent.read", target=pane)["text"]
    uhp("agent.name", pane=pane, name="renamed")
    uhp("agent.send", target="renamed", text="ask: which?")
    assert uhp("agent.wait", pane=pane, status="blocked", timeout_s=50)["matched"]
    assert uhp.refusal("agent.prompt", target=pane, text="say: no")["code"] == "agent_not_ready"
    uhp("agent.keys", target=pane, keys=["esc"])
    assert uhp("agent.wait", pane=pane, statuses=AT_REST, timeout_s=50)["matched"]
    assert pane in [row["pane"] for row in uhp("agent.list")["agents"]]
    session = until("the session", lambda: uhp("agent.get", target=pane)["session"])
    assert session in [row["session_id"] for row in uhp("agent.sessions")["sessions"]]
    assert uhp("agent.fork", target=pane, name="forked")["from"] == pane
    uhp("mission.refresh")
    assert uhp("mission.snapshot", scope="all")["summary"]["agents"] > 0
    uhp("pane.close", pane=pane)
    uhp("agent.resume", session_id=session)


def spawned_agents(uhp: Client, folder: Path) -> None:
    pane = uhp("agent.spawn", agent="acme", origin={"cwd": str(folder)})["pane"]
    wait = {"pane": pane, "timeout_ms": 50_000}
    assert uhp("agent.until", statuses=AT_REST, **wait)["matched"]
    uhp("agent.deliver", text="say: hello", **wait)
    assert uhp("agent.reply", **wait)["text"] == "hello"
    agent = uhp("agent.explain", pane=pane)
    payload = json.dumps({"session": agent["session"]["id"]})
    uhp("agent.hook", pane=pane, event="other", payload=payload, at=0, ancestry=[agent["pid"]])


def carrying_on(uhp: Client, folder: Path) -> None:
    pane = uhp("agent.spawn", agent="acme", prompt="hang:", origin={"cwd": str(folder)})["pane"]
    wait = {"pane": pane, "timeout_ms": 50_000}
    assert uhp("agent.until", statuses=["working"], **wait)["matched"]
    uhp("agent.deliver", text="say: held", **wait)
    assert uhp.refusal("agent.handoff", pane=pane, agent="acme")["code"] == "agent_not_ready"
    uhp("agent.stop", pane=pane)
    assert uhp("agent.reply", **wait)["held"]
    uhp("queue.resume", pane=pane)
    assert uhp("agent.reply", **wait)["text"] == "held"
    uhp("agent.sleep", pane=pane)
    uhp("agent.deliver", text="say: awake", **wait)
    assert uhp("agent.reply", **wait)["text"] == "awake"
    assert uhp("agent.until", statuses=AT_REST, **wait)["matched"]
    heir = uhp("agent.handoff", pane=pane, agent="acme", name="heir")["pane"]
    assert uhp("agent.reply", pane=heir, timeout_ms=50_000)["text"] == "ready"
    assert all(account["windows"] for account in uhp("quota.list")["accounts"])


def review(uhp: Client, folder: Path) -> None:
    (folder / "story.txt").write_text("once\ntwice\n")
    uhp("files.refresh")
    assert [row["name"] for row in uhp("files.tree")["rows"]] == ["story.txt"]
    assert [row["path"] for row in uhp("git.status")["unstaged"]] == ["story.txt"]
    assert [row["name"] for row in uhp("git.branches")["branches"]] == ["main"]
    assert [row["subject"] for row in uhp("git.log", n=5)["commits"]] == ["Begin"]
    uhp("diff.refresh")
    assert [row["additions"] for row in uhp("diff.list")["files"]] == [1]
    assert uhp("diff.get", path="story.txt")["hunks"][0]["lines"] is None
    assert uhp("diff.get", path="story.txt", include_patch=True)["hunks"][0]["lines"]
    draft = {"file": "story.txt", "new_line": 2, "body": "Why twice?"}
    note = uhp("diff.note.add", **draft)["note"]["id"]
    uhp("diff.note.apply", notes=[draft])
    assert uhp("diff.note.edit", id=note, body="Why?")["note"]["body"] == "Why?"
    assert uhp("diff.note.resolve", id=note)["note"]["state"] == "resolved"
    assert uhp("diff.note.reopen", id=note)["note"]["state"] == "open"
    reader = uhp("agent.spawn", agent="acme", origin={"cwd": str(folder)})["pane"]
    uhp("diff.note.send", to=reader, ids=[note])
    uhp("diff.note.remove", id=note)
    assert len(uhp("diff.note.list")["notes"]) == 1


def worktrees(uhp: Client, folder: Path) -> None:
    path = uhp("worktree.create", branch="topic")["path"]
    assert [row["branch"] for row in uhp("worktree.list")["worktrees"]] == ["main", "topic"]
    uhp("worktree.open", path=path)
    uhp("worktree.remove", path=path)
    assert not Path(path).exists()


SCENARIOS = [server, bad_frames, tokens, events, workspaces, tabs, layout, panes, attach_and_restart]
SCENARIOS += SETTINGS_SCENARIOS
SCENARIOS += [conversation]
SCENARIOS += [queue_and_approvals]
SCENARIOS += [tasks_and_leases, turns_and_landings, automations]
SCENARIOS += [callers]
SCENARIOS += [terminals, reports, agents, spawned_agents, carrying_on, review, worktrees]
