"""What a fight is waiting for from one player: as a dialog, a line of mail, and hover text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from engine import entering, order, pacing, questions, scenes
from engine.state import Motion
from engine.table import AnyTable
from service.play import question_menus, wording
from service.play.menus import Button, Menu

if TYPE_CHECKING:
    from service.play.context import AnyContext
    from service.play.system import AnySystem


def open_question(context: AnyContext) -> Menu | None:
    table, me, system = context.table, context.me, context.system
    fight = table.fight
    if fight is None:
        return scene_offer(context)
    question = questions.open_for(fight, me)
    if question and fight.phase == "active" and order.is_present(table, me):
        return question_menus.opening(context, question)
    if entering.is_invited(fight, me):
        challenger = fight.fighters[0].id
        return Menu(
            f"{table.name(challenger)} ({system.summary(table, challenger)}) {_asks(table, me)}",
            [Button("Accept", "accept"), Button("Decline", "decline")],
        )
    for request in entering.requests_for(fight, me):
        who = request.fighter.id
        allies = [f.id for f in fight.standing() if f.side == request.fighter.side]
        side = wording.joining(table, next(iter(allies), None), request.fighter.foes)
        return Menu(
            f"{table.name(who)} ({system.summary(table, who)}) asks to join {side}.",
            [Button("Accept", f"accept {who}"), Button("Decline", f"decline {who}")],
        )
    return None


def _asks(table: AnyTable, key: str) -> str:
    """What a challenger wants of this player, to follow the challenger's name."""
    fight = table.require_fight()
    if not (allies := entering.allies_invited(fight)):
        return "challenges you."
    ours = [fight.fighters[0].id, *allies]
    theirs = [fighter.id for fighter in fight.fighters if fighter.id not in ours]
    sides = f"{wording.names(table, ours)} against {wording.names(table, theirs)}"
    return f"{'wants you as an ally' if key in allies else 'challenges you'}: {sides}."


def scene_offer(context: AnyContext) -> Menu | None:
    table = context.table
    scene = None if table.fight else scenes.offered_to(table, context.me)
    if scene is None:
        return None
    title = f" “{scene.title}”" if scene.title else ""
    return Menu(
        f"{table.name(scene.judge)} asks you to take over the {table.ruleset.terms.scene}{title}.",
        [Button("Take over", "scene take"), Button("Decline", "scene decline")],
    )


def scene_nudge(system: AnySystem, table: AnyTable, key: str) -> str:
    for event in table.events:
        if event.kind == "offer_scene" and event.target == key:
            answers = f"{system.typed('scene take')} or {system.typed('scene decline')}"
            return f"Type {answers} within {event.facts['lasts']}."
        if event.kind == "handover" and event.target == key and table.fight:
            return f"It is in {table.fight.region}. Click the dice there to run it."
    return ""


def nudge(system: AnySystem, table: AnyTable, key: str) -> str:
    fight = table.fight
    if fight is None or fight.phase == "over":
        return ""
    if text := scene_nudge(system, table, key):
        return text
    answer = f"Type {system.typed('accept')} or {system.typed('decline')}."
    for event in table.events:
        if event.kind == "challenge" and entering.is_invited(fight, key):
            return f"{table.name(event.actor)} {_asks(table, key)} {answer}"
        if event.kind == "ask_join" and entering.requests_for(fight, key):
            return f"May {table.name(event.actor)} join? {answer}"
        if event.kind == "propose" and key in event.facts["waiting"]:
            return f"To agree, click the dice or type {system.typed(event.facts['motion'])}."
        if event.kind == "skip" and event.target == key and fight.played_by(key):
            where = f"in {fight.region} within {event.facts['lasts']}"
            return f"You were skipped. Click the dice {where}, or you forfeit."
    if fight.question:
        question = questions.open_for(fight, key)
        is_new = any(event.kind in ("question", "resume") for event in table.events)
        return question_menus.nudge(system, table, question) if question and is_new else ""
    on_turn = fight.fighter(fight.turn)
    if table.turn_began and fight.phase == "active" and on_turn and fight.player_of(on_turn) == key:
        text = f"{on_turn.name}'s turn: you act for them." if on_turn.npc else "Your turn."
        if order.is_stranded(fight, on_turn):
            text += f" There is nobody to strike: wait, or type {system.typed('pass')}."
        return text
    if any(event.kind == "pass_over" and event.target == key for event in table.events):
        return "When you are back, click the dice."
    return ""


def situation(table: AnyTable, key: str) -> str:
    """The last line of hover text."""
    fight = table.fight
    if fight is None or fight.phase == "over" or table.character(key).fight != fight.id:
        return "AFK" if table.character(key).afk_until > table.now else ""
    if fight.phase == "challenge":
        return "You are challenged" if entering.is_invited(fight, key) else "Waiting for an answer"
    if entering.request_of(fight, key):
        return "Asking to join"
    if fight.phase != "active":
        return fight.phase.capitalize()
    if fight.question:
        if not questions.open_for(fight, key):
            return f"Waiting for {table.name(fight.question.who)}"
        if not order.is_present(table, key):
            return f"Your answer is due: go back to {fight.region}"
        return "Click to defend" if fight.question.name == questions.DEFEND else "Click to answer"
    away = any(fighter.away for fighter in fight.played_by(key))
    if (away or fight.turn == key) and not order.is_present(table, key):
        return f"{'Skipped' if away else 'Your turn'}: go back to {fight.region}"
    if away:
        return "Skipped: click to come back"
    on_turn = fight.fighter(fight.turn)
    if on_turn is None:
        return ""
    if on_turn.id != key:
        return f"{table.name(on_turn.id)}'s turn"
    if order.has_foe_to_strike(fight, on_turn):
        return "Your turn"
    if order.is_stranded(fight, on_turn):
        return "Your turn, but nobody to strike|Wait, or click to pass"
    return "Your turn, but they are away|Click to see if they have forfeited"


def may_agree(table: AnyTable, key: str, motion: Motion) -> bool:
    fight = table.fight
    phases = {"stop": ("active", "paused"), "pause": ("active",), "resume": ("paused",)}[motion]
    return bool(fight and fight.phase in phases and key in pacing.yet_to_agree(fight, motion))
