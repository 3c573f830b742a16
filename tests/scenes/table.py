"""A scene in any system: Ann runs it, Bob has joined, and there is an NPC called Wolf."""

from tests.support.hud import key_of

TURN_BASED = ["rptools", "rpcss", "vos"]
SYSTEMS = [*TURN_BASED, "march"]


def text(reply):
    return reply.said.rpartition(" #")[0]


def people(service, system, *names):
    return [service.player(f"{name} Test", system) for name in names]


def scene(service, system, listed=True, begin=True, npc="Wolf hp 3"):
    ann, bob = people(service, system, "Ann", "Bob")
    if listed:
        service.edit_realm(gms=[key_of("Ann Test")])
    ann.do("scene open")
    bob.do("join ann")
    ann.do(f"scene add {npc}")
    if begin:
        ann.do("begin")
    return ann, bob


def fight(service):
    [under_way] = service.ok("GET", "/fights")["fights"]
    return under_way


def npcs(service):
    return [each["name"] for each in fight(service)["fighters"] if each["npc"]]


def hp(service, player):
    return service.sheet(player)["hp"]
