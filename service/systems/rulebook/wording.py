"""The words for what a rulebook's rules did: the dice, the community's lines, and the changes."""

from typing import Any

from engine.phrases import listing
from engine.rulebook.sheets import book_of
from engine.rulebook.state import HP, BookTable
from engine.state import Event
from service.play import wording
from service.play.system import Wording
from service.systems.rulebook import status
from service.text import clean, clip

Facts = dict[str, Any]

_WORKING_BYTES = 100
# An event's facts keep all of it. This much leaves room in a line for how the fight stands.
_EVENT_BYTES = 700
_THROWN_FOR = {"lasts": "duration"}


def _result(throw: Facts) -> str:
    total, working = str(throw["total"]), throw["working"]
    if working in ("", total):
        return total
    return f"{total} ({clip(working, _WORKING_BYTES)})"


def _purpose(table: BookTable, event: Event, name: str) -> str:
    if name == HP:
        changes = event.facts["changes"]
        heals = any(each.get("pool") == HP and each["change"] > 0 for each in changes)
        hurts = any(each.get("change", 0) < 0 and not each.get("cost") for each in changes)
        if heals != hurts:
            return "healing" if heals else "damage"
    pool = book_of(table).pools.get(name)
    return pool.title if pool else _THROWN_FOR.get(name, name.replace("_", " "))


def _dice(table: BookTable, event: Event) -> str:
    """As in `9 vs 9, then 16 (14 +2) vs 7, damage 4`."""
    parts: list[str] = []
    last = ""
    for throw in event.facts["throws"]:
        purpose = throw["for"]
        if purpose == "against" and last == "roll":
            parts[-1] += f" vs {_result(throw)}"
        elif purpose == "against":
            parts.append(f"vs {_result(throw)}")
        elif purpose == "roll":
            parts.append(f"{'then ' * bool(parts)}{_result(throw)}")
        elif purpose == "chance":
            parts.append(f"chance roll {clip(throw['working'], _WORKING_BYTES)}")
        else:
            parts.append(f"{_purpose(table, event, purpose)} {_result(throw)}")
        last = purpose
    return ", ".join(parts)


def _change(change: Facts) -> str:
    """What happened to someone, to follow their name. Empty if nothing did."""
    title = change["title"]
    if "effect" in change:
        if not change["gained"]:
            return f"loses {title}"
        lasts, stacks = change["lasts"], change["stacks"]
        counted = f" for {lasts}" if lasts[:1].isdigit() else ""
        return f"gains {title}{f' ×{stacks}' * (stacks > 1)}{counted}"
    if not change["change"]:
        return ""
    verb = "gains" if change["change"] > 0 else "spends" if change.get("cost") else "loses"
    return f"{verb} {abs(change['change'])} {title} ({change['left']}/{change['max']})"


def _changes(table: BookTable, event: Event) -> list[str]:
    """A sentence for each person."""
    by_person: dict[str, list[str]] = {}
    for change in event.facts["changes"]:
        if text := _change(change):
            by_person.setdefault(change["who"], []).append(text)
    return [f"{table.name(who)} {listing(texts)}." for who, texts in by_person.items()]


def _sentence(line: str) -> str:
    # The file's own words were checked at upload, but a name joined to them could make a link.
    line = clean(line)
    return f"{line}." if line[-1:].isalnum() else line


