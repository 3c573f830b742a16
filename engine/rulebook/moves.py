"""Using an action: in a fight, to open one, or outside any."""

from collections.abc import Collection, Sequence

from engine import ambush, order
from engine.refusal import Refusal
from engine.rulebook import limits, queries, runner, sheets, turns
from engine.rulebook.model import Action
from engine.rulebook.scope import Person
from engine.rulebook.stage import Stage
from engine.rulebook.state import BookTable, Frame, Job, Work


def use(
    table: BookTable, key: str, name: str, targets: Sequence[str] = (), near: Collection[str] = ()
) -> None:
    """With no `targets`, it is used on the only one possible, or on all if it is that kind."""
    action = queries.require_action(table, name)
    actor = queries.require_actor(table, key, action)
    if table.fight is None and queries.opens_fight(table, action):
        _ambush(table, actor, action, targets, near)
        return
    chosen = _targets(table, actor, action, targets, near)
    work = Work([_job(table, actor, action, who, len(chosen)) for who in chosen], may_ask=True)
    if "acting" in sheets.book_of(table).events:
        work.jobs.append(runner.moment("acting", actor.id, chosen[0]))
    if action.costs:
        # Once it is paid for, the action is played, even if paying has felled the actor.
        work.jobs[0].begun = True
        Stage(table, work, work.jobs[0]).pay(actor, action.costs)
    _start_cooldown(table, actor, action)
    if (fight := table.fight) is None:
        runner.play(table, work, strict=True)
        return
    fight.state.used.append(action.name)
    for slot in action.takes:
        fight.state.slots[slot] -= 1
    if fight.state.ambush and action.hostile:
        _note_quarrels(table, actor, chosen)
    turns.carry_on(table, work, strict=True)


def _targets(
    table: BookTable, actor: Person, action: Action, named: Sequence[str], near: Collection[str]
) -> list[str]:
    most = action.aim.most
    chosen = list(dict.fromkeys(named))
    if most and len(chosen) > most:
        allowed = "one target" if most == 1 else f"at most {most} targets"
        raise Refusal("too_many_targets", f"{action.title} takes {allowed}. Name fewer.")
    for who in chosen:
        queries.require_target(table, actor, action, who, near)
    if chosen and most:
        return chosen
    possible = queries.suitable(table, actor, action, near)
    if most and len(possible) > 1:
        raise Refusal("which_target", f"Say whom {action.title} is for.")
    return possible


def _job(table: BookTable, actor: Person, action: Action, who: str, targets: int) -> Job:
    stack = [Frame(action.rule.block)]
    job = Job(
        "attack" if action.is_attack else "action", action.name, action.title, actor.id, who, stack
    )
    job.values["targets"] = targets
    if action.hostile and action.aim.picks and (guard := _guard(table, actor, who)):
        job.aimed_at, job.target = who, guard
    return job


def _guard(table: BookTable, actor: Person, who: str) -> str | None:
    """Who takes an attack in this one's place. It is passed on once only."""
    effects, fight = sheets.book_of(table).effects, table.fight
    for borne in reversed(sheets.person_of(table, who).sheet.effects):
        if fight and borne.name in effects and effects[borne.name].attacks_go_to_giver:
            guard = fight.fighter(borne.giver)
            able = guard and guard.state == "standing" and not guard.away
            if (
                guard
                and able
                and guard.id not in (who, actor.id)
                and sheets.person_of(table, guard.id).sheet.hp
            ):
                return guard.id
    return None


def _start_cooldown(table: BookTable, actor: Person, action: Action) -> None:
    span = action.cooldown
    if span is None:
        return
    # No fight has this many turns.
    length = sheets.length(span, span.number.of(actor)) if span.number else limits.MAGNITUDE
    if span.unit == "seconds":
        actor.sheet.ready_at[action.name] = table.now + length
    elif table.fight and length:
        standing = table.fight.state.fighters[actor.id]
        standing.cooling[action.name] = standing.turns + length


def _note_quarrels(table: BookTable, actor: Person, targets: list[str]) -> None:
    fighters = {fighter.id: fighter for fighter in table.require_fight().fighters}
    for who in targets:
        ambush.note_attack(fighters[actor.id], fighters[who])


def _ambush(
    table: BookTable, actor: Person, action: Action, named: Sequence[str], near: Collection[str]
) -> None:
    if len(named) != 1:
        raise Refusal("which_target", "To start a fight, name the one person whom you attack.")
    queries.require_target(table, actor, action, named[0], near)
    if theirs := ambush.require_can_engage(table, actor.id, named[0], near):
        ambush.barge_in(table, actor.id, named[0], theirs)
        return
    fight = ambush.set_upon(table, actor.id, named[0])
    fight.state.ambush = True
    order.start(table)
    # A rule for the start of a fight or a turn may have got in first.
    if fight.turn == actor.id and not fight.question:
        use(table, actor.id, action.name, named)
