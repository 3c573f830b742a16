"""Taking back an action with all that it caused."""

from typing import Any

from msgspec import Raw

from engine import cast, order
from engine.phrases import listing
from engine.refusal import NotFound, Refusal
from engine.state import Avatar, Fight
from engine.table import AnyTable
from service import catalogue
from service.operations import history, preview
from service.play import character_names
from service.play.action import Action
from service.play.system import AnySystem
from service.realm.entry import Entry, read_receipt
from service.store import directory, layout, log, undo
from service.store.codec import decode
from service.store.log import Numbered
from service.store.transaction import Change, Transaction
from service.store.world import character_type, fight_type, unlink_from_log, unlist_finished
from service.text import clean, clip, is_key

# How far back to look for the last action, past free rolls and actions that are undone already.
_LOOK_BACK = 200
_FIGHT_COLLECTIONS = (layout.FIGHTS, layout.ARCHIVE)


def find_action(tx: Transaction, *, receipt: str = "", who: str = "", fight: str = "") -> Numbered:
    """The action with this receipt, or the last of an avatar, of a fight, or of the realm."""
    if sum(map(bool, (receipt, who, fight))) > 1:
        raise Refusal("bad_value", "Give just one of receipt, who and fight.")
    if receipt:
        code = read_receipt(receipt)
        if found := log.by_receipt(tx, code) if code else None:
            return found
        raise NotFound(
            "unknown_receipt", f"No action has the receipt '{clip(clean(receipt), 20)}'."
        )
    subject = history.subject_of(tx, who, fight)
    if found := _last_action(tx, subject):
        return found
    raise Refusal("nothing_to_undo", "There is no recent action to undo.")


def _last_action(tx: Transaction, subject: str) -> Numbered | None:
    recent = log.newest(tx, _LOOK_BACK, subject)
    tx.prefetch(layout.UNDO, [str(number) for number, _ in recent])
    for found in recent:
        entry = found.entry
        if entry.is_batch():
            return found
        if entry.system is None or entry.undone or entry.events[0].kind == "undo":
            continue
        # Stop at any staff action, even one that cannot be undone: staff mean that, not one before.
        if entry.staff or tx.raw(layout.UNDO, str(found.number)):
            return found
    return None


def check(tx: Transaction, found: Numbered) -> list[Change]:
    """What undoing this would put back. Refuses if it cannot be done."""
    entry = found.entry
    if entry.undone:
        raise Refusal("already_undone", f"#{entry.receipt} has been undone already.")
    changes = undo.changes_of(tx, found.number)
    if not changes:
        raise Refusal(
            "cannot_undo",
            f"#{entry.receipt} cannot be undone: it changed no sheet or fight, was part of a "
            "larger staff action, or is too far back. Edit the sheets instead.",
        )
    system = _system_of(tx, entry)
    if moved := [_describe(tx, change) for change in changes if not undo.is_untouched(tx, change)]:
        what = list(dict.fromkeys(moved))
        last = _last_action(tx, entry.fight) if entry.fight else None
        start = f" (from #{last.entry.receipt} back)" if last and last.number > found.number else ""
        raise Refusal(
            "changed_since",
            f"#{entry.receipt} cannot be undone: {listing(what)} "
            f"{'has' if len(what) == 1 else 'have'} changed since. "
            f"Undo the later actions first{start}, or edit the sheets.",
        )
    for change in changes:
        if change.collection == layout.FIGHTS and undo.before_image(change):
            _require_all_may_return(tx, system, entry, change, changes)
        elif change.collection == layout.characters(system.name) and undo.before_image(change):
            _require_names_free(tx, system, entry, change)
    return changes


def _require_names_free(tx: Transaction, system: AnySystem, entry: Entry, change: Change) -> None:
    """Another player may have taken a name since it was given up."""
    kind = character_type(system.ruleset)
    now = tx.peek(change.collection, change.field, kind)
    before = cast.names(decode(undo.before_image(change), kind))
    for name in set(before) - {"", *(cast.names(now) if now else ())}:
        rivals = character_names.Register(directory.with_character_like(tx, [name]))
        if rivals.taken_as(change.field, name):
            problem = f"another player's character is now called {name}. Rename that one first."
            raise Refusal("cannot_undo", f"#{entry.receipt} cannot be undone: {problem}")


def _system_of(tx: Transaction, entry: Entry) -> AnySystem:
    if system := catalogue.systems(tx).get(entry.system or ""):
        return system
    raise Refusal(
        "cannot_undo",
        f"#{entry.receipt} cannot be undone while its system, {entry.system}, is not loaded.",
    )


def _require_all_may_return(
    tx: Transaction, system: AnySystem, entry: Entry, fight_change: Change, changes: list[Change]
) -> None:
    """Refuse to bring back a fight that holds someone who can no longer be in it."""
    ruleset = system.ruleset
    fight = decode(undo.before_image(fight_change), fight_type(ruleset))
    collection = layout.characters(ruleset.name)
    put_back = {change.field for change in changes if change.collection == collection}
    for key in fight.attending():
        # Read with `get`, so that a ban made at this moment makes the undo start again.
        avatar = tx.get(layout.AVATARS, key, Avatar)
        character = tx.peek(collection, key, character_type(ruleset))
        if avatar is None or character is None:
            problem, advice = "someone whose data has been erased", "Edit"
        elif avatar.banned:
            problem, advice = f"{avatar.shown}, who is banned,", "Lift the ban first, or edit"
        elif key not in put_back and character.fight not in (None, fight.id):
            problem, advice = f"{avatar.shown}, who is in another fight now,", "Edit"
        else:
            continue
        raise Refusal(
            "cannot_undo",
            f"#{entry.receipt} cannot be undone: that would put {problem} back into the fight. "
            f"{advice} the sheets instead.",
        )


