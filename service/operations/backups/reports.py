"""What a restore would do and what it did, in figures and in sentences for every front end."""

import hashlib
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import msgspec

from engine.phrases import count, duration, listing
from service import catalogue
from service.operations import fights, realms
from service.operations.backups.kept_secrets import Keys, Secrets
from service.operations.house_rules import ignored_rules
from service.store import layout, replaced
from service.store.contents import Contents, reading
from service.store.transaction import Transaction


def moment(time: int) -> str:
    return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%d %H:%M UTC")


@dataclass(frozen=True)
class Plan:
    """A checked backup, set against the realm as `tx` saw it."""

    tx: Transaction
    contents: Contents
    # What tells this backup from any other.
    digest: str
    fights_under_way: int
    secrets: Secrets
    present: dict[str, Any]
    # Whether the backup is the copy that the last restore kept.
    takes_back: bool = False

    @property
    def has_characters(self) -> bool:
        return any(self.present["characters"].values())

    @property
    def code(self) -> str:
        """Changes with the file, the realm's settings and keys, and who has characters there.

        Ordinary play does not change it, or a busy realm could never confirm a restore.
        """
        facts = [self.digest, self.tx.revision, self.present, self.secrets.obstacle]
        return hashlib.sha256(msgspec.json.encode(facts)).hexdigest()[:16]


def preview(plan: Plan, keys: Keys) -> dict[str, Any]:
    contents, secrets, tx = plan.contents, plan.secrets, plan.tx
    effects = [f"Characters, rules, bans, staff and the log go back to {moment(contents.taken)}."]
    if plan.fights_under_way:
        effects.append("Fights under way go on, with their clocks restarted.")
    effects += _about_dice(secrets, "will keep")
    effects.append(f"What is here now will be kept for {duration(replaced.KEPT_SECONDS)}.")
    sheets = contents.characters()
    shown = [*_systems_of(contents), *contents.systems_with_data(), *plan.present["characters"]]
    return {
        "backup": {
            "name": contents.realm.name,
            "taken": contents.taken,
            "avatars": len(contents.hashes[layout.AVATARS]),
            "characters": {name: len(sheets.get(name, ())) for name in shown},
            "fights": plan.fights_under_way,
            "log_entries": len(contents.entries),
        },
        "present": plan.present
        | {
            "characters": dict.fromkeys(shown, 0) | plan.present["characters"],
            "fights": sum(fight["phase"] != "over" for fight in fights.under_way(tx)),
            "log_entries": min(replaced.last_entry(tx), layout.LOG_ENTRIES),
        },
        "needs_replace": plan.has_characters,
        "keys": "same" if secrets.same_keys else keys,
        "can_choose_keys": not (secrets.same_keys or secrets.obstacle),
        "about_keys": _about_keys(plan, keys, done=False),
        "warnings": _warnings(plan),
        "effects": effects,
        "confirm": plan.code,
    }


def result(plan: Plan, keys: Keys, after: Transaction) -> dict[str, Any]:
    secrets, last = plan.secrets, replaced.last_restore(after)
    notes = [_about_keys(plan, keys, done=True), *_about_dice(secrets, "kept")]
    notes += _about_unused(plan.contents)
    if plan.fights_under_way:
        notes.append("The fights' clocks have restarted.")
    if last and last.tokens:
        notes.append(f"{count(len(last.tokens), 'admin token')} came with the backup.")
    if last:
        notes.append(f"What was replaced is kept until {moment(last.until)}.")
    return realms.summary(after) | {
        "fights": plan.fights_under_way,
        "log_entries": len(plan.contents.entries),
        "keys_from_backup": secrets.same_keys or keys == "backup",
        "keys": "same" if secrets.same_keys else keys,
        "from_realm": plan.contents.realm.name,
        "taken": plan.contents.taken,
        "notes": notes,
    }


def counted(summary: dict[str, Any]) -> str:
    """`3 avatars, 4 characters and 1 fight under way`."""
    characters = count(sum(summary["characters"].values()), "character")
    under_way = f"{count(summary['fights'], 'fight')} under way"
    return listing([count(summary["avatars"], "avatar"), characters, under_way])


def _warnings(plan: Plan) -> list[str]:
    here, there = plan.secrets.current.name, plan.secrets.saved.name
    found = []
    if here != there:
        found.append(f"This backup is of the realm {there}, not {here}.")
    elif not plan.secrets.own:
        found.append(f"This backup is of another realm called {here}, as from another server.")
    if plan.has_characters:
        characters = count(sum(plan.present["characters"].values()), "character")
        found.append(f"The {characters} now in {here} will be replaced.")
    if last := replaced.last_restore(plan.tx):
        if is_repeat(plan, last):
            found.append("This file has just been restored. The copy from before that will stay.")
        elif not plan.takes_back:
            found.append(f"The copy of this realm kept on {moment(last.time)} will be deleted.")
    return found + _about_rulebooks(plan) + _about_unused(plan.contents)


def _about_rulebooks(plan: Plan) -> list[str]:
    found = []
    for name, now in plan.tx.realm.rulebooks.items():
        saved = plan.contents.realm.rulebooks.get(name)
        if saved is None:
            found.append(f"The rulebook {name} will be gone, and its HUDs will stop working.")
        elif saved.current.digest != now.current.digest:
            versions = f"version {now.current.number} to version {saved.current.number}"
            found.append(f"The rulebook {name} will go from {versions}, with other rules.")
    return found


def _systems_of(contents: Contents) -> catalogue.Systems:
    return catalogue.systems(reading(contents, contents.taken))


def _about_unused(contents: Contents) -> list[str]:
    """What in a backup is restored, but has no effect here."""
    loaded = _systems_of(contents)
    return ignored_rules.in_realm(contents.realm) + [
        f"The system {name} is not loaded here. Its characters and fights are kept for when it is."
        for name in contents.systems_with_data()
        if name not in loaded
    ]


def is_repeat(plan: Plan, last: replaced.LastRestore) -> bool:
    """Whether this same file was the last thing to happen here, as when a call is sent twice."""
    return last.file == plan.digest and replaced.last_entry(plan.tx) <= last.last_entry


def _about_keys(plan: Plan, keys: Keys, done: bool) -> str:
    secrets = plan.secrets
    if secrets.same_keys:
        return "The HUD keys do not change, so every HUD that works here keeps working."
    if keys == "backup":
        whose = "HUD keys from before the restore" if plan.takes_back else "backup's HUD keys"
        text = (
            f"The {whose} {'now hold' if done else 'will hold'}. HUDs made with them work, and "
            "those made with the keys that they replace do not."
        )
        if secrets.saved.name != secrets.current.name:
            text += f" A HUD made for {secrets.saved.name} still calls that realm, not this one."
        return text
    source = "the kept copy" if plan.takes_back else "the backup"
    reason = f", because {secrets.obstacle}" if secrets.obstacle else ""
    text = (
        f"The realm {'kept' if done else 'will keep'} its own keys, which differ from those in "
        f"{source}{reason}. A HUD made with a key that only {source} has is refused here."
    )
    if done and not secrets.obstacle:
        text += " To let those HUDs in, take this back and restore with the backup's keys."
    return text


def _about_dice(secrets: Secrets, keeps: str) -> list[str]:
    if not secrets.held_elsewhere:
        return []
    return [f"This realm {keeps} its own dice, so check old receipts in the original realm."]
