"""Applies one player's rows of a roster to their characters, in rehearsal or for real."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from engine import cast
from engine.names import look
from engine.refusal import Refusal
from engine.state import Avatar, Character
from engine.table import AnyTable
from service.operations import cast as members
from service.operations import characters, expected, sheet_edits
from service.operations.rosters import spreadsheet
from service.operations.rosters.rows import Wanted
from service.play.action import Action
from service.play.character_names import Register
from service.play.system import AnySystem

MOST_LISTED = 200
_MOST_IN_A_MESSAGE = 5

# One player's rows for one system.
Group = list[Wanted]


class Problem(NamedTuple):
    row: int
    problem: str


class BadRows(Refusal):
    def __init__(self, problems: list[Problem]) -> None:
        self.total, self.problems = len(problems), sorted(problems)[:MOST_LISTED]
        told = [f"Row {row}: {problem}" for row, problem in self.problems[:_MOST_IN_A_MESSAGE]]
        if self.total > len(told):
            told.append(f"In all, {self.total:,} rows need mending.")
        super().__init__("bad_roster", " ".join(["Nothing was loaded.", *told]))


class Outcome(NamedTuple):
    row: int
    username: str
    character: str
    system: str
    # "made", "changed" or "unchanged".
    result: str
    text: str
    # Its player has never worn a HUD.
    waiting: bool


def apply(action: Action, group: Group, register: Register, in_bulk: bool = False) -> list[Outcome]:
    """Raises BadRows for the first row that cannot be loaded."""
    first, world = group[0], action.world(group[0].system)
    avatar = expected.expect(action.tx, first.key, first.username)
    is_new = world.character(avatar.key) is None
    character = world.ensure_character(avatar.key)
    tell = partial(_tell, action, first.system, avatar, in_bulk)
    outcomes = []
    # By number, the row that each character has been matched with.
    matched: dict[int, int] = {}
    # An unnamed character that has a row of its own must not take another row's name.
    for wanted in sorted(group, key=lambda each: bool(each.character)):
        try:
            made = character.made
            number, said = _match(action, wanted, avatar, character, matched, register, tell)
            matched[number] = wanted.row
            said += _set_values(action, wanted, avatar, number, tell)
        except Refusal as refusal:
            raise BadRows([Problem(wanted.row, refusal.text)]) from None
        fresh = number > made or (is_new and number == 1)
        result = "made" if fresh else "changed" if said else "unchanged"
        who = avatar.username or avatar.key, wanted.character, wanted.system.name
        outcomes.append(Outcome(wanted.row, *who, result, ", ".join(said), not avatar.region))
    return outcomes


def _tell(
    action: Action, system: AnySystem, avatar: Avatar, in_bulk: bool, table: AnyTable
) -> None:
    """A table's events are a log entry of their own, and a community's would crowd out the log."""
    others = [event for event in table.events if event.target != avatar.key]
    if not avatar.region:
        # They have never worn a HUD, so there is nobody to tell.
        table.events = others
    elif in_bulk and not (others or table.fight):
        for event in table.events:
            text = event.text or system.word(table, event)
            names = event.facts.get("names", [])
            action.note("imported", f"{system.title}: {text}", avatar.key, names=names)
            action.mail(system, avatar.key, text, avatar.region)
        table.events = []


def _match(
    action: Action,
    wanted: Wanted,
    avatar: Avatar,
    character: Character[Any],
    matched: dict[int, int],
    register: Register,
    tell: Callable[[AnyTable], None],
) -> tuple[int, list[str]]:
    """The number of the row's character, which is named or made if need be, and what that did."""
    name, everyone = wanted.character, cast.everyone(character)
    alike = [each.number for each in everyone if look(each.name) == look(name)]
    free = [number for number in alike if number not in matched]
    if alike or not name:
        number = (free or alike or [character.number])[0]
        if number in matched:
            raise Refusal("bad_value", f"Row {matched[number]} is about the same character.")
        return number, []
    register.require_free(avatar.key, name)
    register.add(avatar.key, name)
    table = action.table(wanted.system)
    if len(everyone) == 1 and not character.name and not matched:
        character.name, number, kind = name, character.number, "character_renamed"
        text = f"Staff have named your character {name}."
    else:
        members.require_room(action, wanted.system, table, avatar.key)
        number, kind = cast.add(table, avatar.key, name), "character_made"
        text = f"Staff have made you a character, {name}."
        table.visited[avatar.key] = number, name
    members.record(action, table, avatar.key, kind, text, name)
    tell(table)
    return number, [f"named {name}"]


def _set_values(
    action: Action, wanted: Wanted, avatar: Avatar, number: int, tell: Callable[[AnyTable], None]
) -> list[str]:
    """Only what differs is edited, so that an export's untouched rows change nothing."""
    system, key, values, said = wanted.system, avatar.key, dict(wanted.values), []
    with characters.at(action, system, avatar, number) as table:
        characters.require_in_version(table, system, key, values)
        before = system.sheet_view(table, key)
        if wanted.xp is not None and wanted.xp != (xp := table.character(key).xp):
            cast.give_xp(table, key, wanted.xp - xp)
            said.append(f"XP {wanted.xp:,} (was {xp:,})")
            event = table.emit("xp", None, key, amount=wanted.xp - xp, xp=wanted.xp)
            event.text = f"Staff set {table.name(key)}'s {said[0]}."
        hp = values.pop("hp", None)
        if hp == before["hp"] and wanted.max_hp == str(before["max_hp"]):
            # Nobody edited the exported hp, so let a new level or role change it.
            hp = None
        _edit(table, system, key, values, before)
        # Last, since the other values decide how much it can be.
        if hp is not None:
            _edit(table, system, key, {"hp": hp}, system.sheet_view(table, key))
        after = system.sheet_view(table, key)
    tell(table)
    changed = {n: after[n] for n in wanted.values if n in after and after[n] != before.get(n)}
    return [*said, sheet_edits.in_words(system, changed, before)] if changed else said


def _edit(
    table: AnyTable, system: AnySystem, key: str, values: dict[str, Any], before: dict[str, Any]
) -> None:
    now = system.sheet_view(table, key)
    differing = {n: v for n, v in values.items() if v != now.get(n) and v != before.get(n)}
    for name, value in differing.items():
        if isinstance(value, str) and spreadsheet.is_error(value):
            problem = (
                f"The {sheet_edits.label(system, name)} cell holds {value}, a formula's error."
            )
            raise Refusal("bad_value", problem)
    if differing.keys() & now.keys():
        characters.change(table, system, key, differing)
