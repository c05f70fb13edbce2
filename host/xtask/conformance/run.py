#!/usr/bin/env python3
"""Usage: run.py HIVE. Starts that binary in a temporary home and calls every method that it advertises."""

import json
import os
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

from client import PATIENCE_S, Client, until
from scenarios import SCENARIOS
from screens import SCREEN_SCENARIOS

ACME = Path(__file__).resolve().parents[3] / "plugins/acme"


class Home:
    def __init__(self, root: Path, hive: Path) -> None:
        self.root = root
        self.socket = root / "uhp.sock"
        (root / "bin").mkdir()
        for name in ("hive", "acme"):
            (root / "bin" / name).symlink_to(hive)
        self.env = {
            "HOME": str(root),
            "HIVE_HOME": str(root / "hive"),
            "HIVE_SOCKET_PATH": str(self.socket),
            "PATH": f"{root / 'bin'}:{os.defpath}",
            "SHELL": "/bin/sh",
        }

    def run(self, *argv: str, cwd: Path | None = None) -> str:
        return subprocess.check_output(
            argv, env=self.env, cwd=cwd or self.root, text=True, timeout=PATIENCE_S
        )

    def end_processes(self) -> None:
        """Panes outlive a daemon that failed. The next one finds them again, and can end them."""
        del self.env["HIVE_SOCKET_PATH"]
        self.run("hive", "call", "ping")
        self.run("hive", "server", "stop", "--panes")

    def repository(self, name: str) -> Path:
        folder = self.root / name
        folder.mkdir()
        (folder / "story.txt").write_text("once\n")
        author = "-c user.name=test -c user.email=test@example.invalid"
        for words in ("init -qb main", "add .", f"{author} commit -qm Begin"):
            self.run("git", *words.split(), cwd=folder)
        return folder


def play(home: Home, uhp: Client) -> dict[str, list[str]]:
    """Each scenario and each advertised method, with its faults."""
    advertised = uhp("uhp.capabilities")["methods"]
    outcomes: dict[str, list[str]] = {}
    for scenario in SCENARIOS + SCREEN_SCENARIOS:
        faults = outcomes[f"scenario {scenario.__name__}"] = []
        try:
            folder = home.repository(scenario.__name__)
            uhp("workspace.open", path=str(folder))
            scenario(uhp, folder)
        except Exception:
            faults.append(traceback.format_exc())
    uhp("server.stop", panes=True)
    unused = ["advertised, but no call of it succeeded"]
    return outcomes | {method: uhp.exercised.get(method, unused) for method in advertised}


def main(hive: Path) -> int:
    with tempfile.TemporaryDirectory(prefix="hive-uhp-") as root:
        home = Home(Path(root).resolve(), hive)
        home.run("hive", "agents", "install", "--trust", str(ACME))
        uhp = Client(home.socket, json.loads(home.run("hive", "uhp", "schema")))
        log = home.root / "daemon.log"
        with log.open("w") as stderr:
            daemon = subprocess.Popen([hive, "server", "--socket", home.socket], env=home.env, stderr=stderr)
        try:
            until("the socket", home.socket.exists)
            outcomes = play(home, uhp)
            daemon.wait(PATIENCE_S)
        except Exception:
            print(log.read_text())
            raise
        finally:
            daemon.kill()
            daemon.wait()
            home.end_processes()
    failed = {name: faults for name, faults in outcomes.items() if faults}
    for name, faults in failed.items():
        print(f"FAILED {name}", *dict.fromkeys(faults), sep="\n  ")
    print(f"{len(outcomes) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()) if len(sys.argv) == 2 else __doc__)
