"""Checkable dice: what is published about each day's seed, and the check that anyone can run."""

import hashlib
from collections import Counter
from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from engine import notation
from engine.dice import MAX_SIDES, Roll, SeededDice
from engine.refusal import Refusal
from engine.rules import DAY, MINUTE
from service.realm import Realm, day_of
from service.realm.entry import Entry, receipt_for

# Hosts' clocks may differ by this much without one publishing a seed that another still rolls with.
PUBLISH_MARGIN = 10 * MINUTE

Hex = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]


class DaySeed(Struct, omit_defaults=True):
    day: date
    sha256: Hex
    # None until `published`.
    seed: Hex | None
    published: datetime
    # The hashes of seeds that this one replaced, because they were published early.
    replaces: list[Hex] = []


class Proof(Struct):
    """All that is needed to check one receipt. It names no other receipt, and no fight."""

    receipt: str
    entry: dict[str, Any]
    seed: DaySeed
    undone: bool = False
    redacted: bool = False
    # Whose HUD acted, as the host now knows them. The receipt vouches only for the avatar's key.
    username: str = ""


class _SealedEvent(Struct):
    rolls: list[Roll]
    kind: str = ""
    facts: dict[str, Any] = {}


class _Sealed(Struct):
    avatar: str
    request: str
    count: int
    time: Annotated[int, Meta(ge=0, lt=2**37)]
    line: str
    events: list[_SealedEvent]


class CheckedRoll(NamedTuple):
    roll: Roll
    recomputed: list[int]


class Verdict(NamedTuple):
    outcome: Literal["verified", "waiting", "failed"]
    problems: list[str]
    rolls: list[CheckedRoll]


def last_day_over(now: int) -> int:
    """The last day, counted from 1970, whose seed is due to be published."""
    return (now - PUBLISH_MARGIN) // DAY - 1


def day_seed(realm: Realm, day: date, now: int, entry: Entry | None = None) -> DaySeed:
    """The day's present seed, or the one that `entry` was made under.

    Show it to nobody without `operations.seeds.ready_to_show`.
    """
    start = int(datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp())
    seeds = realm.with_secret_seeds(now).seeds_at(start)
    if entry and len(seeds) > 1:
        sealed = entry.sealed()
        used = (at for at, seed in enumerate(seeds) if receipt_for(seed, sealed) == entry.receipt)
        seeds = seeds[: next(used, len(seeds)) + 1]
    # A practice table is gone before its day is over, and nothing rides on its dice.
    seed, published = seeds[-1], start if realm.expires else start + DAY + PUBLISH_MARGIN
    return DaySeed(
        day=day,
        sha256=hashlib.sha256(seed).hexdigest(),
        seed=seed.hex() if now >= published else None,
        published=datetime.fromtimestamp(published, UTC),
        replaces=[hashlib.sha256(earlier).hexdigest() for earlier in seeds[:-1]],
    )


def is_public(entry: Entry) -> bool:
    return any(event.audience is None for event in entry.events)


def proof_of(realm: Realm, entry: Entry, now: int, username: str = "") -> Proof:
    seed = day_seed(realm, day_of(entry.time), now, entry)
    sealed = msgspec.to_builtins(entry.sealed())
    return Proof(entry.receipt, sealed, seed, entry.undone, entry.redacted, username)


def check(proof: Proof, noted_hash: str | None = None) -> Verdict:
    """Recompute the receipt and every face. `noted_hash` is the day's hash as seen beforehand."""
    try:
        sealed = msgspec.convert(proof.entry, _Sealed)
    except msgspec.ValidationError as error:
        return Verdict("failed", [f"The entry is malformed: {error}."], [])
    if proof.redacted:
        erased = "The host says it was copied here or had data erased, so it cannot be checked."
        return Verdict("failed", [erased], [])
    problems = []
    if noted_hash in proof.seed.replaces:
        problems.append(
            "The seed whose hash you noted has been replaced. The host says that a wrong clock"
            " had it published early."
        )
    elif noted_hash and noted_hash != proof.seed.sha256:
        problems.append("The day's hash is not the one that you noted: the seed has been changed.")
    if day_of(sealed.time) != proof.seed.day:
        problems.append("The seed belongs to another day than the entry.")
    if proof.seed.seed is None:
        return Verdict("failed" if problems else "waiting", problems, [])

    seed = bytes.fromhex(proof.seed.seed)
    if hashlib.sha256(seed).hexdigest() != proof.seed.sha256:
        problems.append("The seed does not match the day's hash.")
    if receipt_for(seed, proof.entry) != proof.receipt:
        problems.append("The entry does not match its receipt: it has been altered.")
    dice = SeededDice(seed, sealed.avatar, sealed.request, sealed.count)
    checked = [
        CheckedRoll(roll, _faces(dice, roll)) for event in sealed.events for roll in event.rolls
    ]
    for number, (roll, faces) in enumerate(checked, 1):
        if roll.dice != faces:
            problems.append(f"Roll {number} shows {roll.dice}, but the seed gives {faces}.")
        elif Counter(roll.dropped) - Counter(faces):
            problems.append(f"Roll {number} drops a face that it did not roll.")
        elif roll.total != sum(faces) - sum(roll.dropped) + roll.bonus:
            problems.append(f"Roll {number} does not add up to {roll.total}.")
    if not problems and not all(map(_follows_its_notation, sealed.events)):
        problems.append("The result is not what its notation makes of those faces.")
    return Verdict("failed" if problems else "verified", problems, checked)


def _follows_its_notation(event: _SealedEvent) -> bool:
    """Whether a free roll exploded, re-rolled, kept and counted the dice that it should have."""
    if event.kind != "roll" or "notation" not in event.facts:
        return True
    try:
        outcome = notation.replay(str(event.facts["notation"]), event.rolls)
    except (Refusal, LookupError):
        return False
    totals = [result.total for result in outcome.results]
    return (
        outcome.rolls == event.rolls
        and outcome.total == event.facts.get("total")
        and totals == event.facts.get("totals", totals)
    )


def _faces(dice: SeededDice, roll: Roll) -> list[int]:
    if not 1 <= roll.sides <= MAX_SIDES:
        return []
    return [dice.face(roll.index + offset, roll.sides) for offset in range(len(roll.dice))]
