"""From the text of a file to a `Rulebook`, or to the first `Mistake` in it."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from engine.rulebook import checks, limits, read_npcs, read_sheet
from engine.rulebook.model import Choice, Rulebook, Trait
from engine.rulebook.read_rules import RuleReader
from engine.rulebook.readers import readers
from engine.rulebook.scope import Reader
from engine.rulebook.section import Section, checked_name, folded
from engine.rulebook.sentences import LET, SETTABLE
from engine.rulebook.source import Place, Source
from engine.rulebook.state import HP
from engine.rulebook.vocabulary import Context, Vocabulary

_TOP = ("format", "title", "about", "points")
_HEADINGS = ("stats", "choices", "numbers", "pools", "tables", "effects", "actions", "rolls")


def load(file: str | bytes, reserved: Collection[str] = ()) -> Rulebook:
    """`reserved` holds the command words that no action may shadow. `attack` is always allowed."""
    source = Source(file)
    top = Section(source.data, Place(source))
    _check_top(top)
    choices: dict[str, Choice] = {}
    words = _declare(top, choices)
    reader = RuleReader(words)

    def each(heading: str) -> list[tuple[str, Section]]:
        return top.section(heading).named()

    stats = {name: read_sheet.stat(name, body) for name, body in each("stats")}
    listed = top.section("numbers")
    numbers = {
        name: reader.at(listed, key, Context(dice=True)).formula(listed.data[key])
        for name, key in listed.entries()
    }
    pools = {name: read_sheet.pool(name, body, reader) for name, body in each("pools")}
    choices |= {name: read_sheet.choice(name, body, reader) for name, body in each("choices")}
    effects = {name: read_sheet.effect(name, body, reader) for name, body in each("effects")}
    fight = reader.fight(top.section("fight"))
    actions = {name: reader.action(name, body, fight) for name, body in each("actions")}
    rolls = {name: reader.named_roll(body) for name, body in each("rolls")}
    questions = {name: reader.question(name, body) for name, body in each("questions")}
    on = reader.triggers(top)
    points = reader.formula(top, "points", Context())
    _check_commands(top.section("actions"), reserved)

    traits: list[Trait] = [option for c in choices.values() for option in c.options.values()]
    traits += effects.values()
    maxima = {f"max_{name}": pool.maximum for name, pool in pools.items()}
    dependencies = checks.Dependencies(numbers | maxima, traits, pools)
    dependencies.check(words, maxima)
    calls = checks.Calls(reader.rules, rolls, questions)
    granted = {name for trait in traits for name in trait.grants}
    for name, action in actions.items():
        is_attack = action.aim.foes and calls.harms_target(action.rule)
        actions[name] = replace(action, is_attack=is_attack, granted=name in granted)
    for name, query in questions.items():
        if query.division and calls.harms_target(query.division.rule):
            questions[name] = replace(query, division=query.division._replace(harms=True))
    words.readers |= readers(stats, numbers, pools, choices, effects)
    events = {*on, *(event for trait in traits for event in trait.on)}
    book = Rulebook(
        title=top.text("title", limits.BOOK_TITLE_LENGTH),
        about=top.text("about"),
        points=points,
        stats=stats,
        choices=choices,
        numbers=numbers,
        pools=pools,
        tables=words.tables,
        effects=effects,
        actions=actions,
        rolls=rolls,
        questions=questions,
        on=on,
        fight=fight,
        npcs=read_npcs.read(top.section("npcs"), stats, choices),
        readers=words.readers,
        blocks=reader.blocks,
        events=frozenset(events.union(*(effect.ends_on for effect in effects.values()))),
        rolled=frozenset(dependencies.rolled),
        tallies=frozenset(words.tallies),
        efforts=dependencies.efforts,
        maxima_effort=dependencies.maxima_effort,
        maxima_read_pools=not dependencies.from_pools.isdisjoint(maxima),
    )
    calls.check_questions(book, traits)
    checks.check_rerolls(book, reader.rules, checks.check_new_sheet(book), dependencies)
    return book


def _check_top(top: Section) -> None:
    # A newer format may have settings that this one lacks, so its number is looked at first.
    if top.whole("format", limits.FORMAT, 1) > limits.FORMAT:
        raise top.mistake(
            "format", f"This server reads format {limits.FORMAT}. Upgrade it to load this file."
        )
    top.only(*_TOP, *_HEADINGS, "questions", "on", "fight", "npcs")
    for key, example in (("format", f"format = {limits.FORMAT}"), ("title", 'title = "Our Rules"')):
        if key not in top:
            raise top.place.mistake(f"Start the file, above any [heading], with: {example}")
    if HP not in dict(top.section("pools").named(limits.POOLS)):
        raise top.mistake(
            "pools",
            "Health is the pool called hp, whatever its title. Add [pools.hp], and under it a "
            "line such as: max = 10",
        )
    if not top.section("actions").data:
        raise top.mistake("actions", "There is nothing to do yet. Add [actions.attack].")


def _declare(top: Section, choices: dict[str, Choice]) -> Vocabulary:
    """Gather every name first, so that the parts of a file may come in any order."""
    words = Vocabulary()
    for kind in ("pool", "stat", "number", "choice", "table", "effect"):
        section = top.section(f"{kind}s")
        for name, key in section.entries():
            words.declare(name, kind, section.place / key)
            if kind == "pool":
                words.declare(f"max_{name}", "maximum", section.place / key)
    words.tables = {name: read_sheet.table(body) for name, body in top.section("tables").named()}
    for name, body in top.section("choices").named():
        options = body.options(read_sheet.CHOICE)
        if not options:
            raise body.place.mistake(
                f"This choice has no options. Add a heading for each: [choices.{name}.first]"
            )
        words.options[name] = {option: _is_picked(choices, name, option) for option, _ in options}
    words.actions, words.rolls, words.questions = (
        [name for name, _ in top.section(heading).named()]
        for heading in ("actions", "rolls", "questions")
    )
    if "again" in words.rolls:
        raise top.section("rolls").mistake("again", "'roll again' is a step already. Rename this.")
    for text, place in _steps(top.data, top.place):
        let = LET.fullmatch(folded(text))
        if let and let[1] not in SETTABLE and words.kinds.get(let[1]) != "value":
            words.declare(checked_name(let[1], place), "value", place)
    return words


def _is_picked(choices: dict[str, Choice], name: str, option: str) -> Reader:
    return lambda scope, person: int(option in choices[name].picked(person.sheet))


def _steps(data: Any, place: Place) -> Iterator[tuple[str, Place]]:
    """Every step in the file, wherever it is."""
    if len(place.path) > limits.NESTING:
        return
    if isinstance(data, str) and {"do", "before"} & set(place.path[-2:]):
        yield data, place
    elif isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _steps(value, place / key)


def _check_commands(actions: Section, reserved: Collection[str]) -> None:
    taken = {*map(folded, reserved), "all"} - {"attack"}
    for name, key in actions.entries():
        if name in taken:
            raise actions.mistake(
                key,
                f"'{name}' is a word that every system uses already. Name the action otherwise, "
                f"such as '{name}_move'.",
            )
