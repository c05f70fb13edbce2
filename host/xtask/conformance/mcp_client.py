#!/usr/bin/env python3
"""Usage: mcp_client.py HIVE [AGENT]. Drives `hive mcp` with the client of the official MCP SDK.

Without AGENT it uses the stand-in, in a temporary home. With one it uses this environment, as in the lab.
"""

import asyncio
import json
import os
import sys
import tempfile
from pathlib import Path

from mcp import Client, StdioServerParameters, stdio_client
from mcp.types import TextContent

from client import Json
from run import ACME, Home

VERBS = "spawn send read wait report connect disconnect stream frames focus workflow queue_list"
ON_REQUEST = {"run", "keys", "approve", "restart"}


async def call(client: Client, tool: str, /, *, fails: bool = False, **arguments: object) -> Json:
    result = await client.call_tool(tool, arguments)
    assert result.is_error == fails, (tool, result)
    [text] = result.content
    data: Json = result.structured_content
    assert isinstance(text, TextContent) and json.loads(text.text) == data, result
    return data


async def converse(client: Client, agent: str) -> None:
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert tools.keys() >= set(VERBS.split()), tools.keys()
    assert not tools.keys() & ON_REQUEST, tools.keys()
    for name, is_read_only in (("read", True), ("close", False)):
        hints = tools[name].annotations
        assert hints and (hints.read_only_hint, hints.destructive_hint) == (is_read_only, not is_read_only)
    assert tools["read"].input_schema["required"] == ["tile"]
    assert tools["read"].input_schema["properties"]["timeout"]["type"] == "integer"

    pane = (await call(client, "spawn", agent=agent, prompt="say: --over $(MCP)", name="-x"))["tileId"]
    assert (await call(client, "read", tile=pane))["text"] == "--over $(MCP)"
    sent = await call(client, "send", tile="-x", text="say: once more")
    assert (await call(client, "read", tile=pane, prompt=sent["promptId"], poll=False))["text"] == "once more"
    await call(client, "wait", tile=pane, until=["idle"])
    assert "once more" in (await call(client, "stream", tile=pane))["text"]

    # A call that waits holds up no other, and can be given up.
    waiting = asyncio.create_task(call(client, "wait", tile=pane, until=["blocked"]))
    assert (await call(client, "frames"))["frames"][0]["tiles"] == 1
    waiting.cancel()

    assert (await call(client, "read", fails=True, tile="nobody"))["code"] == "TILE_NOT_FOUND"
    for wrong in ({}, {"tile": pane, "colour": 1}, {"tile": pane, "timeout": "soon"}, {"tile": [pane]}):
        assert (await call(client, "read", fails=True, **wrong))["code"] == "USAGE"
    await call(client, "close", tile=pane)


async def follow_a_workflow(client: Client, agent: str) -> None:
    news: list[str | None] = []

    async def note(progress: float, total: float | None, message: str | None) -> None:
        news.append(message)

    arguments = {"agent": [agent], "items": "a || b", "prompt": "say: {item}", "close": True}
    result = await client.call_tool("workflow", arguments, progress_callback=note)
    assert [item["text"] for item in result.structured_content["items"]] == ["a", "b"], result
    assert any(line and "started" in line for line in news), news


async def check(hive: Path, agent: str, env: dict[str, str], folder: Path) -> None:
    server = StdioServerParameters(command=str(hive), args=["mcp"], env=env, cwd=folder)
    async with Client(stdio_client(server)) as client:
        await converse(client, agent)
    server.args += ["--allow", "all"]
    # Most clients still open with the handshake of earlier revisions.
    async with Client(stdio_client(server), mode="legacy") as client:
        assert {tool.name for tool in (await client.list_tools()).tools} >= ON_REQUEST
        await follow_a_workflow(client, agent)
    print(f"the MCP client spawned {agent} and read its replies")


def main(hive: Path, agent: str | None) -> None:
    if agent:
        return asyncio.run(check(hive, agent, dict(os.environ), Path.cwd()))
    with tempfile.TemporaryDirectory(prefix="hive-mcp-") as root:
        home = Home(Path(root).resolve(), hive)
        home.run("hive", "agents", "install", "--trust", str(ACME))
        env = {name: value for name, value in home.env.items() if name != "HIVE_SOCKET_PATH"}
        try:
            asyncio.run(check(hive, "acme", env, home.root))
        finally:
            home.end_processes()


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), sys.argv[2] if len(sys.argv) == 3 else None)
