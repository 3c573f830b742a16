"""Mailboxes for characters and news for regions.

Each item takes the next number from one counter per realm, the "mail clock". A script sends the
last number that it saw and gets what is newer. Reading removes nothing: items expire with age.
"""

from typing import NamedTuple

from service.store import layout
from service.store.transaction import Transaction


class Item(NamedTuple):
    # The mail clock's value when this item was posted.
    position: int
    text: str


class Inbox(NamedTuple):
    # The mail clock when this was read. Any item posted later has a higher position.
    clock: int
    items: list[Item]


def parse_items(newest_first: list[bytes], not_before: int) -> list[Item]:
    items = []
    for raw in reversed(newest_first):
        position, time, text = raw.decode().split(" ", 2)
        if int(time) >= not_before:
            items.append(Item(int(position), text))
    return items


def send(tx: Transaction, system: str, avatar: str, region: str, text: str) -> None:
    """Post to a character, and note it for the announcer of the region that they are in."""
    box = layout.mailbox(tx.realm.epoch, system, avatar)
    tx.post(box, tx.now, text, layout.MAIL_ITEMS, layout.MAIL_SECONDS)
    unread = layout.unread(region)
    tx.write("ZADD", unread, tx.now, f"{system} {avatar}")
    tx.write("EXPIRE", unread, layout.UNREAD_SECONDS)


def send_news(tx: Transaction, region: str, time: int, text: str) -> None:
    box = layout.newsbox(tx.realm.epoch, region)
    tx.post(box, time, text, layout.NEWS_ITEMS, layout.NEWS_SECONDS)


def read_news(tx: Transaction, region: str) -> Inbox:
    # Read the clock first. News posted between the two reads is then left for the next call,
    # rather than skipped or told twice.
    clock = int(tx.client.get(tx.prefix + "tick") or 0)
    stored = tx.client.lrange(tx.prefix + layout.newsbox(tx.realm.epoch, region), 0, -1)
    items = parse_items(stored, tx.now - layout.NEWS_SECONDS)
    return Inbox(clock, [item for item in items if item.position <= clock])


def unread_in(tx: Transaction, region: str) -> list[tuple[str, str]]:
    """The system and avatar of each mailbox in a region with recent mail that nobody fetched."""
    key = tx.prefix + layout.unread(region)
    members = tx.client.zrevrangebyscore(key, "+inf", tx.now - layout.UNREAD_SECONDS, 0, 500)
    return [(system, avatar) for system, avatar in (member.decode().split() for member in members)]
