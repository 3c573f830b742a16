"""Taking one avatar's key and names out of text, log entries and documents."""

import re
import secrets
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import msgspec

from engine import npcs
from engine.dice import Roll
from engine.state import Avatar, Event
from service.operations.erasing import free_text, scene_text
from service.realm.entry import Entry
from service.store import log
from service.store.codec import decode, encode
from service.text import is_key

NAME = "Someone"
NPC = "npc-someone"
TEXT = "(Erased.)"
# A shorter name, such as Will, is often an ordinary word when it has no capital.
_ANY_CASE_FROM = 5


def _pattern(names: set[str], in_any_case: set[str]) -> re.Pattern[str]:
    longest_first = sorted(filter(None, names), key=len, reverse=True)
    each = (f"(?{'i' * (name in in_any_case)}:{re.escape(name)})" for name in longest_first)
    # With no names, `(?!)` matches nothing.
    return re.compile(rf"(?<!\w)(?:{'|'.join(each) or '(?!)'})(?!\w)")


class Redaction:
    """Erases one avatar, in two passes.

    First pass every fight and log entry that mentions them to the `learn_` methods, to collect the
    names they have used, and call `finish_learning`. The other methods then rewrite records.

    How far a name is followed depends on how sure it is to mean them:

    - Their key, full name and dotted username are erased everywhere.
    - A name that no other avatar shares is erased from each record into which someone typed it.
      The service's own wording does not count, or a player called Miss would spoil the whole log.
    - Any other name of theirs is erased only from records that they had a part in.
    - Only the first kind is erased from within a phrase that `keep` was given.
    """

    def __init__(self, avatar: Avatar) -> None:
        self.key = avatar.key
        # A made-up key replaces theirs, so that fights which list them can still be read.
        self.stand_in = f"00000000-0000-0000-0000-{secrets.token_hex(6)}"
        # The fights that they were in, and everyone that they had dealings with.
        self.fights: set[str] = set()
        self.others: set[str] = set()
        # Those who only share a log entry that names them, and may have been sent its text.
        self.bystanders: set[str] = set()
        self._names = {avatar.shown, avatar.name, *avatar.character_names()} - {""}
        self._usernames = {avatar.username}
        self._others_names: set[str] = set()
        self._own_words: set[str] = set()
        # The ids of the fighters in each fight that is theirs, or that names them.
        self._listed: dict[str, set[str]] = {}
        # By fight, the new ids of NPCs and names of factions that were called after them.
        self._labels: dict[str, dict[str, str]] = {}
        self._kept = _pattern(set(), set())

    def learn_fight(self, fight: dict[str, Any]) -> None:
        self.fights.add(fight["id"])
        for fighter in fight["fighters"]:
            if fighter["id"] == self.key:
                self._names.add(fighter["name"])
                self._usernames.add(fighter["username"])
            elif is_key(fighter["id"]):
                self.others.add(fighter["id"])
                self._others_names |= {
                    fighter["name"],
                    f"{fighter['name']} ({fighter['username']})",
                }
        self.others.update(filter(None, [fight["judge"]]))

    def learn_entry(self, entry: Entry, people: set[str]) -> None:
        # Staff who only stepped in are not named in the rest of that fight.
        if entry.fight and not (entry.staff and entry.avatar == self.key):
            self.fights.add(entry.fight)
        self._own_words.update(e.text for e in entry.events if _is_alone(self.key, entry, e))
        for event in entry.events:
            if event.target == self.key:
                self._names.update(event.facts.get("names", ()))
        if not entry.is_batch():
            self.others |= people

    def finish_learning(self, others: Iterable[Avatar]) -> None:
        usernames = self._usernames - {""}
        legacy_names = {name.replace(".", " ").title() for name in usernames if "." in name}
        sure_names = {self.key, *legacy_names, *(name for name in usernames if "." in name)}
        paired = {f"{name} ({username})" for name in self._names for username in usernames}
        self._mine = sure_names | self._names | usernames | paired
        in_use = {
            name
            for other in others
            if other.key != self.key
            for name in (other.shown, other.username, *other.character_names())
        }
        like_mine = _pattern(self._mine, self._mine)
        theirs = {name for name in in_use | self._others_names if like_mine.search(name)}
        shared = "\n".join(theirs & in_use)
        unshared = {name for name in self._mine if not _pattern({name}, {name}).search(shared)}
        # One or two letters, such as A, are typed for too many other reasons.
        unshared = sure_names | {name for name in unshared if len(name.encode()) > 2}
        any_case = sure_names | {name for name in unshared if len(name) >= _ANY_CASE_FROM}
        # Others' names are matched too, so that erasing Bob leaves Bob Jones alone.
        self._all_names = _pattern(self._mine | theirs, any_case)
        self._unshared_names = _pattern(unshared, any_case)
        self._sure_names = _pattern(sure_names, sure_names)
        self._others_only = theirs - self._mine
        self._in_npc_ids = set(filter(None, map(npcs.id_words, unshared)))
        self._sure_telltales = _telltales(sure_names)
        self._telltales = _telltales(unshared)

    def keep(self, phrases: set[str]) -> None:
        """Leave these alone wherever they stand. Call it before `learn_scene`."""
        self._kept = _pattern(phrases, phrases)

    def surely_names(self, text: str) -> bool:
        return bool(self._sure_names.search(text))

    def is_named_in(self, stored: bytes) -> bool:
        """Whether a fight, a character or an undo record holds their key, or names them."""
        return _holds(stored, self._telltales) and (
            _holds(stored, self._sure_telltales)
            or self.is_typed(free_text.in_document(msgspec.json.decode(stored)))
        )

    def is_typed(self, texts: Iterable[str]) -> bool:
        return any(self.typed_text(text) != text for text in texts)

    def learn_scene(self, fight: dict[str, Any]) -> None:
        """After `finish_learning`, pass each fight of theirs, and each that names them."""
        self._listed[fight["id"]] = {fighter["id"] for fighter in fight["fighters"]}
        if labels := scene_text.new_labels(fight, self.scrub_for(fight["id"])):
            self._labels[fight["id"]] = labels
        self.others.update(filter(is_key, (fighter["id"] for fighter in fight["fighters"])))
        self.others.update(filter(None, [fight["judge"]]))

    def scrub_for(self, fight_id: str) -> Callable[[str], str]:
        return self.text if fight_id in self.fights else self.typed_text

    def concerns(self, stored_entry: bytes) -> bool:
        """Whether a stored entry may need rewriting. It runs on the whole log, so it is cheap."""
        return _holds(stored_entry, self._telltales) or any(
            subject in self.fights or subject in self._labels
            for subject in log.filed_under(stored_entry)
        )

    def text(self, text: str) -> str:
        """Replace every name of theirs, even an ambiguous one, in text that concerns them."""

        def replacement(name: re.Match[str]) -> str:
            return name[0] if name[0] in self._others_only else NAME

        return self._around_kept(text, partial(self._all_names.sub, replacement))

    def _around_kept(self, text: str, scrub: Callable[[str], str]) -> str:
        kept = self._kept.findall(text)
        if not kept:
            return scrub(text)
        pieces = zip(self._kept.split(text), [*kept, ""], strict=True)
        # Their full name may begin inside a kept phrase, as in Red Dawn Smith.
        return self.unrelated_text("".join(scrub(piece) + phrase for piece, phrase in pieces))

    def mail(self, text: str) -> str:
        for words in filter(None, self._own_words):
            text = text.replace(words, TEXT)
        return self.text(text)

    def typed_text(self, text: str) -> str:
        return self._around_kept(text, partial(self._unshared_names.sub, NAME))

    def unrelated_text(self, text: str) -> str:
        return self._sure_names.sub(NAME, text)

    def rekeyed(self, raw: bytes) -> bytes:
        return raw.replace(self.key.encode(), self.stand_in.encode())

    def entry(self, original: Entry) -> Entry:
        raw = encode(original)
        involved = self.key.encode() in raw
        related = (involved and not original.is_batch()) or original.fight in self.fights
        raw = scene_text.relabelled(raw, self._labels.get(original.fight or "", {}))
        entry = decode(self.rekeyed(raw), Entry)
        mentioned = (
            self._forget_npcs(entry)
            or entry.fight in self._listed
            or self.is_typed(free_text.in_entry(entry))
        )
        scrub = self.text if related else self.typed_text if mentioned else self.unrelated_text
        if entry.staff and entry.avatar == self.stand_in:
            entry.staff = NAME
        elif entry.staff:
            entry.staff = self.unrelated_text(entry.staff)
        for event in entry.events:
            if _is_alone(self.stand_in, entry, event):
                # It holds their own words, and perhaps a name that they have since changed.
                entry.line = entry.line.replace(event.text, TEXT) if event.text else entry.line
                event.text, event.facts = TEXT, {}
            event.text, event.facts = scrub(event.text), _scrubbed(event.facts, scrub)
        entry.line = scrub(entry.line)
        return entry

    def _forget_npcs(self, entry: Entry) -> bool:
        """Replace the id of any NPC that was called after them, and that no fight lists now."""
        listed = self._listed.get(entry.fight or "", set())
        gone = {
            npc
            for event in entry.events
            if self.is_typed([event.text])
            for npc in free_text.npcs_in(event) - listed
            if any(f"-{words}-" in f"-{npc}-" for words in self._in_npc_ids)
        }

        def renamed(value: Any) -> Any:
            return _scrubbed(value, lambda text: NPC if text in gone else text)

        for event in entry.events if gone else ():
            event.actor, event.target = renamed(event.actor), renamed(event.target)
            event.facts = renamed(event.facts)
            event.rolls = msgspec.convert(renamed(msgspec.to_builtins(event.rolls)), list[Roll])
        return bool(gone)

    def fight(self, raw: bytes) -> bytes:
        fight_id = msgspec.json.decode(raw)["id"]
        raw = scene_text.relabelled(raw, self._labels.get(fight_id, {}))
        fight = msgspec.json.decode(self.rekeyed(raw))
        scene_text.reword(fight, self.scrub_for(fight_id))
        if fight["phase"] != "over":
            # A system may look up the sheet of anyone listed, and theirs is gone.
            fight["fighters"] = [f for f in fight["fighters"] if f["id"] != self.stand_in]
        for fighter in [*fight["fighters"], *(request["fighter"] for request in fight["requests"])]:
            if fighter["id"] == self.stand_in:
                fighter["name"], fighter["username"] = NAME, ""
        return encode(fight)

    def character(self, raw: bytes) -> bytes:
        character = msgspec.json.decode(self.rekeyed(raw))
        if character["forfeit_to"] == self.stand_in:
            character["forfeit_to"] = None
        for each in (character, *character.get("others", ())):
            free_text.reword_sheet(each["sheet"], self.typed_text)
        return encode(character)


def _telltales(names: set[str]) -> list[str]:
    """The names as stored JSON spells them, for a quick first look at a record."""
    return [encode(name).decode()[1:-1].lower() for name in names]


def _holds(stored: bytes, telltales: list[str]) -> bool:
    lower = stored.decode().lower()
    return any(name in lower for name in telltales)


def _is_alone(key: str, entry: Entry, event: Event) -> bool:
    """Whether an event involves only this avatar, so that all of its text can be erased."""
    parties = {*filter(None, (event.actor, event.target))}
    return parties == {key} and (entry.fight is None or event.kind == "roll")


def _scrubbed(value: Any, scrub: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {name: _scrubbed(inner, scrub) for name, inner in value.items()}
    if isinstance(value, list):
        return [_scrubbed(inner, scrub) for inner in value]
    return scrub(value) if isinstance(value, str) and not is_key(value) else value
