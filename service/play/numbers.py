"""Numbers typed for a sheet, where a sign means a change: `level 5` sets and `level +5` adds."""

import re

from service.play.command import whole_number
from service.text.validation import signed_step

_SPACED_SIGN = re.compile(r"([-+−])\s+(?=[0-9])")


def join_signs(text: str) -> str:
    """`+ 5` is `+5`."""
    return _SPACED_SIGN.sub(r"\1", text)


def new_value(text: str, now: int, what: str) -> int:
    text = re.sub(r"^(?:to |= ?)", "", text, flags=re.IGNORECASE)
    step = signed_step(text)
    return whole_number(text, what) if step is None else now + step
