"""Small pieces of English that refusals and chat lines share."""

from collections.abc import Iterable

_UNITS = ((86400, "day"), (3600, "hour"), (60, "minute"), (1, "second"))


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def a_or_an(noun: str) -> str:
    """`a jeep`, `an anti-tank gun`. It goes by the first letter, so it is not for initials."""
    return f"{'an' if noun.lower().startswith(tuple('aeiou')) else 'a'} {noun}"


def listing(items: Iterable[str], joiner: str = "and") -> str:
    """`a`, `a and b`, `a, b and c`."""
    words = list(items)
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {joiner} {words[-1]}"


def duration(seconds: int) -> str:
    """At most two units, rounded up, so that waiting this long is always enough."""
    seconds = max(seconds, 1)
    step = 3600 if seconds >= 86400 else 60 if seconds >= 60 else 1
    left = -(-seconds // step) * step
    parts = []
    for size, unit in _UNITS:
        whole, left = divmod(left, size)
        if whole:
            parts.append(count(whole, unit))
    return " ".join(parts)


def signed(number: int) -> str:
    """`+2`, `-1`, or nothing for 0."""
    return f"{number:+d}" if number else ""
