"""`knucklebone verify`."""

import os
import re
import sys
import time
import urllib.error
import urllib.request
from datetime import date
from functools import cache
from http.client import HTTPException
from pathlib import Path
from urllib.parse import quote

import click
import msgspec

from engine.phrases import count
from engine.refusal import Refusal
from service.realm import day_of, fairness, pasted
from service.realm.entry import read_receipt
from service.realm.fairness import Proof
from service.realm.pasted import Finding

MAX_PROOF_BYTES = 2_000_000
EXIT_CODES = {"verified": 0, "failed": 1, "waiting": 3}

_COMPARISONS = {
    "code_only": "Only the code was given, so compare the line above with what you saw.",
    "same": "What you pasted with this code matches this line, word for word.",
    "amid": "What you pasted holds this line, but '{beside}' is no part of it.",
    "part": "FAILED: What you pasted is only part of the true line above: {pasted}",
    "differs": "FAILED: What you pasted differs from the true line above: {pasted}",
}


class CannotCheck(click.ClickException):
    exit_code = 2


class _NoSuchReceipt(CannotCheck):
    pass


@click.command(context_settings={"show_default": True})
@click.argument("receipt")
@click.option(
    "--url",
    envvar="KNUCKLEBONE_PUBLIC_URL",
    default="http://127.0.0.1:8000",
    help="The service, when RECEIPT is a code or a line.",
)
@click.option("--realm", default="main", help="The realm, when RECEIPT is a code or a line.")
@click.option("--hash", "noted_hash", help="The day's hash, as you noted it before the roll.")
@click.option("--line", help="The line as you saw it, to compare with an address or a saved copy.")
def verify(
    receipt: str, url: str, realm: str, noted_hash: str | None, line: str | None = None
) -> None:
    """Recompute a result's dice from public data.

    RECEIPT is the code after the # in a result, the whole line or several, the address of its page,
    or a saved copy of its JSON. Give - to read lines from standard input. Exits 0 if it holds, 1 if
    it does not, 2 if it could not be read, and 3 if the day's seed is not public yet.
    """
    noted_hash = noted_hash.strip().lower() if noted_hash else None
    if noted_hash and not re.fullmatch(r"[0-9a-f]{64}", noted_hash):
        raise CannotCheck("--hash must be the 64 hex digits shown on the realm's dice page.")
    source = sys.stdin.read(pasted.MAX_CHARACTERS + 1) if receipt == "-" else receipt.strip()
    try:
        if _is_chat(source) and not line:
            checks = _of_chat(source, url, realm)
        else:
            proof = _load(source, url, realm)
            checks = [(_of_line(line or "", proof), proof)]
    except Refusal as refusal:
        raise CannotCheck(refusal.text) from None
    outcomes = [_report(finding, proof, realm, noted_hash) for finding, proof in checks]
    worst = min(outcomes, key=["failed", "waiting", "verified"].index)
    raise SystemExit(EXIT_CODES[worst])


def _is_chat(source: str) -> bool:
    is_address = source.lower().startswith(("http://", "https://"))
    # `os.path` answers False for text too long to be a file's name, where `Path` raises.
    is_file = os.path.isfile(source)  # noqa: PTH113
    return not (is_address or is_file or read_receipt(source)) and bool(pasted.codes_in(source))


def _of_chat(text: str, url: str, realm: str) -> list[tuple[Finding, Proof | None]]:
    @cache
    def proof_of(code: str) -> Proof | None:
        try:
            return _load(code, url, realm)
        except _NoSuchReceipt:
            if len(pasted.codes_in(text)) == 1:
                raise
            return None

    def lookup(code: str) -> list[str] | None:
        return [_line_of(proof)] if (proof := proof_of(code)) else None

    return [(finding, proof_of(finding.receipt)) for finding in pasted.findings(text, lookup)]


def _of_line(line: str, proof: Proof) -> Finding:
    """Compare the text of `--line` with one proof. Some realms leave the code off their lines."""
    text = line if pasted.codes_in(line) else f"{line} #{proof.receipt}"
    found = pasted.findings(text, {proof.receipt: [_line_of(proof)]}.get)
    ours = [finding for finding in found if finding.comparison]
    return ours[-1] if ours else Finding(proof.receipt, "differs", line)


def _line_of(proof: Proof) -> str:
    return str(proof.entry.get("line", ""))


