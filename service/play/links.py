"""The addresses of public pages, for giving out in chat."""

from contextvars import ContextVar
from wsgiref.types import WSGIEnvironment

from werkzeug.wsgi import get_current_url

from service.settings import Settings

# The request being answered. Flask's own `request` does not exist for a script's call.
answering: ContextVar[WSGIEnvironment] = ContextVar("answering")


def site_url(settings: Settings) -> str:
    """The host's public URL, or else the address by which this request came."""
    return settings.public_url or get_current_url(answering.get(), root_only=True).rstrip("/")


def realm_url(settings: Settings, realm: str) -> str:
    return f"{site_url(settings)}/r/{realm}"
