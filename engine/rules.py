"""Rules are data: defaults in code, with each realm's changes laid over them."""

from functools import lru_cache
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar

import msgspec
from msgspec import Meta, Struct

from engine.dice import MAX_SIDES

MINUTE, HOUR, DAY = 60, 3600, 86400
# Bounds the search for which stored changes still fit. Those that it does not reach are ignored.
_MOST_TRIALS = 400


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
    passes_in_a_row: Annotated[
        int, within(0, 20, "How many turns in a row a player may pass with a foe to strike")
    ] = 3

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


class Ignored(NamedTuple):
    """A stored change that today's rules do not allow."""

    path: tuple[str, ...]
    value: Any
    complaint: str


def usable_changes(
    rules_type: type[Rules], changes: dict[str, Any]
) -> tuple[dict[str, Any], list[Ignored]]:
    """Stored changes, parted into those that still hold and those that an upgrade has outdated."""
    sifter = _Sifter(rules_type)
    ignored = sifter.sift((), changes)
    # One change may need another that came after it, as a unit needs its weapon.
    while len(again := [each for each in ignored if sifter.add(*each[:2])]) < len(ignored):
        ignored = again
    return sifter.kept, ignored


class _Sifter:
    """Gathers as much of a merge patch as gives sound rules."""

    def __init__(self, rules_type: type[Rules]) -> None:
        self.kept: dict[str, Any] = {}
        self._rules_type = rules_type
        self._trials = 0

    def add(self, path: tuple[str, ...], value: Any) -> str:
        """Keep a change if it fits. Otherwise, return what is wrong with it."""
        self._trials += 1
        if self._trials > _MOST_TRIALS:
            return "too many other changes are outdated"
        wanted = _with_value(self.kept, path, value)
        try:
            with_changes(self._rules_type, wanted)
        except msgspec.ValidationError as error:
            return str(error)
        self.kept = wanted
        return ""

    def sift(self, path: tuple[str, ...], value: Any) -> list[Ignored]:
        if not (complaint := self.add(path, value)):
            return []
        if not (value and isinstance(value, dict)) or self._trials > _MOST_TRIALS:
            return [Ignored(path, value, complaint)]
        # Changes that hold only together, such as the cells of a new row, must be tried together.
        for name in value if len(value) < _MOST_TRIALS // 4 else ():
            rest = {other: inner for other, inner in value.items() if other != name}
            if rest and not self.add(path, rest):
                return self.sift((*path, name), value[name])
        return [each for name, inner in value.items() for each in self.sift((*path, name), inner)]


def _with_value(patch: dict[str, Any], path: tuple[str, ...], value: Any) -> Any:
    if not path:
        return value
    return patch | {path[0]: _with_value(patch.get(path[0], {}), path[1:], value)}


def with_stored_changes(rules_type: type[RulesT], changes: dict[str, Any]) -> RulesT:
    """Like `with_changes`, but a change that is no longer allowed gives way to the default."""
    try:
        return with_changes(rules_type, changes)
    except msgspec.ValidationError:
        return with_changes(rules_type, usable_changes(rules_type, changes)[0])


@lru_cache(maxsize=256)
def rules_in_force(changes_json: str, system: str, rules_type: Any) -> tuple[Any, Any]:
    """The common rules and a system's own, from `{"common": {...}, system: {...}}`."""
    changes = msgspec.json.decode(changes_json)
    return (
        with_stored_changes(CommonRules, changes.get("common", {})),
        with_stored_changes(rules_type, changes.get(system, {})),
    )
