"""`knucklebone verify`."""

import re
import time
import urllib.error
import urllib.request
from datetime import date
from http.client import HTTPException
from pathlib import Path
from urllib.parse import quote

import click
import msgspec

from engine.phrases import count
from service import fairness
from service.entry import read_receipt
from service.fairness import Proof
from service.realm import day_of

MAX_PROOF_BYTES = 2_000_000
EXIT_CODES = {"verified": 0, "failed": 1, "waiting": 3}


class CannotCheck(click.ClickException):
    exit_code = 2


@click.command(context_settings={"show_default": True})
@click.argument("receipt")
@click.option(
    "--url",
    envvar="KNUCKLEBONE_PUBLIC_URL",
    default="http://127.0.0.1:8000",
    help="The service, when RECEIPT is a bare code.",
)
@click.option("--realm", default="main", help="The realm, when RECEIPT is a bare code.")
@click.option("--hash", "noted_hash", help="The day's hash, as you noted it before the roll.")
def verify(receipt: str, url: str, realm: str, noted_hash: str | None) -> None:
    """Recompute a result's dice from public data.

    RECEIPT is the code after the # in a result, the address of its page, or a saved copy of its
    JSON. Exits 0 if it holds, 1 if it does not, 2 if it could not be read, and 3 if the day's seed
    is not public yet.
    """
    noted_hash = noted_hash.strip().lower() if noted_hash else None
    if noted_hash and not re.fullmatch(r"[0-9a-f]{64}", noted_hash):
        raise CannotCheck("--hash must be the 64 hex digits shown on the realm's dice page.")
    proof = _load(receipt.strip(), url, realm)
    verdict = fairness.check(proof, noted_hash)
    _say(f"#{proof.receipt} {proof.entry.get('line', '')}")
    for roll, faces in verdict.rolls:
        _say(f"  {len(roll.dice)}d{roll.sides}: logged {roll.dice}, recomputed {faces}")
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
    raise SystemExit(EXIT_CODES[verdict.outcome])


def _is_due(day: date) -> bool:
    """By this computer's clock, since the time that the proof gives is the host's word."""
    return day < day_of(int(time.time()) - fairness.PUBLISH_MARGIN)


def _say(text: str) -> None:
    # The text comes from a server that is being doubted, so it gets no hold on the terminal.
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
        hint = " There is no such receipt in that realm." if error.code == 404 else ""
        raise CannotCheck(f"{address} answered {error.code}.{hint}") from None
    except (OSError, ValueError, HTTPException) as error:
        raise CannotCheck(f"Cannot fetch {address}: {error}. Check the address or --url.") from None


def _decode(data: bytes, source: str) -> Proof:
    try:
        return msgspec.json.decode(data.decode("utf-8-sig"), type=Proof)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise CannotCheck(f"{source} is not a receipt's JSON: {error}.") from None
