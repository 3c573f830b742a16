"""Post order: who is in it, whose turn it is, who may be struck, and how it ends."""

from collections.abc import Callable
from typing import Any

from msgspec import convert, to_builtins

from engine.phrases import duration, listing
from engine.refusal import Refusal
from engine.state import Exit, Fight, Fighter, JoinRequest
from engine.table import AnyTable

_EXIT_EVENTS = {
    "defeated": "defeat",
    "yielded": "yield",
    "forfeited": "forfeit",
    "removed": "remove",
    "fled": "flee",
}


def start(table: AnyTable, first: Fighter | None = None) -> None:
    """Begin round one with everyone who is standing."""
    fight = table.require_fight()
    fight.phase, fight.round = "active", 1
    standing = fight.standing()
    for fighter in standing:
        enter(table, fighter)
    table.emit("start", fight.judge or standing[0].id, sides=sides(fight))
    table.ruleset.on_start(table)
    _begin_turn(table, first or fight.standing()[0])


def enter(table: AnyTable, fighter: Fighter) -> None:
    """A fighter takes their place. A scene notes how each player came in."""
    ruleset = table.ruleset
    if table.require_fight().judge is None:
        ruleset.on_enter(table, fighter)
        return
    sheet = table.sheet(fighter.id)
    health = sheet.hp, sheet.max_hp
    if not fighter.npc:
        fighter.came_with = _lasting_fields(table, fighter)
    ruleset.on_enter(table, fighter)
    if fighter.npc and sheet.max_hp != health[1]:
        # The GM's choice of health stands, whatever the rules would give a player.
        sheet.hp, sheet.max_hp = health
    elif not fighter.npc and sheet.hp < sheet.max_hp:
        fighter.entered_hurt = sheet.hp


def _see_out(table: AnyTable, fighter: Fighter) -> None:
    """Someone's part in a scene is over. If it was practice, they leave as they came."""
    came_with, fighter.came_with = fighter.came_with, None
    # The scene may be over by now, if their leaving made the rules defeat a fallen ally.
    if came_with and table.fight and table.fight.practice:
        _put_back(table, fighter, came_with)


def _lasting_fields(table: AnyTable, fighter: Fighter) -> dict[str, Any]:
    sheet = table.sheet(fighter.id)
    return {name: to_builtins(getattr(sheet, name)) for name in table.ruleset.lasting}


def _put_back(table: AnyTable, fighter: Fighter, fields: dict[str, Any]) -> None:
    sheet = table.sheet(fighter.id)
    before = convert(to_builtins(sheet) | fields, type(sheet))
    for name in fields:
        setattr(sheet, name, getattr(before, name))


def edit_as_they_came(table: AnyTable, key: str, edit: Callable[[], None]) -> None:
    """Repeat a staff edit on what a practice scene will put back, so that the edit outlasts it."""
    fighter = table.fight.fighter(key) if table.fight else None
    if fighter is None or not fighter.came_with:
        return
    now, told = _lasting_fields(table, fighter), len(table.events)
    _put_back(table, fighter, fighter.came_with)
    edit()
    fighter.came_with = _lasting_fields(table, fighter)
    _put_back(table, fighter, now)
    del table.events[told:]


def sides(fight: Fight[Any]) -> list[list[str]]:
    """The standing fighters' ids, side by side."""
    by_side: dict[str, list[str]] = {}
    for fighter in fight.standing():
        by_side.setdefault(fighter.side, []).append(fighter.id)
    return list(by_side.values())


def is_present(table: AnyTable, key: str) -> bool:
    return table.avatar(key).region.casefold() == table.require_fight().region.casefold()


def require_present(table: AnyTable, key: str) -> Fight[Any]:
    """The fight, provided that this avatar is in its region."""
    fight = table.require_fight()
    if not is_present(table, key):
        raise Refusal("other_region", f"This fight is in {fight.region}. Go there first.")
    return fight


def require_started(table: AnyTable) -> Fight[Any]:
    fight = table.require_fight()
    if fight.phase == "challenge":
        waiting = listing(table.name(f.id) for f in fight.fighters if f.state == "invited")
        raise Refusal("not_started", f"The fight has not begun. It waits for {waiting} to accept.")
    if fight.phase == "gathering":
        raise Refusal(
            "not_started",
            f"The scene has not begun. {table.name(fight.judge)} must start it first.",
        )
    return fight


