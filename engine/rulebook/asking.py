"""Putting a rulebook's questions, and taking their answers."""

from engine import questions
from engine.rulebook.model import Query, Reply
from engine.rulebook.scope import Person
from engine.rulebook.stage import Stage
from engine.rulebook.state import Frame, Job
from engine.rulebook.step_model import Ask
from engine.state import Answer, Question


def can_ask(stage: Stage, who: str) -> bool:
    """Whether there is a turn to hold up, and someone there to answer."""
    fight = stage.table.fight
    if fight is None or fight.phase != "active" or fight.question or not stage.work.may_ask:
        return False
    asked, on_turn = fight.fighter(who), fight.fighter(fight.turn)
    if asked is None or on_turn is None or asked.away:
        return False
    return asked.state == on_turn.state == "standing"


def suspend(stage: Stage, question: Question) -> None:
    rolls, facts = stage.take_facts()
    questions.ask(stage.table, question, rolls, **facts, aimed_at=stage.job.target)
    stage.table.require_fight().state.waiting = stage.work


def ask_next(stage: Stage, frame: Frame, step: Ask) -> bool:
    """Put the question to the next person. True if the fight now waits for them."""
    assert frame.asking
    who, query = frame.asking.pop(0), stage.book.questions[step.question]
    if not stage.is_here(who):
        return False
    stage.job.chooser = who
    stage.cast("chooser", who)
    question = _question(stage, query, who)
    if question is None:
        return False
    if len(question.among or question.options) > 1 and can_ask(stage, who):
        suspend(stage, question)
        return True
    take(stage, question, question.default_answer())
    return False


def _question(stage: Stage, query: Query, who: str) -> Question | None:
    """None if there is nothing to divide, or nobody to give it to."""
    until = stage.table.now + query.seconds
    question = Question(query.name, who, stage.job.actor, "", until, query.default)
    question.secret = query.secret
    if division := query.division:
        question.amount = stage.scope.values["amount"] = stage.throw(division.amount, "amount")[0]
        among = stage.people(division.among)
        # Foes who are down take no more harm, but allies who are down may be healed.
        question.among = [p.id for p in among if p.sheet.hp or division.among.group != "foes"]
        if question.amount < 1 or not question.among:
            return None
        target = stage.job.target
        question.default = target if target and target in question.among else question.among[0]
    chooser = _chooser(stage)
    question.options = {
        name: reply.title
        for name, reply in query.replies.items()
        if _is_open(stage, reply, chooser)
    }
    question.text = stage.words(query.line)
    return question


def _chooser(stage: Stage) -> Person:
    return stage.scope.people.get("chooser") or stage.actor


def _is_open(stage: Stage, reply: Reply, chooser: Person) -> bool:
    return all(stage.read(need, chooser) for need in reply.needs) and all(
        chooser.sheet.left(cost.pool) >= cost.amount.of(chooser) for cost in reply.costs
    )


def take(stage: Stage, question: Question, answer: Answer) -> None:
    job = stage.job
    if question.name == questions.DEFEND:
        job.defended = True
        return
    query = stage.book.questions[question.name]
    if division := query.division:
        for who, share in answer.shares.items():
            harms = division.harms and who != job.actor
            kind = job.kind if job.kind == "trigger" else "attack" if harms else "action"
            part = Job(kind, job.name, job.title, job.actor, who, [Frame(division.rule.block)])
            part.values, part.chooser = job.values | {"share": share}, job.chooser
            part.on, part.giver, part.potency = job.on, job.giver, job.potency
            stage.work.raised.append(part)
        if job.kind == "attack" and not job.landed:
            # Each share is played as its own job, so the job that divided them hits nobody.
            job.kind = "action"
        return
    if answer.option != query.default:
        # A group is asked only until one of them steps forward.
        job.stack[-1].asking = []
    reply = query.replies[answer.option]
    stage.pay(_chooser(stage), reply.costs)
    job.stack.append(Frame(reply.rule.block))
