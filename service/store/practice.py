"""The count of practice tables, which all workers share."""

from service.store.scripts import Client, Script

_TAKE_PLACE = Script("practice")
_TABLES = "kb:practice"


def take_place(client: Client, realm: str, now: int, expires: int, most: int) -> int:
    """0 if the table may open, else the seconds until one of the others ends."""
    free_at = int(_TAKE_PLACE(client, [_TABLES], [now, expires, realm, most]))
    return free_at - now if free_at else 0
