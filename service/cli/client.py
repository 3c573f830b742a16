"""Calling the running service's admin API, which works whatever its store is."""

import http.client
import json
import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import quote, urlencode, urlsplit

import click

from service.settings import parse_token

TOKEN_VARIABLE = "KNUCKLEBONE_ADMIN_TOKEN"
# Time for the service to check and restore a very large backup.
_PATIENCE_SECONDS = 900
_PIECE_BYTES = 64 * 1024

Body = bytes | dict[str, Any] | BinaryIO | None


class Answer(NamedTuple):
    data: bytes
    warning: str | None

    @property
    def json(self) -> Any:
        return json.loads(self.data)


@dataclass(frozen=True)
class Api:
    url: str
    realm: str
    token: str

    def call(self, method: str, *path: str, body: Body = None, **query: Any) -> Answer:
        """`path` is the parts of an address below the realm."""
        with self._request(method, path, body, query) as response:
            return Answer(response.read(), response.getheader("X-Knucklebone-Warning"))

    def download(self, *path: str) -> Iterator[bytes]:
        """The answer to a GET, a piece at a time."""
        with self._request("GET", path, None, {}) as response:
            while piece := response.read(_PIECE_BYTES):
                yield piece
            if response.length:
                raise click.ClickException(f"The download from {self.url} was cut short.")

    @contextmanager
    def _request(
        self, method: str, path: tuple[str, ...], body: Body, query: dict[str, Any]
    ) -> Iterator[http.client.HTTPResponse]:
        # Not urllib, which would hand the token to a proxy or follow a redirect with it.
        kinds = {"http": http.client.HTTPConnection, "https": http.client.HTTPSConnection}
        target = "/".join(quote(part, safe="") for part in ("v1", "realms", self.realm, *path))
        given = urlencode({name: value for name, value in query.items() if value})
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        try:
            url = urlsplit(self.url)
            with closing(kinds[url.scheme](url.netloc, timeout=_PATIENCE_SECONDS)) as connection:
                address = f"{url.path.rstrip('/')}/{target}?{given}".rstrip("?")
                connection.request(method, address, data, headers)
                response = connection.getresponse()
                if response.status >= 300:
                    raise click.ClickException(self._problem(response.status, response.read()))
                yield response
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise click.ClickException(
                f"No answer from {self.url} ({error}). Is the service running? "
                "If it is somewhere else, say where with --url."
            ) from None

    def _problem(self, status: int, content: bytes) -> str:
        if status == 401:
            return f"The service refused the token. Check --data, --realm and {TOKEN_VARIABLE}."
        try:
            return str(json.loads(content)["error"]["message"])
        except (ValueError, LookupError, TypeError):
            return f"{self.url} answered {status}, not as Knucklebone would. Check --url."


def _token(data: Path, given: str | None) -> str:
    file = data.expanduser() / "admin-token"
    try:
        return parse_token((given or file.read_text()).strip())
    except OSError as error:
        raise click.ClickException(
            f"Cannot read {file} ({error.strerror}). Name the service's data folder with --data, "
            f"or set {TOKEN_VARIABLE}."
        ) from None
    except ValueError as error:
        raise click.ClickException(f"The admin token {error}.") from None


def with_api(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options that find the service, and an `Api` as its first argument."""

    @click.option(
        "--url",
        default="http://127.0.0.1:8000",
        envvar="KNUCKLEBONE_URL",
        show_envvar=True,
        help="Where the service listens.",
    )
    @click.option("--realm", default="main", help="Which realm.")
    @click.option(
        "--data",
        default=".data",
        type=click.Path(path_type=Path),
        help=f"The service's data folder, for its token. {TOKEN_VARIABLE} comes first.",
    )
    @wraps(command)
    def run(url: str, realm: str, data: Path, **options: Any) -> None:
        url = url if "://" in url else f"http://{url}"
        if not url.lower().startswith(("http://", "https://")):
            raise click.BadParameter("must start with http:// or https://", param_hint="--url")
        command(Api(url, realm, _token(data, os.environ.get(TOKEN_VARIABLE))), **options)

    return run
