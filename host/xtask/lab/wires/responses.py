"""The OpenAI Responses API, as Codex speaks it.

Current models reach the shell and the patch tool through `exec`, which runs JavaScript; older
ones call them directly. Both are served. In a read-only sandbox `run:` asks for approval.
"""

import json
import uuid

from script import DIRECTIVE, USAGE, Answer, Exchange, Json, decide
from wires import errors

# This API counts cached tokens inside input_tokens.
TOKENS = {
    "input_tokens": USAGE["input"],
    "input_tokens_details": {"cached_tokens": USAGE["cached"]},
    "output_tokens": USAGE["output"],
    "output_tokens_details": {"reasoning_tokens": 0},
    "total_tokens": USAGE["input"] + USAGE["output"],
}


def handles(path: str) -> bool:
    return path.split("?")[0].endswith("/responses")


def serve(exchange: Exchange) -> None:
    body = exchange.body
    turn = json.loads(exchange.headers.get("x-codex-turn-metadata", "{}"))
    side = turn.get("request_kind", "turn") != "turn" or turn.get("thread_source") == "thread_title"
    prompt, after_tool = last_prompt(body["input"])
    answer = side_answer(body) if side else decide(prompt, after_tool)
    escalate = turn.get(
        "sandbox_mode"
    ) == "read-only" and "Approval policy is currently never" not in json.dumps(body)
    tools = offered(body)
    if not side and after_tool and last_call(body["input"]) == "spawn_agent" and "wait_agent" in tools:
        answer = Answer("wait", "")  # otherwise the turn ends while its sub-agent still runs
    call = tool_call(answer, tools, escalate)
    if answer.verb == "fail" and answer.text != "context_full":
        return errors.send(exchange, answer.text, errors.responses(answer.text))

    def send(kind: str, **fields: object) -> None:
        exchange.event({"type": f"response.{kind}", **fields}, f"response.{kind}")

    response = {"id": fresh("resp"), "object": "response", "model": body["model"]}
    item = call or {
        "type": "message",
        "id": fresh("msg"),
        "role": "assistant",
        "phase": "final_answer",
        "content": [],
    }
    exchange.start_stream()
    send("created", response={**response, "status": "in_progress"})
    if answer.verb == "fail":
        # This API finds a conversation too long only once it has begun to answer.
        return send("failed", response={**response, "status": "failed", **errors.responses(answer.text)[1]})
    send("output_item.added", output_index=0, item=item)
    if not call:
        text = ""
        for word in answer.words():
            text += word
            send("output_text.delta", item_id=item["id"], output_index=0, content_index=0, delta=word)
        item["content"] = [{"type": "output_text", "text": text, "annotations": []}]
    send("output_item.done", output_index=0, item=item)
    send("completed", response={**response, "status": "completed", "output": [item], "usage": TOKENS})


def fresh(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def last_prompt(items: list[Json]) -> tuple[str, bool]:
    """The newest directive since the model last spoke, and whether a tool result came after it."""
    for item in reversed(items):
        if item.get("type", "").endswith("call_output"):
            return "", True
        if item.get("role") == "assistant":
            break
        if item.get("role") == "user" or item.get("type") == "agent_message":
            content = item["content"]
            parts = (
                [content]
                if isinstance(content, str)
                else [p.get("text") or p.get("encrypted_content", "") for p in content]
            )
            for text in reversed(parts):
                if DIRECTIVE.search(text):
                    return text, False
    return "", False


def last_call(items: list[Json]) -> str | None:
    return next(
        (
            item["name"]
            for item in reversed(items)
            if item.get("type") in ("function_call", "custom_tool_call")
        ),
        None,
    )


def side_answer(body: Json) -> Answer:
    schema = body.get("text", {}).get("format", {}).get("schema")
    return Answer(
        "say",
        json.dumps(dict.fromkeys(schema.get("required", []), "Scripted task")) if schema else "Scripted task",
    )


def offered(body: Json) -> dict[str, str | None]:
    """Each tool's name, with its namespace."""
    tools = [*body.get("tools", []), *(tool for item in body["input"] for tool in item.get("tools", []))]
    return {
        inner.get("name", ""): tool["name"] if "tools" in tool else None
        for tool in tools
        for inner in tool.get("tools", [tool])
    }


def tool_call(answer: Answer, tools: dict[str, str | None], escalate: bool) -> Json | None:
    arguments: Json | str
    if answer.verb == "run":
        name, arguments = "exec_command", {"cmd": answer.text, "yield_time_ms": 30000}
        if escalate:
            arguments |= {
                "sandbox_permissions": "require_escalated",
                "justification": "May this run outside the sandbox?",
            }
    elif answer.verb == "call":
        name, arguments = answer.call()
    elif answer.verb == "write":
        name, arguments = (
            "apply_patch",
            f"*** Begin Patch\n*** Add File: {answer.text}\n+scripted\n*** End Patch\n",
        )
    elif answer.verb == "ask" and "request_user_input" in tools:
        options = [
            {"label": label, "description": f"Take the {label.lower()} way"} for label in ("First", "Second")
        ]
        name, arguments = (
            "request_user_input",
            {
                "questions": [
                    {"id": "choice", "header": "Choice", "question": answer.text, "options": options}
                ]
            },
        )
    elif answer.verb == "ask":
        name, arguments = (
            "request_user_input_async",
            {"questions": [{"title": answer.text, "options": ["First", "Second"]}]},
        )
    elif answer.verb == "delegate":
        name, arguments = "spawn_agent", {"task_name": fresh("errand")[:11], "message": answer.text}
    elif answer.verb == "wait":
        name, arguments = "wait_agent", {"timeout_ms": 60000}
    else:
        return None
    if name not in tools and "exec" in tools:
        name, arguments = "exec", f"text(await tools.{name}({json.dumps(arguments)}));"
    call = {"call_id": fresh("call"), "name": name, **({"namespace": tools[name]} if tools.get(name) else {})}
    if isinstance(arguments, str):
        return {"type": "custom_tool_call", "id": fresh("ctc"), **call, "input": arguments}
    return {"type": "function_call", "id": fresh("fc"), **call, "arguments": json.dumps(arguments)}
