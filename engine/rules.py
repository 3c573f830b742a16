"""Rules are data: defaults in code, with each realm's changes laid over them."""

from functools import lru_cache
from typing import Annotated, Any, ClassVar, TypeVar

import msgspec
from msgspec import Meta, Struct

from engine.dice import MAX_SIDES

MINUTE, HOUR, DAY = 60, 3600, 86400


class Rules(Struct, frozen=True, forbid_unknown_fields=True):
    """Base of every table of rules.

    Bound each field with `within` or `about`. Check what spans fields (gaps in bands, endless
    ties) in `__post_init__`, raising ValueError.
    """

    # Merge patches that each remove a default row which a realm's stored changes may predate.
    # Such a row is left out where it does not fit them, say if they removed the weapon it uses.
    optional_defaults: ClassVar[tuple[dict[str, Any], ...]] = ()


RulesT = TypeVar("RulesT", bound=Rules)


def within(low: int, high: int, description: str) -> Meta:
    return Meta(ge=low, le=high, description=description)


def about(description: str) -> Meta:
    return Meta(description=description)


class Pool(Rules, frozen=True):
    """Like dice with a bonus, such as 3d6+2."""

    dice: Annotated[int, within(1, 10, "How many dice")]
    sides: Annotated[int, within(2, MAX_SIDES, "Sides of each die; one side would tie for ever")]
    bonus: Annotated[int, within(-1000, 1000, "Added to the faces")] = 0


class Announce(Rules, frozen=True):
    """Which kinds of news go out to the whole region."""

    start: Annotated[bool, about("A fight starts")] = True
    end: Annotated[bool, about("A fight ends")] = True
    defeat: Annotated[bool, about("Someone is defeated, yields or forfeits")] = True
    death: Annotated[bool, about("Someone dies")] = True
    wound: Annotated[bool, about("A grievous wound")] = True
    post: Annotated[bool, about("A post changes hands")] = True
    reset: Annotated[bool, about("Staff reset a character")] = True


class CommonRules(Rules, frozen=True):
    """The house rules that every system shares."""

    challenge_seconds: Annotated[
        int, within(10, DAY, "How long a challenge or a request to join waits for answers")
    ] = 5 * MINUTE
    skip_seconds: Annotated[
        int, within(10, 7 * DAY, "How long a turn lasts before the others may skip it")
    ] = 20 * MINUTE
    away_seconds: Annotated[
        int, within(10, 7 * DAY, "How long a skipped fighter may stay away before forfeiting")
    ] = 20 * MINUTE
    skips_to_forfeit: Annotated[int, within(1, 20, "How many skips forfeit a fight")] = 2
    idle_seconds: Annotated[
        int, within(MINUTE, 30 * DAY, "How long a fight may lie idle before it ends undecided")
    ] = 2 * HOUR
    pause_seconds: Annotated[int, within(MINUTE, 90 * DAY, "The longest pause")] = 7 * DAY
    afk_seconds: Annotated[int, within(MINUTE, 7 * DAY, "How long afk lasts")] = 2 * HOUR
    max_fighters: Annotated[int, within(2, 40, "The most fighters in one fight")] = 20
    announce: Announce = Announce()

    def __post_init__(self) -> None:
        if self.idle_seconds <= max(self.skip_seconds, self.away_seconds):
            raise ValueError(
                "idle_seconds must be more than skip_seconds and away_seconds, "
                "or stalling would end a fight before anyone could be skipped"
            )


def merged(base: Any, changes: Any) -> Any:
    """A JSON merge patch (RFC 7386): objects merge, null removes, anything else replaces."""
    if not isinstance(changes, dict):
        return changes
    result = dict(base) if isinstance(base, dict) else {}
    for name, value in changes.items():
        if value is None:
            result.pop(name, None)
        else:
            result[name] = merged(result.get(name), value)
    return result


def with_changes(rules_type: type[RulesT], changes: dict[str, Any]) -> RulesT:
    """The defaults with `changes` laid over them. Raises msgspec.ValidationError if unsound."""
    defaults = msgspec.json.decode(msgspec.json.encode(rules_type()))
    for removal in rules_type.optional_defaults:
        try:
            return msgspec.convert(merged(defaults, changes), rules_type)
        except msgspec.ValidationError:
            defaults = merged(defaults, removal)
    return msgspec.convert(merged(defaults, changes), rules_type)


@lru_cache(maxsize=256)
def rules_in_force(changes_json: str, system: str, rules_type: Any) -> tuple[Any, Any]:
    """The common rules and a system's own, from `{"common": {...}, system: {...}}`."""
    changes = msgspec.json.decode(changes_json)
    return (
        with_changes(CommonRules, changes.get("common", {})),
        with_changes(rules_type, changes.get(system, {})),
    )
