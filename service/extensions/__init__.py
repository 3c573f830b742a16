"""Where a game's own admin routes and console pages plug in, above the API and the site.

A game that has any gets a package here, with a module named `admin`, one named `console`, or both.
"""

from importlib import import_module
from importlib.util import find_spec

from service import catalogue

_MODULES = ("admin", "console")


def load() -> None:
    """Importing a module of routes or pages is what adds them."""
    for module in _MODULES:
        for system in catalogue.built_in():
            package = f"{__name__}.{system}"
            if find_spec(package) and find_spec(f"{package}.{module}"):
                import_module(f"{package}.{module}")
        # Systems written for the first release keep these modules in their own packages.
        catalogue.modules_named(module)
