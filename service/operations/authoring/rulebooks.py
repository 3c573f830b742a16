"""A realm's own rulebooks: reading, publishing, bringing back and retiring them."""

from dataclasses import dataclass
from itertools import count as numbers_from
from typing import Any

import msgspec

from engine.phrases import count, listing
from engine.refusal import NotFound, Refusal
from engine.rulebook.model import Rulebook
from service import catalogue
from service.operations.authoring import free_names, sheet_effects
from service.operations.fights import FightHead
from service.play.action import Action
from service.realm import Realm
from service.realm.shelf import KEPT_VERSIONS, Shelved, Version, digest_of
from service.referee import Referee
from service.store import layout, roster, rulebooks
from service.store.codec import decode
from service.store.transaction import Transaction
from service.text import clean, clip

# The lower ones are left for built-in systems, and for other people's gadgets.
FIRST_CHANNEL = 21
# The titler and the announcer listen on these.
_GADGET_CHANNELS = {44, 45, 46}


@dataclass(frozen=True)
class Upload:
    """A file that has passed every check."""

    name: str
    text: str
    book: Rulebook

    @classmethod
    def of(cls, tx: Transaction, name: str, file: str | bytes) -> "Upload":
        name = free_names.checked(tx, name)
        book = catalogue.load_rulebook(file)
        return cls(name, file if isinstance(file, str) else file.decode(), book)


class _FightRules(FightHead):
    rules: str


def find(realm: Realm, name: str) -> tuple[str, Shelved]:
    """A rulebook by the name that someone typed, even if it is retired."""
    name = "-".join(name.lower().split())
    if shelved := realm.rulebooks.get(name):
        return name, shelved
    known = list(realm.rulebooks)
    hint = f"Use {listing(known, 'or')}." if known else "This realm has none yet."
    if name in catalogue.built_in():
        hint = "That system is built in, and has settings in place of a file."
    problem = f"There is no rulebook '{clip(clean(name), 40)}'. {hint}"
    raise NotFound("unknown_rulebook", problem, known)


def summary(tx: Transaction, name: str, shelved: Shelved) -> dict[str, Any]:
    return {
        "name": name,
        "title": shelved.current.title,
        "version": shelved.current.number,
        "channel": shelved.channel,
        "script": f"{name}.lsl",
        "retired": shelved.retired,
        "characters": roster.size(tx, layout.characters(name)),
        "versions": [
            {"version": v.number, "title": v.title, "published": v.published, "by": v.by}
            for v in reversed(shelved.versions)
        ],
    }


def listed(tx: Transaction, retired: bool = False) -> list[dict[str, Any]]:
    shelf = sorted(tx.realm.rulebooks.items())
    return [summary(tx, name, each) for name, each in shelf if each.retired == retired]


def text(tx: Transaction, name: str, number: int | None = None) -> str:
    """One version as it was uploaded. With no `number`, the one that is played."""
    name, shelved = find(tx.realm, name)
    if number is None and shelved.retired:
        raise NotFound(
            "retired",
            f"The rulebook {name} is retired. Its last text is version {shelved.current.number}.",
        )
    version = shelved.current if number is None else shelved.version(number)
    if version is None:
        kept = [str(each.number) for each in shelved.versions]
        problem = f"Version {number} of {name} is not kept. Use {listing(kept, 'or')}."
        raise NotFound("unknown_version", problem, kept)
    return rulebooks.text(tx, version.digest)


def preview(tx: Transaction, upload: Upload) -> dict[str, Any]:
    """What publishing would do. It changes nothing."""
    old = tx.realm.rulebooks.get(upload.name)
    is_new_text = old is None or old.current.digest != digest_of(upload.text)
    fights = len(_versions_in_play(tx, upload.name)) if old and is_new_text else 0
    sheets = sheet_effects.effects(tx, upload.name, upload.book) if old and is_new_text else []
    number = old.current.number + is_new_text if old else 1
    notes = []
    if old and not is_new_text:
        notes.append(f"This is the same text as version {number}.")
    if old and old.retired:
        notes.append("It was retired. Its characters come back with it.")
    if old and is_new_text:
        notes += [each.in_words() for each in sheets] or ["No existing sheet changes."]
    if fights:
        notes.append(f"The earlier rules still hold in {count(fights, 'fight')} under way.")
    if namesakes := free_names.with_title(tx.realm, upload.book.title, besides=upload.name):
        notes.append(f"Players may confuse it with {listing(namesakes)}, which has the same title.")
    return {
        "name": upload.name,
        "title": upload.book.title,
        "version": number,
        "channel": channel_for(tx.realm, upload.name),
        "script": f"{upload.name}.lsl",
        "published": False,
        "based_on": old.current.number if old else 0,
        "changed": is_new_text or bool(old and old.retired),
        "sheets": msgspec.to_builtins(sheets),
        "fights": fights,
        "notes": notes,
    }


