"""The words of VOS. A number in brackets after a difficulty is always a margin."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from engine import order
from engine.phrases import count, listing, signed
from engine.state import Event
from engine.vos import effects, headshots, rounds
from engine.vos.sheets import label
from engine.vos.state import VosTable
from service.play import wording
from service.play.system import Wording
from service.play.wording import faces, fill
from service.text import clip

CHANNEL = 9
# What a line may take, leaving room for its receipt.
_LINE_BYTES = 985
_MOVES = ("attack", "grapple", "sweep", "stun")
_LEAVE_ROUND_OPEN = (*_MOVES, "no_head_shot")
FACTOR_NAMES = {
    "pointblank": "point blank",
    "short": "short range",
    "mid": "mid range",
    "long": "long range",
    "short_sniper": "short range sniper",
    "mid_sniper": "mid range sniper",
    "long_sniper": "long range sniper",
    "potshot": "pot-shot",
}


def health(hp: int, max_hp: int, hits_taken: int, hits_defeat: bool) -> str:
    return f"{hp}/{max_hp} HP" if hits_defeat else f"{count(hits_taken, 'hit')} taken"


def easier(change: int) -> str:
    """A change of difficulty in words, since a bare -10 reads as a penalty."""
    return f"{abs(change)} {'harder' if change > 0 else 'easier'}"


def modifiers(parts: Mapping[str, int]) -> str:
    return ", ".join(f"{FACTOR_NAMES.get(name, name)} {by:+d}" for name, by in parts.items())


def _health_left(table: VosTable, event: Event) -> str:
    facts = event.facts
    if facts["hit"] and facts["head_shot"]:
        return ""
    left = health(facts["hp"], facts["max_hp"], facts["hits_taken"], bool(table.rules.hits))
    return f" {table.name(event.target)} {left}."


def _attacks(table: VosTable, strikes: Sequence[Event]) -> str:
    """One strike, or a chain of them on one target."""
    first = strikes[0]
    facts, roll = first.facts, first.rolls[0]
    verb = "takes a head shot at" if facts["head_shot"] else "attacks"
    results = ", ".join(f"{e.facts['difficulty']} ({e.facts['margin']})" for e in strikes)
    if len(strikes) == 1:
        rolled, outcome = faces(roll), "Hit!" if facts["hit"] else "Miss."
    else:
        hits = sum(strike.facts["hit"] for strike in strikes)
        rolled = ", ".join(str(strike.rolls[0].dice[0]) for strike in strikes)
        rolled += f" ({signed(roll.bonus)} each)" if roll.bonus else ""
        outcome = f"{count(hits, 'hit')}!" if hits else "No hits."
    # Only a stun's opening can run out within a chain, and then after the first strike.
    lasting = strikes[-1].facts["modifiers"]
    notes = [
        modifiers({name: by}) + ("" if name in lasting else " on the first")
        for name, by in facts["modifiers"].items()
    ]
    parts = f"; the difficulty includes {', '.join(notes)}" if notes else ""
    return (
        f"{table.name(first.actor)} {verb} {table.name(first.target)} with {facts['weapon']} "
        f"at {results}. Rolled {rolled}{parts}. "
        f"{outcome}{_health_left(table, strikes[-1])}"
    )


def _contest(event: Event, stats: str) -> str:
    """`strength at 75: (12) vs (-3), drew 18 and 33`, with any ties before it."""
    margins, draws = event.facts["margins"], [roll.total for roll in event.rolls]
    pairs = [f"({mine}) vs ({theirs})" for mine, theirs in zip(*[iter(margins)] * 2, strict=True)]
    return (
        f"{stats} at {event.facts['at']}: {', a tie; '.join(pairs)}, "
        f"drew {draws[-2]} and {draws[-1]}."
    )


def _grapple(table: VosTable, event: Event) -> str:
    outcome = "{target} is pinned." if event.facts["won"] else "It fails."
    contest = _contest(event, "strength")
    return fill(f"{{actor}} grapples {{target}}, {contest} {outcome}", table, event)


def _sweep(table: VosTable, event: Event) -> str:
    lost = count(table.rules.sweep.strikes_lost, "strike")
    outcome = (
        f"{{target}} falls, and loses {lost} next round." if event.facts["won"] else "It fails."
    )
    contest = _contest(event, "agility")
    return fill(f"{{actor}} sweeps {{target}}, {contest} {outcome}", table, event)


def _chance(table: VosTable, event: Event) -> str:
    outcome = "{actor} stays steady."
    if event.facts["staggered"]:
        change = easier(table.rules.stagger.bonus)
        outcome = f"{{actor}} staggers: {{target}}'s strikes at them are {change} next round."
    needed = 101 - event.facts["percent"]
    return fill(f"Chance: {event.rolls[0].total}, needing {needed}. {outcome}", table, event)


def _stun(table: VosTable, event: Event) -> str:
    verb, state = ("blind", "blinded") if event.facts["blinding"] else ("stun", "stunned")
    outcome = f"{{target}} is {state}." if event.facts["won"] else "{target} sees the dirty trick."
    contest = _contest(event, "dirty pool against martial arts")
    return fill(f"{{actor}} tries to {verb} {{target}}, {contest} {outcome}", table, event)


def _pin(table: VosTable, event: Event) -> str:
    outcome = "The pin holds." if event.facts["held"] else "{target} breaks free."
    contest = _contest(event, "strength against agility")
    return fill(f"{{actor}} holds {{target}}, {contest} {outcome}", table, event)


def _recovery(table: VosTable, event: Event) -> str:
    facts = event.facts
    (perception, willpower), draws = facts["margins"], [roll.total for roll in event.rolls]
    outcome = (
        "Recovered."
        if facts["recovered"]
        else f"Still stunned: their strikes are {easier(facts['penalty'])}."
    )
    return (
        f"{table.name(event.actor)} rolls perception ({perception}) and willpower ({willpower}) "
        f"at {facts['at']}, drew {draws[0]} and {draws[1]}. {outcome}"
    )


def _check(table: VosTable, event: Event) -> str:
    facts, drawn = event.facts, event.rolls[0].total
    return (
        f"{table.name(event.actor)} checks {label(facts['stat'])} at {facts['at']} "
        f"({facts['margin']}). Drew {drawn} against {facts['margin'] + drawn}. "
        f"{'Success!' if facts['success'] else 'Failure.'}"
    )


def _waiting(table: VosTable, event: Event) -> str:
    who = event.facts["waiting"]
    if who is None:
        return ""
    return f" Waiting for {table.name(who)} to {'consent' if who == event.target else 'approve'}."


def _ask_head_shot(table: VosTable, event: Event) -> str:
    opening = fill("{actor} aims a head shot at {target}, at {difficulty}", table, event)
    return f"{opening}: {modifiers(event.facts['factors'])}.{_waiting(table, event)}"


def _death(table: VosTable, event: Event) -> str:
    practice = not event.facts["lasting"] and not event.facts["npc"]
    ending = "is out: it is only practice, so they live." if practice else "is dead."
    return f"{table.name(event.target)} {ending}"


def _values(values: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{label(name)} {('yes' if value else 'no') if name == 'ambidextrous' else value}"
        for name, value in values.items()
    )


def _stats(table: VosTable, event: Event) -> str:
    facts = event.facts
    changes = listing(
        f"{label(stat)} {value} (was {facts['before'][stat]})"
        for stat, value in facts["stats"].items()
    )
    points = f"{facts['points']} of {table.rules.sheets.total} points"
    return f"{table.name(event.actor)} now has {changes}: {points}."


def _stance(table: VosTable, event: Event) -> str:
    text = fill("{actor} fights with {weapon}: {reason}.", table, event)
    if event.facts["stance"] == "dual" and not event.facts["ambidextrous"]:
        text += " Only the ambidextrous get shots for each hand."
    return text


def _npc_values(table: VosTable, event: Event) -> str:
    """To the judge alone: reciting an NPC's numbers in chat would spoil the scene."""
    several = event.facts["several"]
    return (
        f"{'Each' if several else table.name(event.target)} has {_values(event.facts['values'])}."
    )


