"""Loading a roster. Every row is rehearsed first, so that one bad row stops them all.

The rows are then stored a few players at a time, so that nobody who is playing has to wait.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from engine.dice import SeededDice
from engine.phrases import count
from engine.refusal import Refusal
from engine.state import Avatar
from service import giving_way
from service.operations import characters, expected, preview
from service.operations.rosters import spreadsheet
from service.operations.rosters.players import MOST_LISTED, Group, Outcome, Problem, apply
from service.operations.rosters.players import BadRows as BadRows
from service.operations.rosters.rows import OWN_COLUMNS, RowReader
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


class _Rehearsal(Action):
    """Never committed, so it need not stop for a fight's time-outs."""

    def __init__(self, tx: Transaction) -> None:
        # Drawing a random id is a system call. One for each row keeps restarting the timer after
        # which Python would hand the interpreter to a click.
        super().__init__(tx, SeededDice, request_id="rehearsal")

    def world(self, system: AnySystem, catching_up: bool = False) -> StoredWorld:
        return super().world(system, catching_up=True)


def load(
    referee: Referee, realm: str, staff: str, data: bytes, system: str = "", preview: bool = False
) -> dict[str, Any]:
    file, tx = spreadsheet.read(data), referee.open(realm)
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
    giving_way.free(avatars, grouped)
    if problems:
        giving_way.free(file.rows, groups, outcomes)
        raise BadRows(problems)
    if not preview:
        outcomes = _store_changes(referee, realm, staff, groups, outcomes, problems)
    report = _report(outcomes, problems) | _left_out(tx, file, reader.fields)
    giving_way.free(file.rows, groups, outcomes)
    tx.forget_reads()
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
        "changes": [each._asdict() for each in changes[:MOST_LISTED]],
        "skipped": [each._asdict() for each in skipped],
    }


def _left_out(
    tx: Transaction, file: spreadsheet.Roster, fields: dict[AnySystem, dict[str, Any]]
) -> dict[str, list[str]]:
    """Columns that nothing loads: those that an export only shows, and the rest."""
    loaded, nobody = set(OWN_COLUMNS), Avatar(key=STAND_IN_START)
    shown: set[str] = set()
    for system, own in fields.items():
        world = StoredWorld(scratch := tx.again(), system.ruleset)
        world.ensure_character(nobody.key)
        loaded.update(own)
        view = characters.view(preview.table(scratch, system), system, nobody)
        shown.update(map(spreadsheet.column_key, view))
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
                outcomes += apply(_Rehearsal(scratch), group, register)
            except BadRows as bad:
                problems += bad.problems
    return outcomes


def _store_changes(
    referee: Referee,
    realm: str,
    staff: str,
    groups: list[Group],
    rehearsed: list[Outcome],
    problems: list[Problem],
) -> list[Outcome]:
    """Store the players whose rehearsal changed something, and return every row's outcome."""
    due = {each.row for each in rehearsed if each.result != "unchanged"}
    changing = [group for group in groups if any(each.row in due for each in group)]
    stored = {each.row: each for each in _store(referee, realm, staff, changing, problems)}
    skipped = {each.row for group in changing for each in group} - stored.keys()
    return [stored.get(each.row, each) for each in rehearsed if each.row not in skipped]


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
    return [outcome for group in groups for outcome in apply(action, group, register, in_bulk)]