def publish(
    referee: Referee, realm: str, upload: Upload, staff: str, based_on: int | None = None
) -> dict[str, Any]:
    """`based_on` is the version that was edited, or 0 for none. It guards a colleague's work."""
    # Going through every sheet is slow, so it is kept out of the commit, which may be retried.
    report = preview(referee.open(realm), upload)
    if report["based_on"] and report["changed"]:
        sheet_effects.settle_renames(referee, realm, upload.name, staff)

    def work(action: Action) -> dict[str, Any]:
        free_names.checked(action.tx, upload.name)
        _require_unchanged(action.realm, upload, based_on)
        shelved = shelve(action.tx, upload, staff)
        if shelved != action.realm.rulebooks.get(upload.name):
            number = shelved.current.number
            action.note("rulebook", f"Version {number} of the rulebook {upload.name} is published.")
        return {"version": shelved.current.number, "channel": shelved.channel, "published": True}

    return report | referee.run(realm, work, staff)


def shelve(tx: Transaction, upload: Upload, staff: str, channel: int | None = None) -> Shelved:
    """Make this the version in force, with the commit. `channel` is for a copy of another's."""
    old, digest = tx.realm.rulebooks.get(upload.name), digest_of(upload.text)
    if old and old.current.digest == digest and not old.retired:
        return old
    realm = tx.edit_realm()
    channel = channel or channel_for(realm, upload.name)
    shelved = realm.rulebooks.setdefault(upload.name, Shelved(channel, []))
    shelved.retired = False
    if old is None or old.current.digest != digest:
        rulebooks.keep(tx, upload.text)
        number = old.current.number + 1 if old else 1
        shelved.versions.append(Version(number, digest, upload.book.title, tx.now, staff))
        _drop_oldest(tx, upload.name)
    return shelved


def _require_unchanged(realm: Realm, upload: Upload, based_on: int | None) -> None:
    old = realm.rulebooks.get(upload.name)
    if not old or based_on in (None, old.current.number):
        return
    if old.current.digest != digest_of(upload.text):
        raise Refusal(
            "stale_rulebook",
            f"{old.current.by} has published version {old.current.number} of {upload.name}, "
            "and this text was not based on it. Nothing has changed. Compare the two first.",
        )


def channel_for(realm: Realm, name: str) -> int:
    """The one that this rulebook has, or would be given."""
    if name in realm.rulebooks:
        return realm.rulebooks[name].channel
    taken = _GADGET_CHANNELS | {system.channel for system in catalogue.built_in().values()}
    taken |= {shelved.channel for shelved in realm.rulebooks.values()}
    return next(channel for channel in numbers_from(FIRST_CHANNEL) if channel not in taken)


def _versions_in_play(tx: Transaction, name: str) -> list[int]:
    """For each of its fights under way, the version that it began with."""
    stored = dict(roster.documents(tx, layout.FIGHTS)).values()
    fights = [fight for raw in stored if (fight := decode(raw, _FightRules)).system == name]
    return [msgspec.json.decode(fight.rules).get(name, {}).get("version", 1) for fight in fights]


def _drop_oldest(tx: Transaction, name: str) -> None:
    shelf = tx.edit_realm().rulebooks
    oldest = shelf[name].versions[:-KEPT_VERSIONS]
    in_play = _versions_in_play(tx, name) if oldest else []
    dropped = [version for version in oldest if version.number not in in_play]
    shelf[name].versions = [version for version in shelf[name].versions if version not in dropped]
    needed = {version.digest for shelved in shelf.values() for version in shelved.versions}
    for digest in {version.digest for version in dropped} - needed:
        rulebooks.forget(tx, digest)


def retire(action: Action, name: str) -> dict[str, Any]:
    """No new fight starts. Sheets, history and the channel stay, and publishing brings it back."""
    name, shelved = find(action.realm, name)
    if not shelved.retired:
        shelved = action.tx.edit_realm().rulebooks[name]
        shelved.retired = True
        action.note("rulebook", f"The rulebook {name} is retired. Its characters are kept.")
    return summary(action.tx, name, shelved) | {"fights": len(_versions_in_play(action.tx, name))}
