"""Loading a roster. Every row is rehearsed first, so that one bad row stops them all.

The rows are then stored a few players at a time, so that nobody who is playing has to wait.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from engine import cast
from engine.dice import SeededDice
from engine.names import look
from engine.phrases import count
from engine.refusal import Refusal
from engine.state import Avatar, Character
from engine.table import AnyTable
from service.operations import cast as members
from service.operations import characters, expected, preview, roster_file, sheet_edits
from service.operations.roster_rows import OWN_COLUMNS, RowReader, Wanted
from service.play.action import Action
from service.play.character_names import Register, mark_namesakes
from service.play.system import AnySystem
from service.referee import Referee
from service.store import directory, layout, roster
from service.store.transaction import Transaction
from service.store.world import StoredWorld
from service.text import STAND_IN_START

# Players per commit. A commit is retried if one of them acts meanwhile, so keep it small.
_BATCH = 40
# Past this many players, each commit's changes share a log entry, so as not to push out history.
_MOST_LOGGED_APART = 200
_MOST_LISTED = 200
_MOST_IN_A_MESSAGE = 5

# One player's rows for one system.
Group = list[Wanted]


class Problem(NamedTuple):
    row: int
    problem: str


class BadRows(Refusal):
    def __init__(self, problems: list[Problem]) -> None:
        self.total, self.problems = len(problems), sorted(problems)[:_MOST_LISTED]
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


class _Rehearsal(Action):
    """Never committed, so it need not stop for a fight's time-outs."""

    def world(self, system: AnySystem, catching_up: bool = False) -> StoredWorld:
        return super().world(system, catching_up=True)


def load(
    referee: Referee, realm: str, staff: str, data: bytes, system: str = "", preview: bool = False
) -> dict[str, Any]:
    file, tx = roster_file.read(data), referee.open(realm)
    avatars = [avatar for batch in roster.avatar_batches(tx) for avatar in batch]
    reader = RowReader(tx, file, avatars, system)
    problems: list[Problem] = []
    grouped: dict[tuple[str, str], Group] = defaultdict(list)
    for row in file.rows:
        try:
            wanted = reader.read(row)
            grouped[wanted.key, wanted.system.name].append(wanted)
        except Refusal as refusal:
            problems.append(Problem(row.number, refusal.text))
    groups = list(grouped.values())
    outcomes = _rehearse(tx, groups, avatars, problems)
    if problems:
        raise BadRows(problems)
    if not preview:
        due = {each.row for each in outcomes if each.result != "unchanged"}
        changing = [group for group in groups if any(each.row in due for each in group)]
        stored = {each.row: each for each in _store(referee, realm, staff, changing, problems)}
        skipped = {each.row for group in changing for each in group} - stored.keys()
        outcomes = [stored.get(each.row, each) for each in outcomes if each.row not in skipped]
    report = _report(outcomes, problems) | _left_out(tx, file, reader.fields)
    if not preview and report["made"] + report["changed"]:
        text = f"Staff loaded a roster: {in_words(report)}."
        referee.run(realm, lambda action: action.note("roster", text), staff)
    return {"preview": preview, **report}


def in_words(report: dict[str, Any]) -> str:
    made = count(report["made"], "new character")
    return f"{made}, {report['changed']:,} changed and {report['unchanged']:,} unchanged"


def _report(outcomes: list[Outcome], skipped: list[Problem]) -> dict[str, Any]:
    results = Counter(each.result for each in outcomes)
    changes = sorted(each for each in outcomes if each.result != "unchanged")
    return {
        "rows": len(outcomes),
        **{result: results[result] for result in ("made", "changed", "unchanged")},
        "waiting": sum(each.waiting for each in outcomes),
        "changes": [each._asdict() for each in changes[:_MOST_LISTED]],
        "skipped": [each._asdict() for each in skipped],
    }


