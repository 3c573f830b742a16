"""The addresses of public pages, for giving out in chat."""

from flask import has_request_context, request

from service.settings import Settings


def site_url(settings: Settings) -> str:
    """The host's public URL, or else the address by which this request came."""
    return settings.public_url or (request.url_root.rstrip("/") if has_request_context() else "")


def realm_url(settings: Settings, realm: str) -> str:
    return f"{site_url(settings)}/r/{realm}"