def require_active(table: AnyTable) -> Fight[Any]:
    fight = require_started(table)
    if fight.phase == "paused":
        raise Refusal("paused", "The fight is paused. It goes on when everyone says: resume")
    return fight


def require_standing(table: AnyTable, key: str) -> list[Fighter]:
    """The fighters that this avatar plays: their own, or as the judge the NPCs."""
    fighters = table.require_fight().played_by(key)
    if not fighters:
        raise Refusal("not_a_fighter", "Only those standing in the fight can do that.")
    return fighters


def require_no_question(table: AnyTable, key: str) -> None:
    fight = table.require_fight()
    if (question := fight.question) is None:
        return
    asked = fight.fighter(question.who)
    if asked and fight.player_of(asked) == key:
        raise Refusal("question_open", f"A question waits for your answer: {question.text}")
    left = duration(question.until - (fight.paused_at if fight.phase == "paused" else table.now))
    raise Refusal("question_open", f"{table.name(question.who)} has {left} to answer. Wait.")


def require_turn(table: AnyTable, key: str) -> Fighter:
    """The fighter on turn, provided that this avatar may act for them here and now."""
    fight = require_active(table)
    require_present(table, key)
    require_no_question(table, key)
    fighter = fight.fighter(fight.turn)
    if fighter is None or fight.player_of(fighter) != key:
        advice = "Wait for yours."
        if any(request.fighter.id == key for request in fight.requests):
            advice = "You are not in yet: wait for a yes from each side."
        elif fighter and table.now >= fight.turn_started + table.common.skip_seconds:
            advice = "Their time is up, so wait or say: skip"
        raise Refusal("not_your_turn", f"It is {table.name(fight.turn)}'s turn. {advice}")
    return fighter


def targets(fight: Fight[Any], attacker: Fighter) -> list[Fighter]:
    return [
        fighter
        for fighter in fight.standing()
        if fighter.side != attacker.side and not fighter.away
    ]


def foes(fight: Fight[Any], fighter: Fighter) -> list[Fighter]:
    """Those standing whom this fighter is up against, even if they are away."""
    return [
        other
        for other in fight.standing()
        if other.side != fighter.side
        and (_is_against(fighter, other) or _is_against(other, fighter))
    ]


def _is_against(fighter: Fighter, other: Fighter) -> bool:
    return fighter.foes is None or other.id in fighter.foes


def has_foe_to_strike(fight: Fight[Any], fighter: Fighter) -> bool:
    return any(not foe.away for foe in foes(fight, fighter))


def is_stranded(fight: Fight[Any], fighter: Fighter) -> bool:
    """Whether they have no foe to strike, and no forfeit is on its way to settle that."""
    others = foes(fight, fighter)
    return not others or (all(foe.away for foe in others) and any(foe.excused for foe in others))


def require_target(table: AnyTable, attacker: Fighter, target_id: str) -> Fighter:
    target = table.require_fight().fighter(target_id)
    name = table.name(target_id)
    if target is None:
        raise Refusal("not_in_fight", f"{name} is not in this fight. Pick someone who is.")
    if target is attacker:
        raise Refusal("self_target", "You cannot attack yourself. Pick an opponent.")
    if target.state != "standing":
        raise Refusal("target_out", f"{name} is out of the fight. Pick someone else.")
    if target.side == attacker.side:
        raise Refusal("ally", f"{name} is on your side. Pick an opponent.")
    if target.away:
        raise away_refusal(table, target)
    return target


def time_to_return(table: AnyTable, fighter: Fighter) -> str:
    """How long a skipped fighter has left before they forfeit."""
    return duration((fighter.away_since or table.now) + table.common.away_seconds - table.now)


def away_refusal(table: AnyTable, away: Fighter) -> Refusal:
    if away.excused:
        fight = table.require_fight()
        on_turn = fight.fighter(fight.turn)
        stranded = on_turn is not None and is_stranded(fight, on_turn)
        return Refusal(
            "target_away",
            f"Staff skipped {table.name(away.id)}, who cannot be hit until their next click. "
            + ("Wait for that, or say: pass" if stranded else "Pick someone else."),
        )
    # A forfeit is applied only when a request reads the fight, so say when to click.
    return Refusal(
        "target_away",
        f"{table.name(away.id)} is away and cannot be hit. Unless they come back, they forfeit "
        f"in {time_to_return(table, away)}: click the dice then.",
    )


