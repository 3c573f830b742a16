"""The words of The Long March."""

import re
from typing import Any

from engine.march.shapes import ENEMY
from engine.march.state import MarchTable
from engine.phrases import count, listing
from engine.state import Event
from service.play.system import Wording
from service.play.wording import faces, fill, names
from service.text import is_key

CHANNEL = 10
_PLURAL = re.compile(r"(?:[^s]s|men)(?: [0-9]+)?$")
PRACTICE = "This is practice: no death or loss will last."

_SENTENCES = {
    "start": "The mission begins.",
    "leave": "{actor} leaves the mission.",
    "pass": "{actor} passes.",
    "end_phase": "{actor} ends the phase.",
    "down": "{target} is down, with {hp} HP.",
    "carry": "{actor} carries {target} to safety, out of the mission.",
    "capture": "{actor} captures {target}.",
    "release": "{target} is released, and is still down.",
    "dismiss": "{actor} takes {target} out of the mission.",
    "dismount": "{actor} gets out of {target}.",
    "transfer": "{target} goes over to {faction}.",
    "leader": "{target} leads {faction}.",
    "orders": "Secret orders for {faction}: “{orders}”",
    "part": "Secret: {target} has lost {part}.",
    "grant": "{actor} grants {target} a personal {unit}.",
    "revoke": "{actor} takes back {target}'s {unit}.",
    "lend": "{actor} lends {target} the {unit}, for this mission only.",
    "kit": "{actor}'s kit is now: {kit}.",
}
_SETTINGS = {
    "quiet": ("The mission is announced to the region.", "The mission is kept quiet."),
    "locked": ("The mission is open to newcomers.", "The mission is locked to newcomers."),
    "open_terrain": ("The terrain gives cover.", "The terrain is open: vehicles cannot pull out."),
}
_TALLIES = {
    "tanks_lost": "tanks lost",
    "others_lost": "also lost",
    "dead": "dead",
    "captured": "captured",
    "carried": "carried out",
    "down": "down",
    "yielded": "yielded",
}


def side_name(side: str) -> str:
    return "the enemy" if side == ENEMY else side


def amount(number: int, pool: str) -> str:
    return count(number, pool[:-1]) if pool.endswith("s") else f"{number} {pool}"


def ammunition(ammo: dict[str, int]) -> str:
    return ", ".join(amount(left, pool) for pool, left in ammo.items())


def _pairs(event: Event) -> str:
    pairs = zip(event.rolls[::2], event.rolls[1::2], strict=True)
    return ", a tie; ".join(f"{faces(first)} vs {faces(second)}" for first, second in pairs)


def _driven(table: MarchTable, who: str | None, unit: str) -> str:
    return table.name(unit) if who == unit else f"{table.name(who)}'s {table.name(unit)}"


def _left(table: MarchTable, facts: dict[str, Any]) -> str:
    """The health that the target has left. With none, the next event says what became of it."""
    if not facts["hp"]:
        return ""
    if facts["armour"] == "troops":
        return f" {facts['hp']} left."
    return f" {table.name(facts['target_unit'])} {facts['hp']}/{facts['max_hp']} HP."


def _attack(table: MarchTable, event: Event) -> str:
    facts = event.facts
    strike, guard = event.rolls[:2]
    weapon = f"“{facts['weapon_name']}”" if facts["weapon_name"] else facts["weapon"]
    notes = ", ".join([weapon, *["on the move"] * facts["moving"], *["low"] * facts["low"]])
    if facts["bounced"]:
        outcome = "It bounces off."
    elif facts["hit"]:
        harm = f"{facts['damage']} damage" if facts["damage"] else f"{facts['kills']} killed"
        outcome = f"Hit! {harm}."
    elif facts["needs"]:
        outcome = f"Miss: it takes a natural {facts['needs']}."
    else:
        outcome = "Holds fire." if facts["ammo"] and not facts["ammo_spent"] else "Miss."
    text = (
        f"{_driven(table, event.actor, facts['unit'])} fires at "
        f"{_driven(table, event.target, facts['target_unit'])} ({notes}): "
        f"{faces(strike)} vs {faces(guard)}. {outcome}{_left(table, facts)}"
    )
    if facts["ammo"] is not None:
        # Bullets are called ammo here, because "Rounds: 94" could be followed by "Round 2".
        pool = "ammo" if facts["ammo_kind"] == "rounds" else facts["ammo_kind"]
        text += f" {pool.capitalize()}: {facts['ammo']}"
        text += f" (-{facts['ammo_spent']})." if facts["ammo_spent"] else "."
    return text + (f" {count(facts['shots_left'], 'more shot')}." if facts["shots_left"] else "")


def _struck(table: MarchTable, facts: dict[str, Any]) -> str:
    return "It bounces off." if facts["bounced"] else f"Hit!{_left(table, facts)}"


