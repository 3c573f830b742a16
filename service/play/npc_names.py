"""Reading which NPC a GM asks for, and how many."""

import re
from collections.abc import Collection

from engine.names import alike, look
from engine.refusal import Refusal
from engine.table import AnyTable
from service.play.command import whole_number
from service.play.context import AnyContext
from service.play.scene_kit import Values
from service.play.system import AnySystem
from service.realm import Realm
from service.store import directory
from service.text import username_of

_AMOUNT = r"[-+−]?[0-9][0-9.,/d]*?"
_COUNTS = re.compile(
    rf"^({_AMOUNT})(?: ?[x×*])? (?=\S)"  # 3 Wolf, 3x Wolf
    rf"|(?:(?<!\S)x|[×*]) ?({_AMOUNT}),?(?!\S)"  # Wolf x3, Wolf*3, x3 Wolf
    rf"|(?<= )({_AMOUNT})[x×],?(?!\S)"  # Wolf 3x
    rf"|\([x×]?({_AMOUNT})\)",  # Wolf (3)
    re.IGNORECASE,
)
_PLURALS = (("s", ""), ("es", ""), ("ves", "f"), ("ies", "y"), ("men", "man"))


def counted(text: str) -> tuple[str, int | None]:
    """The text less its count, and the count if it has one."""
    found = list(_COUNTS.finditer(text))
    if not found:
        return text, None
    if len(found) > 1:
        raise Refusal("bad_number", "Say how many just once, as in: npc Wolf x3")
    number = whole_number(next(filter(None, found[0].groups())), "The number of NPCs")
    rest = f"{text[: found[0].start()]} {text[found[0].end() :]}"
    return " ".join(rest.split()).strip(", "), number


def ready_made(realm: Realm, system: AnySystem, table: AnyTable) -> dict[str, Values]:
    """By name: the realm's own, and then those that come with the rules and are not replaced."""
    own = {npc.name: npc.values for npc in realm.npcs if npc.system == system.name}
    replaced = set(map(look, own))
    stock = system.ruleset.stock_npcs(table.rules).items()
    return own | {name: values for name, values in stock if look(name) not in replaced}


def listed_as(name: str, names: Collection[str], plural: bool = False) -> str | None:
    """The ready-made NPC of this name. With `plural`, Wolves also finds Wolf."""
    endings = [pair for pair in _PLURALS if plural and name.casefold().endswith(pair[0])]
    spellings = [name, *(name[: -len(many)] + one for many, one in endings)]
    return next((found for each in spellings if each for found in alike(each, names)), None)


def reserved_names(context: AnyContext, name: str) -> list[str]:
    """No NPC takes a player's or a character's name, or a receipt could tell of their death."""
    known = directory.with_name_starting(context.action.tx, name) if name else []
    names = [each for avatar in known for each in (avatar.name, *avatar.character_names())]
    taken = alike(name, names) or any(avatar.username == username_of(name) for avatar in known)
    return [name] if taken else []
