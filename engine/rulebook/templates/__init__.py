"""The rulebooks that a realm can start from."""

from functools import cache
from importlib.resources import files


@cache
def texts() -> dict[str, str]:
    """Each template's text, by its name."""
    found = sorted(files(__name__).iterdir(), key=lambda file: file.name)
    return {
        file.name.removesuffix(".toml"): file.read_text("utf-8")
        for file in found
        if file.name.endswith(".toml")
    }
