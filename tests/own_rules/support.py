"""Publishing a rulebook, and seating players at it."""

from engine.rulebook import templates

TEMPLATES = templates.texts()
NAME = "ours"
NAMES = ("Bob Smith", "Susan Resident", "Carl Jones", "Dana Reed")
DUEL = """format = 1
title = "Duel"
[pools.hp]
max = 3
[actions.attack]
roll = "d20"
against = "d20"
outcomes = [{ when = "roll > against", do = "target loses 1 hp" }]
"""


def publish(service, text, name=NAME, query=""):
    return service.ok("PUT", f"/rulebooks/{name}{query}", TEMPLATES.get(text, text))


def seat(service, text, players=2):
    publish(service, text)
    return [service.player(name, NAME) for name in NAMES[:players]]


def begin(service, challenger, *others, initiative=()):
    """The challenger against the rest."""
    challenger.do(f"challenge {', '.join(other.key for other in others)}")
    service.dice.load(*initiative)
    for other in others:
        reply = other.do("accept")
    for player in (challenger, *others):
        player.do("sync")
    return reply


def line(reply):
    """What was said aloud, less the receipt."""
    return reply.said.rpartition(" #")[0]


def fight_page(player):
    return "/r/" + player.do("link").told.partition("/r/")[2]
