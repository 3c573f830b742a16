"""Making realms, and each realm's staff, GMs and switches."""

from typing import Any

from engine.cast import MAX_CHARACTERS
from engine.phrases import count
from engine.refusal import NotFound, Refusal
from engine.state import Avatar
from service import catalogue
from service.operations import characters
from service.operations.lookup import find_avatar
from service.play.action import Action
from service.play.system import AnySystem
from service.realm import REALM_NAME, Realm, new_realm
from service.referee import Referee
from service.store import held, layout, roster
from service.store.realms import UnknownRealm
from service.store.transaction import Transaction
from service.text import STAND_IN_START, is_key

RESERVED_PREFIX = "practice-"
MAX_LISTED = 200
# Each list's field, with what it is called in chat.
LISTS = {"staff": "the staff list", "gms": "the list of game masters"}
# Each on/off setting, with what the log says when it is turned off and when it is turned on.
SWITCHES = {
    "public_roster": ("The roster is now private.", "The roster is now public."),
    "receipts_in_chat": (
        "Receipts are now left off chat lines.",
        "Chat lines now end in their receipts.",
    ),
    "allow_beta_grid": (
        "Scripts on Second Life's beta grid are now refused.",
        "Scripts on Second Life's beta grid may now play here.",
    ),
    "pairing": (
        "Pairing is now off: a HUD needs only its key.",
        "Pairing is now on: each HUD must pair with its wearer before it can play.",
    ),
}


def create(referee: Referee, name: str, staff: str) -> dict[str, Any]:
    name = name.strip().lower()
    if not REALM_NAME.fullmatch(name):
        raise Refusal(
            "bad_value",
            "A realm's name must be 1 to 40 letters, digits and hyphens, with no spaces and "
            "no hyphen first.",
        )
    if name.startswith(RESERVED_PREFIX):
        raise Refusal("bad_value", f"A name like '{RESERVED_PREFIX}…' is for practice tables.")
    if _exists(referee, name) or not referee.store.create_realm(new_realm(name, now=referee.now())):
        raise Refusal("name_taken", f"There is a realm called {name} already. Choose another name.")
    referee.run(name, lambda action: action.note("realm", f"The realm {name} was made."), staff)
    return summary(referee.open(name))


def _exists(referee: Referee, name: str) -> bool:
    # Making a realm lists it first, so a crash can leave a name with nothing behind it.
    try:
        return referee.store.realm(name).realm.expires is None
    except UnknownRealm:
        return False


def listed(referee: Referee) -> list[dict[str, Any]]:
    names = referee.store.realm_names()
    return [summary(referee.open(name)) for name in names if _exists(referee, name)]


def summary(tx: Transaction) -> dict[str, Any]:
    """A system that is not loaded is counted too, if it has characters."""
    loaded = catalogue.systems(tx)
    sizes = {name: roster.size(tx, layout.characters(name)) for name in held.systems(tx, loaded)}
    return {
        "name": tx.realm.name,
        "avatars": roster.size(tx, layout.AVATARS),
        "characters": {name: size for name, size in sizes.items() if size or name in loaded},
    }


def unloaded_systems(tx: Transaction) -> list[str]:
    """The systems that have characters here, but cannot be played."""
    loaded = catalogue.systems(tx)
    others = [name for name in held.systems(tx) if name not in loaded]
    return [name for name in others if roster.size(tx, layout.characters(name))]


def settings(tx: Transaction, realm: Realm | None = None) -> dict[str, Any]:
    realm = realm or tx.realm
    lists = {name: [_person(tx, key) for key in getattr(realm, name)] for name in LISTS}
    limits = {name: each.most_characters(realm) for name, each in catalogue.systems(tx).items()}
    others = {"max_characters": realm.max_characters, "max_characters_in": limits}
    return lists | {name: getattr(realm, name) for name in SWITCHES} | others


def person(tx: Transaction, who: str) -> dict[str, str]:
    """Someone as the lists show them, from a username or from anyone's key."""
    return _person(tx, _key_of(tx, who))


def _person(tx: Transaction, key: str) -> dict[str, str]:
    avatar = tx.peek(layout.AVATARS, key, Avatar) or Avatar(key=key)
    return {"key": key, "username": avatar.username, "name": avatar.shown}


def change_settings(
    action: Action,
    staff: list[str] | None = None,
    gms: list[str] | None = None,
    public_roster: bool | None = None,
    **switches: bool,
) -> dict[str, Any]:
    """Replace what is given. A list holds usernames, or keys of anyone, known here or not."""
    realm = action.tx.edit_realm()
    for name, people in (("staff", staff), ("gms", gms)):
        if people is not None:
            _require_room(name, people)
            _set_list(action, name, [_key_of(action.tx, who) for who in people])
    for name, on in {"public_roster": public_roster, **switches}.items():
        if on is not None and on != getattr(realm, name):
            setattr(realm, name, on)
            action.note("settings", SWITCHES[name][on])
    return settings(action.tx, realm)


def limit_characters(action: Action, most: int | None, system: AnySystem | None = None) -> None:
    """For the realm, or one system. None returns a system to its usual limit. Nobody loses one."""
    if most is not None and not 1 <= most <= MAX_CHARACTERS:
        raise Refusal("bad_value", f"The limit on characters must be from 1 to {MAX_CHARACTERS}.")
    realm = action.tx.edit_realm()
    before = realm.max_characters, dict(realm.max_characters_in)
    if system is None:
        realm.max_characters = most or realm.max_characters
    elif most is None:
        realm.max_characters_in.pop(system.name, None)
    else:
        realm.max_characters_in[system.name] = most
    if before != (realm.max_characters, realm.max_characters_in):
        now = count(system.most_characters(realm) if system else realm.max_characters, "character")
        where = f"in {system.title}" if system else "in each system with no limit of its own"
        action.note("settings", f"A player may now have {now} {where}.")


def set_listed(action: Action, name: str, who: str, on: bool) -> dict[str, Any]:
    """Put one avatar on the list "staff" or "gms", or take them off it."""
    key, keys = _key_of(action.tx, who), getattr(action.realm, name)
    _set_list(action, name, [*keys, key] if on else [other for other in keys if other != key])
    return settings(action.tx, action.tx.edit_realm())


def _key_of(tx: Transaction, who: str) -> str:
    key = who.strip().lower()
    key = key if is_key(key) else find_avatar(tx, who, by_character=False).key
    if key.startswith(STAND_IN_START):
        raise NotFound(
            "unknown_avatar",
            "That player has never worn a HUD, so only their username is known, and a username "
            "can be forged. Give their avatar key.",
        )
    return key


def _require_room(name: str, people: list[str]) -> None:
    if len(people) > MAX_LISTED:
        raise Refusal("bad_value", f"At most {MAX_LISTED} avatars fit on {LISTS[name]}.")


def _set_list(action: Action, name: str, keys: list[str]) -> None:
    before, after = getattr(action.realm, name), list(dict.fromkeys(keys))
    _require_room(name, after)
    setattr(action.tx.edit_realm(), name, after)
    for key in dict.fromkeys(before + after):
        if (key in before) != (key in after):
            state = f"{'now' if key in after else 'no longer'} on {LISTS[name]}"
            action.note("settings", f"{_person(action.tx, key)['name']} is {state}.", key)
            characters.tell(action, key, f"You are {state}.")
