"""One line of chat can reach the service twice: by two HUDs, or from both ends of a teleport."""

from msgspec import Struct

from service.hud.request import HudRequest
from service.store import layout
from service.store.transaction import Transaction

_ECHO_SECONDS = 2
_ECHO_MEMORY = 8


class _Heard(Struct, array_like=True):
    command: str
    object: str
    time: int
    region: str = ""


def _heard_before(tx: Transaction, request: HudRequest) -> list[_Heard]:
    return tx.get(layout.heard(request.avatar, request.system), "", list[_Heard]) or []


def is_echo(tx: Transaction, request: HudRequest) -> bool:
    """Whether the same words have just been answered, for another HUD or in another region."""
    return request.heard is not None and any(
        heard.command == request.cmd
        and (heard.object, heard.region or request.region) != (request.object, request.region)
        and abs(heard.time - request.heard) <= _ECHO_SECONDS
        for heard in _heard_before(tx, request)
    )


def remember(tx: Transaction, request: HudRequest) -> None:
    if request.heard is not None:
        latest = _Heard(request.cmd, request.object, request.heard, request.region)
        recent = [*_heard_before(tx, request), latest][-_ECHO_MEMORY:]
        name = layout.heard(request.avatar, request.system)
        tx.put_expiring(name, recent, layout.REPLY_SECONDS)
