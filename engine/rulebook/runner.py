"""Plays jobs step by step. Where it has got to is plain data, so that a question can stop it."""

from engine import order, questions
from engine.refusal import Refusal
from engine.rulebook import asking, sheets, step_model
from engine.rulebook.mistakes import RuleFailed
from engine.rulebook.scope import spend
from engine.rulebook.stage import Stage
from engine.rulebook.state import BookTable, Job, Work
from engine.rulebook.steps import PLAY
from engine.state import Answer, Exit, Question


def play(
    table: BookTable, work: Work, strict: bool, answered: tuple[Question, Answer] | None = None
) -> bool:
    """False if it has stopped for a question.

    A rule that fails refuses the whole move if `strict`. That is for a player's own choice, which
    they can make differently. A time-out or a turn's start must not be refused, or the fight would
    be stuck for good: there the rest of the rule is dropped, and a `fault` event tells of it.
    """
    while work.jobs:
        job = work.jobs[0]
        stage = Stage(table, work, job)
        if not _is_moot(stage):
            job.begun = True
            try:
                if answered:
                    asking.take(stage, *answered)
                if not _advance(stage):
                    return False
            except RuleFailed as failure:
                if strict:
                    raise
                report(table, failure)
            _conclude(stage)
        work.jobs[:1], work.raised, answered = work.raised, [], None
    return True


def report(table: BookTable, failure: RuleFailed) -> None:
    if not any(event.kind == "fault" for event in table.events):
        table.emit("fault", line=failure.line, problem=failure.problem)


def _is_moot(stage: Stage) -> bool:
    """Whether what came before has left this job with nobody to do it, or to do it to."""
    job, work = stage.job, stage.work
    if not stage.is_here(job.actor):
        return True
    if job.on or job.kind == "after":
        return job.on == "zero" and not job.begun and stage.actor.sheet.hp > 0
    if job.target and not stage.is_here(job.target):
        return True
    fell = job.actor in work.fallen and not stage.actor.sheet.hp
    return not job.begun and (fell or job.actor in work.leaving or job.target in work.leaving)


def _advance(stage: Stage) -> bool:
    job, blocks = stage.job, stage.book.blocks
    while job.stack:
        frame = job.stack[-1]
        steps = blocks[frame.block]
        if frame.at >= len(steps):
            job.values.update(job.stack.pop().outer or {})
            continue
        step = steps[frame.at]
        try:
            spend(stage.table, 1)
            if isinstance(step, step_model.Ask):
                if frame.asking is None:
                    asked = stage.people(step.who) if stage.holds(step.when) else []
                    frame.asking = [person.id for person in asked]
                if not frame.asking:
                    frame.at, frame.asking = frame.at + 1, None
                elif asking.ask_next(stage, frame, step):
                    return False
            elif isinstance(step, step_model.Throw) and (question := _defence(stage, step)):
                asking.suspend(stage, question)
                return False
            else:
                frame.at += 1
                if stage.holds(step.when):
                    PLAY[type(step)](stage, step)
        except RuleFailed:
            raise
        except Refusal as refusal:
            raise RuleFailed(step.place.line, refusal.text) from None
    return True


def _defence(stage: Stage, step: step_model.Throw) -> Question | None:
    job, rules = stage.job, stage.book.fight
    if not rules.defender_rolls or job.defended or job.on or job.target in (None, job.actor):
        return None
    # Whoever has just answered a question has had their click.
    if job.target is None or job.chooser == job.target or not asking.can_ask(stage, job.target):
        return None
    if step.against is None or not stage.book.may_roll(step.against):
        return None
    return questions.defence(job.actor, job.target, stage.table.now + rules.defence_seconds)


def _conclude(stage: Stage) -> None:
    """Raise what the job has set off, and make it an event."""
    job, target = stage.job, stage.scope.people.get("target")
    hit = job.landed if job.hit is None else job.hit
    if job.kind == "after":
        stage.raise_event(job.name, stage.actor)
        job.on, job.name = job.name, ""
    elif job.kind == "attack" and target and stage.book.events:
        stage.raise_event("attacking", stage.actor)
        if hit:
            stage.raise_event("hitting", stage.actor)
        stage.raise_event("attacked", target)
        stage.raise_event("hit" if hit else "missed", target)
    rolls, facts = stage.take_facts()
    if job.on:
        if rolls or facts["changes"] or facts["lines"]:
            stage.table.emit("trigger", job.actor, job.target, rolls, on=job.on, **facts)
        return
    sheet = (target or stage.actor).sheet
    facts |= {"hit": hit, "outcome": job.outcome, "hp": sheet.hp, "max_hp": sheet.max_hp}
    if job.aimed_at:
        facts["aimed_at"] = job.aimed_at
    stage.table.emit(job.kind, job.actor, job.target, rolls, **facts)


def moment(event: str, who: str, other: str | None = None) -> Job:
    """A job that only raises an event for someone."""
    return Job("after", event, "", who, other, [])


def settle(table: BookTable, work: Work) -> None:
    """Take out whoever has fled or fallen, all at once."""
    fight, book = table.fight, sheets.book_of(table)
    if fight is None or fight.phase == "over":
        return
    if not (work.leaving or work.fallen or book.fight.stays_down):
        return
    leaving: dict[str, Exit] = dict(work.leaving)
    staying = [fighter for fighter in fight.standing() if fighter.id not in leaving]
    down = [fighter for fighter in staying if not sheets.person_of(table, fighter.id).sheet.hp]
    sides_up = {fighter.side for fighter in staying if fighter not in down}
    for fighter in down:
        if not book.fight.stays_down:
            if fighter.id in work.fallen:
                leaving[fighter.id] = "defeated"
        elif fighter.side not in sides_up:
            leaving[fighter.id] = "defeated"
        elif fighter.id in work.fallen:
            table.emit("down", fight.state.fighters[fighter.id].hurt_by, fighter.id)
    # Taking out the one on turn begins the next turn, so they go last.
    going = sorted(
        (f for f in fight.standing() if f.id in leaving), key=lambda f: f.id == fight.turn
    )
    was_settling = fight.state.settling
    for fighter in going:
        if fighter.state == "standing":
            fight.state.settling = was_settling or fighter is not going[-1]
            how = leaving[fighter.id]
            by = fight.state.fighters[fighter.id].hurt_by if how == "defeated" else None
            order.take_out(table, fighter, how, by)
            if fight.turn is None:
                break
    fight.state.settling = was_settling
    if going and fight.turn and table.ruleset.is_decided(table):
        order.finish(table, "won")
