"""The announcer as a witness: it reports who said a ticket, and who answered its dialog.

Headers prove no owner, but a simulator does vouch for who speaks.
"""

import re
import secrets
from dataclasses import dataclass

from service import catalogue
from service.hud.request import Signed, from_base64, loaded, malformed
from service.hud.wire import Result
from service.operations import pairing
from service.play.action import Action
from service.realm import Realm, tickets
from service.store import layout, pairings
from service.store.pairings import Asking, Question
from service.text import clean, clip, is_key

TICKET_CHANNEL = -7_399_999
# A new dialog takes the place of the last, perhaps under a finger that was about to press Pair.
_GAP_FOR_SAME_OBJECT = 10
_GAP_FOR_ANOTHER = 30
# Questions that may end in no pairing, before the asking stops for an hour.
_MOST_FOR_AN_OBJECT = 3
_MOST_FOR_AN_AVATAR = 10


@dataclass(frozen=True)
class Report:
    """One line that an announcer heard. Every text in it has been cleaned."""

    avatar: str
    legacy_name: str
    # The avatar itself for an answer, and for a ticket the object that it is wearing.
    speaker: str
    speaker_name: str
    channel: int
    text: str
    # Who made that object.
    creator: str


def _read_report(encoded: str) -> Report | None:
    """None for no report, or one whose speaker had gone before it was sent."""
    lines = from_base64(encoded, "report64").split("\n", 6)
    if len(lines) < 7:
        return None
    legacy_name, creator, speaker, avatar, channel, text, speaker_name = lines
    if not (is_key(speaker) and is_key(avatar) and re.fullmatch(r"-?[0-9]{1,10}", channel)):
        raise malformed("report64 must hold the speaker's key, its owner's key and a channel")
    return Report(
        avatar=avatar,
        legacy_name=clean(loaded(legacy_name))[:100],
        speaker=speaker,
        speaker_name=clip(clean(speaker_name), 63) or "An object",
        channel=int(channel),
        text=clean(text),
        creator=creator if is_key(creator) else "",
    )


@dataclass(frozen=True)
class Testimony:
    """What an announcer's call says besides asking for news. It counts only from a witness."""

    request: str
    signature: str
    proof: str
    place: str
    gives: bool
    report: Report | None

    @classmethod
    def of(cls, call: Signed) -> "Testimony":
        report = _read_report(call.form["report64"])
        gives = call.form["gives"]
        return cls(call.form["id"], call.signature, call.proof, call.place(), gives, report)

    def is_from_witness(self, realm: Realm, now: int) -> bool:
        keys = [old.key for old in realm.old_keys if old.scope == "announcer" and old.until > now]
        return any(
            tickets.proves(tickets.witness_secret(realm, key), self.signature, self.proof)
            for key in [realm.keys["announcer"], *keys]
        )


def hear(action: Action, request: str, report: Report, region: str) -> Result:
    """What the announcer is to do about it. A report that is sent again gets the same."""
    tx, name = action.tx, layout.reply("witness", request)
    if earlier := tx.get(name, "", Result):
        return earlier
    if not tx.realm.pairing:
        return Result()
    is_answer = report.speaker == report.avatar
    lines = _take_answer(action, report, region) if is_answer else _ask(action, report)
    action.conclude()
    result = Result(lines, pokes=list(action.pokes))
    if lines:
        tx.put_expiring(name, result, layout.REPLY_SECONDS)
    return result


def why_not_ask(state: Asking, thing: str) -> str:
    """Why the avatar will get no more dialogs about this object. Empty if they may."""
    if len(state.fruitless) >= _MOST_FOR_AN_AVATAR:
        return "You have been asked too often, so wait an hour, or ask staff to unpair you."
    if state.fruitless.count(thing) >= _MOST_FOR_AN_OBJECT:
        return "The announcer has stopped asking about it. Take it off and put it on again."
    return ""


def _ask(action: Action, report: Report) -> list[str]:
    tx, avatar = action.tx, report.avatar
    ticket, how, system, mark = [*report.text.split(), "", "", "", ""][:4]
    if not tickets.is_valid(tx.realm, avatar, ticket, tx.now) or pairings.is_spent(tx, ticket):
        return []
    if report.creator not in ("", avatar):
        pairing.end_if_handed_out(action, report.creator, mark)
    state = pairings.asking(tx, avatar)
    if why_not_ask(state, report.speaker) or _is_too_soon(state, report.speaker, tx.now):
        return []
    # Each question has its own channel, or another object could put up a dialog that answers it.
    # People can type only on a positive one in some viewers.
    channel = 10**6 + secrets.randbelow(9 * 10**6) if how == "typed" else secret_channel()
    state.open = Question(ticket, system, report.speaker, report.speaker_name, channel, tx.now)
    state.fruitless.append(report.speaker)
    pairings.keep_asking(tx, avatar, state)
    lines = [
        f"Pair “{report.speaker_name}”, number {tickets.number_of(ticket)}, with you?",
        "It will be able to play as you. Say No unless you had it from staff or from this "
        "announcer, and it has just told you that number.",
    ]
    if report.creator == avatar:
        lines.append("You made it: once this copy is paired, never hand it out.")
    if channel > 0:
        lines.append(f"With no dialog, stand by the announcer and type: /{channel} pair")
    return [f"channel {channel}", f"confirm {avatar}|{'|'.join(lines)}"]


def secret_channel() -> int:
    """Negative, because a disguised chat link can make its victim speak on a positive one."""
    return -(10**9) - secrets.randbelow(10**9)


def _is_too_soon(state: Asking, thing: str, now: int) -> bool:
    if state.open is None:
        return False
    gap = _GAP_FOR_SAME_OBJECT if state.open.object == thing else _GAP_FOR_ANOTHER
    return now - state.open.time < gap


def _take_answer(action: Action, report: Report, region: str) -> list[str]:
    tx, avatar = action.tx, report.avatar
    state = pairings.asking(tx, avatar)
    question, answer = state.open, report.text.casefold()

    def told(text: str) -> list[str]:
        return [f"inform {avatar}|{text}"]

    if (
        question is None
        or question.channel != report.channel
        or not tickets.is_valid(tx.realm, avatar, question.ticket, tx.now)
    ):
        return told("That question is out of date. If your HUD is not paired, click it again.")
    if answer not in ("pair", "no"):
        return told("Nothing was paired. Answer with one word: pair, or no.")
    if answer == "pair" and not report.legacy_name:
        return told("Your name has not loaded, so nothing was paired. Click your HUD again.")
    state.open = None
    pairings.spend(tx, question.ticket, tickets.TICKET_SECONDS)
    state.fruitless = [thing for thing in state.fruitless if thing != question.object]
    if answer == "no":
        state.fruitless += [question.object] * _MOST_FOR_AN_OBJECT
    pairings.keep_asking(tx, avatar, state)
    if answer == "no":
        return told(f"Nothing was paired. If you do not trust “{question.name}”, take it off.")
    pairing.bind(action, avatar, report.legacy_name, question, region)
    if system := catalogue.systems(tx).get(question.system):
        action.poke(system, avatar)
    return told(f"“{question.name}” is paired with you, and ready to play.")
