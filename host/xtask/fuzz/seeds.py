"""The inputs that each fuzz target starts from, cut from the repository's own files."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
MAX_BYTES = 8192
# In the order of targets/journal.rs.
PROVIDERS = ["claude", "codex", "copilot", "gemini", "pi", "qwen", "opencode"]

Seeds = Iterator[bytes]


def examples(language: str) -> Seeds:
    for page in sorted(ROOT.glob("docs/*.md")):
        yield from re.findall(rb"```%b\n(.*?)```" % language.encode(), page.read_bytes(), re.DOTALL)


def terminal() -> Seeds:
    for cast in sorted(ROOT.glob("fixtures/screens/*/turn.cast")):
        events = [json.loads(line) for line in cast.read_bytes().splitlines()[1:]]
        output = "".join(event[2] for event in events if event[1] == "o").encode()
        for start in range(0, len(output), len(output) // 12):
            yield output[start : start + 200] + b"\xff\x28\x06" + output[start + 200 : start + 300]
    yield b"a line\r\n" * 12 + b"\x1b[1;31mred\x1b[m and a line that wraps\r\n" * 8
    yield "\x1b[2;4r界e\u0301⚠\ufe0f\t\x1b[2b\x1b7\x1b[?6h\x1b[L\x1b[2@\x1bM\x1b8\x1b[6n\x1b(0q".encode()


def manifest() -> Seeds:
    yield from (file.read_bytes() for file in sorted(ROOT.glob("[mp]*/*/agent.yaml")))


def detection() -> Seeds:
    yield from examples("toml")


def help_text() -> Seeds:
    for file in sorted(ROOT.glob("fixtures/help/*.txt")):
        text = file.read_bytes()
        for flag in re.finditer(rb"^ +(?:-\w, +)?(--[\w-]+)", text, re.MULTILINE):
            yield flag[1] + b"\n" + text[flag.start() : flag.start() + 500]


def uhp() -> Seeds:
    """A request for each method, with a value of about the right type for each parameter."""
    source = "".join(file.read_text() for file in sorted(ROOT.glob("host/protocol/src/**/*.rs")))
    values: dict[str, object] = {"Vec": ["1"], "bool": True, r"\b[uif]\d|usize": 1, "": "1"}
    for method, name in re.findall(r'"([\w.]+)" (\w+) => "', source):
        body = re.search(rf"pub struct {name} \{{(.*?)\}}\n", source, re.DOTALL)
        params = {
            field: next(value for pattern, value in values.items() if re.search(pattern, kind))
            for field, kind in re.findall(r"pub (\w+): (.*)", body[1] if body else "")
        }
        yield json.dumps({"id": "1", "method": method, "params": params}).encode()


def holder() -> Seeds:
    for variant in range(10):
        for filling in (0, 1):
            yield bytes([40, 0, 0, 0, variant] + [filling] * 39) * 2
            yield bytes([variant] + [filling] * 39)


def catalog() -> Seeds:
    file = {"path": "agent.yaml", "size": 9, "sha256": "a" * 64}
    root = {"name": "w", "paths": ["~/.w"], "files": ["*"], "databases": [{"file": "d", "tables": ["t"]}]}
    release = {
        **{"version": "1.0.0-a+b", "label": "W", "bin": "w", "requires": ">=0.1, <2", "wit": "1.0.0"},
        **{"autoAdd": True, "hooks": True, "grants": {"roots": [root], "variables": ["W"]}, "files": [file]},
        "reach": {"variables": {"launch": ["A=b"]}, "hookArgs": ["-x"], "scripts": {"s": "0"}},
    }
    head = {"version": 1, "sequence": 2, "expires": "2100-01-01T00:00:00Z", "root": "r", "plugins": {}}
    for rest in (
        {"rules": [file], "handover": {"serial": 1, "key": "k", "signature": "s"}},
        {"plugins": {"wren": [release]}, "revoked": [{"id": "wren", "version": "1.0.0", "reason": "r"}]},
        {"plugins": {"wren": [{**release, "reach": {}}, release]}},
    ):
        yield json.dumps({**head, **rest}, separators=(",", ":")).encode()


def config() -> Seeds:
    yield from examples("json")
    yield from (b"{}", b"// nothing yet\n", '\ufeff{\r\n\t/* why */\r\n\t"a": [1, 2,],\r\n}\r\n'.encode())
    yield b'{\n  "hooks": {\n    "Start": [],\n    "Stop": [\n      {"command": "x"} // keep\n    ]\n  }\n}'
    yield b'{"hooks": {"Stop": [{"hooks": [{"command": "old hook Stop --installed=wren"}, {"bash": "x"}]}]}}'


def rows(database: Path) -> list[bytes]:
    query = """SELECT message.data || char(9) || group_concat(part.data, char(9)) || char(10)
        FROM message JOIN part ON message_id = message.id GROUP BY message.id ORDER BY message.time_created"""
    with closing(sqlite3.connect(f"{database.as_uri()}?immutable=1", uri=True)) as connection:
        return [row.encode() for (row,) in connection.execute(query)]


def journal() -> Seeds:
    for number, provider in enumerate(PROVIDERS):
        home = ROOT / "fixtures/homes" / provider / "home"
        sessions = [file.read_bytes().splitlines(keepends=True) for file in sorted(home.rglob("*.jsonl"))]
        for records in sessions + [rows(file) for file in home.rglob(f"{provider}.db")]:
            short = [record for record in records if len(record) < MAX_BYTES // 4]
            for start in range(0, len(short), 5):
                yield bytes([number, 0]) + b"".join(short[:1] + short[start + 1 : start + 6])


def words(target: str) -> list[bytes]:
    """Pieces that random changes would take long to hit on."""
    pieces = ["界", "\u0301", "\ufe0f", "\ufeff", "\u0130", "\u0085", "\u2028", "\r\n"]
    if target == "terminal":
        pieces += [f"\x1b[{number}{final}" for number in ("", "3", "65535") for final in "@ABCGHJKLMPSTXbdmr"]
        pieces += [f"\x1b[?{mode}{final}" for mode in (6, 7, 47, 1049, 2026) for final in "hl"]
        pieces += ["\x1b[4h", "\x1b[41m", "\x1b[2;3r", "\x1b7", "\x1b8", "\x1b]0;", "\x1bP", "ab\r\n" * 7]
    else:
        pieces += ["18446744073709551615", "9223372036854775807", "4294967295", "-1", "1e999", "null", '""']
        pieces += ["\\ud800", "\\u0000", "\\u001b", "[]", "{}", "/**/", "//\n", '"hooks":{},', "&a ", "*a"]
    return [piece.encode() for piece in pieces]


TARGETS: dict[str, Callable[[], Seeds]] = {
    "terminal": terminal,
    "manifest": manifest,
    "detection": detection,
    "help": help_text,
    "uhp": uhp,
    "holder": holder,
    "catalog": catalog,
    "config": config,
    "journal": journal,
}
