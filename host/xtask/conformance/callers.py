"""Agents as callers."""

from pathlib import Path

from client import PATIENCE_S, Client, until

PATIENCE_MS = PATIENCE_S * 1000


def callers(uhp: Client, folder: Path) -> None:
    parent = uhp("agent.spawn", agent="acme", origin={"cwd": str(folder)})["pane"]
    uhp("agent.until", pane=parent, statuses=["idle"], timeout_ms=PATIENCE_MS)
    origin = {"cwd": str(folder), "parent": parent}
    child = uhp("agent.spawn", agent="acme", prompt="say: made", report=True, origin=origin)["pane"]
    assert uhp("agent.collect", pane=child, reader=parent, timeout_ms=PATIENCE_MS)["text"] == "made"
    assert uhp.refusal("agent.connect", pane=parent, to=child)["code"] == "invalid_request"
    assert uhp("agent.disconnect", pane=child)["to"] == []
    assert uhp("agent.connect", pane=child, to=parent)["to"] == [parent]
    assert uhp("agent.tell_parent", pane=child, text="say: noted")["parent"] == parent
    until("the report", lambda: "noted" in uhp("pane.output", pane=parent, since=0)["text"])
