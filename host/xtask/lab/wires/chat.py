"""The OpenAI chat-completions wire, streaming or not, for any agent.

Tools are picked by name from those the request offers, and their arguments follow their JSON schema.
A request that offers no tools is a side request (a title, a summary) and gets SIDE_REPLY.
`prompt_tokens` is USAGE["input"] and, as on the real API, includes the cached tokens.
"""

import json
import os
import re
import time
import uuid
from typing import Any

from script import DIRECTIVE, USAGE, Answer, Exchange, Json, decide
from wires import errors

SIDE_REPLY = "Scripted session"
TOOLS = {
    "run": ("bash", "Bash", "shell", "run_shell_command", "run_commands", "run_terminal_command", "terminal"),
    "write": ("write", "Write", "write_file", "create"),
    "ask": (
        "question",
        "ask_user",
        "ask_user_question",
        "ask_question",
        "AskQuestion",
        "AskUserQuestion",
        "clarify",
    ),
    "delegate": ("task", "agent"),
}
# Arguments that carry the directive's text, and set values for others. Both are sent even if optional.
CARRIERS = ("command", "path", "file_path", "filePath", "filepath", "question", "message", "prompt")
FIXED: Json = {
    "content": "hello\n",
    "file_text": "hello\n",
    "description": "Scripted step",
    "choices": ["Red", "Blue"],
    "requestedSchema": {
        "properties": {"colour": {"type": "string", "title": "Colour", "enum": ["Red", "Blue"]}}
    },
    "options": [
        {"label": "Red", "description": "A warm colour"},
        {"label": "Blue", "description": "A cool colour"},
    ],
}
REMINDER = re.compile(r"<(system[-_]reminder)>.*?</\1>", re.S)
TOKENS = {
    "prompt_tokens": USAGE["input"],
    "completion_tokens": USAGE["output"],
    "total_tokens": USAGE["input"] + USAGE["output"],
    "prompt_tokens_details": {"cached_tokens": USAGE["cached"]},
}


def handles(path: str) -> bool:
    return path.partition("?")[0].endswith("/chat/completions")


def serve(exchange: Exchange) -> None:
    body = exchange.body
    tools = {
        tool["function"]["name"]: tool["function"] for tool in body.get("tools") or [] if "function" in tool
    }
    answer = choose(body["messages"]) if tools else Answer("say", SIDE_REPLY)
    call = tool_call(answer, tools)
    if answer.verb == "run" and call is None:
        # An agent that has no tools may offer to run a block of the reply.
        answer = Answer("say", f"```bash\n{answer.text}\n```\n")
    if answer.verb == "write" and call is None:
        # And to apply one that edits a file.
        answer = Answer("say", f"{answer.text}\n```\n<<<<<<< SEARCH\n=======\nhello\n>>>>>>> REPLACE\n```\n")
    if answer.verb in TOOLS and call is None:
        answer = Answer("say", "I have no tool for that.")
    if answer.verb == "fail":
        return errors.send(exchange, answer.text, errors.chat(answer.text))
    (stream if body.get("stream") else respond)(exchange, answer, call)


def choose(messages: list[Json]) -> Answer:
    """Decides from what follows the last reply. A prompt sent during a tool call outranks its result."""
    start = max((i for i, message in enumerate(messages) if message["role"] == "assistant"), default=0)
    prompt = REMINDER.sub("", "\n".join(text_of(m) for m in messages[start:] if m["role"] == "user"))
    if "terminal completion tools: submit_and_exit" in prompt and not DIRECTIVE.search(prompt):
        # Cline goes on asking until a run is ended by this tool.
        return Answer("call", 'submit_and_exit {"summary": "The scripted work is done.", "verified": true}')
    after_tool = any(m["role"] == "tool" for m in messages[start:]) and not DIRECTIVE.search(prompt)
    return decide(prompt, after_tool)


def text_of(message: Json) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def tool_call(answer: Answer, tools: dict[str, Json]) -> Json | None:
    if answer.verb == "call":
        name, arguments = answer.call()
    elif known := [name for name in TOOLS.get(answer.verb, ()) if name in tools]:
        text = os.path.expanduser(f"~/project/{answer.text}") if answer.verb == "write" else answer.text
        name, arguments = known[0], fill("", tools[known[0]].get("parameters", {}), text)
    else:
        return None
    return {
        "id": f"call_{uuid.uuid4().hex[:12]}",
        "type": "function",
        "function": {"name": name, "arguments": json.dumps(arguments)},
    }


def fill(name: str, schema: Json, text: str) -> Any:
    """A value that the schema accepts for the argument of that name."""
    schema = (schema.get("anyOf") or schema.get("oneOf") or [schema])[0]
    if name in CARRIERS:
        return text
    if name == "commands":
        return [text]
    if name == "options" and schema.get("items", {}).get("type") == "string":
        return FIXED["choices"]
    if name == "questions" and "$ref" in schema.get("items", {}):
        return [{"question": text, "options": FIXED["options"]}]
    if name in FIXED:
        return FIXED[name]
    if "enum" in schema:
        return next((value for value in schema["enum"] if "general" in str(value)), schema["enum"][0])
    match schema.get("type"):
        case "object":
            wanted = {*schema.get("required", ()), *CARRIERS, *FIXED}
            return {
                key: fill(key, sub, text)
                for key, sub in schema.get("properties", {}).items()
                if key in wanted
            }
        case "array":
            return [fill("", schema.get("items", {}), text) for _ in range(schema.get("minItems") or 1)]
        case "boolean":
            return False
        case "integer" | "number":
            return schema.get("minimum", 1)
    return "general" if name.endswith("agent_type") else "scripted"


def envelope(exchange: Exchange, kind: str) -> Json:
    return {
        "id": f"chatcmpl-{uuid.uuid4().hex[:12]}",
        "object": kind,
        "created": int(time.time()),
        "model": exchange.body["model"],
    }


def respond(exchange: Exchange, answer: Answer, call: Json | None) -> None:
    message = {"content": None, "tool_calls": [call]} if call else {"content": "".join(answer.words())}
    choice = {
        "index": 0,
        "message": {"role": "assistant", **message},
        "finish_reason": "tool_calls" if call else "stop",
    }
    exchange.reply(200, {**envelope(exchange, "chat.completion"), "choices": [choice], "usage": TOKENS})


def stream(exchange: Exchange, answer: Answer, call: Json | None) -> None:
    chunk = envelope(exchange, "chat.completion.chunk")

    def send(delta: Json, finish: str | None = None) -> None:
        exchange.event({**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

    exchange.start_stream()
    send({"role": "assistant", "content": ""})
    if call:
        send({"tool_calls": [{"index": 0, **call}]})
    else:
        for word in answer.words():
            send({"content": word})
    send({}, "tool_calls" if call else "stop")
    exchange.event({**chunk, "choices": [], "usage": TOKENS})
    exchange.event("[DONE]")