def _left_out(
    tx: Transaction, file: roster_file.Roster, fields: dict[AnySystem, dict[str, Any]]
) -> dict[str, list[str]]:
    """Columns that nothing loads: those that an export only shows, and the rest."""
    loaded, nobody = set(OWN_COLUMNS), Avatar(key=STAND_IN_START)
    shown: set[str] = set()
    for system, own in fields.items():
        world = StoredWorld(scratch := tx.again(), system.ruleset)
        world.ensure_character(nobody.key)
        loaded.update(own)
        view = characters.view(preview.table(scratch, system), system, nobody)
        shown.update(map(roster_file.column_key, view))
    unused = {key: heading for key, heading in file.headings.items() if key not in loaded}
    return {
        "read_only_columns": [heading for key, heading in unused.items() if key in shown],
        "unknown_columns": [heading for key, heading in unused.items() if key not in shown],
    }


def _prefetch(tx: Transaction, groups: Sequence[Group]) -> None:
    firsts = [group[0] for group in groups]
    stand_ins = [expected.stand_in_key(each.username) for each in firsts]
    tx.prefetch(layout.AVATARS, [*stand_ins, *(each.key for each in firsts)])
    for system in {each.system for each in firsts}:
        tx.prefetch(layout.characters(system.name), [each.key for each in firsts])


def _rehearse(
    tx: Transaction, groups: list[Group], avatars: list[Avatar], problems: list[Problem]
) -> list[Outcome]:
    register, scratch, outcomes = Register(avatars), tx.again(), []
    for first, *_ in groups:
        register.add(first.key, first.username, "username")
        if first.username:
            register.same_player(expected.stand_in_key(first.username), first.key)
    for batch in roster.batches(groups, 10 * _BATCH):
        _prefetch(scratch, batch)
        for group in batch:
            try:
                outcomes += _apply(_Rehearsal(scratch, SeededDice), group, register)
            except BadRows as bad:
                problems += bad.problems
    return outcomes


def _store(
    referee: Referee, realm: str, staff: str, groups: list[Group], problems: list[Problem]
) -> Iterable[Outcome]:
    """A row that play has made impossible since the rehearsal is added to `problems`."""
    store = partial(_store_batch, in_bulk=len(groups) > _MOST_LOGGED_APART)
    for batch in roster.batches(groups, _BATCH):
        try:
            yield from referee.run(realm, partial(store, groups=batch), staff)
        except BadRows:
            for group in batch:
                try:
                    yield from referee.run(realm, partial(store, groups=[group]), staff)
                except BadRows as bad:
                    problems += bad.problems


def _store_batch(action: Action, groups: Sequence[Group], in_bulk: bool) -> list[Outcome]:
    tx, rows = action.tx, [each for group in groups for each in group]
    action.quiet, action.undoable = True, False
    names = [each.character for each in rows if each.character]
    directory.hold_names(tx)
    register = Register(directory.with_character_like(tx, names))
    # Someone who was expected may have worn a HUD since the rehearsal.
    awaited = [each.username for each in rows if each.key.startswith(STAND_IN_START)]
    found = directory.with_usernames(tx, awaited)
    arrived = {each.waited_as or expected.stand_in_key(each.username): each.key for each in found}
    groups = [[each._replace(key=arrived.get(each.key, each.key)) for each in g] for g in groups]
    for first, *_ in groups:
        if first.username:
            register.same_player(expected.stand_in_key(first.username), first.key)
    _prefetch(tx, groups)
    mark_namesakes(tx, {each.character: each.key for g in groups for each in g if each.character})
    return [outcome for group in groups for outcome in _apply(action, group, register, in_bulk)]


def _apply(
    action: Action, group: Group, register: Register, in_bulk: bool = False
) -> list[Outcome]:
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
        if isinstance(value, str) and roster_file.is_error(value):
            problem = (
                f"The {sheet_edits.label(system, name)} cell holds {value}, a formula's error."
            )
            raise Refusal("bad_value", problem)
    if differing.keys() & now.keys():
        characters.change(table, system, key, differing)