def _either(fact: str, if_so: str, if_not: str) -> Wording:
    return lambda table, event: fill(if_so if event.facts[fact] else if_not, table, event)


def _base(table: VosTable, event: Event) -> str:
    base = "back to normal" if event.facts["base"] is None else "to {base}"
    return fill(f"{{actor}} sets the base difficulty {base}.", table, event)


WORDINGS: dict[str, Wording] = {
    "attack": lambda table, event: _attacks(table, [event]),
    "grapple": _grapple,
    "sweep": _sweep,
    "chance": _chance,
    "stun": _stun,
    "pin": _pin,
    "recovery": _recovery,
    "release": partial(fill, "{actor} lets {target} go."),
    "done": partial(fill, "{actor} ends the round."),
    "check": _check,
    "ask_head_shot": _ask_head_shot,
    "approve": lambda table, event: (
        fill("{actor} approves the head shot.", table, event) + _waiting(table, event)
    ),
    "consent": partial(fill, "{actor} consents."),
    "no_head_shot": partial(fill, "{actor} calls off the head shot."),
    "death": _death,
    "stats": _stats,
    "ambidextrous": _either(
        "ambidextrous", "{actor} is ambidextrous.", "{actor} is not ambidextrous."
    ),
    "stance": _stance,
    "npc_values": _npc_values,
    "base": _base,
    "waiver": _either(
        "waived",
        "{actor} allows head shots at NPCs without asking.",
        "{actor} will confirm each head shot.",
    ),
    "ruling": partial(fill, "{actor} rules against {target}."),
}


