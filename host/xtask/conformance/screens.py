"""The methods that need a screen. Each scenario starts in a new workspace: a repository, with one shell."""

from pathlib import Path

from client import Client


def attention(uhp: Client, folder: Path) -> None:
    pane = uhp("pane.current")["pane"]
    with uhp.stream("events.subscribe") as (_, events):
        uhp("agent.report", pane=pane, source="test", agent="other", status="done")
        assert uhp.event(events, "notification")["kind"] == "done"
    uhp("pane.seen", pane=pane)
    assert uhp("pane.status", pane=pane)["status"] == "idle"


SCREEN_SCENARIOS = [attention]
