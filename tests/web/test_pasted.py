"""A pasted line on the web and at the command line."""

import json
from importlib import import_module

import pytest
from click.testing import CliRunner

from service.cli import main
from service.realm import fairness
from service.realm.entry import receipt_for

DAY = 86400
# In its package, the name of this module is taken by the command.
verify = import_module("service.cli.verify")


@pytest.fixture
def said(service):
    """A result from a friend whose display name is Bob's."""
    line = service.player("Mallory Resident", name="Bob").do("roll 3d6kh2+1 to climb").said
    service.clock.advance(DAY)
    return line


def forged(line):
    return f"Bob rolls 3d6kh2+1 “to climb”: 19 (9+9 +1). #{line[-10:]}"


def paste(visitor, text):
    visitor.get("/")
    return visitor.press("Look up", {"code": text})


def test_only_a_true_line_is_said_to_match(visitor, said):
    true = paste(visitor, f"[08:00] HUD: {said}")
    assert "you pasted matches" in true.text
    assert "on mallory's HUD" in true.text
    false = paste(visitor, forged(said))
    assert "differs from the true line" in false.text
    assert "<mark>19</mark>" in false.html
    assert "Verified" not in false.text
    for page in (visitor.get(true.path), paste(visitor, said[-10:])):
        assert "Only the code was checked" in page.text
        assert "matches" not in page.text


def test_a_log_is_answered_line_by_line_and_stays_text(visitor, said):
    page = paste(visitor, f"{said}\r\n<b>hi</b> {forged(said)}\r\nBob wins. #0000000000")
    assert "3 receipts looked up in the realm 'main'. 2 of them are not as" in page.text
    assert "<b>hi" not in page.html
    assert "at most 30" in paste(visitor, f"{said}\n" * 31).text


def test_a_miss_names_the_realm_and_offers_another(service, visitor):
    service.ok("POST", "/v1/realms", {"name": "other"})
    said = service.player("Bob Smith", realm="other").do("roll").said
    missed = paste(visitor, said)
    assert (missed.status, "in the realm 'main'" in missed.text) == (404, True)
    assert "matches" in visitor.press("Look up", {"code": said, "realm": "Other"}).text


def test_a_line_with_no_code_is_found_only_where_chat_has_none(service, visitor, said):
    assert paste(visitor, said[:-12]).status == 404
    service.ok("PATCH", "/settings", {"receipts_in_chat": False})
    assert paste(visitor, said[:-12]).path.endswith(said[-10:])
    assert "none has just those words" in paste(visitor, forged(said)[:-12]).text


@pytest.mark.parametrize(
    ("typed", "faces", "row"),
    [
        ("4d6dl1+2", [3, 1, 6, 3], "4d6kh3+2 3 1 6 3 3+6+3, dropped 1 14"),
        ("3d10>7", [8, 7, 9], "3d10>7 8 7 9 8✓ 7 9✓ 2"),
        ("2dF+3", [1, 1], "2dF+3 1 1 1, 2 and 3 stand for −, 0 and +: (− −) 1"),
    ],
)
def test_the_dice_on_a_receipt_add_up(service, visitor, typed, faces, row):
    service.dice.load(*faces)
    receipt = service.player("Bob Smith").do(f"roll {typed}").receipt
    page = visitor.get(f"/r/main/receipts/{receipt}")
    assert row in page.text
    assert page.html.count("<del") == ("dl1" in typed)


@pytest.mark.parametrize("change", [{"total": 99}, {"notation": "9d10"}, {"notation": "?!d"}])
def test_a_total_that_the_notation_does_not_give_fails(service, visitor, change):
    receipt = service.player("Bob Smith").do("roll 5d10>7").receipt
    service.clock.advance(DAY)
    text = visitor.get(f"/r/main/receipts/{receipt}.json").html
    proof = verify._decode(text.encode(), "")
    proof.entry["events"][0]["facts"].update(change)
    proof.receipt = receipt_for(bytes.fromhex(proof.seed.seed), proof.entry)
    assert fairness.check(proof).problems == [
        "The result is not what its notation makes of those faces."
    ]


def test_the_command_line_compares_too(visitor, said, tmp_path, monkeypatch):
    monkeypatch.setattr(verify, "_fetch", lambda address: visitor.client.get(address).data)
    saved = tmp_path / "proof.json"
    saved.write_text(json.dumps(visitor.client.get(f"/r/main/receipts/{said[-10:]}.json").json))
    for arguments, status, says in [
        ([said], 0, "matches this line"),
        ([said[-10:]], 0, "Only the code was given"),
        ([forged(said)], 1, "differs from the true line"),
        (["-"], 1, "differs from the true line"),
        ([str(saved), "--line", said[:-12]], 0, "matches this line"),
        ([str(saved), "--line", forged(said)], 1, "differs from the true line"),
    ]:
        result = CliRunner().invoke(main, ["verify", *arguments], input=f"{said}\n{forged(said)}")
        assert (result.exit_code, says in result.output) == (status, True), result.output
        assert "mallory's HUD" in result.output


def test_before_anything_is_pasted_nothing_is_called_missing(visitor):
    page = visitor.get("/r/main/receipts")
    assert page.status == 200 and "Not found" not in page.text
