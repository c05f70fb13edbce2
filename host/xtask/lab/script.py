"""What the scripted model answers. It knows no wire format.

The last prompt picks the answer:

    say: TEXT     replies TEXT at once
    slow: TEXT    replies TEXT word by word over four seconds
    run: COMMAND  calls the agent's shell tool, then reports that it finished
    write: NAME   calls the agent's file-writing tool, then reports that it finished
    call: NAME JSON  calls the tool of that name with those arguments
    plan: TEXT    writes TEXT to the plan file, then asks to leave plan mode (Anthropic only)
    ask: TEXT     calls the agent's question tool, where it has one
    delegate: X   starts a sub-agent with the prompt X, where the agent can
    quote:        replies with prose that looks like a permission dialog and a spinner
    fail:         answers HTTP 400
    fail: CAUSE   answers with the error usage_limit, overloaded, auth or context_full, or hangs up (network)
    hang:         starts a reply and never ends it

At the limit (limit.py), every prompt meets usage_limit.
Every answer reports the same usage (USAGE), so token totals can be checked exactly.
Where PROMPT_LOG names a file, each prompt is added to it as a JSON string on a line of its own.
"""

import json
import os
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from typing import Any

import limit

Json = dict[str, Any]

PORT = 8399
USAGE = {"input": 1000, "cached": 200, "output": 50}
QUOTE = (
    "The dialog you saw reads:\n\nDo you want to proceed?\n❯ 1. Yes\n  2. No\n\n"
    "and while busy it shows:\n\n⠋ Thinking… (esc to interrupt)\n\nNothing is pending now."
)
DIRECTIVE = re.compile(r"\b(say|slow|run|write|call|plan|ask|delegate|quote|fail|hang):[ ]?([^\n<]*)")


@dataclass(frozen=True)
class Answer:
    verb: str
    text: str

    def call(self) -> tuple[str, Any]:
        """The name and the arguments that `call:` gives."""
        name, _, arguments = self.text.partition(" ")
        return name, json.JSONDecoder().raw_decode(arguments)[0]

    def words(self) -> Iterator[str]:
        """The reply in pieces, paced as the verb asks."""
        pieces = re.findall(r"\S+\s*", self.text) or ["ok"]
        for piece in pieces:
            time.sleep(4 / len(pieces) if self.verb == "slow" else 0)
            yield piece
        if self.verb == "hang":
            time.sleep(3600)


def decide(prompt: str, after_tool: bool) -> Answer:
    if prompt and (log := os.environ.get("PROMPT_LOG")):
        with open(log, "ab", buffering=0) as file:
            file.write(json.dumps(prompt).encode() + b"\n")
    found = DIRECTIVE.findall(prompt)
    verb, text = found[-1] if found else ("say", "ok")
    if limit.limited_until():
        return Answer("fail", "usage_limit")
    if after_tool:
        return Answer("say", "The tool finished.")
    return Answer("say", QUOTE) if verb == "quote" else Answer(verb, text.strip())


class Exchange(BaseHTTPRequestHandler):
    body: Json

    def end_headers(self) -> None:
        for name, value in limit.headers().items():
            self.send_header(name, str(value))
        super().end_headers()

    def reply(self, status: int, value: object) -> None:
        data = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def start_stream(self) -> None:
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()

    def event(self, value: object, name: str | None = None) -> None:
        data = value if isinstance(value, str) else json.dumps(value)
        self.wfile.write(((f"event: {name}\n" if name else "") + f"data: {data}\n\n").encode())
        self.wfile.flush()
