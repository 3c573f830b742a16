"""The web site. Importing a module of pages is what adds them."""

from importlib import import_module

from service.web.site import blueprint, not_a_page, not_found

_PUBLIC = [
    "chat",
    "dice",
    "fights",
    "home",
    "manual",
    "odds",
    "practice.views",
    "receipts",
    "roster",
    "rules",
]
_CONSOLE = [
    "access",
    "backup",
    "cast",
    "characters",
    "roster_import",
    "erasure",
    "feed",
    "fights",
    "log",
    "login",
    "news",
    "npcs",
    "pairing",
    "rulebooks",
    "rules",
    "setup",
]

for _name in [*_PUBLIC, *(f"console.{name}" for name in _CONSOLE)]:
    import_module(f"service.web.{_name}")

__all__ = ["blueprint", "not_a_page", "not_found"]
