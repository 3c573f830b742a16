"""Reading and checking what a script sends."""

import base64
import hashlib
import hmac
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from marshmallow import EXCLUDE, Schema, ValidationError, fields, validate

from engine.dice import keyed_hash
from service.realm import Realm, Scope
from service.text import clean, clean_name, is_key, username_of
from service.text.validation import describe

MAX_BODY_BYTES = 8192
MAX_COMMAND_BYTES = 1024
MAX_NEAR = 20
CLOCK_TOLERANCE = 120

_NAMES_NOT_LOADED = ("???", "Loading...", "(Loading...)", "(???)")
_BETA_SHARD = "testing"
_TOUCH = re.compile(r"<?\s*(-?[0-9]+\.?[0-9]*)\s*,\s*(-?[0-9]+\.?[0-9]*)\s*(?:,[^,]*)?")
_POSITION = re.compile(r"\((\d{1,5})[.\d]*, (\d{1,5})[.\d]*, (\d{1,5})[.\d]*\)")
_REGION_CORNER = re.compile(r"\(\s*-?\d+\s*,\s*-?\d+\s*\)\s*$")


class Rejected(Exception):
    """A request that never reached the rules."""

    def __init__(self, status: int, code: str, text: str) -> None:
        self.status = status
        self.code = code
        self.text = text


@dataclass(slots=True)
class HudRequest:
    """A command and who sent it. Every text in it has been cleaned."""

    realm: str
    system: str
    id: str
    cmd: str
    avatar: str
    username: str
    region: str
    name: str = ""
    legacy_name: str = ""
    object: str = ""
    near: tuple[str, ...] = ()
    seen: str = ""
    heard: int | None = None
    typed: bool = False
    # Which generation of script sent it. From 2 on, a script leaves joining lines to the service.
    script: int = 1
    # A panel is sent its state, and a touch on it comes with the state that it was showing.
    panel: bool = False
    touch: tuple[float, float] | None = None
    state: str = ""
    # The script has no channel for its dialogs yet.
    listen: bool = False
    # The X-Signature and X-Proof headers. A script that cannot pair sends no proof.
    signature: str = ""
    proof: str = ""


class Credential(NamedTuple):
    scope: Scope
    # When the key stops working, if it has been rotated.
    until: int | None = None


class _Keys(fields.Field[tuple[str, ...]]):
    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> tuple[str, ...]:
        keys = value.lower().replace(",", " ").split()
        if len(keys) > MAX_NEAR:
            raise ValidationError(f"holds at most {MAX_NEAR} keys")
        if not all(map(is_key, keys)):
            raise ValidationError("must be avatar keys joined by commas")
        return tuple(dict.fromkeys(keys))


class _Touch(fields.Field[tuple[float, float] | None]):
    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> tuple[float, float] | None:
        # The viewer supplies it unchecked, so nonsense is only a touch with no position.
        place = _TOUCH.fullmatch(value[:80])
        return (float(place[1]), float(place[2])) if place else None


class _Busy(fields.Boolean):
    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> bool:
        # The first release's announcer sends the number of messages that it has yet to tell.
        if value.isdecimal():
            return bool(value.strip("0"))
        return super()._deserialize(value, *args, **kwargs)


def _fits_chat(command: str) -> None:
    if len(command.encode()) > MAX_COMMAND_BYTES:
        raise ValidationError(f"is longer than {MAX_COMMAND_BYTES} bytes")


class SignedForm(Schema):
    class Meta:
        # A newer script may send more than this version knows.
        unknown = EXCLUDE

    realm = fields.String(required=True)
    id = fields.String(
        required=True,
        validate=validate.Regexp(r"[A-Za-z0-9-]{1,64}\Z", error="is 1 to 64 of A-Z a-z 0-9 -"),
    )
    time = fields.Integer(required=True)
    seen = fields.String(load_default="")
    script = fields.Integer(load_default=1)

    @cached_property
    def _defaults(self) -> dict[str, Any]:
        return {name: f.load_default for name, f in self.load_fields.items() if not f.required}

    @cached_property
    def _any_text(self) -> set[str]:
        known = self.load_fields.items()
        return {name for name, f in known if type(f) is fields.String and not f.validators}

    def read(self, sent: dict[str, str]) -> dict[str, Any]:
        """What `load` gives, with less work: only the fields that could be wrong are tried."""
        form, known = self._defaults.copy(), self.load_fields
        with suppress(ValidationError):
            for name, text in sent.items():
                if name in self._any_text:
                    form[name] = text
                elif name in known:
                    form[name] = known[name].deserialize(text)
            if len(form) == len(known):
                return form
        # Something is wrong or missing, and `load` names it all.
        return self.load(sent)  # type: ignore[no-any-return]


class AnnouncerForm(SignedForm):
    busy = _Busy(load_default=False)
    gives = _Busy(load_default=False)
    report64 = fields.String(load_default="")


class HudForm(SignedForm):
    system = fields.String(required=True)
    cmd = fields.String(required=True, validate=_fits_chat)
    name = fields.String(load_default="")
    near = _Keys(load_default=())
    heard = fields.Integer(load_default=None, validate=validate.Range(0, 2**40))
    typed = fields.Boolean(load_default=False)
    panel = fields.Boolean(load_default=False)
    touch = _Touch(load_default=None)
    state = fields.String(load_default="")
    listen = fields.Boolean(load_default=False)


