"""Format versions and migrations."""

import json

import msgspec
import pytest
from msgspec import Struct

from engine.state import FORMAT_VERSION, Avatar, Character, Document, Fight, Sheet
from service.store.codec import NewerFormat, decode, encode
from tests.support.processes import ROOT
from tests.upgrade.shapes import stored_shapes


def test_a_released_version_keeps_its_shape():
    """If this fails, raise FORMAT_VERSION: a released worker would erase what you have added."""
    pins = [json.loads(path.read_text()) for path in ROOT.glob("tests/data/release-*/shapes.json")]
    newest = max(pins, key=lambda pin: pin["version"])
    now = stored_shapes()
    same = all(now["documents"].get(name, old) == old for name, old in newest["documents"].items())
    assert now["version"] > newest["version"] or (same and now["version"] == newest["version"])


def test_a_backup_spells_out_each_field_that_the_first_release_did(service):
    service.player("Bob Smith").do("roll")
    released = json.loads((ROOT / "tests/data/release-1/backup.json").read_text("utf-8"))
    now = service.ok("GET", "/backup")
    assert set(now["avatars"][0]) >= set(released["avatars"][0])
    assert set(now["characters"]["rptools"][0]) >= set(released["characters"]["rptools"][0])


@pytest.mark.parametrize("raw", [b'{"key":[7],"v":%d}', b'{"v": %d, "id": "reshaped"}'])
def test_a_newer_document_is_known_as_newer_whatever_its_shape(raw):
    with pytest.raises(NewerFormat):
        decode(raw % (FORMAT_VERSION + 1), Avatar)


class Wound(Struct):
    place: str

    @staticmethod
    def from_version_1(stored):
        stored["place"] = stored.pop("where")


class Tired(Sheet):
    stamina: int
    wounds: list[Wound] = []

    @staticmethod
    def from_version_1(stored):
        stored["stamina"] = stored.pop("energy") * 10


class Field(Struct):
    worst: dict[str, Wound | None]


class Treasury(Document):
    pence: int

    @staticmethod
    def from_version_1(stored):
        stored["pence"] = stored.pop("pounds") * 100


def test_a_sheet_and_its_parts_are_migrated_once():
    sheet = {"hp": 1, "max_hp": 2, "energy": 3, "wounds": [{"where": "arm"}]}
    character = decode(encode({"avatar": "a", "sheet": sheet, "v": 1}), Character[Tired])
    assert character == Character("a", Tired(1, 2, 30, [Wound("arm")]))
    assert decode(encode(character), Character[Tired]) == character
    assert decode(msgspec.json.format(encode(character)), Character[Tired]) == character


def test_a_fights_state_and_a_ledger_are_migrated():
    old = Fight("id", "s", "r", "{}", 0, 0, {"worst": {"a": {"where": "leg"}, "b": None}}, v=1)
    assert decode(encode(old), Fight[Field]).state == Field({"a": Wound("leg"), "b": None})
    assert decode(b'{"pounds":2,"v":1}', Treasury) == Treasury(200)


@pytest.mark.parametrize("raw", [b'{"v":1}', b'{"pounds":2,"v":0}', b'{"pounds":2,"v":"1"}'])
def test_a_damaged_old_document_is_a_validation_error(raw):
    with pytest.raises(msgspec.ValidationError):
        decode(raw, Treasury)


def test_staff_and_visitors_are_told_that_data_is_newer(service):
    bob = service.player("Bob Smith")
    newer = b'{"reshaped":[],"v":%d}' % (FORMAT_VERSION + 1)
    service.redis.hset("kb:{main}:avatars", bob.key, newer)
    reply = service.admin("GET", f"/characters/{bob.key}/rptools")
    assert (reply.status, reply.error["code"]) == (503, "newer_data")
    assert "stored by a newer Knucklebone" in reply.error["message"]
    assert bob("status").denied == "unavailable"
    assert service.redis.hget("kb:{main}:avatars", bob.key) == newer

    service.redis.mset({"kb:{later}:realm": newer, "kb:{later}:rev": "1"})
    status, html, _ = service.send("GET", "/r/later/rules/rptools")
    assert (status, b"stored by a newer Knucklebone" in html) == (503, True)
