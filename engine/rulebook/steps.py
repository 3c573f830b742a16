"""What each kind of step does. `ask` is in `asking`."""

from collections.abc import Callable
from typing import Any

from engine.refusal import Refusal
from engine.rulebook import dice, limits, step_model
from engine.rulebook.scope import Person, spend
from engine.rulebook.stage import Stage
from engine.rulebook.state import Frame

_RESULTS = ("roll", "face", "against", "against_face")


def _reach(stage: Stage, who: step_model.Who, lands: bool = True) -> list[Person]:
    people = stage.people(who)
    spend(stage.table, len(people) * (1 + stage.book.maxima_effort))
    if lands and any(person.id == stage.job.target for person in people):
        stage.job.landed = True
    return people


def _change_pool(stage: Stage, step: step_model.ChangePool) -> None:
    amount, dealt = max(stage.throw(step.amount, step.pool)[0], 0), 0
    lands = step.verb != "gains" or stage.job.kind != "attack"
    stage.job.values.pop("excess", None)
    for person in _reach(stage, step.who, lands):
        if step.verb == "becomes":
            dealt += abs(stage.set_pool(person, step.pool, amount))
        else:
            dealt += (stage.gain if step.verb == "gains" else stage.lose)(person, step.pool, amount)
    stage.job.values["dealt"] = min(dealt, limits.MAGNITUDE)


def _give_effect(stage: Stage, step: step_model.GiveEffect) -> None:
    potency = stage.throw(step.potency, "potency")[0] if step.potency else 1
    for person in _reach(stage, step.who):
        stage.give(person, step.effect, step.lasts, potency)


def _end_effect(stage: Stage, step: step_model.EndEffect) -> None:
    for person in _reach(stage, step.who, lands=stage.job.kind != "attack"):
        stage.end(person, step.effect)


def _let(stage: Stage, step: step_model.Let) -> None:
    stage.job.values[step.name] = stage.throw(step.value, step.name)[0]


def _say(stage: Stage, step: step_model.Say) -> None:
    if len(stage.job.lines) < limits.LINES:
        stage.job.lines.append(stage.words(step.line))


def _call(stage: Stage, step: step_model.Call) -> None:
    stage.job.stack.append(Frame(stage.book.rolls[step.roll].block))


def _leave(stage: Stage, step: step_model.Leave) -> None:
    for person in _reach(stage, step.who):
        stage.work.leaving.setdefault(person.id, step.how)
        if step.how == "defeated":
            stage.note_harm(person)


def _retarget(stage: Stage, step: step_model.Retarget) -> None:
    job = stage.job
    for person in stage.people(step.who):
        if person.id != job.target:
            job.aimed_at, job.target = job.aimed_at or job.target, person.id
            stage.cast("target", person.id)


def _act_again(stage: Stage, step: step_model.ActAgain) -> None:
    fight = stage.table.fight
    if fight and fight.turn == stage.job.actor:
        slot = next(iter(stage.book.fight.slots))
        fight.state.slots[slot] = fight.state.slots.get(slot, 0) + 1


def _stop(stage: Stage, step: step_model.Stop) -> None:
    stage.job.stack.clear()


def _throw(stage: Stage, step: step_model.Throw) -> None:
    job, people = stage.job, stage.scope.people
    values, frame, tallies = job.values, job.stack[-1], stage.book.tallies
    if len(job.stack) > 1 and frame.outer is None:
        frame.outer = {name: values[name] for name in (*_RESULTS, *tallies) if name in values}
    if step.once and stage.work.shared and not job.rerolls:
        values |= stage.work.shared
    else:
        earlier = len(stage.rolls)
        values["roll"], values["face"] = stage.throw(step.roll, "roll", people.get(step.by))
        if tallies:
            values |= dice.tally(stage.rolls[earlier:], tallies)
        if step.once:
            stage.work.shared = {name: values[name] for name in ("roll", "face", *tallies)}
    if step.against:
        result = stage.throw(step.against, "against", people.get("target"))
        values["against"], values["against_face"] = result


def _roll_again(stage: Stage, step: step_model.RollAgain) -> None:
    job, blocks = stage.job, stage.book.blocks
    job.rerolls += 1
    if job.rerolls > limits.REROLLS:
        raise Refusal("too_long", f"It rolled again {limits.REROLLS} times, which is the limit.")
    while True:
        frame = job.stack[-1]
        for at, each in enumerate(blocks[frame.block]):
            if isinstance(each, step_model.Throw):
                frame.at = at
                return
        job.stack.pop()


def _choose(stage: Stage, step: step_model.Choose) -> None:
    job = stage.job
    for number, outcome in enumerate(step.outcomes, 1):
        spend(stage.table, 1)
        if stage.holds(outcome.when):
            if len(job.stack) == 1:
                job.outcome = number
            if outcome.hit is not None:
                job.hit = outcome.hit
            job.stack.append(Frame(outcome.block))
            return
    if len(job.stack) == 1:
        job.outcome = None


PLAY: dict[type, Callable[[Stage, Any], None]] = {
    step_model.ChangePool: _change_pool,
    step_model.GiveEffect: _give_effect,
    step_model.EndEffect: _end_effect,
    step_model.Let: _let,
    step_model.Say: _say,
    step_model.Call: _call,
    step_model.Leave: _leave,
    step_model.Retarget: _retarget,
    step_model.ActAgain: _act_again,
    step_model.Stop: _stop,
    step_model.Throw: _throw,
    step_model.RollAgain: _roll_again,
    step_model.Choose: _choose,
}
