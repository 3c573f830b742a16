"""A mission through the HUD route."""


def cast(service, listed=True, names=("Gina Major", "Bob Smith", "Hans Weber")):
    players = [service.player(name, "march") for name in names]
    if listed:
        service.edit_realm(gms=[players[0].key])
    return players


def two_factions(service, listed=True):
    """Gina runs it. Bob's Allies have the first phase, then Hans's Axis. Each has 80 rounds."""
    gm, bob, hans = cast(service, listed)
    gm.do("mission open Red Dawn")
    service.dice.load(1, 1, 15, 3)
    bob.do("join gina")
    hans.do("join gina axis")
    gm.do("begin")
    return gm, bob, hans


def said(reply):
    return reply.said.rpartition(" #")[0]