def _account(table: BookTable, event: Event, opening: str, verdict: str = "") -> str:
    """The opening with the dice, then the community's words or else `verdict`, then the changes."""
    dice = _dice(table, event)
    joint = " " if opening.endswith(" rolls") else ": "
    first = [f"{opening}{joint}{dice}." if dice else f"{opening}."] if opening else []
    lines = [_sentence(line) for line in event.facts["lines"]] or [verdict] * bool(verdict)
    changes = " ".join(_changes(table, event))
    told = " ".join(first + lines)
    if len(told) + len(changes) > _EVENT_BYTES // 4:
        changes = clip(changes, _EVENT_BYTES // 2)
        told = clip(told, _EVENT_BYTES - len(changes.encode()))
    return f"{told} {changes}".strip()


def target_of(table: BookTable, event: Event) -> str:
    name, aimed_at = table.name(event.target), event.facts.get("aimed_at", event.target)
    return name if aimed_at == event.target else f"{name} (in place of {table.name(aimed_at)})"


def opening_of(table: BookTable, event: Event) -> str:
    """Who does what to whom."""
    facts, actor = event.facts, table.name(event.actor)
    target = facts["aimed_at"] if event.kind == "question" else event.target
    if target in (None, event.actor):
        return f"{actor} uses {facts['title']}"
    whom = table.name(target) if event.kind == "question" else target_of(table, event)
    if facts["title"] == "Attack":
        return f"{actor} attacks {whom}"
    return f"{actor} uses {facts['title']} on {whom}"


def _action(table: BookTable, event: Event) -> str:
    rolled = any(throw["for"] in ("roll", "against") for throw in event.facts["throws"])
    verdict = ("Hit!" if event.facts["hit"] else "Miss.") * (rolled and event.kind == "attack")
    return _account(table, event, opening_of(table, event), verdict)


def _trigger(table: BookTable, event: Event) -> str:
    title = event.facts["title"]
    if event.facts["throws"]:
        return _account(
            table, event, f"{table.name(event.actor)} rolls{f' for {title}' * bool(title)}"
        )
    told = _account(table, event, "")
    return f"{title}: {told}" if title and told else told


def _question(table: BookTable, event: Event) -> str:
    """What the move had come to when it stopped to ask."""
    action = book_of(table).actions.get(event.facts["name"])
    if action and action.title == event.facts["title"]:
        so_far = _account(table, event, opening_of(table, event))
    else:
        so_far = _trigger(table, event)
    return f"{so_far} {wording.waiting_for(table, event)}".strip()


def _initiative(table: BookTable, event: Event) -> str:
    results = {throw["by"]: _result(throw) for throw in event.facts["throws"]}
    in_order = [f"{table.name(who)} {results.get(who, '')}".strip() for who in event.facts["order"]]
    return f"Initiative: {', '.join(in_order)}."


def _wear_off(table: BookTable, event: Event) -> str:
    titles = [change["title"] for change in event.facts["changes"]]
    verb = "wears" if len(titles) == 1 else "wear"
    return f"{table.name(event.target)}'s {listing(titles)} {verb} off."


def _lose_turn(table: BookTable, event: Event) -> str:
    name, because = table.name(event.actor), event.facts["because"]
    return f"{name} loses the turn to {because}." if because else f"{name} is down, and cannot act."


def _sheet(table: BookTable, event: Event) -> str:
    choices, facts = book_of(table).choices, event.facts

    def shown(name: str, value: Any) -> str:
        if name not in choices:
            return str(value)
        return status.titles(choices[name], [value] if isinstance(value, str) else value)

    changes = [
        f"{each['title']} to {shown(each['name'], each['value'])}"
        + f" (was {shown(each['name'], each['before'])})" * (each["before"] != each["value"])
        for each in facts["changes"]
    ]
    left = "" if facts["points_left"] is None else f" {status.points(facts['points_left'])}"
    return f"{table.name(event.actor)} sets {listing(changes)}.{left}"


def _plain(sentence: str) -> Wording:
    return lambda table, event: wording.fill(sentence, table, event)


WORDINGS: dict[str, Wording] = {
    "attack": _action,
    "action": _action,
    "trigger": _trigger,
    "question": _question,
    "initiative": _initiative,
    "wear_off": _wear_off,
    "lose_turn": _lose_turn,
    "sheet": _sheet,
    "down": _plain("{target} is down."),
    "flee": _plain("{target} flees."),
    "fault": _plain("Line {line} of the rulebook failed, and was left out. Staff must mend it."),
}
