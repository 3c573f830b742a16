"""The admin API. Importing a module of routes is what adds them."""

from importlib import import_module

from service.admin.routing import blueprint

_ROUTE_MODULES = [
    "realms",
    "access",
    "huds",
    "pairing",
    "roster",
    "characters",
    "cast",
    "fights",
    "npcs",
    "history",
    "feed",
    "announcements",
    "rules",
    "rulebooks",
    "backup",
    "openapi",
]

for _name in _ROUTE_MODULES:
    import_module(f"service.admin.{_name}")

__all__ = ["blueprint"]
