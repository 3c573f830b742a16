"""Keeping a fight moving: skips, time-outs, pauses, and leaving by choice."""

from collections.abc import Callable
from functools import partial
from typing import Any

from engine import entering, order, questions
from engine.phrases import count, duration
from engine.refusal import Refusal
from engine.rules import CommonRules
from engine.state import Fight, Fighter, Motion
from engine.table import AnyTable, Ruleset

Lapse = tuple[int, Callable[[AnyTable], None]]


def click(table: AnyTable, key: str) -> None:
    """Note that a player is at the keyboard, which makes a skipped fighter a target again."""
    table.ruleset.on_click(table, key)
    fight = table.fight
    if fight is None:
        return
    for fighter in fight.fighters:
        if not fighter.away or fight.player_of(fighter) != key:
            continue
        # A click from another region does not count: it would be a way to dodge the forfeit.
        if not order.is_present(table, key):
            return
        on_turn = fight.fighter(fight.turn)
        if on_turn and not order.has_foe_to_strike(fight, on_turn):
            # They could not have posted with nobody to strike, so their time starts now.
            order.restart_turn_clock(table)
        fighter.away_since, fighter.excused = None, False
        table.emit("back", fighter.id)


def seconds_until_skip(table: AnyTable) -> int:
    return table.require_fight().turn_started + table.common.skip_seconds - table.now


def require_can_skip(table: AnyTable, key: str) -> Fighter:
    """The fighter whom this avatar may skip now."""
    fight = order.require_active(table)
    if key != fight.judge:
        order.require_standing(table, key)
    order.require_present(table, key)
    order.require_no_question(table, key)
    slow = _on_turn(fight)
    if fight.player_of(slow) == key:
        should_pass = slow.npc or order.is_stranded(fight, slow)
        advice = "To hand it on, say: pass" if should_pass else "Take it, or yield."
        raise Refusal("own_turn", f"It is your own turn. {advice}")
    if (wait := seconds_until_skip(table)) > 0:
        raise Refusal(
            "too_soon",
            f"{table.name(slow.id)} still has {duration(wait)} to post. Skip after that.",
        )
    return slow


def skip(table: AnyTable, key: str) -> None:
    slow = require_can_skip(table, key)
    slow.skips += 1
    forfeits = slow.skips >= table.common.skips_to_forfeit
    table.emit("skip", key, slow.id, forfeits=forfeits, lasts=duration(table.common.away_seconds))
    if forfeits:
        order.take_out(table, slow, "forfeited", key)
        return
    slow.away_since, slow.excused = table.now, False
    order.end_turn(table)


def pass_over(table: AnyTable) -> None:
    """Staff move the turn on, with no wait and no mark against the fighter."""
    fight = order.require_active(table)
    if not table.ruleset.takes_turns:
        table.ruleset.on_pass_over(table)
        return
    if fight.question:
        # It is the one asked who holds up the fight, and not the one on turn.
        questions.lapse(table)
        return
    slow = _on_turn(fight)
    excuse(slow)
    table.emit("pass_over", None, slow.id)
    order.end_turn(table)


def excuse(fighter: Fighter) -> None:
    """Make a fighter no target until their next click. A forfeit clock already running runs on."""
    fighter.excused = fighter.away_since is None


def require_can_pass(table: AnyTable, key: str) -> Fighter:
    fighter, fight = order.require_turn(table, key), table.require_fight()
    if is_idling(table, fighter):
        require_not_stalling(table, fighter)
    elif not (table.ruleset.may_pass(table, fighter) or order.is_stranded(fight, fighter)):
        raise order.away_refusal(table, order.foes(fight, fighter)[0])
    return fighter


def is_idling(table: AnyTable, fighter: Fighter) -> bool:
    """Whether to pass now would be to do nothing with a turn in which they could strike."""
    could_strike = order.has_foe_to_strike(table.require_fight(), fighter)
    return could_strike and not table.ruleset.may_pass(table, fighter)


def _passes_so_far(table: AnyTable, fighter: Fighter) -> int:
    return fighter.passes if fighter.passed_in == table.require_fight().round - 1 else 0


def require_not_stalling(table: AnyTable, fighter: Fighter) -> None:
    """A player who will neither fight nor yield runs out of time, is skipped, and forfeits."""
    most = table.common.passes_in_a_row
    if not fighter.npc and _passes_so_far(table, fighter) >= most:
        rule = f"You have passed {count(most, 'turn')} in a row" if most else "Nobody passes here"
        raise Refusal("must_attack", f"{rule}. Fight or yield. Say: attack")


def count_pass(table: AnyTable, fighter: Fighter) -> None:
    fighter.passes = _passes_so_far(table, fighter) + 1
    fighter.passed_in = table.require_fight().round


def pass_turn(table: AnyTable, key: str) -> None:
    fighter = require_can_pass(table, key)
    if is_idling(table, fighter):
        count_pass(table, fighter)
    stranded = not order.has_foe_to_strike(table.require_fight(), fighter)
    table.emit("pass", fighter.id, stranded=stranded)
    order.end_turn(table)


def _on_turn(fight: Fight[Any]) -> Fighter:
    fighter = fight.fighter(fight.turn)
    if fighter is None:
        raise Refusal("no_turn", "Nobody is on turn, so there is nothing to skip.")
    return fighter


