"""Looking at a sheet and changing it: by its player, by staff, or by a new version."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

from msgspec.structs import replace

from engine import entering
from engine.phrases import count, listing
from engine.refusal import Refusal
from engine.rulebook import sheets
from engine.rulebook.mistakes import unknown
from engine.rulebook.model import Choice, Pool, Rulebook, Stat
from engine.rulebook.scope import Person, Scope
from engine.rulebook.state import HP, BookSheet, BookTable

Value = int | str | Sequence[str]


def view(book: Rulebook, sheet: BookSheet) -> dict[str, Any]:
    """The sheet, flat: each pool and its maximum, each stat as it was set, and each choice."""
    flat: dict[str, Any] = {}
    for name in book.pools:
        flat |= {name: sheet.left(name), f"max_{name}": sheet.most(name)}
    flat |= {name: stat.base(sheet) for name, stat in book.stats.items()}
    for name, choice in book.choices.items():
        picked = choice.picked(sheet)
        flat[name] = picked[0] if choice.pick == 1 else list(picked)
    return flat


def value_of(book: Rulebook, sheet: BookSheet, name: str) -> int | None:
    """A stat or number as options and effects leave it. None if it is dice, or fails."""
    try:
        return None if name in book.rolled else book.readers[name](Scope(), Person("", sheet))
    except Refusal:
        return None


def points_left(book: Rulebook, sheet: BookSheet) -> int | None:
    """None without a budget. Staff or a new version can leave it below 0."""
    if book.points is None:
        return None
    return book.points.of(_as_built(Person("", sheet))) - sheets.points_spent(book, sheet)


def _as_built(person: Person) -> Person:
    """Without the effects that wear off, or a potion could buy a perk for good."""
    lasting = [borne for borne in person.sheet.effects if borne.lasting]
    return person._replace(sheet=replace(person.sheet, effects=lasting))


def edit(table: BookTable, who: str, changes: Mapping[str, Value]) -> None:
    """Set stats, choices and pools as staff do: within bounds, but whatever the budget."""
    book, person = sheets.book_of(table), sheets.person_of(table, who)
    sheet = person.sheet
    for name, value in changes.items():
        if name in book.stats:
            stat = book.stats[name]
            sheet.stats[name] = _within(stat.title, value, stat.low, stat.high)
        elif name in book.choices:
            sheet.choices[name] = _options(book.choices[name], value)
        elif name not in book.pools:
            known = [*book.stats, *book.choices, *book.pools]
            raise Refusal("bad_value", unknown("stat, choice or pool", name, known))
    sheets.fit(book, person, keep_full=True)
    for name, pool in book.pools.items():
        if name in changes:
            sheets.put(sheet, name, _within(pool.title, changes[name], 0, sheet.most(name)))
            sheets.fit(book, person)
    if table.fight is None:
        # The edit may speed up a refill. Time already waited must not count at the new pace.
        sheets.resume_clocks(book, person, table.now)
    else:
        sheets.start_clocks(book, sheet, table.now)


def _within(title: str, value: Value, low: int, high: int) -> int:
    if type(value) is not int or not low <= value <= high:
        raise Refusal("bad_value", f"{title} is a whole number from {low} to {high}.")
    return value


def _options(choice: Choice, value: Value) -> list[str]:
    names = [str(value)] if isinstance(value, int | str) else list(dict.fromkeys(value))
    for name in names:
        if name not in choice.options:
            raise Refusal("bad_value", unknown(choice.name, name, choice.options))
    if len(names) > choice.pick or (choice.pick == 1 and not names):
        wanted = "one" if choice.pick == 1 else f"at most {choice.pick}"
        raise Refusal("bad_value", f"Pick {wanted} for {choice.title}.")
    return names


def require_can_set(table: BookTable, key: str, name: str) -> Stat | Choice:
    """Refuse unless this player may set that part of their own sheet now."""
    book, sheet = sheets.book_of(table), sheets.person_of(table, key).sheet
    part = book.stats.get(name) or book.choices.get(name)
    if part is None:
        raise Refusal("bad_value", unknown("stat or choice", name, [*book.stats, *book.choices]))
    if part.set_by == "staff":
        raise Refusal("staff_only", f"Staff set {part.title} here. Ask one of them.")
    if part.set_by == "player once" and name in (
        sheet.stats if name in book.stats else sheet.choices
    ):
        raise Refusal("staff_only", f"You have set {part.title} already. Ask staff to change it.")
    entering.require_free(table, key)
    return part


def set_own(table: BookTable, key: str, changes: Mapping[str, Value]) -> None:
    """A player sets stats and choices. Several at once are judged by where they end up."""
    parts = [require_can_set(table, key, name) for name in changes]
    book, person = sheets.book_of(table), sheets.person_of(table, key)
    old = Person(key, deepcopy(person.sheet))
    edit(table, key, changes)
    left = points_left(book, person.sheet)
    if left is not None and left < min(points_left(book, old.sheet) or 0, 0):
        raise Refusal(
            "over_budget", f"That is {count(-left, 'point')} too many. Lower something else first."
        )
    _require_needs_met(book, _as_built(old), _as_built(person))
    _require_no_free_refill(book, old.sheet, person.sheet)
    before, after = view(book, old.sheet), view(book, person.sheet)
    table.emit(
        "sheet",
        key,
        changes=[
            {"name": p.name, "title": p.title, "before": before[p.name], "value": after[p.name]}
            for p in parts
        ],
        points_left=left,
        hp=person.sheet.hp,
        max_hp=person.sheet.max_hp,
    )


def _require_needs_met(book: Rulebook, old: Person, new: Person) -> None:
    """Also for options picked earlier, or a stat could be raised for one and then lowered."""
    for choice in book.choices.values():
        for name in choice.picked(new.sheet):
            option, is_new = choice.options[name], name not in choice.picked(old.sheet)
            for need in option.needs:
                if not need.of(new) and (is_new or need.of(old)):
                    raise Refusal("needs_unmet", f"{option.title} needs: {need}.")


def _require_no_free_refill(book: Rulebook, old: BookSheet, new: BookSheet) -> None:
    """A full pool stays full, so a maximum could be lowered, reached cheaply, and raised again."""
    outside = [action for action in book.actions.values() if action.outside_fights]
    spent_outside = {cost.pool for action in outside for cost in action.costs}
    for name, pool in book.pools.items():
        if pool.start or (pool.each_fight and name not in spent_outside):
            continue
        if old.left(name) < old.most(name) and new.most(name) < old.most(name):
            raise Refusal(
                "recover_first", f"That would lower your most {pool.title}. Recover fully first."
            )


def upgrade_notes(old: Rulebook, new: Rulebook, sheet: BookSheet, now: int) -> list[str]:
    """What playing `new` in place of `old` does to this sheet, in sentences. It changes nothing."""
    before, after = deepcopy(sheet), deepcopy(sheet)
    sheets.bring_up_to_date(old, before, now)
    sheets.bring_up_to_date(old, after, now)
    sheets.bring_up_to_date(new, after, now)
    was, will_be = view(old, before), view(new, after)
    parts: list[Stat | Choice | Pool] = [
        *new.stats.values(),
        *new.choices.values(),
        *new.pools.values(),
    ]
    renamed = {name: part.name for part in parts for name in part.was if name not in will_be}
    renamed |= {f"max_{name}": f"max_{heir}" for name, heir in renamed.items()}
    notes = []
    for name, value in was.items():
        heir = renamed.get(name, name)
        if heir not in will_be:
            if name.removeprefix("max_") not in old.pools or name in old.pools:
                notes.append(f"{name} is no longer used. Its value is kept.")
        elif will_be[heir] != value:
            subject = _called(new, name) if heir == name else f"{name} becomes {heir}, and"
            notes.append(f"{subject} goes from {_shown(value)} to {_shown(will_be[heir])}.")
        elif heir != name:
            notes.append(f"{name} becomes {heir}, and keeps its value.")
    for name in [part.name for part in parts]:
        if name not in was and name not in map(renamed.get, was):
            notes.append(f"{name} is new, at {_shown(will_be[name])}.")
    for borne in before.effects:
        if borne.name in old.effects and borne.name not in new.effects:
            notes.append(f"The effect {borne.name} no longer does anything.")
    try:
        if (left := points_left(new, after) or 0) < 0:
            notes.append(f"It is {count(-left, 'point')} over the budget, and can still be played.")
    except Refusal:
        notes.append("Its budget of points cannot be worked out.")
    return notes


def _called(book: Rulebook, name: str) -> str:
    """Health must be named `hp` in the file, so its title is what the owner knows it by."""
    title = book.pools[HP].title
    return name if title == "HP" else {HP: title, f"max_{HP}": f"Max {title}"}.get(name, name)


def _shown(value: Any) -> str:
    return (listing(value) or "none") if isinstance(value, list) else str(value)
