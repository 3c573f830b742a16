"""People who have never worn a HUD. Staff can prepare their sheets, or ban them, ahead of time.

Someone known only by username is kept under a stand-in key, until a HUD with that username calls.
"""

import difflib
import re
import uuid
from typing import Any

from msgspec import Raw, structs

from engine import cast
from engine.names import look
from engine.phrases import listing
from engine.refusal import NotFound
from engine.state import Avatar
from service import catalogue
from service.operations import preview
from service.operations.lookup import find_avatar
from service.play import character_names
from service.play.system import AnySystem
from service.store import directory, held, layout, roster
from service.store.codec import decode
from service.store.transaction import Transaction
from service.text import STAND_IN_START, clean, is_key, mentions_as_keys, username_of

USERNAME = re.compile(r"[a-z0-9][a-z0-9_'-]{1,30}(?:\.[a-z0-9][a-z0-9_'-]{0,30})?")
# How alike a new username and a known name must be for the first to pass as a slip of the finger.
_LIKE_A_WORD, _LIKE_A_FULL_NAME = 0.8, 0.88
# Shorter names, such as Tom and Tim, often differ by one letter.
_SHORTEST_WITH_SLIPS = 5
_MOST_SUGGESTED = 5


def stand_in_key(username: str) -> str:
    return STAND_IN_START + str(uuid.uuid5(uuid.NAMESPACE_OID, username))[len(STAND_IN_START) :]


def expect(tx: Transaction, key: str = "", username: str = "") -> Avatar:
    """The avatar with this key, or else the stand-in for this username, made if need be."""
    key = key or stand_in_key(username)
    if known := tx.get(layout.AVATARS, key, Avatar):
        return known
    avatar = Avatar(key=key, username=username, actions=tx.realm.first_count)
    tx.put(layout.AVATARS, key, avatar)
    directory.reindex(tx, None, avatar)
    take_over(tx, avatar)
    return avatar


def find_or_expect(tx: Transaction, who: str, surely_new: bool = False) -> Avatar:
    """As `find_avatar`, but a stranger is expected, unless they look like a known name mistyped."""
    try:
        return find_avatar(tx, who, by_character=not surely_new)
    except NotFound as unknown:
        name = username_of(mentions_as_keys(clean(who)))
        if is_key(name) and not name.startswith(STAND_IN_START):
            return expect(tx, key=name)
        if not USERNAME.fullmatch(name):
            raise
        if not surely_new and (meant := perhaps_meant(tx, name)):
            problem = (
                f"Nobody here is called '{name}'. Did you mean {listing(meant, 'or')}? "
                "If this is someone who has never worn a HUD, add ?new=true"
            )
            raise NotFound(unknown.code, problem, meant) from None
        return expect(tx, username=name)


def perhaps_meant(tx: Transaction, username: str) -> list[str]:
    """The players of whose names this may be a mistyping. The slip can be in any letter."""
    typed, slips = look(username), _slips(look(username))
    cutoff = _LIKE_A_FULL_NAME if "." in username else _LIKE_A_WORD
    players = [
        (look(name), avatar.username or avatar.key)
        for batch in roster.avatar_batches(tx)
        for avatar in batch
        if avatar.region
        for name in (avatar.username, avatar.name, *avatar.character_names())
    ]
    close = difflib.get_close_matches(typed, {name for name, _ in players}, cutoff=cutoff)
    meant = [
        player
        for name, player in players
        if name in close or name.startswith(typed) or slips & _slips(name)
    ]
    return list(dict.fromkeys(meant))[:_MOST_SUGGESTED]


def _slips(name: str) -> set[str]:
    """Two names share one of these if a letter is added, dropped, changed or moved."""
    if len(name) < _SHORTEST_WITH_SLIPS:
        return set()
    return {name[:at] + name[at + 1 :] for at in range(len(name) + 1)}


def notice(avatar: Avatar) -> dict[str, str]:
    """To add to a reply, so that a mistyped name or key does not pass for success."""
    if avatar.region:
        return {}
    who = avatar.username or avatar.key
    return {
        "notice": f"{who} has never worn a HUD here, so this waits for their first request. "
        f"If that was a typing mistake, remove them with DELETE /characters/{avatar.key}"
    }


def take_over(tx: Transaction, avatar: Avatar) -> bool:
    """Give an avatar whatever waits under its username. True if anything did."""
    key = stand_in_key(avatar.username)
    waiting = tx.get(layout.AVATARS, key, Avatar) if avatar.username else None
    if waiting is None or key == avatar.key:
        return False
    directory.reindex(tx, waiting, None)
    tx.put(layout.AVATARS, key, None)
    avatar.banned |= waiting.banned
    avatar.waited_as = key
    loaded = catalogue.systems(tx)
    for name in held.systems(tx, loaded):
        characters = layout.characters(name)
        if raw := tx.raw(characters, key):
            if name in loaded:
                _move_characters(tx, loaded[name], key, avatar.key)
            elif not tx.raw(characters, avatar.key):
                tx.put(characters, avatar.key, Raw(raw.replace(key.encode(), avatar.key.encode())))
                _rekey_ledgers(tx, name, None, key, avatar.key)
            tx.put(characters, key, None)
    return True


def _move_characters(tx: Transaction, system: AnySystem, old: str, new: str) -> None:
    table = preview.table(tx, system)
    prepared, own = table.character(old), table.world.character(new)
    if own is None:
        own = structs.replace(prepared, avatar=new)
        tx.put(layout.characters(system.name), new, own)
        _rekey_ledgers(tx, system.name, system.ruleset.ledger_type, old, new)
    else:
        # They have played under another username. These join theirs, but hold no second post.
        # The bound holds even for someone who forges one awaited username after another.
        room = cast.MAX_CHARACTERS - len(cast.everyone(own))
        for place, member in enumerate(cast.everyone(prepared)):
            with cast.visiting(table, old, member.number):
                system.ruleset.on_erase(table, old)
            if place < room:
                own.made += 1
                own.others.append(structs.replace(member, number=own.made))
    character_names.copy_to_avatar(tx, system.name, new, own)


def _rekey_ledgers(tx: Transaction, system: str, ledger_type: Any, old: str, new: str) -> None:
    ledgers = layout.ledgers(system)
    names = tx.fields(ledgers)
    tx.prefetch(ledgers, names)
    for name in names:
        if old.encode() in (raw := tx.raw(ledgers, name)):
            rekeyed = raw.replace(old.encode(), new.encode())
            tx.put(ledgers, name, decode(rekeyed, ledger_type) if ledger_type else Raw(rekeyed))
