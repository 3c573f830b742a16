"""A receipt's page, and the answer to "is this line real?"."""

from difflib import SequenceMatcher
from typing import NamedTuple

import msgspec
from flask import Response, abort, jsonify, request

from engine import notation
from engine.dice import Roll
from engine.expression.groups import FATE_OFFSET
from engine.expression.tree import Thrown
from engine.phrases import signed
from engine.refusal import Refusal
from engine.state import Event
from service.operations import receipts
from service.operations.seeds import ready_to_show
from service.play.links import realm_url
from service.realm import day_of, fairness
from service.realm.entry import LEFT_OUT, Entry, read_receipt
from service.realm.pasted import Finding
from service.referee import current_referee
from service.store import log
from service.store.transaction import Transaction
from service.text import clean, clip, is_key
from service.web.site import blueprint, go, open_realm, page, set_cookie

# Tells a receipt's page that this visitor has just pasted its line. In the address, it could be
# passed on to someone who was shown another line.
_MATCHED = "knucklebone-matched"
_MATCHED_SECONDS = 60
_MOST_BYTES_SHOWN = 1500


class Face(NamedTuple):
    number: int
    dropped: bool


class RollRow(NamedTuple):
    notation: str
    faces: list[Face]
    # How the faces come to the total, where that is more than adding them up.
    working: str
    total: int


class Word(NamedTuple):
    text: str
    changed: bool


class Answer(NamedTuple):
    finding: Finding
    entry: Entry | None
    username: str
    pasted: list[Word]
    said: list[Word]


def _entry(tx: Transaction, code: str) -> Entry:
    receipt = read_receipt(code)
    found = log.by_receipt(tx, receipt) if receipt else None
    # A secret entry is answered exactly like one that does not exist.
    if found is None or not fairness.is_public(found.entry):
        abort(
            404,
            f"No public result in the realm '{tx.realm.name}' has that receipt. Check the 10 "
            "characters after the #. If they are right, it was secret, is very old, or was not "
            "rolled in this realm.",
        )
    return found.entry


@blueprint.route("/r/<realm>/receipts", methods=["GET", "POST"])
def find_receipt(realm: str) -> Response:
    """A log of several lines is too long for an address, so the form posts. Nothing changes."""
    tx = open_realm(request.values.get("realm", "").strip() or realm)
    text = request.values.get("code", "")
    found = receipts.check(tx, text)
    # Where chat shows codes, searching by words would only let strangers fish in the log.
    if not found and not tx.realm.receipts_in_chat and (entry := receipts.with_words(tx, text)):
        found = [Finding(entry.receipt, "same")]
    if len(found) == 1 and found[0].comparison in ("same", "code_only"):
        response = go("receipt", realm=tx.realm.name, code=found[0].receipt)
        matched = found[0].receipt if found[0].comparison == "same" else ""
        return _remember_match(response, tx, matched)
    answers = [_answer(tx, finding) for finding in found]
    return page(
        "public/pasted.html",
        200 if not text or any(answer.entry for answer in answers) else 404,
        realm=tx.realm.name,
        answers=answers,
        text=text,
        searched=0 if tx.realm.receipts_in_chat else receipts.LOOK_BACK,
    )


def _remember_match(response: Response, tx: Transaction, receipt: str) -> Response:
    seconds = _MATCHED_SECONDS if receipt else 0
    return set_cookie(response, _MATCHED, receipt, seconds, f"/r/{tx.realm.name}/receipts")


def _answer(tx: Transaction, finding: Finding) -> Answer:
    entry = receipts.find(tx, finding.receipt)
    pasted = clip(finding.pasted, _MOST_BYTES_SHOWN).split()
    said = entry.line.split() if entry else []
    same_pasted: set[int] = set()
    same_said: set[int] = set()
    matcher = SequenceMatcher(None, [*map(clean, pasted)], [*map(clean, said)])
    for in_pasted, in_said, length in matcher.get_matching_blocks():
        same_pasted.update(range(in_pasted, in_pasted + length))
        same_said.update(range(in_said, in_said + length))
    marked = finding.comparison in ("differs", "part")
    return Answer(
        finding,
        entry,
        receipts.username(tx, entry.avatar) if entry else "",
        [Word(word, marked and at not in same_pasted) for at, word in enumerate(pasted)],
        [Word(word, marked and at not in same_said) for at, word in enumerate(said)],
    )


@blueprint.get("/r/<realm>/receipts/<code>")
def receipt(realm: str, code: str) -> Response:
    tx = open_realm(realm)
    entry = _entry(tx, code)
    proof = _proof(tx, entry)
    public = [event for event in entry.events if event.audience is None]
    matched = request.cookies.get(_MATCHED) == entry.receipt
    response = page(
        "public/receipt.html",
        realm=tx.realm.name,
        proof=proof,
        verdict=fairness.check(proof),
        rolls=[row for event in public for row in _rows(event)],
        in_full=[event.text for event in public if event.text] if LEFT_OUT in entry.line else [],
        others=_others_named(tx, entry, public),
        matched=matched,
        system_name=entry.system,
        address=f"{realm_url(current_referee().settings, tx.realm.name)}/receipts/{entry.receipt}",
    )
    return _remember_match(response, tx, "") if matched else response


@blueprint.get("/r/<realm>/receipts/<code>.json")
def receipt_json(realm: str, code: str) -> Response:
    tx = open_realm(realm)
    return jsonify(msgspec.to_builtins(_proof(tx, _entry(tx, code))))


def _proof(tx: Transaction, entry: Entry) -> fairness.Proof:
    tx = ready_to_show(current_referee(), tx, day_of(entry.time))
    return fairness.proof_of(tx.realm, entry, tx.now, receipts.username(tx, entry.avatar))


def _others_named(tx: Transaction, entry: Entry, events: list[Event]) -> list[str]:
    named = dict.fromkeys(who for event in events for who in (event.actor, event.target))
    keys = [who for who in named if who and is_key(who) and who != entry.avatar]
    return [username for key in keys if (username := receipts.username(tx, key))]


def _rows(event: Event) -> list[RollRow]:
    rows = [
        RollRow(f"{len(roll.dice)}d{roll.sides}{signed(roll.bonus)}", _faces(roll), "", roll.total)
        for roll in event.rolls
    ]
    if event.kind != "roll":
        return rows
    try:
        thrown = notation.replay(event.facts["notation"], event.rolls).groups
    except (Refusal, LookupError):
        # It was erased or altered, which the page says. The faces can still be shown.
        return rows
    if [group.roll for group in thrown] != event.rolls:
        return rows
    return [_free_row(group) for group in thrown]


def _free_row(group: Thrown) -> RollRow:
    roll, (number, working) = group.roll, group.value
    # The first group carries the roll's bonus. A Fate group's own is no bonus of the player's.
    kept = len(roll.dice) - len(roll.dropped)
    bonus = roll.bonus + (FATE_OFFSET * kept if "F" in group.notation else 0)
    if "F" in group.notation:
        working = f"1, 2 and 3 stand for −, 0 and +: {working}"
    elif working == "+".join(map(str, roll.dice)):
        working = ""
    return RollRow(group.notation + signed(bonus), _faces(roll), working, number + bonus)


def _faces(roll: Roll) -> list[Face]:
    dropped, faces = list(roll.dropped), []
    for face in roll.dice:
        faces.append(Face(face, face in dropped))
        if face in dropped:
            dropped.remove(face)
    return faces
