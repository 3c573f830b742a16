"""Set-ups that the in-world tests share."""

DICE = "rp_tools_dice.lsl"
PICTURE = "0b5e1a52-7a3c-4c1e-9d55-3f1c2b7e9a10"
TYPED = 7
LINK = -7400007
ANNOUNCER_LINK = -7400000


def player(region, name, /, *, display_name=None, at=None, **build):
    avatar = region.avatar(name, display_name=display_name, at=at)
    avatar.wear(DICE, **build)
    region.wait(2)
    avatar.read()
    return avatar


def duel(region):
    """Bob and Sue, fighting, with Bob to attack."""
    bob, sue = player(region, "Bob Smith"), player(region, "Sue Jones")
    bob.type(TYPED, "challenge sue")
    sue.type(TYPED, "accept")
    region.wait(5)
    for avatar in (bob, sue):
        avatar.read()
        avatar.dialogs.clear()
    return bob, sue


def load_hit(service):
    service.dice.load(6, 6, 1, 1)


def hearts(service, avatar):
    return service.ok("GET", f"/characters/{avatar.key}/rptools")["hp"]


def sent(thing, command):
    return [request for request in thing.requests if request.fields.get("cmd") == command]
