"""Trusting X-Forwarded headers only when they come from a proxy named in the settings."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from ipaddress import IPv4Network, IPv6Network, ip_address
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.middleware.proxy_fix import ProxyFix


def behind(proxies: Sequence[IPv4Network | IPv6Network], app: WSGIApplication) -> WSGIApplication:
    if not proxies:
        return app
    # The client's address is left out: nothing here has a use for it.
    believing = ProxyFix(app, x_for=0, x_proto=1, x_host=1)

    @lru_cache(maxsize=64)
    def trusted(peer: str) -> bool:
        return any(ip_address(peer) in network for network in proxies)

    def choose(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        return (believing if trusted(environ["REMOTE_ADDR"]) else app)(environ, start_response)

    return choose