def require_can_yield(table: AnyTable, key: str) -> Fighter:
    fighter = order.require_started(table).fighter(key)
    if fighter is None or fighter.state != "standing":
        raise Refusal("not_a_fighter", "Only those standing in the fight can yield.")
    # Yielding halfway through a move would be a way to dodge the rest of it.
    order.require_no_question(table, key)
    return fighter


def give_up(table: AnyTable, key: str) -> None:
    order.take_out(table, require_can_yield(table, key), "yielded")


def remove(table: AnyTable, key: str) -> None:
    """Take someone out of the table's fight, whatever their part in it, with no harm done."""
    fight = table.require_fight()
    fighter = fight.fighter(key)
    if key == fight.judge:
        order.finish(table, "staff")
    elif fight.phase == "challenge" or entering.request_of(fight, key):
        entering.withdraw(table, key)
    elif fighter and fighter.state == "standing":
        order.take_out(table, fighter, "removed")
    else:
        raise Refusal("not_in_fight", f"{table.name(key)} is not standing in this fight.")


def vote(table: AnyTable, key: str, motion: Motion) -> None:
    """Agree to stop, pause or resume. It happens when everyone standing has; a turn resets it."""
    fight = order.require_active(table) if motion == "pause" else order.require_started(table)
    if motion == "resume" and fight.phase != "paused":
        raise Refusal("not_paused", "The fight is not paused. Carry on.")
    order.require_standing(table, key)
    agreed = fight.votes.setdefault(motion, [])
    if key in agreed:
        raise Refusal("already_agreed", f"You have said {motion} already. Wait for the others.")
    if motion == "resume" and not agreed:
        fight.resume_asked = table.now
    agreed.append(key)
    if waiting := yet_to_agree(fight, motion):
        table.emit("propose", key, motion=motion, waiting=waiting)
    elif motion == "stop":
        order.finish(table, "stopped", key)
    elif motion == "pause":
        fight.phase, fight.paused_at, fight.votes = "paused", table.now, {}
        table.emit("pause", key, lasts=duration(table.common.pause_seconds))
    else:
        _resume(table, key)


def yet_to_agree(fight: Fight[Any], motion: Motion) -> list[str]:
    players = dict.fromkeys(fight.player_of(fighter) for fighter in fight.standing())
    return [key for key in players if key not in fight.votes.get(motion, ())]


def _resume(table: AnyTable, by: str | None = None) -> None:
    fight = table.require_fight()
    held = table.now - fight.paused_at
    for fighter in fight.fighters:
        if fighter.away_since is not None:
            fighter.away_since += held
    if fight.question:
        fight.question.until += held
    fight.phase, fight.votes = "active", {}
    order.restart_turn_clock(table)
    table.emit("resume", by)


def lapse_under(ruleset: Ruleset[Any, Any, Any], fight: Fight[Any]) -> Lapse | None:
    """As `next_lapse`, with all that the fight's own system and rules add."""
    common, rules = ruleset.rules_under(fight.rules)
    lapse = next_lapse(fight, common, ruleset.takes_turns)
    if lapse and fight.practice and len(fight.attending()) == 1 and ruleset.allows_ambush(rules):
        # Alone in a scene, paused or not, a player is safe for no longer than by `afk`.
        ends = fight.last_active + max(common.afk_seconds, common.challenge_seconds)
        return (ends, _end_idle) if ends < lapse[0] else lapse
    return lapse


def next_lapse(fight: Fight[Any], common: CommonRules, takes_turns: bool) -> Lapse | None:
    """When time alone next changes this fight, and what it does then."""
    if fight.phase == "over":
        return None
    if fight.phase == "challenge":
        return fight.opened + common.challenge_seconds, partial(order.finish, reason="lapsed")
    due: list[Lapse] = [
        (
            request.asked + common.challenge_seconds,
            partial(order.drop_request, request=request, reason="lapsed"),
        )
        for request in fight.requests
    ]
    if fight.phase == "paused":
        # It resumes rather than ends, or a loser could escape by never agreeing to resume.
        due.append((fight.paused_at + common.pause_seconds, _resume))
        if "resume" in fight.votes:
            # A request to resume lapses, or an opponent could agree to it days later and then
            # skip the one who asked while they are offline.
            asked = max(fight.resume_asked, fight.paused_at)
            due.append((asked + common.skip_seconds, _drop_resume))
    elif takes_turns:
        due += [
            (fighter.away_since + common.away_seconds, partial(_forfeit, fighter=fighter))
            for fighter in fight.fighters
            if fighter.away_since is not None
        ]
        if fight.question:
            due.append((fight.question.until, questions.lapse))
        due.append((fight.last_active + common.idle_seconds, _end_idle))
    return min(due, key=lambda lapse: lapse[0], default=None)


def _forfeit(table: AnyTable, fighter: Fighter) -> None:
    order.take_out(table, fighter, "forfeited")


def _drop_resume(table: AnyTable) -> None:
    del table.require_fight().votes["resume"]
    table.emit("still_paused")


def _end_idle(table: AnyTable) -> None:
    order.finish(table, "idle")


def catch_up(table: AnyTable) -> None:
    """Apply, in order and each at its own time, whatever has lapsed while nobody looked."""
    fight, now = table.require_fight(), table.now
    while (lapse := lapse_under(table.ruleset, fight)) and lapse[0] <= now:
        table.now = lapse[0]
        lapse[1](table)
    table.now = now
    if table.turn_began:
        # Its player hears of this turn only now, so their time to post starts now.
        fight.turn_started = now