class Signed:
    """A script's call: its form, its simulator's headers, and its signature."""

    def __init__(self, environ: Mapping[str, Any], body: bytes, schema: Schema) -> None:
        self._environ = environ
        owner = environ.get("HTTP_X_SECONDLIFE_OWNER_KEY", "")
        self.owner = owner.lower()
        if not is_key(self.owner):
            raise malformed("the X-SecondLife-Owner-Key header must be a key")
        try:
            sent = dict(parse_qsl(body.decode(), keep_blank_values=True, errors="strict"))
            if "cmd64" in sent:
                sent["cmd"] = from_base64(sent["cmd64"], "cmd64")
            read = schema.read if isinstance(schema, SignedForm) else schema.load
            self.form: dict[str, Any] = read(sent)
        except UnicodeDecodeError:
            raise malformed("the body is not UTF-8") from None
        except ValidationError as error:
            raise malformed(describe(error)) from None
        self.realm: str = self.form["realm"].strip().lower()
        self.region = clean(_REGION_CORNER.sub("", self._header("REGION")))[:64].strip()
        if not self.region:
            raise malformed("the X-SecondLife-Region header is missing")
        object_key = self._header("OBJECT_KEY").lower()
        self.object = object_key if is_key(object_key) else ""
        self.signature: str = environ.get("HTTP_X_SIGNATURE", "").strip()
        self.proof: str = environ.get("HTTP_X_PROOF", "").strip()[:200]
        self._message = owner.encode() + b"\n" + body

    def _header(self, name: str) -> str:
        # WSGI hands headers over as Latin-1, whatever they were.
        value: str = self._environ.get(f"HTTP_X_SECONDLIFE_{name}", "")[:200]
        return value if value.isascii() else value.encode("latin-1").decode(errors="replace")

    def place(self) -> str:
        """Where in its region the object is, in whole metres."""
        found = _POSITION.fullmatch(self._header("LOCAL_POSITION"))
        return f"({', '.join(found.groups())})" if found else ""

    def credential(self, realm: Realm, now: int, scopes: tuple[Scope, ...]) -> Credential:
        """Which of the realm's keys signed this. Raises Rejected if none did, or not lately."""
        credential = self._signer(realm, now, scopes)
        if credential is None:
            raise bad_signature()
        if abs(self.form["time"] - now) > CLOCK_TOLERANCE:
            raise Rejected(
                403,
                "bad_time",
                f"The request's time is over {CLOCK_TOLERANCE} s off. "
                "Ask the sim owner to check the server's clock.",
            )
        if self._header("SHARD").lower() == _BETA_SHARD and not realm.allow_beta_grid:
            # Not 403, whose text may not arrive.
            raise Rejected(
                200,
                "beta_grid",
                "This realm does not play on the beta grid. "
                "Staff can allow that with the setting allow_beta_grid.",
            )
        return credential

    def _signer(self, realm: Realm, now: int, scopes: tuple[Scope, ...]) -> Credential | None:
        text = self.signature
        try:
            given = (
                bytes.fromhex(text) if len(text) == 64 else base64.b64decode(text, validate=True)
            )
        except ValueError:
            return None
        for scope in scopes:
            if self._is_signed_with(realm.keys[scope], given):
                return Credential(scope)
        for old in realm.old_keys:
            if old.scope in scopes and old.until > now and self._is_signed_with(old.key, given):
                return Credential(old.scope, old.until)
        return None

    def _is_signed_with(self, key: str, given: bytes) -> bool:
        if hmac.compare_digest(given, keyed_hash(key.encode(), self._message)):
            return True
        is_hex = len(self.signature) == 64
        return is_hex and hmac.compare_digest(given, _nested_hash(key, self._message))

    def hud_request(self) -> HudRequest:
        form = self.form
        legacy_name = loaded(self._header("OWNER_NAME"))
        return HudRequest(
            realm=self.realm,
            system=form["system"],
            id=form["id"],
            cmd=clean(form["cmd"]),
            avatar=self.owner,
            username=username_of(legacy_name)[:64],
            region=self.region,
            name=clean_name(loaded(form["name"])),
            legacy_name=clean_name(legacy_name.removesuffix(" Resident")),
            object=self.object,
            near=tuple(key for key in form["near"] if key != self.owner),
            seen=form["seen"],
            heard=form["heard"],
            typed=form["typed"],
            script=form["script"],
            panel=form["panel"],
            touch=form["touch"],
            state=form["state"],
            listen=form["listen"],
            signature=self.signature,
            proof=self.proof,
        )


def _nested_hash(key: str, message: bytes) -> bytes:
    """The signature of a script that has no llHMAC. The outer hash stops length extension."""
    inner = hashlib.sha256(key.encode() + b"\n" + message).hexdigest()
    return hashlib.sha256(f"{key}:{inner}".encode()).digest()


def from_base64(text: str, field: str) -> str:
    try:
        # Scripts do not escape it, so a form's rules have made each + a space.
        return base64.b64decode(text.replace(" ", "+"), validate=True).decode()
    except ValueError:
        raise malformed(f"{field} must be UTF-8 text in Base64") from None


def loaded(name: str) -> str:
    return "" if name.strip() in _NAMES_NOT_LOADED else name


def malformed(problem: str) -> Rejected:
    return Rejected(400, "bad_request", f"The request is malformed: {problem}.")


def bad_signature() -> Rejected:
    return Rejected(
        403,
        "bad_signature",
        "This script's key or realm is not accepted. Ask staff for a new one, or for a HUD, "
        "touch the region's announcer.",
    )