def end_turn(table: AnyTable) -> None:
    """Hand the turn to the next one standing. Does nothing once the fight is over."""
    fight = table.fight
    current = fight.fighter(fight.turn) if fight else None
    if fight is None or current is None:
        return
    fight.votes = {}
    table.ruleset.on_turn_end(table, current)
    if fight.turn != current.id:
        return
    place = fight.fighters.index(current)
    later = [fighter for fighter in fight.fighters[place + 1 :] if fighter.state == "standing"]
    if not later:
        fight.round += 1
        table.ruleset.on_new_round(table)
    _begin_turn(table, (later or fight.standing())[0])


def _begin_turn(table: AnyTable, fighter: Fighter) -> None:
    fight = table.require_fight()
    fight.turn = fighter.id
    restart_turn_clock(table)
    table.ruleset.on_turn_start(table, fighter)


def restart_turn_clock(table: AnyTable) -> None:
    table.require_fight().turn_started = table.now
    table.turn_began = True


def admit(table: AnyTable, fighter: Fighter) -> None:
    """Put a newcomer at the end of the order."""
    fight = table.require_fight()
    allies = [other.id for other in fight.standing() if other.side == fighter.side]
    fight.fighters.append(fighter)
    if fight.phase != "gathering":
        enter(table, fighter)
    against = {"against": list(fighter.foes)} if fighter.foes and not allies else {}
    table.emit("join", fighter.id, allies[0] if allies else None, (), None, **against)


def review_requests(table: AnyTable) -> None:
    """Let in whoever has a yes from every side; turn away whoever no longer can."""
    fight = table.require_fight()
    for request in list(fight.requests):
        waiting = sides_to_ask(fight, request)
        undecided = {f.side for f in fight.standing() if f.id not in request.declined}
        if not waiting:
            fight.requests.remove(request)
            admit(table, request.fighter)
        elif waiting - undecided:
            drop_request(table, request, "refused")


def drop_request(table: AnyTable, request: JoinRequest, reason: str) -> None:
    table.require_fight().requests.remove(request)
    release(table, request.fighter.id)
    table.emit("not_joined", None, request.fighter.id, reason=reason)


def sides_to_ask(fight: Fight[Any], request: JoinRequest) -> set[str]:
    agreed = {fighter.side for fighter in fight.fighters if fighter.id in request.accepted}
    return {fighter.side for fighter in fight.standing()} - agreed


def take_out(table: AnyTable, fighter: Fighter, how: Exit, by: str | None = None) -> None:
    """Put a fighter out for good, then end the fight or move the turn if that follows."""
    fight = table.require_fight()
    fighter.state, fighter.away_since, fighter.excused = how, None, False
    fight.votes = {}
    table.emit(_EXIT_EVENTS[how], by, fighter.id)
    if not fighter.npc and fighter.id != fight.judge:
        release(table, fighter.id)
    table.ruleset.on_out(table, fighter, how, by)
    _see_out(table, fighter)
    if fight.phase in ("gathering", "over"):
        return
    if table.ruleset.is_decided(table) or (fight.turn and not fight.standing()):
        finish(table, "won" if how != "removed" and fight.standing() else "no_contest")
        return
    # A side that is gone no longer holds up a newcomer.
    review_requests(table)
    if (question := fight.question) and fighter.id in (question.who, question.by, fight.turn):
        fight.question = None
        table.ruleset.on_answer(table, question, question.default_answer())
    if fight.turn == fighter.id:
        end_turn(table)


def finish(table: AnyTable, reason: str, by: str | None = None) -> None:
    """End the fight. Only the reason "won" has winners: those left standing."""
    fight = table.require_fight()
    began = fight.phase != "challenge"
    if began:
        table.ruleset.on_end(table)
    if reason == "won":
        fight.winners = [fighter.id for fighter in fight.standing()]
    table.emit("end" if began else "called_off", by, reason=reason, winners=fight.winners)
    for fighter in fight.standing():
        _see_out(table, fighter)
    for key in fight.attending():
        release(table, key)
    fight.phase, fight.turn, fight.votes, fight.question = "over", None, {}, None


def release(table: AnyTable, key: str) -> None:
    """Free a character from this fight, unless they have moved on to another."""
    character = table.world.character(key)
    if character and table.fight and character.fight == table.fight.id:
        character.fight = None
