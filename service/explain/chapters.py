"""A whole rulebook as chapters for its public page. Every string is plain text."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from engine.phrases import count, duration, listing
from engine.rulebook import model
from engine.rulebook.model import Action, Effect, Pool, Rulebook, Trait
from engine.rulebook.scope import Formula
from engine.rulebook.state import HP
from engine.rulebook.step_model import Rule
from service.explain.formulas import in_words, title_of
from service.explain.steps import (
    line_in_words,
    rule_in_words,
    sentence,
    span_in_words,
    who_in_words,
)

_EVENTS = {
    "turn_start": "at the start of their turn",
    "turn_end": "at the end of their turn",
    "fight_start": "when they enter a fight",
    "fight_end": "when their fight ends",
    "acting": "when they use an action",
    "attacking": "when they attack",
    "hitting": "when their attack hits",
    "attacked": "when they are attacked",
    "hit": "when they are hit",
    "missed": "when an attack misses them",
    "hurt": "when they are hurt",
    "healed": "when they are healed",
    "zero": "when their health reaches 0",
    "defeat": "when they are defeated or yield",
}
_SET_BY = {"player": "You", "player once": "You, once", "staff": "Staff"}


class Passage(NamedTuple):
    title: str
    text: str
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    # What to type for it, without the channel.
    command: str = ""


class Chapter(NamedTuple):
    title: str
    passages: list[Passage]


def chapters(book: Rulebook) -> list[Chapter]:
    found = {
        "Your character": [*_stats(book), _pools(book), *_choices(book), *_numbers(book)],
        "A fight": [_fight(book), *_for_everyone(book)],
        "Actions": [_action(book, action) for action in book.actions.values()],
        "Effects": [p for effect in book.effects.values() for p in _effect(book, effect)],
        "Further rolls": [_rule(book, _titled(name), rule) for name, rule in book.rolls.items()],
        "Questions": [p for query in book.questions.values() for p in _question(book, query)],
        "Tables": [_table(name, bands.rows) for name, bands in book.tables.items()],
    }
    return [Chapter(title, passages) for title, passages in found.items() if passages]


def _titled(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _prose(*parts: object) -> str:
    return " ".join(sentence(str(part)) for part in parts if part)


def _all(book: Rulebook, needs: Iterable[Formula]) -> str:
    return listing(in_words(book, need) for need in needs)


def _rule(book: Rulebook, title: str, rule: Rule, own: str = "the user", lead: str = "") -> Passage:
    told = rule_in_words(book, rule, own)
    return Passage(title, _prose(lead, told.text), ("The first that fits", "Then"), told.outcomes)


def _stats(book: Rulebook) -> list[Passage]:
    budget = book.points and f"You have {in_words(book, book.points)} points to spend"
    columns = ["Stat", "Range", "Starts at", "Set by", *["Points"] * bool(budget)]
    rows = [
        [
            f"{stat.title}. {stat.about}" if stat.about else stat.title,
            f"{stat.low} to {stat.high}",
            str(stat.start),
            _SET_BY[stat.set_by],
            _price(stat),
        ][: len(columns)]
        for stat in book.stats.values()
    ]
    return [Passage("Stats", _prose(budget), columns, rows)] if rows or budget else []


def _price(stat: model.Stat) -> str:
    if isinstance(stat.cost, int):
        return f"{stat.cost} for each above {stat.low}" if stat.cost else "Free"
    return ", ".join(f"{price} for {value}" for value, price in enumerate(stat.cost, stat.low))


def _pools(book: Rulebook) -> Passage:
    rows = [
        [pool.title, in_words(book, pool.maximum), _pool_notes(book, pool)]
        for pool in book.pools.values()
    ]
    title = "Health and other pools" if len(rows) > 1 else "Health"
    text = "Your options may raise these limits." if book.choices else ""
    return Passage(title, text, ("Pool", "At most", "How it works"), rows)


def _pool_notes(book: Rulebook, pool: Pool) -> str:
    start = f"at {in_words(book, pool.start)}" if pool.start else "full"
    notes = [pool.about, f"it starts {'each fight ' * pool.each_fight}{start}"]
    for refill in filter(None, (pool.each_turn, pool.by_clock)):
        when = "each turn"
        if refill.every:
            when = f"every {span_in_words(book, refill.every).removeprefix('1 ')} outside fights"
        what = f"regains {in_words(book, refill.amount)}" if refill.amount else "is refilled"
        notes.append(f"it {what.replace('regains −', 'loses ')} {when}")
    if not (pool.each_fight or pool.each_turn or pool.by_clock):
        notes.append("it does not refill by itself")
    if pool.protects:
        notes.append(f"any loss of {book.pools[pool.protects].title} comes out of it first")
    return _prose(*notes)


def _numbers(book: Rulebook) -> list[Passage]:
    rows = [[_titled(name), in_words(book, formula)] for name, formula in book.numbers.items()]
    text = "Options and effects may change these. Division rounds down."
    return [Passage("Worked out for you", text, ("Number", "Is"), rows)] if rows else []


def _trait(book: Rulebook, trait: Trait) -> list[str]:
    parts = [f"sets {title_of(book, n)} to {in_words(book, to)}" for n, to in trait.sets.items()]
    for name, amount in trait.adds.items():
        number, what = in_words(book, amount), title_of(book, name)
        is_loss = amount.tree.data == "negation"
        parts.append(f"lowers {what} by {number[1:]}" if is_loss else f"raises {what} by {number}")
    if trait.grants:
        parts.append(f"gives {listing(book.actions[name].title for name in trait.grants)}")
    if "all" in trait.forbids:
        parts.append("the bearer cannot act")
    elif trait.forbids:
        parts.append(f"forbids {listing(book.actions[name].title for name in trait.forbids)}")
    return [trait.about, *parts]


def _triggers(book: Rulebook, trait: Trait) -> list[Passage]:
    return [
        _rule(book, f"{trait.title}, {_EVENTS[event]}", rule, "the bearer")
        for event, rule in trait.on.items()
    ]


def _choices(book: Rulebook) -> list[Passage]:
    passages = []
    for choice in book.choices.values():
        how_many = "one" if choice.pick == 1 else f"up to {choice.pick}"
        picked = f"{'staff give you' if choice.set_by == 'staff' else 'you pick'} {how_many}"
        picked += ", and only staff can change it afterwards" * (choice.set_by == "player once")
        start = listing(choice.options[name].title for name in choice.start) or "none"
        text = _prose(choice.about, picked)
        rows = [
            [
                option.title,
                _prose(
                    *_trait(book, option),
                    option.on and "see below",
                    option.cost and f"costs {count(option.cost, 'point')}",
                    option.needs and f"only if {_all(book, option.needs)}",
                ),
            ]
            for option in choice.options.values()
        ]
        text += f" A new character has {start}."
        passages.append(Passage(choice.title, text, (choice.title, "What it does"), rows))
        passages += [p for option in choice.options.values() for p in _triggers(book, option)]
    return passages


def _fight(book: Rulebook) -> Passage:
    rules, health = book.fight, book.pools[HP].title
    slots = [
        f"{in_words(book, number)} {'' if name == 'action' else _titled(name).lower() + ' '}action"
        + "s" * (number.text != "1")
        for name, number in rules.slots.items()
    ]
    text = _prose(
        "A fight starts when a challenge is accepted"
        + ", or when you attack someone near you" * rules.ambush,
        rules.needs and f"You can enter one only if {_all(book, rules.needs)}",
        f"Everyone rolls {in_words(book, rules.initiative)}"
        f"{' for each round' * rules.initiative_each_round}, and the highest goes first"
        if rules.initiative
        else "Whoever starts it goes first",
        f"On your turn you have {listing(slots)}",
        rules.defender_rolls
        and f"A defender clicks for their own roll. After {duration(rules.defence_seconds)} "
        "it is rolled for them",
        f"At 0 {health} you are down, but can be healed while anyone on your side is up"
        if rules.stays_down
        else f"At 0 {health} you are defeated",
        "The last side standing wins",
    )
    return Passage("", text)


def _for_everyone(book: Rulebook) -> list[Passage]:
    return [
        _rule(book, f"Any fighter, {_EVENTS[event]}", rule, "that fighter")
        for event, rule in book.on.items()
    ]


def _costs(book: Rulebook, costs: Iterable[model.Cost]) -> str:
    told = listing(f"{in_words(book, amount)} {book.pools[pool].title}" for pool, amount in costs)
    return told and f"it costs {told}"


def _aim(aim: model.Aim) -> str:
    if aim.foes and aim.allies and aim.most == 1:
        return "you use it on anyone" + " else" * (not aim.oneself)
    if not (aim.foes or aim.allies):
        return "you use it on yourself"
    kinds = {"foe": aim.foes, "ally": aim.allies}
    plural = {"foe": "foes", "ally": "allies"}
    words = [kind if aim.most == 1 else plural[kind] for kind, wanted in kinds.items() if wanted]
    how_many = {None: "all", 1: "one"}.get(aim.most, f"up to {aim.most}")
    whom = f"{how_many} {listing(words, 'or' if aim.most else 'and')}"
    return f"you use it on {whom}" + f", {'or' if aim.most else 'and'} on yourself" * aim.oneself


def _action(book: Rulebook, action: Action) -> Passage:
    traits: list[Trait] = [o for choice in book.choices.values() for o in choice.options.values()]
    givers = [t.title for t in (*traits, *book.effects.values()) if action.name in t.grants]
    takes = ""
    if action.in_fights and not action.takes:
        takes = "it does not use up your turn, and can be used once in each"
    elif action.in_fights and (len(book.fight.slots) > 1 or len(action.takes) > 1):
        takes = f"of your turn it takes: {listing(_titled(s).lower() for s in action.takes)}"
    lead = _prose(
        action.about,
        givers and f"it comes with {listing(givers, 'or')}",
        _aim(action.aim) + (", outside fights only" if not action.in_fights else "")
        + (", in or out of a fight" if action.in_fights and action.outside_fights else ""),
        action.needs and f"it can be used only if {_all(book, action.needs)}",
        _costs(book, action.costs),
        takes,
        action.cooldown and f"then it must rest for {span_in_words(book, action.cooldown)}",
    )  # fmt: skip
    return _rule(book, action.title, action.rule, lead=lead)._replace(command=action.name)


def _effect(book: Rulebook, effect: Effect) -> list[Passage]:
    lasts = f"it lasts for {span_in_words(book, effect.lasts)}"
    if effect.lasts.unit == "turns":
        lasts += f", counted at the {effect.at} of each of the {effect.counts}'s turns"
    ends = listing((_EVENTS[event] for event in effect.ends_on), "or")
    text = _prose(
        *_trait(book, effect),
        effect.attacks_go_to_giver and "attacks on the bearer go to whoever gave it",
        effect.must_attack_giver and "the bearer may attack only whoever gave it",
        effect.stacks > 1 and f"it stacks up to {effect.stacks} times",
        lasts,
        ends and f"the bearer loses it sooner {ends}",
    )
    return [Passage(effect.title, text), *_triggers(book, effect)]


def _question(book: Rulebook, query: model.Query) -> list[Passage]:
    title, asks = _titled(query.name), f"“{line_in_words(book, query.line)}”"
    wait = f"with no answer in {duration(query.seconds)}"
    if division := query.division:
        amount, among = in_words(book, division.amount), who_in_words(division.among)
        lead = _prose(
            asks,
            f"they divide {amount}, and {among} can get a share",
            f"{wait}, it is divided for them",
            "then each who gets a share is the target in turn",
        )
        return [_rule(book, title, division.rule, lead=lead)]
    default = f"{wait}, the answer is {query.replies[query.default].title}"
    passages = [
        Passage(title, _prose(asks, query.secret and "the answer is not announced", default))
    ]
    for reply in query.replies.values():
        needs = reply.needs and f"it is offered only if {_all(book, reply.needs)}"
        lead = _prose(reply.about, needs, _costs(book, reply.costs))
        told = _rule(book, f"{title}: {reply.title}", reply.rule, lead=lead)
        passages.append(told._replace(text=told.text or "Nothing changes."))
    return passages


def _table(name: str, bands: Sequence[tuple[int, int, int | str]]) -> Passage:
    rows = []
    for place, (low, high, value) in enumerate(bands):
        span = str(low) if low == high else f"{low} to {high}"
        if len(bands) > 1 and place in (0, len(bands) - 1):
            span = f"{low} or more" if place else f"{high} or less"
        rows.append([span, str(value)])
    return Passage(_titled(name), "", ("For", "It gives"), rows)
