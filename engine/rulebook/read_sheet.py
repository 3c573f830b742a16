"""Reads what is on a sheet: stats, choices, pools and effects; and the tables."""

import re
from itertools import pairwise
from typing import Any

from engine.rulebook import limits, model
from engine.rulebook.mistakes import quoted, unknown
from engine.rulebook.model import Choice, Effect, Option, Pool, Refill, Stat
from engine.rulebook.read_rules import RuleReader
from engine.rulebook.scope import Formula
from engine.rulebook.section import Section, checked_name, folded, safe_text
from engine.rulebook.sentences import Sentences
from engine.rulebook.state import HP
from engine.rulebook.vocabulary import Bands, Context

CHOICE = ("title", "about", "set_by", "pick", "start", "was")

_TRAIT = ("title", "about", "sets", "adds", "grants", "forbids", "on")
_SETTERS = ("player", "player once", "staff")
_ENDS = [f"{at} of {whose}'s turn" for whose in ("bearer", "giver") for at in ("end", "start")]
_BAND = re.compile(
    r"(?P<low>-?[0-9]{1,7})"
    r"(?:(?: ?[-–] ?| to )(?P<high>-?[0-9]{1,7})|(?P<up> ?\+| or more)|(?P<down> or less))?"
)


def _entry(name: str, section: Section) -> tuple[str, str, str]:
    return name, section.title(name), section.text("about")


def _was(section: Section) -> tuple[str, ...]:
    return tuple(checked_name(name, place) for name, place in section.strings("was"))


def stat(name: str, section: Section) -> Stat:
    section.only("title", "about", "min", "max", "start", "set_by", "cost", "was")
    section.require("max", "max = 5")
    low = section.whole("min", 0)
    high = section.whole("max", low, low)
    set_by = section.word("set_by", *_SETTERS)
    prices = section.data.get("cost")
    cost: int | tuple[int, ...]
    if isinstance(prices, list):
        sound = all(type(price) is int and abs(price) <= limits.MAGNITUDE for price in prices)
        if not sound or len(prices) != high - low + 1:
            raise section.mistake(
                "cost",
                f"Give {high - low + 1} whole numbers: one price for each of {low} to {high}.",
            )
        cost = tuple(prices)
    else:
        cost = section.whole("cost", int(set_by != "staff"), 0)
    start = section.whole("start", max(low, min(0, high)), low, high)
    return Stat(*_entry(name, section), low, high, start, set_by, cost, _was(section))


def _band(section: Section, key: str) -> tuple[int, int]:
    if band := _BAND.fullmatch(key):
        low = -limits.MAGNITUDE if band["down"] else int(band["low"])
        high = limits.MAGNITUDE if band["up"] else int(band["high"] or band["low"])
        if low <= high:
            return low, high
    raise section.mistake(
        key,
        f"{quoted(key)} is no band. Write one number, a rising range such as 1-5, "
        '"10 or more" or "6 or less".',
    )


def table(section: Section) -> Bands:
    if not 0 < len(section.data) <= limits.ROWS:
        raise section.place.mistake(f"A table has 1 to {limits.ROWS} rows, such as: 1-5 = 2")
    rows: list[tuple[int, int, int | str, str]] = []
    for key, value in section.data.items():
        low, high = _band(section, key)
        gives = (
            safe_text(value, section.place / key, limits.SAY_LENGTH)
            if isinstance(value, str)
            else section.whole(key, 0)
        )
        if rows and isinstance(gives, str) != isinstance(rows[0][2], str):
            raise section.mistake(key, "A table gives numbers or words, but not both. Split it.")
        rows.append((low, high, gives, key))
    rows.sort(key=lambda row: row[:2])
    for (_, high, _, _), (low, _, _, key) in pairwise(rows):
        if high == limits.MAGNITUDE or low == -limits.MAGNITUDE:
            raise section.mistake(key, "This band overlaps another. Give each both of its ends.")
        if low != high + 1:
            fault = "overlaps" if low <= high else "leaves a gap after"
            raise section.mistake(key, f"This band {fault} the one below. Start it at {high + 1}.")
    return Bands(tuple(row[:3] for row in rows))