def line(table: VosTable) -> str:
    """The action as one line, with a chain's strikes run together and what comes next."""
    killed = {event.target for event in table.events if event.kind == "death"}
    public = [event for event in table.events if event.audience is None]
    events = [e for e in public if not (e.kind == "defeat" and e.target in killed)]
    texts = []
    for kind, run in groupby(events, key=lambda event: event.kind):
        alike = list(run)
        if kind == "attack":
            texts.append(_attacks(table, alike))
        # A stance taken as part of a move is left out, since the move names the weapon.
        elif kind != "stance" or not any(event.kind in _MOVES for event in events):
            texts += [event.text for event in alike]
    ending = what_next(table)
    body = clip(" ".join(texts), _LINE_BYTES - len(ending.encode()) - 1)
    return f"{body} {ending}".strip()


def what_next(table: VosTable) -> str:
    fight = table.fight
    if fight is None or fight.phase != "active" or fight.turn is None:
        return ""
    if table.turn_began:
        text = wording.whose_turn(table)
        if not rounds.allowance(table, fight.turn):
            text = f"{text.removesuffix('.')}, whose {rounds.explain_allowance(table, fight.turn)}."
        return text
    if headshots.pending(table) or not any(
        event.kind in _LEAVE_ROUND_OPEN for event in table.events
    ):
        return ""
    return round_so_far(table)


def round_so_far(table: VosTable) -> str:
    """What the fighter on turn can still do."""
    fight = table.require_fight()
    attacker = fight.fighter(fight.turn)
    if attacker is None:
        return ""
    follow_ups = rounds.follow_ups(table)
    left = rounds.strikes_left(table, attacker.id)
    if not left and follow_ups:
        return f"No strikes left: {listing([*follow_ups, 'done'], 'or')}."
    if not order.targets(fight, attacker):
        return "Nobody can be struck just now."
    if not left:
        return f"No strikes: {rounds.explain_allowance(table, attacker.id)}."
    totals = sorted(
        {
            effects.difficulty(table, attacker.id, t.id).total
            for t in rounds.targets(table, attacker)
        }
    )
    at = f", next at {listing(map(str, totals), 'or')}" if totals else ""
    return f"{count(left, 'strike')} left{at}."
