"""The names of Redis keys, and limits on size and age. The Lua scripts use the same names."""

from engine.rules import DAY, MINUTE
from service.text import fold

REALMS = "kb:realms"

# Hashes of JSON documents, so that a backup is a few reads and a restore a few renames.
AVATARS = "avatars"
FIGHTS = "fights"
ARCHIVE = "archive"
REGIONS = "regions"
RULEBOOKS = "rulebooks"
# Left out of backups on purpose. See pairings.py.
PAIRINGS = "pairings"
# A hash whose fields name the systems that the realm holds data of. See held.py.
HELD_SYSTEMS = "held-systems"

# Sorted sets of "<folded name>\0<avatar key>", searched by prefix. USERNAMES has one member for
# each avatar. DISPLAY_NAMES also has the plain spellings of decorated names of both kinds.
USERNAMES = "usernames"
DISPLAY_NAMES = "names"

# The log. ENTRIES maps a number to "<receipt> <who>=<number>...\n<JSON>": each entry points at
# the one before it for each avatar and fight in it, and HEADS holds the newest for each.
ENTRIES = "entries"
RECEIPTS = "receipts"
HEADS = "heads"
LAST_ENTRY = "last-entry"
UNDO = "undo"
# Finished fights' ids, oldest first.
ARCHIVED = "archived"

# These exist only while a backup or restore reads the realm. See watching.py.
WATCHERS = "watchers"
CHANGED = "changed"

LOG_ENTRIES = 50_000
THROWAWAY_LOG_ENTRIES = 300
UNDO_ENTRIES = 2_000
ARCHIVED_FIGHTS = 5_000
THROWAWAY_ARCHIVED_FIGHTS = 20
MAIL_ITEMS = 100
MAIL_SECONDS = 3 * DAY
NEWS_ITEMS = 500
NEWS_SECONDS = 5 * MINUTE
UNREAD_SECONDS = 10 * MINUTE
REPLY_SECONDS = 10 * MINUTE
RATE_SECONDS = 20


def prefix(realm: str) -> str:
    """The braces are a hash tag: a realm lives in one slot of a Redis Cluster."""
    return f"kb:{{{realm}}}:"


def characters(system: str) -> str:
    return f"characters:{system}"


def ledgers(system: str) -> str:
    return f"ledgers:{system}"


def is_play(collection: str) -> bool:
    """Whether a collection holds the state of play, which is what an undo puts back."""
    return collection.startswith(("characters:", "ledgers:", FIGHTS, ARCHIVE))


def mailbox(epoch: str, system: str, avatar: str) -> str:
    return f"mail:{epoch}:{system}:{avatar}"


def newsbox(epoch: str, region: str) -> str:
    return f"news:{epoch}:{fold(region)}"


def unread(region: str) -> str:
    return f"unread:{fold(region)}"


def reply(avatar: str, request_id: str) -> str:
    return f"reply:{avatar}:{request_id}"


def heard(avatar: str, system: str) -> str:
    return f"heard:{avatar}:{system}"


def asking(avatar: str) -> str:
    return f"asking:{avatar}"


def spent_ticket(ticket: str) -> str:
    return f"ticket:{ticket}"


def name_entry(name: str, avatar: str) -> str:
    return f"{fold(name)}\0{avatar}"