def _report(finding: Finding, proof: Proof | None, realm: str, noted_hash: str | None) -> str:
    """Print one receipt's check, and return its outcome."""
    if proof is None:
        _say(f"FAILED: There is no receipt #{finding.receipt} in the realm '{realm}'.")
        return "failed"
    _say(f"#{proof.receipt} {_line_of(proof)}")
    if proof.username:
        _say(f"  The host says that this was on {proof.username}'s HUD.")
    _say(_COMPARISONS[finding.comparison or "differs"].format(**finding._asdict()))
    if finding.comparison in ("differs", "part"):
        return "failed"
    verdict = fairness.check(proof, noted_hash)
    for roll, faces in verdict.rolls:
        dropped = f", dropped {roll.dropped}" if roll.dropped else ""
        _say(f"  {len(roll.dice)}d{roll.sides}: logged {roll.dice}, recomputed {faces}{dropped}")
    for problem in verdict.problems:
        _say(f"FAILED: {problem}")
    seed = proof.seed
    if verdict.outcome == "waiting" and _is_due(seed.day):
        _say(f"Not checked: the seed of {seed.day} is due by now, but this copy lacks it.")
        _say("If you saved the copy earlier, fetch it again. If not, the host is holding it back.")
    elif verdict.outcome == "waiting":
        _say(f"Not yet: the seed of {seed.day} is published {seed.published:%Y-%m-%d %H:%M} UTC.")
        _say(f"Check again then, with --hash {seed.sha256}")
    elif verdict.outcome == "verified":
        faces_checked = count(sum(len(faces) for _, faces in verdict.rolls), "face")
        _say(f"Verified: the receipt and {faces_checked} follow from the seed of {seed.day}.")
        _say(f"Its hash is {seed.sha256}" + (", as you noted." if noted_hash else "."))
        if seed.published.timestamp() <= proof.entry["time"]:
            _say("But that seed was public before the roll, as it is at a practice table.")
    if proof.undone:
        _say("Staff have since undone this action.")
    return verdict.outcome


def _is_due(day: date) -> bool:
    """Whether that day's seed should be public. Uses our clock, as the server's could lie."""
    return day < day_of(int(time.time()) - fairness.PUBLISH_MARGIN)


def _say(text: str) -> None:
    # The text comes from an untrusted server, so keep its escape codes out of the terminal.
    click.echo("".join(char if char.isprintable() else "?" for char in text))


def _load(source: str, url: str, realm: str) -> Proof:
    if source.lower().startswith(("http://", "https://")):
        page = re.split(r"[?#]", source)[0].rstrip("/").removesuffix(".json")
        folder, _, typed = page.rpartition("/")
    elif read_receipt(source) and not Path(source).is_file():
        folder, typed = f"{url.rstrip('/')}/r/{quote(realm.lower())}/receipts", source
    else:
        return _decode(_read(source), source)
    code = read_receipt(typed)
    if code is None:
        raise CannotCheck(f"{source} is not a receipt's page: those end in its 10 characters.")
    address = f"{folder}/{code}.json"
    proof = _decode(_fetch(address), address)
    # Check the receipt that was asked for, whichever one the server says this is.
    proof.receipt = code
    return proof


def _read(path: str) -> bytes:
    try:
        with Path(path).open("rb") as file:
            return file.read(MAX_PROOF_BYTES)
    except OSError as error:
        raise CannotCheck(
            f"'{path}' is not a receipt (10 characters), nor a file to read: {error.strerror}."
        ) from None


def _fetch(address: str) -> bytes:
    if not address.lower().startswith(("http://", "https://")):
        raise CannotCheck("--url must start with http:// or https://.")
    try:
        with urllib.request.urlopen(address, timeout=20) as reply:
            data: bytes = reply.read(MAX_PROOF_BYTES)
            return data
    except urllib.error.HTTPError as error:
        if error.code != 404:
            raise CannotCheck(f"{address} answered {error.code}.") from None
        hint = "There is no such receipt in that realm. If it is another's, give --realm."
        raise _NoSuchReceipt(f"{address} answered 404. {hint}") from None
    except (OSError, ValueError, HTTPException) as error:
        raise CannotCheck(f"Cannot fetch {address}: {error}. Check the address or --url.") from None


def _decode(data: bytes, source: str) -> Proof:
    try:
        return msgspec.json.decode(data.decode("utf-8-sig"), type=Proof)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise CannotCheck(f"{source} is not a receipt's JSON: {error}.") from None
