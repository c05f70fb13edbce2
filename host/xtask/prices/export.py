"""Prints the prices of the genai-prices package as JSON, since it ships them only as Python."""

import dataclasses
import datetime
import importlib
import json
from decimal import Decimal
from typing import Any


def literals(clause: Any) -> list[str]:
    """The plain names within one of the package's rules for matching a model."""
    parts = getattr(clause, "or_", []) + getattr(clause, "and_", [])
    own = [getattr(clause, kind) for kind in ("equals", "starts_with", "contains") if hasattr(clause, kind)]
    return own + [name for part in parts for name in literals(part)]


def describe(provider: Any, model: Any) -> dict[str, Any]:
    names = [name.lower() for name in [model.id, *literals(model.match)]]
    is_conditional = isinstance(model.prices, list)
    return {
        "names": [name for name in names if provider.find_model(name) is model],
        "periods": model.prices if is_conditional else [{"constraint": None, "prices": model.prices}],
    }


def plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return vars(value)


providers = importlib.import_module("genai_prices.data").providers
vendors = {provider.id: [describe(provider, model) for model in provider.models] for provider in providers}
today = datetime.datetime.now(datetime.UTC).date()
print(json.dumps({"date": today, "vendors": vendors}, default=plain))
