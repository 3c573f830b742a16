"""Fights, and undoing what happened in them. `{fight}` is an id, or anyone who is in the fight."""

from typing import Any

from marshmallow import Schema, fields

from service.admin.bodies import narrowing
from service.admin.replies import Reply, optional_text
from service.admin.routing import Call, route
from service.operations import fights, undo


class FightFilter(Schema):
    system = fields.String()
    region = fields.String()


class Fighter(Reply):
    id = fields.String(metadata={"description": "An avatar's key, or an NPC's id"})
    name = fields.String()
    username = fields.String()
    side = fields.String()
    state = fields.String()
    npc = fields.Boolean()
    away = fields.Boolean()
    health = optional_text("Null once they or the fight are done")


class Fight(Reply):
    id = fields.String()
    system = fields.String()
    region = fields.String()
    title = fields.String()
    phase = fields.String()
    round = fields.Integer()
    turn = optional_text()
    turn_started = fields.Integer()
    opened = fields.Integer()
    last_active = fields.Integer()
    judge = optional_text()
    practice = fields.Boolean()
    winners = fields.List(fields.String())
    fighters = fields.List(fields.Nested(Fighter))
    asking_to_join = fields.List(fields.String())


class FightInFull(Fight):
    rules = fields.Dict(metadata={"description": "The realm's rule changes when it began"})
    ignored_rules = fields.List(
        fields.String(), metadata={"description": "Which of those are no longer allowed, and why"}
    )
    state = fields.Raw(metadata={"description": "What its system keeps, secrets included"})


class Fights(Reply):
    fights = fields.List(fields.Nested(Fight))


class Removal(Schema):
    who = fields.String(required=True, metadata={"description": "A player, or an NPC's name or id"})


class Handover(Schema):
    to = fields.String(required=True, metadata={"description": "The new GM, who is in no fight"})


class UndoChoice(Schema):
    """At most one of these. With none, the realm's last action."""

    receipt = narrowing("This very action")
    who = narrowing("The last action that involves this avatar")
    fight = narrowing("The last action of this fight")


class Undone(Reply):
    undone = fields.String(metadata={"description": "The receipt of the action taken back"})
    text = fields.String()
    affected = fields.List(fields.String())


@route("GET", "/fights", query=FightFilter, reply=Fights, needs="staff")
def under_way(call: Call) -> dict[str, Any]:
    """The fights, challenges and scenes that are not over."""
    return {"fights": fights.under_way(call.referee.open(call.realm), **call.query)}


@route("GET", "/fights/<fight>", reply=FightInFull, needs="staff")
def show(call: Call, fight: str) -> dict[str, Any]:
    """One fight, under way or over."""
    return fights.show(call.referee.open(call.realm), fight)


@route("POST", "/fights/<fight>/skip", body=Schema, reply=Fight, needs="staff")
def skip(call: Call, fight: str) -> dict[str, Any]:
    """Move the turn on, with no wait and no mark against the fighter."""
    return call.run(lambda action: fights.skip(action, fight))


@route("POST", "/fights/<fight>/remove", body=Removal, reply=Fight, needs="staff")
def remove(call: Call, fight: str) -> dict[str, Any]:
    """Take someone out of a fight, with no harm done."""
    return call.run(lambda action: fights.remove(action, fight, call.body["who"]))


@route("POST", "/fights/<fight>/end", body=Schema, reply=Fight, needs="staff")
def end(call: Call, fight: str) -> dict[str, Any]:
    """End a fight with no winner."""
    return call.run(lambda action: fights.end(action, fight))


@route("POST", "/fights/<fight>/hand-over", body=Handover, reply=Fight, needs="staff")
def hand_over(call: Call, fight: str) -> dict[str, Any]:
    """Give a scene to another GM. If they are not listed, it becomes practice."""
    return call.run(lambda action: fights.hand_over(action, fight, call.body["to"]))


@route("POST", "/undo", body=UndoChoice, reply=Undone, needs="staff")
def take_back(call: Call) -> dict[str, Any]:
    """Take back an action with all that it caused, unless some of that has changed since."""
    return call.run(lambda action: undo.undo_action(action, **call.body))
