"""The words for what happens in every system."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from engine import order, pacing, questions
from engine.dice import Roll
from engine.phrases import duration, listing, signed
from engine.state import Event
from engine.table import AnyTable
from service.play import roll_wording
from service.text import is_key

if TYPE_CHECKING:
    from service.play.system import AnySystem

# `{actor}` and `{target}` are names; any other field is one of the event's facts.
_SENTENCES = {
    "accept": "{actor} accepts.",
    "decline": "{actor} declines.",
    "allow_join": "{actor} agrees to let {target} in.",
    "deny_join": "{actor} says no to {target}.",
    "defeat": "{target} is defeated.",
    "yield": "{target} yields.",
    "forfeit": "{target} forfeits by staying away.",
    "remove": "{target} is taken out of the fight.",
    "skip": "{actor} skips {target}, who cannot be hit while away, and forfeits after {lasts}.",
    "pass_over": "Staff pass over {target}'s turn. They cannot be hit until their next click.",
    "pass": "{actor} passes.",
    "back": "{actor} is back.",
    "pause": "The fight is paused for up to {lasts}, or until all say resume.",
    "resume": "The fight resumes.",
    "still_paused": "Not everyone agreed to resume in time, so the fight stays paused.",
    "reset": "Staff have reset {target}.",
    "edit": "Staff changed {target}'s sheet: {changes}.",
}
_ENDINGS = {
    "stopped": "The fight ends by agreement.",
    "idle": "The fight has lain idle too long, and ends with no winner.",
    "staff": "Staff end the fight, with no winner.",
    "lapsed": "The challenge has lapsed.",
    "withdrawn": "The challenge is withdrawn.",
    "declined": "There is no fight.",
}
_NOT_JOINED = {
    "withdrawn": "{target} no longer asks to join.",
    "refused": "{target} stays out of the fight.",
    "lapsed": "{target}'s request to join has lapsed.",
}


def faces(roll: Roll) -> str:
    """`9 (4+5)`, `12 (3+4+3 +2)`, or just `7` for one plain die."""
    if len(roll.dice) == 1 and not roll.bonus:
        return str(roll.total)
    return f"{roll.total} ({' '.join(filter(None, [_sum_of(roll), signed(roll.bonus)]))})"


def _sum_of(roll: Roll) -> str:
    kept = list(roll.dice)
    for face in roll.dropped:
        kept.remove(face)
    dropped = f", dropped {' '.join(map(str, roll.dropped))}" if roll.dropped else ""
    return "+".join(map(str, kept)) + dropped


def names(table: AnyTable, ids: list[str]) -> str:
    return listing(table.name(who) for who in ids)


def joining(table: AnyTable, ally: str | None, against: list[str] | None) -> str:
    """How a newcomer comes in, to follow the word "join"."""
    if ally:
        return f"on {table.name(ally)}'s side"
    return f"against {names(table, against)}" if against else "on a side of their own"


def word(system: AnySystem, table: AnyTable, event: Event) -> str:
    facts = event.facts
    match event.kind:
        case "roll":
            return roll_wording.free_roll(table, event)
        case "challenge":
            challenger, opponents, allies = (
                listing(f"{table.name(key)} ({system.summary(table, key)})" for key in keys)
                for keys in ([event.actor or ""], facts["opponents"], facts.get("allies", ()))
            )
            beside = f", and asks {allies} to fight alongside" if allies else ""
            return f"{challenger} challenges {opponents}{beside}."
        case "pass" if facts.get("stranded"):
            return fill("{actor} has nobody to strike, and passes.", table, event)
        case "start":
            return f"The fight begins: {' against '.join(names(table, s) for s in facts['sides'])}."
        case "ask_join" | "join":
            side = joining(table, event.target, facts.get("against"))
            if event.kind == "join":
                return f"{table.name(event.actor)} joins the fight {side}."
            sheet = system.summary(table, event.actor or "")
            return f"{table.name(event.actor)} ({sheet}) asks to join {side}."
        case "accept" | "decline" if table.fight and table.fight.phase == "challenge":
            waiting = names(table, [f.id for f in table.fight.fighters if f.state == "invited"])
            return f"{fill(_SENTENCES[event.kind], table, event)} Waiting for {waiting}."
        case "skip" if facts["forfeits"]:
            return fill("{actor} skips {target}.", table, event)
        case "propose":
            waiting = names(table, facts["waiting"])
            return f"{table.name(event.actor)} asks to {facts['motion']}. Waiting for {waiting}."
        case "afk" if facts["away"]:
            return fill("{actor} is afk: no fights for {lasts}, or until afk off.", table, event)
        case "afk":
            return f"{table.name(event.actor)} is no longer afk."
        case "question" if facts["question"] == questions.DEFEND:
            return f"{fill('{actor} attacks {target}.', table, event)} {waiting_for(table, event)}"
        case "question":
            return waiting_for(table, event)
        case "answer":
            return _answer(table, event)
        case "end" | "called_off":
            return _ending(table, facts["reason"], facts["winners"])
    sentence = (
        _NOT_JOINED[facts["reason"]] if event.kind == "not_joined" else _SENTENCES[event.kind]
    )
    return fill(sentence, table, event)


def fill(sentence: str, table: AnyTable, event: Event) -> str:
    """A sentence with `{actor}`, `{target}` and the event's facts filled in."""
    return sentence.format(
        actor=table.name(event.actor), target=table.name(event.target), **event.facts
    )


