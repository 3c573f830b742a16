"""Marshmallow pieces that the HUD and the admin API share."""

import re
from collections.abc import Iterator
from typing import Any

from marshmallow import ValidationError, fields, validate

from service.text import clean, clip

_STEP = re.compile(r"(?:(?P<plus>[+＋])|[-−–－])\s*(?P<size>\d{1,9})")


def signed_step(text: str) -> int | None:
    """How much `+5` or `-5` adds. None for anything else, such as a plain `5`."""
    step = _STEP.fullmatch(text.strip())
    return None if step is None else int(step["size"]) * (1 if step["plus"] else -1)


class Whole(fields.Integer):
    """A whole number in a range, from JSON or a form. Unlike Integer, it never rounds 2.5."""

    def __init__(self, low: int, high: int, **options: Any) -> None:
        problem = f"must be a whole number from {low} to {high}"
        super().__init__(
            validate=validate.Range(low, high, error=problem),
            error_messages=dict.fromkeys(("invalid", "too_large", "null"), problem),
            **options,
        )

    def _validated(self, value: Any) -> int:
        if isinstance(value, float) and not value.is_integer():
            raise self.make_error("invalid")
        return super()._validated(value)


def describe(error: ValidationError) -> str:
    """The first few problems, each with its field, on one line."""
    problems = list(_problems(error.messages, ""))
    return clip(clean("; ".join(problems[:5])), 600)


def _problems(messages: Any, path: str) -> Iterator[str]:
    if isinstance(messages, dict):
        for name, inner in messages.items():
            yield from _problems(inner, path if name == "_schema" else f"{path}.{name}".lstrip("."))
    elif isinstance(messages, list):
        for inner in messages:
            yield from _problems(inner, path)
    else:
        problem = str(messages).rstrip(".")
        yield f"{path}: {problem}" if path else problem
