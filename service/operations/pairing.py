"""Who has paired a HUD: binding a secret, listing, and unpairing."""

from typing import Any

from engine.phrases import count
from engine.refusal import NotFound, Refusal
from engine.state import Avatar
from service import catalogue
from service.operations.lookup import find_avatar
from service.play import links
from service.play.action import Action
from service.play.system import AnySystem
from service.realm import tickets
from service.settings import Settings
from service.store import directory, layout, pairings, roster
from service.store.pairings import PairedHud, Pairing, Question
from service.store.transaction import Transaction
from service.text import clean, is_key, username_of


def bind(action: Action, avatar: str, legacy_name: str, question: Question, region: str) -> None:
    """Give the avatar the secret that it has agreed to. Past the limit, its oldest one ends."""
    tx = action.tx
    known = tx.get(layout.PAIRINGS, avatar, Pairing)
    secret = tickets.secret_for(tx.realm, avatar, question.ticket)
    huds = [*(known.huds if known else ()), PairedHud(secret, tx.now, question.name, region)]
    tx.put(layout.PAIRINGS, avatar, Pairing(avatar, legacy_name, huds[-pairings.MAX_HUDS :]))
    for system in _played_by(tx, avatar) if known else ():
        news = f"“{question.name}” was paired with you in {region}."
        advice = f"If that was not your doing, type: {system.typed('unpair')}"
        action.mail(system, avatar, f"{news} {advice}", region)


def _played_by(tx: Transaction, avatar: str) -> list[AnySystem]:
    systems = catalogue.systems(tx).values()
    return [each for each in systems if tx.raw(layout.characters(each.name), avatar)]


def end_if_handed_out(action: Action, builder: str, mark: str) -> None:
    """End the builder's secret that has this mark, since every copy that they hand out holds it."""
    tx = action.tx
    pairing = tx.get(layout.PAIRINGS, builder, Pairing)
    huds = pairing.huds if pairing else []
    leaked = next((hud for hud in huds if tickets.mark_of(hud.secret) == mark), None)
    if pairing is None or leaked is None:
        return
    huds.remove(leaked)
    if not huds:
        tx.put(layout.PAIRINGS, builder, None)
    text = (
        f"“{leaked.name}” was handed out after its builder had paired it, so that pairing has "
        "ended. The copies are safe to hand out now, and the builder's own must pair again."
    )
    action.note("pairing", text, builder if tx.raw(layout.AVATARS, builder) else None)
    for system in _played_by(tx, builder):
        action.mail(system, builder, text)


def require_https(settings: Settings) -> None:
    """Before pairing is turned on, since it would otherwise shut everyone out."""
    if reason := links.why_unfit_for_secrets(settings):
        raise Refusal("needs_https", f"Nothing was changed. {reason}")


def _shown(pairing: Pairing) -> dict[str, Any]:
    return {
        "key": pairing.avatar,
        "username": username_of(pairing.legacy_name),
        "huds": [{"name": h.name, "region": h.region, "time": h.time} for h in pairing.huds],
    }


def listed(tx: Transaction) -> list[dict[str, Any]]:
    return sorted(map(_shown, pairings.everyone(tx)), key=lambda each: each["username"])


def overview(tx: Transaction) -> dict[str, Any]:
    """Who has paired, whom pairing stops until they do, and where they can."""
    paired = listed(tx)
    keys = {each["key"] for each in paired}
    # Someone with no region has never worn a HUD.
    others = [
        avatar.can_pair
        for batch in roster.avatar_batches(tx)
        for avatar in batch
        if avatar.region and not avatar.banned and avatar.key not in keys
    ]
    return {
        "pairing": tx.realm.pairing,
        "paired": paired,
        "unpaired": len(others),
        "with_old_huds": others.count(False),
        "witnesses": [each.name for each in directory.regions(tx) if each.has_witness(tx.now)],
    }


def _key_of(tx: Transaction, who: str) -> str:
    """A restore can leave someone paired whom the realm no longer knows."""
    if is_key(key := who.strip().lower()):
        return key
    try:
        return find_avatar(tx, who).key
    except NotFound:
        if paired := paired_key(tx, who):
            return paired
        raise


def paired_key(tx: Transaction, who: str) -> str | None:
    """The key of whoever is paired under this key or username, known to the realm or not."""
    wanted = {who.strip().lower(), username_of(clean(who))}
    found = (each["key"] for each in listed(tx) if wanted & {each["key"], each["username"]})
    return next(found, None)


def unpair(action: Action, who: str) -> dict[str, Any]:
    """End all of one avatar's secrets. Each of its HUDs then asks to pair again."""
    tx = action.tx
    key = _key_of(tx, who)
    pairing = tx.get(layout.PAIRINGS, key, Pairing)
    pairings.forget(tx, key)
    ended = len(pairing.huds) if pairing else 0
    # Erasure finds a name in the log by way of its avatar, so only a known one is named.
    avatar = tx.peek(layout.AVATARS, key, Avatar)
    if ended and avatar:
        action.note("pairing", f"{avatar.shown} was unpaired from {count(ended, 'HUD')}.", key)
    elif ended:
        action.note("pairing", f"An avatar was unpaired from {count(ended, 'HUD')}.")
    return {"key": key, "unpaired_huds": ended}


def unpair_everyone(action: Action) -> dict[str, Any]:
    ended = roster.size(action.tx, layout.PAIRINGS)
    if ended:
        pairings.forget_everyone(action.tx)
        action.note("pairing", f"Everyone was unpaired: {count(ended, 'avatar')}.")
    return {"unpaired_avatars": ended}
