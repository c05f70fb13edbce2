"""The `conversation` namespace."""

from pathlib import Path

from client import Client, Json, until


def conversation(uhp: Client, folder: Path) -> None:
    pane = uhp("agent.spawn", agent="acme", origin={"cwd": str(folder)})["pane"]
    uhp("conversation.set_draft", pane=pane, text="say: hello")
    assert uhp("conversation.draft", pane=pane)["text"] == "say: hello"
    with uhp.stream("events.subscribe") as (_, stream):
        uhp("conversation.send", pane=pane, command={"type": "prompt", "text": "say: hello"})
        while uhp.event(stream, "conversation.changed")["pane"] != pane:
            pass

    def finished() -> Json | None:
        page = uhp("conversation.read", pane=pane)
        return page if page["turn"] and page["turn"]["outcome"] and len(page["items"]) == 2 else None

    page = until("the reply", finished)
    assert [item["text"] for item in page["items"]] == ["say: hello", "hello"]
    assert uhp("conversation.read", pane=pane, since=page["cursor"])["items"] == []
    assert uhp("conversation.draft", pane=pane)["history"] == ["say: hello"]
    assert "clear" in [command["name"] for command in uhp("conversation.options", pane=pane)["commands"]]
    assert uhp("conversation.files", pane=pane, query="sty")["files"] == ["story.txt"]
    assert uhp("agent.switch", pane=pane, mode="acp")["pane"] == pane
    until("the same conversation", lambda: len(uhp("conversation.read", pane=pane)["items"]) == 2 or None)
    uhp("pane.close", pane=pane)