def summary(entry: Entry) -> str:
    """What an action was, without anything that was secret."""
    public = " ".join(event.text for event in entry.events if event.audience is None)
    of_cast = entry.events[0].kind.startswith("character_")
    return clip(public, 300) or ("A change of character." if of_cast else "A secret action.")


def undo_action(
    action: Action, *, receipt: str = "", who: str = "", fight: str = "", by: str = "Staff"
) -> dict[str, Any]:
    tx = action.tx
    found = find_action(tx, receipt=receipt, who=who, fight=fight)
    changes, entry = check(tx, found), found.entry
    system = _system_of(tx, entry)
    action.undoable = False
    _retract_news(action, system, entry, by)
    put_back = [(change, _put_back(tx, system, change)) for change in changes]
    undo.mark_undone(tx, found.number)
    for change, document in put_back:
        if change.collection == layout.characters(system.name):
            character_names.copy_to_avatar(tx, system.name, change.field, document)

    table = action.table(system, action.world(system, catching_up=True))
    if live := table.world.fight(entry.fight) if entry.fight else None:
        table.sit(live)
        restart_clocks(table, live)
    elif entry.fight:
        # The undone action opened this fight, so the fight and its place in the log are gone.
        unlink_from_log(tx, entry.fight)
    sheets = [c.field for c in changes if c.collection == layout.characters(system.name)]
    named = [who for event in entry.events for who in (event.actor, event.target) if who]
    named += [who for event in entry.events for who in event.facts.get("affected", ())]
    affected = [key for key in dict.fromkeys(named + sheets) if is_key(key)]
    event = table.emit("undo", undoes=entry.receipt, affected=affected)
    event.text = f"{by} undid this: “{summary(entry)}”"
    told = [*(live.attending() if live else ()), action.avatar.key if action.avatar else ""]
    for key in affected:
        if key not in told:
            action.mail(system, key, event.text)
    for change, document in put_back:
        if document is not None:
            undo.note_stand_in(tx, undo.before_image(change), document)
    return {"undone": entry.receipt, "text": summary(entry), "affected": affected}


def _put_back(tx: Transaction, system: AnySystem, change: Change) -> Any:
    ruleset, collection, field = system.ruleset, change.collection, change.field
    document_type: Any = ruleset.ledger_type or Raw
    if collection in _FIGHT_COLLECTIONS:
        document_type = fight_type(ruleset)
    elif collection == layout.characters(system.name):
        document_type = character_type(ruleset)
    before = undo.before_image(change)
    document = decode(before, document_type) if before else None
    tx.put(collection, field, document)
    if document is None and collection == layout.ARCHIVE:
        unlist_finished(tx, field)
    return document


def restart_clocks(table: AnyTable, fight: Fight[Any]) -> None:
    """Start the fight's time limits again, so that time spent on staff work costs nobody a turn.

    The table must be seated at the fight, and its world made with `catching_up=True`.
    """
    now = table.now
    order.restart_turn_clock(table)
    if fight.phase == "challenge":
        fight.opened = now
    if fight.phase == "paused":
        fight.paused_at = now
    for request in fight.requests:
        request.asked = now
    for fighter in fight.fighters:
        if fighter.away_since is not None:
            fighter.away_since = now


def _retract_news(action: Action, system: AnySystem, entry: Entry, by: str) -> None:
    """A region that heard of a defeat or a death also hears that it does not stand."""
    tx, kind = action.tx.again(), fight_type(system.ruleset)
    kept = (tx.peek(name, entry.fight, kind) for name in _FIGHT_COLLECTIONS if entry.fight)
    fight = next(filter(None, kept), None)
    table = preview.table(tx, system, fight)
    wanted = action.world(system).common.announce
    items = (system.news(table, event) for event in entry.events if event.audience is None)
    news = " ".join(item[1] for item in items if item and getattr(wanted, item[0]))
    region = entry.region or table.avatar(entry.events[0].target or "").region
    if news and region and not (fight and fight.quiet):
        action.announce(region, f"{by} undid this: {news}")


def _describe(tx: Transaction, change: Change) -> str:
    if change.collection in _FIGHT_COLLECTIONS:
        return "the fight"
    if change.collection.startswith(layout.characters("")):
        avatar = tx.peek(layout.AVATARS, change.field, Avatar) or Avatar(key=change.field)
        system = change.collection.removeprefix(layout.characters(""))
        if len(avatar.characters.get(system, ())) > 1:
            return f"{avatar.username or avatar.shown}'s sheet or choice of character"
        return f"{avatar.playing(system).shown}'s sheet"
    return f"the record of {clip(clean(change.field), 60)}"
