"""The inputs that each fuzz target starts from, cut from the repository's own files."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[3]
MAX_BYTES = 8192
# In the order of the targets that pick one.
PROVIDERS = ["claude", "codex", "copilot", "gemini", "pi", "qwen", "opencode"]
HOOKED = [*PROVIDERS, "grok", "hermes", "kimi", "mistral-vibe"]
# Each with the folder of a session beneath its root, or else the file.
STORES = {
    "aider": ("project", ".aider.chat.history.md"),
    "cline": (".cline/data/sessions", "*"),
    "continue": (".continue", "sessions/*-*.json"),
    "crush": ("project", ".crush/crush.db"),
    "grok": (".grok", "sessions/*/*"),
    "hermes": (".hermes", "state.db"),
    "kimi": (".kimi-code", "sessions/*/*"),
    "mistral-vibe": (".vibe/logs/session", "unified/*"),
}
# What examples/store.rs answers queries from.
TABLES = {
    "crush": {
        "messages": "SELECT id, role, parts, model, created_at, 1, 0 FROM messages",
        "sums": "VALUES (0), (0.5)",
    },
    "hermes": {
        "messages": """SELECT 1000 * timestamp, 0, role, content, tool_calls, tool_call_id, finish_reason,
            reasoning FROM messages""",
        "sums": "VALUES ('m', 'parent', 1, 9, 2, 1, 5, 0.5), ('m', '', 1, 4, 2, 1, 5, 0.5)",
    },
}
HERMES_LOG = b"1 ERROR [own] agent: API call failed after 3 tries. Error code: 429\n"
VIBE_2_META = b'{"session_id":"1","stats":{"session_prompt_tokens":9,"session_cached_tokens":2}}'
VIBE_2_MESSAGES = b"""{"role":"user","content":"hi"}
{"role":"assistant","content":"ok","tool_calls":[{"id":"c","function":{"name":"edit","arguments":"{}"}}]}
{"role":"tool","tool_call_id":"c","content":"done"}
"""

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
    for variant in range(16):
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


def select(database: Path, query: str) -> list[tuple[object, ...]]:
    with closing(sqlite3.connect(f"{database.as_uri()}?immutable=1", uri=True)) as connection:
        return connection.execute(query).fetchall()


def rows(database: Path) -> list[bytes]:
    query = """SELECT message.data || char(9) || group_concat(part.data, char(9)) || char(10)
        FROM message JOIN part ON message_id = message.id GROUP BY message.id ORDER BY message.time_created"""
    return [str(row).encode() for (row,) in select(database, query)]


def journal() -> Seeds:
    for number, provider in enumerate(PROVIDERS):
        home = ROOT / "fixtures/homes" / provider / "home"
        sessions = [file.read_bytes().splitlines(keepends=True) for file in sorted(home.rglob("*.jsonl"))]
        for records in sessions + [rows(file) for file in home.rglob(f"{provider}.db")]:
            short = [record for record in records if len(record) < MAX_BYTES // 4]
            for start in range(0, len(short), 5):
                yield bytes([number, 0]) + b"".join(short[:1] + short[start + 1 : start + 6])


def table(database: Path, query: str) -> bytes:
    def line(row: tuple[object, ...]) -> str:
        return "\t".join(" ".join(str("" if column is None else column).split()) for column in row) + "\n"

    return "".join(map(line, select(database, query))).encode()


def excerpt(content: bytes, turn: int) -> bytes:
    """A few of a document's longest list, or else of the lines. Each turn gives the next few."""

    def few(items: list[Any]) -> list[Any]:
        start = turn * 4 % max(len(items), 1)
        return items[:1] + items[start + 1 : start + 5]

    try:
        document = json.loads(content)
    except ValueError:
        lines = [line for line in content.splitlines(keepends=True) if len(line) < MAX_BYTES // 4]
        return content if len(content) < MAX_BYTES // 4 else b"".join(few(lines))
    values = document.values() if isinstance(document, dict) else [document]
    longest: list[Any] = max((it for it in values if isinstance(it, list)), key=len, default=[])
    longest[:] = few(longest)
    return json.dumps(document, separators=(",", ":")).encode()


def store() -> Seeds:
    def seed(provider: str, files: list[tuple[str, bytes]]) -> bytes:
        parts = (b"\xff" + path.encode() + b"\n" + content for path, content in files)
        return bytes([list(STORES).index(provider)]) + b"".join(parts)

    for provider, (folder, pattern) in STORES.items():
        root = ROOT / "fixtures/stores" / provider / folder
        for session in sorted(root.glob(pattern)):
            found = (file for file in [session, *sorted(session.rglob("*"))] if file.is_file())
            files = {str(file.relative_to(root)): file.read_bytes() for file in found}
            if provider in TABLES:
                files = {name: table(session, query) for name, query in TABLES[provider].items()}
            largest = max(files, key=lambda path: len(files[path]))
            for turn in range(min(len(files[largest]) // 1000 + 1, 30)):
                first = [(path, excerpt(content, turn)) for path, content in files.items()]
                yield seed(provider, first)
                yield seed(provider, [*first, (largest, excerpt(files[largest], turn + 1))])

    # What the recorded stores lack.
    yield seed(
        "hermes", [("messages", b"1\t0\tuser\thi\n"), ("sums", b"m\n"), ("logs/agent.log", HERMES_LOG)]
    )
    yield seed("mistral-vibe", [("s_1/meta.json", VIBE_2_META), ("s_1/messages.jsonl", VIBE_2_MESSAGES)])


def hook() -> Seeds:
    fields = {"session_id": "s", "sessionId": "s", "session": "s", "mode": "tui", "error": "429"}
    payload = {**fields, "fresh": True, "aborted": False, "extra": {"platform": "cli"}}
    for number, provider in enumerate(HOOKED):
        file = ROOT / f"fixtures/hooks/{provider}.json"
        written = dict.fromkeys(["UserPromptSubmit", "before_agent_start", "agent_settled"], payload)
        payloads = json.loads(file.read_bytes()) if file.exists() else written
        lines = [f"{name.split('-')[0]}\t{json.dumps(it)}\n".encode() for name, it in payloads.items()]
        for start in range(len(lines)):
            yield bytes([number]) + b"".join(lines[start : start + 2])


def text() -> Seeds:
    prices = (ROOT / "host/catalog/prices/prices.toml").read_bytes()
    head, models = prices.split(b"[models]\n")
    tiered = [line for line in models.split(b'\n"') if b"tiers" in line][:20]
    plan = b"# Plan\n\n- [ ] Ship\n  - [x] Done\n    - **Gate:** `make`\n    paths: a, `b`\n\n  More.\n"
    hosts = [b"a.example:8443", b"localhost", b"127.1", b"[64:ff9b::1.2.3.4]", "b\u00fc.example".encode()]
    addresses = [scheme + host for scheme in (b"http://", b"https://") for host in hosts]
    kinds = [
        [plan, b"1. [ ] One\n2. [X] Two\n   after: One\n```\n- [ ] No\n```\n> - [ ] Quoted\n<p>\n"],
        [head, *(b'[models]\n"' + line for line in tiered), b'[models]\n"a-1.5*" = {input=1, output=2}'],
        hosts + addresses,
        [address + b"/push?a=b#c" for address in addresses],
        [b"1 open", b"2 close", b'3 {"id":"1"}', b"open"],
    ]
    yield from (bytes([number]) + seed for number, seeds in enumerate(kinds) for seed in seeds)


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
    "store": store,
    "hook": hook,
    "text": text,
}