def _return_fire(table: MarchTable, event: Event) -> str:
    dodged = f"{table.name(event.target)} dodges."
    outcome = _struck(table, event.facts) if event.facts["hit"] else dodged
    return f"Return fire: {_pairs(event)}. {outcome}"


def _relocate(table: MarchTable, event: Event) -> str:
    outcome = _struck(table, event.facts) if event.facts["hit"] else "Safe: no target for a round."
    return f"{table.name(event.target)} relocates under fire: {_pairs(event)}. {outcome}"


def _open(table: MarchTable, event: Event) -> str:
    text = fill("{actor} opens the mission “{title}”.", table, event)
    text += f" To take part, click the dice or type /{CHANNEL} join."
    return f"{text} {PRACTICE}" if event.facts["practice"] else text


def _practice(table: MarchTable, event: Event) -> str:
    is_new = any(each.kind == "handover" for each in table.events)
    return f"The GM is {'not' if is_new else 'no longer'} listed. {PRACTICE}"


def _join(table: MarchTable, event: Event) -> str:
    facts = event.facts
    carried = ", ".join(filter(None, [facts["kit"], ammunition(facts["ammo"])]))
    text = f"{table.name(event.actor)} joins {facts['faction']} ({carried})."
    return f"{text} {PRACTICE}" if facts["practice"] else text


def _initiative(table: MarchTable, event: Event) -> str:
    rolled = ", ".join(f"{table.name(roll.by)} {roll.total}" for roll in event.rolls)
    return f"Initiative: {rolled}. Order: {', '.join(event.facts['order'])}."


def _phase(table: MarchTable, event: Event) -> str:
    facts = event.facts
    this_round = f"Round {facts['round']}." if facts["new_round"] else ""
    whose = "" if facts["alone"] and this_round else f"Next: {facts['faction']}."
    return f"{this_round} {whose}".strip()


def _spawn(table: MarchTable, event: Event) -> str:
    facts, name = event.facts, table.name(event.target)
    grouped = table.rules.units[facts["unit"]].armour == "troops"
    grouped &= not (table.fight and table.fight.state.units[event.target or ""].individual)
    notes = [] if name.casefold().startswith(facts["unit"]) else [facts["unit"]]
    notes.append(f"{facts['hp']} strong" if grouped else f"{facts['hp']} HP")
    verb = "arrive" if grouped and facts["hp"] > 1 and _PLURAL.search(name) else "arrives"
    return f"{name} ({', '.join(notes)}) {verb} for {side_name(facts['faction'])}."


def _destroyed(table: MarchTable, event: Event) -> str:
    name, facts = table.name(event.target), event.facts
    if facts["armour"] == "troops":
        alone = table.fight and table.fight.state.units[event.target or ""].max_hp == 1
        return f"{name} is killed." if alone else f"{name} wiped out."
    if facts["armour"] == "soldier":
        return f"{name} is killed."
    if facts["armour"] == "plane":
        return f"{name} is shot down."
    crew = facts["crew"]
    walk = f" {names(table, crew)} {'is' if len(crew) == 1 else 'are'} now on foot." if crew else ""
    return f"{name} is destroyed.{walk}"


def _death(table: MarchTable, event: Event) -> str:
    return f"{table.name(event.target)} is dead{', in practice only' * event.facts['practice']}."


def _revive(table: MarchTable, event: Event) -> str:
    outcome = "{target} is back up" if event.facts["won"] else "{target} stays down"
    sentence = f"{{actor}} tends {{target}}: {_pairs(event)}. {outcome}, with {{hp}} HP."
    return fill(sentence, table, event)


def _breakdown(table: MarchTable, event: Event) -> str:
    tank = _driven(table, event.target, event.facts["target_unit"])
    outcome = (
        "It breaks down and skips its next attack." if event.facts["broken"] else "It runs on."
    )
    return f"Breakdown roll for {tank}: {_pairs(event)}. {outcome}"


def _repair(table: MarchTable, event: Event) -> str:
    facts = event.facts
    outcome = "Mended" if facts["won"] else "Botched" if facts["botched"] else "No luck"
    state = f"{facts['hp']}/{facts['max_hp']} HP" if facts["hp"] else "it is beyond repair"
    start = fill("{actor} works on their {unit}", table, event)
    return f"{start}: {_pairs(event)}. {outcome}: {state}."


def _board(table: MarchTable, event: Event) -> str:
    verb = "takes the controls of" if event.facts["drives"] else "rides in"
    return fill(f"{{actor}} {verb} {{target}}.", table, event)


def _train(table: MarchTable, event: Event) -> str:
    if not event.facts["trained"]:
        return fill("{target} loses {training} training.", table, event)
    lasts = "" if event.facts["lasting"] else ", for this mission only"
    return fill(f"{{target}} has {{training}} training{lasts}.", table, event)


