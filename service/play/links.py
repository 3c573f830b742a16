"""The addresses of public pages, for giving out in chat."""

from contextvars import ContextVar
from wsgiref.types import WSGIEnvironment

from werkzeug.wsgi import get_current_url, get_host

from service.inworld.scripts import is_fit_for_secrets
from service.settings import Settings

# The request being answered. Flask's own `request` does not exist for a script's call.
answering: ContextVar[WSGIEnvironment] = ContextVar("answering")


def site_url(settings: Settings) -> str:
    """The host's public URL, or else the address by which this request came."""
    return settings.public_url or get_current_url(answering.get(), root_only=True).rstrip("/")


def why_unfit_for_secrets(settings: Settings) -> str:
    """Why HUDs cannot be given secrets at the service's address. Empty if they can."""
    if is_fit_for_secrets(url := site_url(settings)):
        return ""
    return (
        f"Pairing needs HTTPS, and scripts call {url}. Set KNUCKLEBONE_PUBLIC_URL to an https "
        "address, restart the service, and fetch the scripts again."
    )


def keeps_secrets(settings: Settings) -> bool:
    """Whether the reply to this very request may carry a secret."""
    environ = answering.get()
    # Anyone may claim a scheme, but a false claim exposes only the claimant's own secret.
    scheme = str(environ.get("HTTP_X_FORWARDED_PROTO") or environ["wsgi.url_scheme"]).split(",")[0]
    came_by = f"{scheme.strip()}://{get_host(environ)}"
    return is_fit_for_secrets(came_by) and is_fit_for_secrets(settings.public_url or came_by)


def realm_url(settings: Settings, realm: str) -> str:
    return f"{site_url(settings)}/r/{realm}"
