"""A realm: one community's keys, staff and rules."""

import hmac
import re
import secrets
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, structs

from engine.rules import DAY
from engine.state import Document
from service.realm.npcs import ReadyNpcs
from service.realm.roles import Role
from service.realm.shelf import Shelved

Scope = Literal["player", "staff", "announcer"]
SCOPES: tuple[Scope, ...] = ("player", "staff", "announcer")
MAIN_REALM = "main"
REALM_NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,39}")


class OldKey(Struct):
    """A rotated key that still works for a while."""

    scope: Scope
    key: str
    until: int


class AdminToken(Struct):
    name: str
    sha256: str
    created: int
    role: Role = "full"


class Reseeding(Struct):
    """Days whose seeds were replaced, because a wrong clock had published them early."""

    # Counted from 1970.
    first: int
    last: int
    times: Annotated[int, Meta(ge=1, le=100_000)] = 1


class Realm(Document):
    name: str
    # Changes with each restore, which makes every HUD's mailbox position stale.
    epoch: str
    keys: dict[Scope, str]
    dice_secret: str
    old_keys: list[OldKey] = []
    tokens: list[AdminToken] = []
    # How often a key or token has been withdrawn, by which a restore knows stale ones.
    withdrawals: int = 0
    staff: list[str] = []
    gms: list[str] = []
    # Changes to the default rules, under "common" or a system's name.
    rules: dict[str, dict[str, Any]] = {}
    public_roster: bool = False
    # Where a new avatar's `actions` start: past those of anyone erased or lost in a restore.
    first_count: int = 0
    # When everything in a throw-away realm is deleted.
    expires: int | None = None
    receipts_in_chat: bool = True
    # True for realms stored before this setting existed; `new_realm` turns it off.
    allow_beta_grid: bool = True
    # Whether a HUD needs a secret of its wearer's own, as well as the key.
    pairing: bool = False
    # Set by a restore, which may change the dice secret while the same announcers run on.
    kept_pairing_root: str = ""
    # How many characters a player may have in a system, and the exceptions by system. A realm
    # stored before there could be several keeps to one; `new_realm` allows more.
    max_characters: int = 1
    max_characters_in: dict[str, int] = {}
    # The last day, counted from 1970, whose present seed anyone may have been shown.
    published_through: int = 0
    reseedings: list[Reseeding] = []
    rulebooks: dict[str, Shelved] = {}
    npcs: ReadyNpcs = []

    def trusts(self, key: str) -> bool:
        """Whether what happens in this avatar's scenes may outlast them."""
        return key in self.gms or key in self.staff

    @property
    def pairing_root(self) -> str:
        """What tickets and new secrets are derived from."""
        derived = hmac.digest(self.dice_secret.encode(), b"pairing", "sha256")
        return self.kept_pairing_root or derived.hex()

    def rule_changes(self, system: str) -> str:
        """The changes that bear on one system, in the form that a fight keeps."""
        changes = {name: self.rules[name] for name in ("common", system) if name in self.rules}
        if shelved := self.rulebooks.get(system):
            changes[system] = {"version": shelved.current.number}
        return msgspec.json.encode(changes).decode()

    def seed_at(self, time: int) -> bytes:
        """The dice seed of the UTC day that holds `time`."""
        return self.seeds_at(time)[-1]

    def seeds_at(self, time: int) -> list[bytes]:
        """Each seed that the day has had, oldest first. Nearly always there is just one."""
        day, replaced = time // DAY, 0
        for each in self.reseedings:
            replaced += each.times if each.first <= day <= each.last else 0
        return [_seed(self.dice_secret, day, number) for number in range(replaced + 1)]

    def with_secret_seeds(self, now: int) -> "Realm":
        """This realm, or if today's seed has been published, a copy that has new seeds."""
        days = now // DAY, self.published_through
        if days[0] > days[1] or self.expires:
            return self
        others = [each for each in self.reseedings if (each.first, each.last) != days]
        times = sum(each.times for each in self.reseedings if each not in others) + 1
        reseedings = [*others, Reseeding(*days, times)]
        return structs.replace(self, reseedings=reseedings, published_through=days[0] - 1)


def day_of(time: int) -> date:
    return datetime.fromtimestamp(time, UTC).date()


def day_number(day: date) -> int:
    return (day - day_of(0)).days


@lru_cache(maxsize=256)
def _seed(secret: str, day: int, replaced: int) -> bytes:
    # Derived, so every day's seed exists in advance, and publishing one says nothing of another.
    name = day_of(day * DAY).isoformat() + (f" {replaced}" if replaced else "")
    return hmac.digest(secret.encode(), name.encode(), "sha256")


def new_key() -> str:
    return secrets.token_hex(24)


def new_epoch() -> str:
    return secrets.token_hex(3)


def new_realm(name: str, expires: int | None = None, now: int = 0) -> Realm:
    return Realm(
        name=name,
        epoch=new_epoch(),
        keys={scope: new_key() for scope in SCOPES},
        dice_secret=secrets.token_hex(32),
        allow_beta_grid=False,
        max_characters=3,
        expires=expires,
        published_through=max(now // DAY - 1, 0),
    )