def _weather(table: MarchTable, event: Event) -> str:
    facts = event.facts
    label = f" “{facts['label']}”" if facts["label"] else ""
    effect = f"{facts['bonus']:+d} to attack and defence" if facts["bonus"] else "no effect"
    return f"Weather{label} for {listing(map(side_name, facts['factions']))}: {effect}."


def _support(table: MarchTable, event: Event) -> str:
    facts = event.facts
    sides = listing(facts["factions"])
    if facts["support"]:
        return f"Support is allowed for {sides}."
    gone = f" Withdrawn: {names(table, facts['withdrawn'])}." if facts["withdrawn"] else ""
    return f"No support for {sides}: soldiers only.{gone}"


def _resupply(table: MarchTable, event: Event) -> str:
    units = event.facts["units"]
    whom = names(table, units) if len(units) <= 3 else f"{len(units)} soldiers and units"
    return f"{table.name(event.actor)} resupplies {whom}."


def _correct(table: MarchTable, event: Event) -> str:
    whose = "{target}'s" if event.target else "the"
    return fill(f"{{actor}} sets {whose} {{number}} to {{value}} (was {{before}}).", table, event)


def _describe(table: MarchTable, event: Event) -> str:
    sentence = "is now “{value}”." if event.facts["value"] else "is cleared."
    return fill(f"{{actor}}'s {{field}} {sentence}", table, event)


def _recruit(table: MarchTable, event: Event) -> str:
    missions = event.facts["missions"]
    limit = f": no vehicle or training for {count(missions, 'mission')}" if missions else ""
    return f"{table.name(event.actor)} starts again as a recruit{limit}."


def _summary(table: MarchTable, event: Event) -> str:
    facts = event.facts
    parts = [f"“{table.fight.title if table.fight else ''}” ends in round {facts['rounds']}."]
    for tally in facts["factions"]:
        items = [count(tally["kills"], "kill")]
        items += [
            f"{said}: {_few(table, tally[key])}" for key, said in _TALLIES.items() if tally[key]
        ]
        parts.append(f"{tally['faction']}: {'; '.join(items)}.")
    if any(tally["tanks_lost"] for tally in facts["factions"] if tally["faction"] != ENEMY):
        parts.append("High command will hear of the lost armour.")
    return " ".join(parts)


def _few(table: MarchTable, ids: list[str]) -> str:
    """A line of chat has to hold every faction. The log has the whole list."""
    shown = ", ".join(table.name(who) for who in ids[:4])
    return shown if len(ids) <= 4 else f"{shown} and {len(ids) - 4} more"


def _end(table: MarchTable, event: Event) -> str:
    if table.fight and table.fight.state.victor:
        return f"Victory for {side_name(table.fight.state.victor)}."
    return (
        "The mission is closed." if event.facts["reason"] == "closed" else "Staff end the mission."
    )


def _plain(table: MarchTable, event: Event) -> str:
    if event.kind == "end_phase" and event.actor is None:
        late = event.facts.get("skipped")
        spared = f" {_few(table, late)} cannot be hit until their next click." if late else ""
        return f"Staff end the phase.{spared}"
    return fill(_SENTENCES[event.kind], table, event)


WORDINGS: dict[str, Wording] = {
    **dict.fromkeys(_SENTENCES, _plain),
    "attack": _attack,
    "board": _board,
    "breakdown": _breakdown,
    "correct": _correct,
    "death": _death,
    "describe": _describe,
    "destroyed": _destroyed,
    "end": _end,
    "factions": lambda table, event: f"The factions: {listing(event.facts['factions'])}.",
    "initiative": _initiative,
    "join": _join,
    "open": _open,
    "phase": _phase,
    "practice": _practice,
    "recruit": _recruit,
    "relocate": _relocate,
    "repair": _repair,
    "resupply": _resupply,
    "return_fire": _return_fire,
    "revive": _revive,
    "setting": lambda table, event: _SETTINGS[event.facts["setting"]][event.facts["on"]],
    "spawn": _spawn,
    "summary": _summary,
    "support": _support,
    "train": _train,
    "weather": _weather,
}


def news(table: MarchTable, event: Event) -> tuple[str, str] | None:
    """Only avatars are named: titles, factions and units are text that a player chose."""
    fight = table.fight
    if fight is None:
        return None
    mission = f"{table.name(fight.judge)}'s {'practice ' * fight.practice}mission"
    if event.kind == "start":
        return "start", f"{mission} begins."
    if event.kind == "end" and fight.round:
        return "end", f"{mission} is over."
    name = table.name(event.target) if is_key(event.target or "") else None
    if name and event.kind == "death" and not event.facts["practice"]:
        return "death", f"{name} has been killed in action."
    fates = {"death": "has fallen", "capture": "has been captured", "yield": "has yielded"}
    if name and event.kind in fates:
        return "defeat", f"{name} {fates[event.kind]} in {mission}."
    return None
