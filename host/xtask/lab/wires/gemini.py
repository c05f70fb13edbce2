"""The Gemini API: generateContent, streamGenerateContent and countTokens."""

import json
import re

from script import USAGE, Answer, Exchange, Json, decide
from wires import errors

ROUTE = re.compile(r"/models/(?P<model>[^/:]+):(?P<method>streamGenerateContent|generateContent|countTokens)")


def handles(path: str) -> bool:
    return ROUTE.search(path) is not None


def serve(exchange: Exchange) -> None:
    route = ROUTE.search(exchange.path)
    assert route
    model, body = route["model"], exchange.body
    if route["method"] == "countTokens":
        return exchange.reply(200, {"totalTokens": USAGE["input"]})
    if route["method"] == "generateContent":
        return exchange.reply(200, chunk(model, {"text": side_reply(body)}, last=True))

    answer = decide(*last_turn(body["contents"]))
    if answer.verb == "fail":
        return errors.send(exchange, answer.text, errors.gemini(answer.text))
    exchange.start_stream()
    offered = {
        tool["name"] for group in body.get("tools", []) for tool in group.get("functionDeclarations", [])
    }
    call = tool_call(answer)
    if call and call["name"] in offered:
        return exchange.event(chunk(model, {"functionCall": call}, last=True))
    for word in answer.words():
        exchange.event(chunk(model, {"text": word}))
    # A sub-agent may only finish by calling this tool.
    finish = {"functionCall": {"name": "complete_task", "args": {"result": {"response": answer.text}}}}
    exchange.event(chunk(model, finish if "complete_task" in offered else {"text": ""}, last=True))


def last_turn(contents: list[Json]) -> tuple[str, bool]:
    """The text after the newest tool result, and whether that result has no text after it."""
    texts: list[str] = []
    for part in reversed(contents[-1]["parts"]):
        if "functionResponse" in part:
            return "\n".join(texts), not texts
        texts.insert(0, part.get("text", ""))
    return "\n".join(texts), False


def tool_call(answer: Answer) -> Json | None:
    options = [{"label": "Yes", "description": "Go ahead"}, {"label": "No", "description": "Leave it"}]
    calls = {
        "run": ("run_shell_command", {"command": answer.text, "description": "Run the command"}),
        "write": ("write_file", {"file_path": answer.text, "content": "Written by the scripted model.\n"}),
        "ask": (
            "ask_user",
            {
                "questions": [
                    {"question": answer.text, "header": "Choice", "type": "choice", "options": options}
                ]
            },
        ),
        "delegate": ("invoke_agent", {"agent_name": "generalist", "prompt": answer.text}),
    }
    if answer.verb == "call":
        return dict(zip(("name", "args"), answer.call(), strict=True))
    return dict(zip(("name", "args"), calls[answer.verb], strict=True)) if answer.verb in calls else None


def side_reply(body: Json) -> str:
    """Routing and next-speaker checks want JSON of a given schema; titles and summaries want text."""
    schema = body.get("generationConfig", {}).get("responseJsonSchema")
    return json.dumps(example(schema)) if schema else "A scripted session"


def example(schema: Json) -> object:
    if "enum" in schema:
        return schema["enum"][0]
    if "properties" in schema:
        return {name: example(field) for name, field in schema["properties"].items()}
    return {"integer": 1, "number": 0, "boolean": False, "array": []}.get(
        schema.get("type", "").lower(), "ok"
    )


def chunk(model: str, part: Json, last: bool = False) -> Json:
    candidate = {"content": {"role": "model", "parts": [part]}, "index": 0}
    if not last:
        return {"candidates": [candidate], "modelVersion": model}
    usage = {
        "promptTokenCount": USAGE["input"],  # includes the cached tokens
        "cachedContentTokenCount": USAGE["cached"],
        "candidatesTokenCount": USAGE["output"],
        "totalTokenCount": USAGE["input"] + USAGE["output"],
    }
    return {
        "candidates": [{**candidate, "finishReason": "STOP"}],
        "modelVersion": model,
        "usageMetadata": usage,
    }
