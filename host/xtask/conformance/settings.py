"""What a settings screen does: the registry, stored sessions, usage and a pane's timeline."""

from pathlib import Path

from client import Client, until


def registry(uhp: Client, folder: Path) -> None:
    uhp("registry.configure", agent="acme", options={"model": "large"})
    agents = {row["id"]: row for row in uhp("registry.list", cwd=str(folder))["agents"]}
    assert agents["acme"]["state"] == "found" and agents["acme"]["options"][0]["value"] == "large"
    uhp("registry.configure", agent="acme", options={"model": ""})
    assert uhp("registry.probe", agent="acme")["provider"]["healthy"]
    first, second = [row["id"] for row in uhp("registry.offers")["offers"] if not row["installed"]][:2]
    assert uhp.refusal("registry.install", id=first, digest="0")["code"] == "conflict"
    uhp("registry.install", id=first, digest=uhp("registry.review", id=first)["digest"])
    uhp("registry.remove", agent=first)
    uhp("registry.consent", id=second, decline=True)


def past(uhp: Client, folder: Path) -> None:
    pane = uhp("agent.spawn", agent="acme", origin={"cwd": str(folder)})["pane"]
    uhp("agent.deliver", pane=pane, text="say: hello", timeout_ms=50_000)
    uhp("agent.reply", pane=pane, timeout_ms=50_000)
    assert uhp("pane.timeline", pane=pane)["changes"]
    session = until("the session", lambda: uhp("history.list", cwd=str(folder))["sessions"])[0]
    assert uhp("history.show", agent="acme", id=session["id"])["messages"][-1]["text"] == "hello"
    assert uhp("usage.report", days=2)["total"]["tokens"] > 0


SETTINGS_SCENARIOS = [registry, past]
