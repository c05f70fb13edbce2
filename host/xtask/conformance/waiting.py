"""Prompts and permissions that wait."""

from pathlib import Path

from client import Client, until


def queue_and_approvals(uhp: Client, folder: Path) -> None:
    pane = uhp("agent.spawn", agent="acme", prompt="run: true", origin={"cwd": str(folder)})["pane"]
    wait = {"pane": pane, "timeout_ms": 50_000}
    request = until("a request", lambda: next(iter(uhp("approval.list", pane=pane)["requests"]), None))
    assert uhp("approval.answer", id=request["id"], decision="always")["outcome"] == "allow"
    [standing] = uhp("approval.standing", pane=pane)["answers"]
    assert uhp("approval.withdraw", id=standing["id"])["covers"] == {"kind": "command", "value": "true"}
    assert uhp.refusal("approval.answer", id=request["id"], decision="deny")["code"] == "not_found"
    assert [row["id"] for row in uhp("approval.log", pane=pane)["decisions"]] == [request["id"]]

    assert uhp("agent.until", statuses=["idle"], **wait)["matched"]
    uhp("agent.deliver", text="hang:", **wait)
    uhp("agent.deliver", text="say: one", **wait)
    prompt = uhp("queue.list", pane=pane)["prompts"][0]["id"]
    assert uhp("queue.edit", id=prompt, text="say: two")["prompt"]["text"] == "say: two"
    uhp("pane.keys", pane=pane, keys=["ctrl+d"])
    until("a failure", lambda: uhp("queue.list", pane=pane)["prompts"][0]["state"] == "failed" or None)
    uhp("pane.restart", pane=pane)
    uhp("agent.deliver", text="hang:", **wait)
    uhp("queue.cancel", id=uhp("queue.retry", id=prompt)["prompt"]["id"])
    assert uhp("queue.list", pane=pane)["prompts"] == []
