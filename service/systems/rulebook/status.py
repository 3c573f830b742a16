"""A sheet in words: for hover text, for a challenge, and in full for `status`."""

from collections.abc import Iterable
from contextlib import suppress

from engine.phrases import count, duration, listing
from engine.refusal import Refusal
from engine.rulebook import editing, limits, queries
from engine.rulebook.model import Choice, Rulebook
from engine.rulebook.sheets import book_of, person_of
from engine.rulebook.state import HP, BookSheet, BookTable, Borne
from service.text import clip

_SUMMARY_BYTES = 70
_NPC_SUMMARY_BYTES = 300
_HOVER_LINE_BYTES = 48
_ITEMS_IN_A_LINE = 10


def health(book: Rulebook, sheet: BookSheet) -> str:
    return f"{sheet.hp}/{sheet.max_hp} {book.pools[HP].title}"


def summary(table: BookTable, who: str) -> str:
    book, person, fight = book_of(table), person_of(table, who), table.fight
    is_entering = fight and fight.phase != "over" and who not in fight.state.fighters
    sheet = queries.as_entering(book, person).sheet if is_entering else person.sheet
    picked = [
        choice.options[name].title
        for choice in book.choices.values()
        for name in choice.picked(sheet)
        if choice.pick == 1 and name != "none"
    ]
    return ", ".join(filter(None, [clip(", ".join(picked), _SUMMARY_BYTES), health(book, sheet)]))


def _pools(book: Rulebook, sheet: BookSheet) -> list[str]:
    return [
        f"{pool.title} {sheet.left(name)}/{sheet.most(name)}"
        for name, pool in book.pools.items()
        if name != HP and sheet.most(name)
    ]


def hover_lines(table: BookTable, key: str) -> list[str]:
    book, sheet = book_of(table), person_of(table, key).sheet
    effects = [book.effects[each.name].title for each in sheet.effects if each.name in book.effects]
    lists = [items for items in (_pools(book, sheet), effects) if items]
    return [health(book, sheet), *(clip(", ".join(items), _HOVER_LINE_BYTES) for items in lists)]


def choices(book: Rulebook, sheet: BookSheet) -> list[str]:
    return [f"{each.title}: {titles(each, each.picked(sheet))}" for each in book.choices.values()]


def titles(choice: Choice, picked: Iterable[str]) -> str:
    return listing(choice.options[name].title for name in picked) or "none"


def budget(book: Rulebook, sheet: BookSheet) -> str:
    with suppress(Refusal):
        if (left := editing.points_left(book, sheet)) is not None:
            return points(left)
    return ""


def points(left: int) -> str:
    return f"{count(abs(left), 'point')} {'over the budget' if left < 0 else 'left to spend'}."


def _stats(book: Rulebook, sheet: BookSheet) -> list[str]:
    found = []
    for name, stat in book.stats.items():
        base, now = stat.base(sheet), editing.value_of(book, sheet, name)
        found.append(f"{stat.title} {base}" + ("" if now in (None, base) else f" (now {now})"))
    return found


def _perks(book: Rulebook, sheet: BookSheet) -> list[str]:
    """What is picked in the choices that allow several options."""
    return [
        choice.options[name].title
        for choice in book.choices.values()
        if choice.pick > 1
        for name in choice.picked(sheet)
    ]


def npc_summary(table: BookTable, npc: str) -> str:
    book, sheet = book_of(table), person_of(table, npc).sheet
    parts = [summary(table, npc), *_stats(book, sheet), *_perks(book, sheet)]
    return clip(", ".join(parts), _NPC_SUMMARY_BYTES)


def _effect(book: Rulebook, borne: Borne, now: int) -> str:
    title = book.effects[borne.name].title + f" ×{borne.stacks}" * (borne.stacks > 1)
    if borne.until:
        return f"{title} ({duration(borne.until - now)})"
    return f"{title} ({count(borne.turns, 'turn')})" if borne.turns else title


def effects(table: BookTable, who: str) -> list[str]:
    book, sheet = book_of(table), person_of(table, who).sheet
    return [_effect(book, each, table.now) for each in sheet.effects if each.name in book.effects]


def _cooldowns(table: BookTable, who: str) -> list[str]:
    actions, sheet = book_of(table).actions, person_of(table, who).sheet
    waits = {
        name: duration(at - table.now) for name, at in sheet.ready_at.items() if at > table.now
    }
    fight = table.fight
    if fight and fight.phase != "over" and (standing := fight.state.fighters.get(who)):
        for name, last in standing.cooling.items():
            turns = last - standing.turns + 1
            if turns > limits.TURNS + 1:
                waits[name] = "the next fight"
            elif turns > 0:
                waits[name] = count(turns, "turn")
    return [f"{actions[name].title} in {wait}" for name, wait in waits.items() if name in actions]


def details(table: BookTable, who: str) -> list[str]:
    """All that the summary leaves out, in lines short enough for chat."""
    book, sheet = book_of(table), person_of(table, who).sheet
    lists = {
        "": _stats(book, sheet) + _pools(book, sheet),
        "Has: ": _perks(book, sheet),
        "Effects: ": effects(table, who),
        "Ready again: ": _cooldowns(table, who),
    }
    lines = [
        f"{heading}{', '.join(items[at : at + _ITEMS_IN_A_LINE])}."
        for heading, items in lists.items()
        for at in range(0, len(items), _ITEMS_IN_A_LINE)
    ]
    return lines + ([spent] if table.fight is None and (spent := budget(book, sheet)) else [])
