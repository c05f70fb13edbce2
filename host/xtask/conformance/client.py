"""A UHP client that checks every frame it receives against the schema and the protocol's promises."""

import json
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from jsonschema import Draft202012Validator

from promises import broken

Json = dict[str, Any]
T = TypeVar("T")
PATIENCE_S = 60


def until(what: str, attempt: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + PATIENCE_S
    while not (found := attempt()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return found


def without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    assert len(dict(pairs)) == len(pairs), f"a key is repeated in {pairs}"
    return dict(pairs)


def violations(value: object, schema: Json) -> list[str]:
    return [
        f"{error.json_path}: {error.message}" for error in Draft202012Validator(schema).iter_errors(value)
    ]


class Connection:
    def __init__(self, path: Path) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE_S)
        self.socket.connect(str(path))
        self.lines = self.socket.makefile("rb")

    def close(self) -> None:
        self.lines.close()
        self.socket.close()

    def send(self, frame: Json) -> None:
        self.socket.sendall(json.dumps(frame).encode() + b"\n")

    def receive(self) -> Json:
        line = self.lines.readline(1 << 20)
        assert line.endswith(b"\n"), f"no whole frame: {line[:200]!r}"
        frame: Json = json.loads(line.decode(), object_pairs_hook=without_repeats)
        return frame


class Client:
    def __init__(self, path: Path, schema: Json) -> None:
        self.path = path
        self.schema = schema
        # Each method that has succeeded, with what was wrong with its replies.
        self.exercised: dict[str, list[str]] = {}

    def reply(self, connection: Connection, method: str, params: Json, auth: str | None = None) -> Json:
        connection.send({"id": method, "method": method, "params": params} | ({"auth": auth} if auth else {}))
        reply = connection.receive()
        assert reply.keys() in ({"id", "result"}, {"id", "error"}) and reply["id"] == method, reply
        assert not (wrong := violations(reply, self.schema["response"])), wrong
        return reply

    @contextmanager
    def stream(self, method: str, /, **params: object) -> Iterator[tuple[Json, Connection]]:
        connection = Connection(self.path)
        try:
            reply = self.reply(connection, method, params)
            assert "result" in reply, f"{method} {params}: {reply['error']}"
            result, schemas = reply["result"], self.schema["methods"][method]
            wrong = self.exercised.setdefault(method, [])
            wrong += violations(params, schemas["params"]) + violations(result, schemas["result"])
            wrong += broken(method, result)
            yield result, connection
        finally:
            connection.close()

    def __call__(self, method: str, /, **params: object) -> Json:
        with self.stream(method, **params) as (result, connection):
            assert connection.lines.read() == b"", f"{method} sent more than its reply"
            return result

    def refusal(self, method: str, /, auth: str | None = None, **params: object) -> Json:
        connection = Connection(self.path)
        try:
            reply = self.reply(connection, method, params, auth)
        finally:
            connection.close()
        assert "error" in reply, f"{method} {params} was not refused"
        error: Json = reply["error"]
        return error

    def event(self, connection: Connection, name: str) -> Json:
        """The data of the next event of that name."""
        while True:
            frame = connection.receive()
            for part in ("event", "events"):
                assert not (wrong := violations(frame, self.schema[part])), wrong
            if frame["event"] == name:
                data: Json = frame["data"]
                return data