def pool(name: str, section: Section, reader: RuleReader) -> Pool:
    if "min" in section:
        raise section.mistake(
            "min", "A pool stops at 0. For a loss that goes past it, read excess in [on.zero]."
        )
    section.only("title", "about", "max", "start", "refill", "protects", "was")
    section.require("max", "max = 10")
    refills: dict[str, Refill | None] = {}
    for written, place in section.strings("refill"):
        text = re.sub(r"\bper\b", "every", folded(written))
        refill, kind = None, text.replace("every", "each")
        if kind not in ("each fight", "never"):
            refill = Sentences(place, reader.words, Context()).refill(text)
            kind = "clock" if refill.every else "turn"
        if kind in refills or (refills and "never" in (kind, *refills)):
            raise place.mistake("This refill clashes with the one before it. Keep one.")
        refills[kind] = refill
    others = [other for other in reader.words.all("pool") if other != name]
    protects = folded(section.string("protects")) or None
    if protects and name == HP:
        raise section.mistake("protects", 'Put protects = "hp" under the other pool instead.')
    if protects and protects not in others:
        raise section.mistake("protects", unknown("other pool", protects, others))
    return Pool(
        name,
        "HP" if name == HP and "title" not in section else section.title(name),
        section.text("about"),
        reader.at(section, "max", Context()).formula(section.data["max"]),
        reader.formula(section, "start", Context()),
        each_fight="each fight" in refills or not refills.keys() & {"never", "clock"},
        each_turn=refills.get("turn"),
        by_clock=refills.get("clock"),
        protects=protects,
        was=_was(section),
    )


def _changes(section: Section, reader: RuleReader, context: Context) -> dict[str, Formula]:
    known = reader.words.all("stat", "number", "maximum")
    changes = {}
    for name, key in section.entries():
        if reader.words.kinds.get(name) == "pool":
            raise section.mistake(key, f"Only steps change {name}. Did you mean 'max_{name}'?")
        if name not in known:
            raise section.mistake(
                key, f"{unknown('stat or number', name, known)} A new one goes under [numbers]."
            )
        changes[name] = reader.at(section, key, context).formula(section.data[key])
    return changes


def _trait(name: str, section: Section, reader: RuleReader, of_effect: bool) -> dict[str, Any]:
    context = Context(values=frozenset({"potency"} if of_effect else ()), dice=True)
    return {
        "name": name,
        "title": section.title(name),
        "about": section.text("about"),
        "sets": _changes(section.section("sets"), reader, context),
        "adds": _changes(section.section("adds"), reader, context),
        "grants": section.names("grants", "action", reader.words.actions),
        "forbids": section.names("forbids", "action", [*reader.words.actions, "all"]),
        "on": reader.triggers(section, of_effect),
    }


def choice(name: str, section: Section, reader: RuleReader) -> Choice:
    options = {
        option: Option(
            **_trait(option, body.only(*_TRAIT, "needs", "cost", "was"), reader, of_effect=False),
            needs=reader.needs(body, Context()),
            cost=body.whole("cost", 0),
            was=_was(body),
        )
        for option, body in section.options(CHOICE)
    }
    pick = section.whole("pick", 1, 1, limits.ENTRIES)
    start = tuple(dict.fromkeys(section.names("start", name, options)))
    if len(start) > pick:
        raise section.mistake("start", f"Only {pick} may be picked. Raise 'pick', or name fewer.")
    if pick == 1:
        start = start or tuple(options)[:1]
    set_by = section.word("set_by", *_SETTERS)
    return Choice(*_entry(name, section), options, pick, start, set_by, _was(section))


def effect(name: str, section: Section, reader: RuleReader) -> Effect:
    section.only(*_TRAIT, "lasts", "ends", "ends_on", "stacks", "attacks_go_to", "must_attack")
    lasts = "1 turn" if "ends" in section else "the fight"
    ends: Any = section.word("ends", *_ENDS).replace("'", " ").split()
    for key in ("attacks_go_to", "must_attack"):
        section.word(key, "giver")
    return Effect(
        **_trait(name, section, reader, of_effect=True),
        lasts=reader.at(section, "lasts", Context(dice=True)).span(
            section.data.get("lasts", lasts)
        ),
        counts=ends[2],
        at=ends[0],
        ends_on=section.names("ends_on", "event", model.EVENTS),
        stacks=section.whole("stacks", 1, 1, limits.STACKS),
        attacks_go_to_giver="attacks_go_to" in section,
        must_attack_giver="must_attack" in section,
    )
