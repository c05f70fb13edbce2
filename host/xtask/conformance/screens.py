"""The methods that need a screen. Each scenario starts in a new workspace: a repository, with one shell."""

from pathlib import Path

from client import Client, until

MANIFEST = """
id = "ci"
name = "CI"
version = "1"
actions = [{ id = "say", title = "Say", command = ["printenv", "LUVUS_SETTING_WORD"] }]
panes = [{ id = "board", title = "Board", command = ["cat"] }]
bars = [{ id = "status", title = "Status" }]
settings = [{ key = "word", title = "Word", type = "string" }]
"""


def attention(uhp: Client, folder: Path) -> None:
    pane = uhp("pane.current")["pane"]
    with uhp.stream("events.subscribe") as (_, events):
        uhp("agent.report", pane=pane, source="test", agent="other", status="done")
        assert uhp.event(events, "notification")["kind"] == "done"
    uhp("pane.seen", pane=pane)
    assert uhp("pane.status", pane=pane)["status"] == "idle"


def views(uhp: Client, folder: Path) -> None:
    (folder / "story.txt").write_text("twice\n")
    with uhp.stream("events.subscribe") as (_, events):
        for method in ("files.open", "files.reveal", "diff.open"):
            uhp(method, path="story.txt")
            assert uhp.event(events, "ui.open")["path"] == "story.txt"
        for view in ("git", "mission"):
            uhp(f"{view}.open")
            assert uhp.event(events, "ui.open")["view"] == view
        uhp("diff.navigate", action="next_hunk")
        assert uhp.event(events, "ui.navigate") == {"action": "next_hunk"}
        uhp("ui.toast", text="a" * 200)
        assert len(uhp.event(events, "ui.toast")["text"]) == 120
        pane = uhp("attach.pane")["pane"]
        assert uhp.event(events, "pane.zoomed") == {"pane": pane, "enabled": True}
    assert uhp("ui.sidebar", side="right", width=30)["width"] == 30


def themes(uhp: Client, folder: Path) -> None:
    assert uhp("theme.use", id="nord")["id"] == uhp("theme.list")["active"] == uhp("ui.state")["theme"]["id"]
    themes_folder = Path(uhp("theme.path")["path"])
    themes_folder.mkdir()
    (themes_folder / "mine.toml").write_text('extends = "nord"')
    assert "mine" in [theme["id"] for theme in uhp("theme.reload")["themes"]]


def modules(uhp: Client, folder: Path) -> None:
    (folder / "luvus-module.toml").write_text(MANIFEST)
    assert uhp("module.link", path=str(folder), disabled=True)["id"] == "ci"
    uhp("module.enable", id="ci")
    assert uhp("module.list")["modules"][0]["runnable"] and uhp("module.info", id="ci")["name"] == "CI"
    assert Path(uhp("module.config_dir", id="ci")["dir"]).is_dir()
    uhp("module.settings.set", id="ci", key="word", value="hello")
    assert uhp("module.settings.get", id="ci", key="word")["value"] == "hello"
    assert uhp("module.settings.list", id="ci")["settings"][0]["set"]
    uhp("module.action.invoke", id=uhp("module.action.list")["actions"][0]["qualified"])
    until("the action", lambda: uhp("module.log.list", id="ci")["logs"][0]["out"] == "hello\n")
    pane = uhp("module.pane.open", module="ci", entrypoint="board", placement="overlay")["pane"]
    uhp("module.pane.focus", pane=pane)
    uhp("module.pane.close", pane=pane)

    content = [{"type": "progress", "value": 1, "total": 2}, {"type": "badge", "text": "2", "action": "say"}]
    assert [uhp("ui.bar.push", id="status", content=content)["changed"] for _ in range(2)] == [True, False]
    assert uhp("ui.bar.move", id="status", region="off")["key"] == "ci:status"
    assert uhp("ui.bar.list")["widgets"][0]["region"] == "off"
    assert uhp("ui.bar.remove", owner="ci", id="status")["removed"]
    uhp("ui.dock.push", id="runs", owner="ci", rows=[{"text": "build", "dot": "done", "action": "say"}])
    uhp("ui.dock.move", id="runs", side="right")
    assert uhp("ui.dock.list")["docks"][0]["side"] == "right"
    uhp("ui.notification.push", owner="ci", text="CI failed", level="error", ttl_ms=60000)
    assert uhp("ui.notification.clear", owner="ci")["removed"] == 1

    uhp("module.disable", id="ci")
    uhp("module.unlink", id="ci")
    uhp("module.link", path=str(folder))
    uhp("module.uninstall", id="ci")
    assert uhp.refusal("module.info", id="ci")["code"] == "not_found"


SCREEN_SCENARIOS = [attention, views, themes, modules]
