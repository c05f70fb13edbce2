"""The Anthropic Messages API, as Claude Code speaks it."""

import json
import re
import uuid

from script import DIRECTIVE, USAGE, Answer, Exchange, Json, decide
from wires import errors

# This API counts cached tokens beside input_tokens, not inside it.
INPUT = {
    "input_tokens": USAGE["input"] - USAGE["cached"],
    "cache_read_input_tokens": USAGE["cached"],
    "cache_creation_input_tokens": 0,
}
PREAMBLE = "I will use a tool."
PLAN_FILE = re.compile(r"/[\w./-]+/plans/[\w-]+\.md")


def handles(path: str) -> bool:
    return "/v1/messages" in path


def serve(exchange: Exchange) -> None:
    body = exchange.body
    if "count_tokens" in exchange.path:
        return exchange.reply(200, {"input_tokens": USAGE["input"]})
    side = is_side_request(body)
    prompt, after_tool = last_prompt(body["messages"])
    answer = side_answer(body) if side else decide(prompt, after_tool)
    call = tool_call(answer) if side else plan_step(answer, body) or tool_call(answer)
    if answer.verb == "fail":
        return errors.send(exchange, answer.text, errors.anthropic(answer.text))

    message = {
        "id": f"msg_{uuid.uuid4().hex[:24]}",
        "type": "message",
        "role": "assistant",
        "model": body["model"],
    }
    stop = {"stop_reason": "tool_use" if call else "end_turn", "stop_sequence": None}
    usage = {**INPUT, "output_tokens": USAGE["output"]}
    # A tool call follows a line of prose, so that one answer has two blocks as real ones do.
    prose = Answer("say", PREAMBLE) if call else answer
    if not body.get("stream"):
        content = [{"type": "text", "text": "".join(prose.words())}, *([call] if call else [])]
        return exchange.reply(200, {**message, **stop, "content": content, "usage": usage})

    def send(kind: str, **fields: object) -> None:
        exchange.event({"type": kind, **fields}, kind)

    exchange.start_stream()
    send(
        "message_start",
        message={**message, "content": [], "stop_reason": None, "usage": {**INPUT, "output_tokens": 1}},
    )
    send("content_block_start", index=0, content_block={"type": "text", "text": ""})
    for word in prose.words():
        send("content_block_delta", index=0, delta={"type": "text_delta", "text": word})
    send("content_block_stop", index=0)
    if call:
        send("content_block_start", index=1, content_block={**call, "input": {}})
        send(
            "content_block_delta",
            index=1,
            delta={"type": "input_json_delta", "partial_json": json.dumps(call["input"])},
        )
        send("content_block_stop", index=1)
    send("message_delta", delta=stop, usage=usage)
    send("message_stop")


def blocks(message: Json) -> list[Json]:
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def last_prompt(messages: list[Json]) -> tuple[str, bool]:
    """The newest directive since the model last spoke, and whether a tool result came after it."""
    for message in reversed(messages):
        if message["role"] == "assistant":
            break
        for block in reversed(blocks(message)):
            text = block.get("text", "")
            if block["type"] == "tool_result":
                return "", True
            if (
                message["role"] == "user"
                and not text.startswith("<system-reminder>")
                and DIRECTIVE.search(text)
            ):
                return text, False
    return "", False


def is_side_request(body: Json) -> bool:
    """Titles, summaries and suggestions: asked by the agent itself, not by the user."""
    texts = [block.get("text", "") for block in blocks(body["messages"][-1])]
    return not body.get("tools") or any(
        text.startswith(("[SUGGESTION MODE", "CRITICAL: Respond with TEXT ONLY")) for text in texts
    )


def side_answer(body: Json) -> Answer:
    schema = body.get("output_config", {}).get("format", {}).get("schema")
    return Answer(
        "say",
        json.dumps(dict.fromkeys(schema.get("required", []), "Scripted task")) if schema else "Scripted task",
    )


def tool_call(answer: Answer) -> Json | None:
    options = [
        {"label": label, "description": f"Take the {label.lower()} way"} for label in ("First", "Second")
    ]
    calls: dict[str, tuple[str, Json]] = {
        "run": ("Bash", {"command": answer.text, "description": "Run the command"}),
        "write": ("Write", {"file_path": answer.text, "content": "scripted\n"}),
        "ask": (
            "AskUserQuestion",
            {
                "questions": [
                    {"question": answer.text, "header": "Choice", "options": options, "multiSelect": False}
                ]
            },
        ),
        "delegate": (
            "Agent",
            {"description": "Scripted errand", "prompt": answer.text, "subagent_type": "general-purpose"},
        ),
    }
    if answer.verb == "call":
        return tool_use(*answer.call())
    return tool_use(*calls[answer.verb]) if answer.verb in calls else None


def plan_step(answer: Answer, body: Json) -> Json | None:
    """Writes the plan, and asks to leave plan mode once that is done."""
    if answer.verb == "plan":
        path = PLAN_FILE.findall(json.dumps(body))[-1]
        return tool_use("Write", {"file_path": path, "content": answer.text})
    replies = [message for message in body["messages"] if message["role"] == "assistant"]
    paths = [block.get("input", {}).get("file_path", "") for reply in replies[-1:] for block in blocks(reply)]
    return tool_use("ExitPlanMode", {}) if any(map(PLAN_FILE.fullmatch, paths)) else None


def tool_use(name: str, arguments: Json) -> Json:
    return {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:24]}", "name": name, "input": arguments}