def waiting_for(table: AnyTable, event: Event) -> str:
    """What everyone hears of a question. Its own text is for the one who is asked."""
    facts = event.facts
    if facts["question"] == questions.DEFEND:
        task = "defend"
    elif facts["amount"]:
        task = f"divide {facts['amount']}"
    else:
        task = f"choose {listing(facts['options'].values(), 'or')}"
    return f"{table.name(event.target)} has {facts['lasts']} to {task}."


def _answer(table: AnyTable, event: Event) -> str:
    facts, name = event.facts, table.name(event.actor)
    shares = listing(f"{each['share']} to {table.name(each['who'])}" for each in facts["shares"])
    if facts["question"] == questions.DEFEND:
        return f"The roll is made for {name}." if facts["by_default"] else f"{name} defends."
    if facts["by_default"]:
        return f"{name} has not answered, so it is {shares or facts['title']}."
    if shares:
        return f"{name} gives {shares}."
    return f"{name} chooses {facts['title'] or 'in secret'}."


def _ending(table: AnyTable, reason: str, winners: list[str]) -> str:
    if winners:
        return f"{names(table, winners)} {'wins' if len(winners) == 1 else 'win'}."
    return _ENDINGS.get(reason, "The fight ends with no winner.")


def whose_turn(table: AnyTable) -> str:
    fight = table.fight
    if fight and fight.phase == "active" and fight.turn and table.turn_began and not fight.question:
        return f"Next: {table.name(fight.turn)}."
    return ""


def news(table: AnyTable, event: Event) -> tuple[str, str] | None:
    """NPCs are counted but never named, because anyone may judge a scene and name them."""
    facts, fight = event.facts, table.fight
    if fight and fight.judge and not (fight.round and any(not f.npc for f in fight.fighters)):
        # A scene that never began, or has only NPCs in it, is nobody's news.
        return ("reset", event.text) if event.kind == "reset" else None
    if event.kind == "start":
        versus = " against ".join(_side_in_news(table, side) for side in facts["sides"])
        return "start", f"A fight begins: {versus}."
    if event.kind == "end":
        if winners := _players(facts["winners"]):
            return "end", f"The fight is over: {_ending(table, 'won', winners)}"
        players = _players([fighter.id for fighter in table.fight.fighters]) if table.fight else []
        whose = f"The fight of {names(table, players)}" if players else "A fight"
        outcome = f"{_side_in_news(table, facts['winners'])} won" if facts["winners"] else ""
        return "end", f"{whose} is over: {outcome}." if outcome else f"{whose} is over."
    if not is_key(event.target or ""):
        return None
    if event.kind == "defeat" and is_key(event.actor or ""):
        return "defeat", fill("{actor} has defeated {target}.", table, event)
    if event.kind in ("defeat", "yield", "forfeit"):
        return "defeat", fill(_SENTENCES[event.kind], table, event)
    return ("reset", event.text) if event.kind == "reset" else None


def _side_in_news(table: AnyTable, ids: list[str]) -> str:
    """`Bob and Amy`, `Bob and an NPC`, or `3 NPCs`."""
    players = [table.name(who) for who in _players(ids)]
    npcs = len(ids) - len(players)
    return listing([*players, *["an NPC" if npcs == 1 else f"{npcs} NPCs"] * bool(npcs)])


def _players(ids: list[Any]) -> list[str]:
    return [who for who in ids if is_key(who)]


def fight_status(system: AnySystem, table: AnyTable) -> list[str]:
    fight = table.fight
    if fight is None or fight.phase == "over":
        return []
    if fight.phase == "challenge":
        waiting = names(table, [f.id for f in fight.fighters if f.state == "invited"])
        challenger = table.name(fight.fighters[0].id)
        left = duration(fight.opened + table.common.challenge_seconds - table.now)
        return [f"{challenger}'s challenge waits for {waiting}, for {left} more."]
    side_numbers = list(dict.fromkeys(fighter.side for fighter in fight.fighters))
    listed = []
    for fighter in fight.standing():
        notes = [system.health(table, fighter.id)]
        if len(fight.fighters) > 2:
            notes.append(f"side {side_numbers.index(fighter.side) + 1}")
        if fighter.away:
            notes.append("away")
            if fighter.excused:
                notes.append("no target until they click")
            elif fight.phase == "active":
                notes.append(f"forfeits in {order.time_to_return(table, fighter)}")
        listed.append(f"{table.name(fighter.id)} ({', '.join(notes)})")
    stage = f"Round {fight.round}" if fight.round else "Gathering"
    lines = [f"{', '.join(listed[at : at + 6])}." for at in range(0, len(listed), 6)]
    lines[:1] = [f"{stage}: {lines[0] if lines else 'nobody yet.'}"]
    if fight.phase == "paused":
        left = duration(fight.paused_at + table.common.pause_seconds - table.now)
        lines[-1] += f" Paused for up to {left}."
    elif question := fight.question:
        left = duration(question.until - table.now)
        lines[-1] += f" {table.name(question.who)} has {left} to answer."
    elif fight.turn:
        wait = pacing.seconds_until_skip(table)
        skip = f"can be skipped in {duration(wait)}" if wait > 0 else "can be skipped now"
        lines[-1] += f" It is {table.name(fight.turn)}'s turn, which {skip}."
    if fight.requests:
        lines.append(f"Asking to join: {names(table, [r.fighter.id for r in fight.requests])}.")
    for motion in fight.votes:
        waiting = names(table, pacing.yet_to_agree(fight, motion))
        lines.append(f"A request to {motion} waits for {waiting}.")
    return lines
