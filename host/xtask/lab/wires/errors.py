"""Errors, as each vendor shapes them. A cause that a vendor's table lacks is a plain HTTP 400."""

from limit import limited_until
from script import Exchange, Json

Error = tuple[int, Json]


def anthropic(cause: str) -> Error:
    status, kind, message = {
        "usage_limit": (429, "rate_limit_error", "The usage limit is reached."),
        "overloaded": (529, "overloaded_error", "Overloaded"),
        "auth": (401, "authentication_error", "invalid x-api-key"),
        "context_full": (
            400,
            "invalid_request_error",
            "prompt is too long: 1200000 tokens > 1000000 maximum",
        ),
    }.get(cause, (400, "invalid_request_error", cause or "scripted failure"))
    return status, {"type": "error", "error": {"type": kind, "message": message}}


def chat(cause: str) -> Error:
    quota = "You exceeded your current quota, please check your plan and billing details."
    too_long = (
        "This model's maximum context length is 128000 tokens. Your messages resulted in 130000 tokens."
    )
    status, kind, code, message = {
        "usage_limit": (429, "insufficient_quota", "insufficient_quota", quota),
        "overloaded": (503, "server_error", "server_is_overloaded", "The server is overloaded."),
        "auth": (401, "invalid_request_error", "invalid_api_key", "Incorrect API key provided."),
        "context_full": (400, "invalid_request_error", "context_length_exceeded", too_long),
    }.get(cause, (400, "invalid_request_error", None, cause or "scripted failure"))
    return status, {"error": {"message": message, "type": kind, "param": None, "code": code}}


def responses(cause: str) -> Error:
    if cause != "usage_limit":
        return chat(cause)
    error = {"type": "usage_limit_reached", "message": "The usage limit is reached."}
    return 429, {"error": error | {"resets_at": limited_until()}}


def gemini(cause: str) -> Error:
    quota = "You exceeded your current quota, please check your plan and billing details."
    too_long = "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576)."
    status, kind, message = {
        "usage_limit": (429, "RESOURCE_EXHAUSTED", quota),
        "overloaded": (503, "UNAVAILABLE", "The model is overloaded. Please try again later."),
        "auth": (401, "UNAUTHENTICATED", "Request had invalid authentication credentials."),
        "context_full": (400, "INVALID_ARGUMENT", too_long),
    }.get(cause, (400, "INVALID_ARGUMENT", "The scripted model refused."))
    daily = {
        "@type": "type.googleapis.com/google.rpc.QuotaFailure",
        "violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}],
    }
    details = {"details": [daily]} if cause == "usage_limit" else {}
    return status, {"error": {"code": status, "message": message, "status": kind} | details}


def send(exchange: Exchange, cause: str, error: Error) -> None:
    """For the cause `network`, the connection ends with no answer."""
    if cause != "network":
        exchange.reply(*error)
