"""Tasks, leases, turns, landings and automations."""

import os
from pathlib import Path

from client import Client, until


def tasks_and_leases(uhp: Client, folder: Path) -> None:
    first = uhp("task.add", title="Tell", paths=["story.txt"], gate="test -e story.txt")["task"]["id"]
    second = uhp("task.add", title="Retell", deps=[first])["task"]["id"]
    assert uhp.refusal("task.add", title="Lost", deps=["t0"])["code"] == "unknown_dep"
    assert uhp("task.next")["task"]["id"] == first
    assert uhp("task.claim", id=first)["task"]["status"] == "claimed"
    assert uhp("task.next")["type"] == "none"
    assert len(uhp("task.release", id=first)["released_leases"]) == 1

    env = {"PATH": os.defpath, "HOME": str(folder.parent)}
    task = uhp("task.start", id=first, env=env)["task"]
    assert (Path(task["worktree"]) / "story.txt").exists()
    assert uhp.refusal("lease.acquire", task=second, paths=["*.txt"])["code"] == "lease_conflict"
    lease = uhp("lease.acquire", task=first, paths=["docs"], pane=str(task["assignee"]))["lease"]
    assert lease in uhp("lease.list")["leases"]
    uhp("lease.release", id=lease["id"])
    assert uhp("task.heartbeat", id=first, context=0.9)["over_threshold"]
    assert uhp("task.update", id=first, note="nearly")["task"]["notes"] == ["nearly"]
    assert uhp("task.done", id=first)["gate_running"]
    until("the gate", lambda: uhp("task.get", id=first)["task"]["status"] == "done" or None)
    assert uhp("task.merge", id=first)["task"]["status"] == "merged"
    uhp("task.delete", id=second)
    assert [task["id"] for task in uhp("task.list")["tasks"]] == [first]


def turns_and_landings(uhp: Client, folder: Path) -> None:
    env = {"PATH": os.pathsep.join([str(folder.parent / "bin"), os.defpath]), "HOME": str(folder.parent)}
    env |= {"GIT_AUTHOR_NAME": "Dev", "GIT_COMMITTER_NAME": "Dev", "EMAIL": "dev@example.com"}
    terms = {"cwd": str(folder), "agents": ["acme"], "access": "full_access", "env": env}
    race = uhp("race.start", prompt="run: echo told > told.txt", **terms)["run"]
    assert uhp("task.progress", run=race, wait=True)["over"]
    (only,) = uhp("race.get", run=race)["tries"]
    pane = only["pane"]
    assert [turn["files"] for turn in uhp("turn.list", pane=pane)["turns"]] == [["told.txt"]]
    assert "+told" in uhp("turn.changes", pane=pane)["patch"]
    assert uhp("turn.undo", pane=pane)["files"] == uhp("turn.redo", pane=pane)["files"] == ["told.txt"]
    assert uhp("pane.land", pane=pane, env=env)["into"] == "main"
    assert (folder / "told.txt").exists()

    prompt = "run: touch waited; until [ -e ~/go ]; do sleep 0.1; done"
    task = uhp("task.add", title="Wait", prompt=prompt)["task"]["id"]
    run = uhp("task.run", **terms)["run"]
    assert uhp("task.stop", cwd=str(folder))["run"] == run
    (Path(env["HOME"]) / "go").touch()
    assert uhp("task.progress", run=run, wait=True)["merged"] == [task]


def automations(uhp: Client, folder: Path) -> None:
    trigger = {"kind": "daily", "timezone": "Europe/Berlin", "second_of_day": 9000}
    # 02:30 does not exist there on 29 March 2026.
    times = uhp("automation.preview", trigger=trigger, from_utc=1774656000)["occurrences_utc"]
    assert times[:3] == [1774661400, 1774747800, 1774830600]

    task = {"title": "Greet", "prompt": "say: hi", "agent_id": "acme", "access": "read_only"}
    plan = {"name": "Greet", "trigger": trigger, "task": task}
    made = uhp("automation.create", target={"kind": "new_worker"}, enabled=False, **plan)["automation"]["id"]
    uhp("automation.run", id=made)
    until("a run", lambda: uhp("automation.history", id=made)["runs"][0]["status"] == "succeeded" or None)
    assert uhp("automation.enable", id=made)["automation"]["next_run_at"]
    assert not uhp("automation.disable", id=made)["automation"]["enabled"]

    one, two = (uhp("agent.spawn", agent="acme", origin={"cwd": str(folder)})["pane"] for _ in range(2))
    for pane in (one, two):
        assert uhp("agent.until", pane=pane, statuses=["idle"], timeout_ms=50_000)["matched"]
    uhp("automation.update", id=made, target={"kind": "active_agent", "pane_id": one}, **plan)
    uhp("automation.rebind", id=made, pane=two)
    assert uhp("automation.get", id=made)["automation"]["target"]["pane_id"] == two
    assert uhp("automation.health")["summary"]["failing"] == 0
    uhp("automation.delete", id=made)
    assert uhp("automation.list")["automations"] == []
    for pane in (one, two):
        uhp("pane.close", pane=pane)
