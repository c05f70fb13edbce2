"""The account's quota. While /tmp/limit holds a Unix time that lies ahead, it is used up until then."""

import time
from pathlib import Path

LIMIT = Path("/tmp/limit")
USED_PERCENT = 42


def limited_until() -> int | None:
    until = int(LIMIT.read_text() or 0) if LIMIT.exists() else 0
    return until if until > time.time() else None


def headers() -> dict[str, object]:
    """A five-hour window, as the subscription endpoints of Anthropic and OpenAI name it."""
    until = limited_until()
    used, reset = (100, until) if until else (USED_PERCENT, int(time.time()) // 3600 * 3600 + 7200)
    anthropic = {
        "status": "rejected" if until else "allowed",
        "reset": reset,
        "representative-claim": "five_hour",
        "5h-utilization": used / 100,
        "5h-reset": reset,
    }
    openai = {"used-percent": used, "window-minutes": 300, "reset-at": reset}
    return (
        {f"anthropic-ratelimit-unified-{name}": value for name, value in anthropic.items()}
        | {f"x-codex-primary-{name}": value for name, value in openai.items()}
        | ({"x-should-retry": "false"} if until else {})
    )
