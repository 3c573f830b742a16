import hashlib
import json
import re
from pathlib import Path

import msgspec
import pytest
from click.testing import CliRunner

from engine.dice import Roll
from engine.state import Event
from service.cli import main
from service.realm.entry import Entry, receipt_for
from service.web import faces

DAY = 86400
# The test clock starts at 2027-01-15 08:00 UTC.
UNTIL_MIDNIGHT = 16 * 3600


@pytest.fixture
def receipt(service):
    return (
        service.player("Zoë Smith", name="Zoë ✨").do("roll 4d6dl1+d20+2 to “pick” a lock").receipt
    )


def proof_of(visitor, receipt):
    return visitor.client.get(f"/r/main/receipts/{receipt}.json").json


def verify(tmp_path, proof, *options):
    (tmp_path / "proof.json").write_text(json.dumps(proof))
    return CliRunner().invoke(main, ["verify", str(tmp_path / "proof.json"), *options])


def test_the_hash_comes_first_and_the_seed_only_once_the_day_is_over(service, visitor):
    def day():
        return visitor.client.get("/r/main/seeds/2027-01-16.json").json

    pledged = day()["sha256"]
    assert pledged in visitor.get("/r/main/dice").text
    service.clock.advance(UNTIL_MIDNIGHT + DAY - 1)
    receipt = service.player("Susan Smith").do("roll").receipt
    seed = service.referee.store.realm("main").realm.seed_at(int(service.now)).hex()

    service.clock.advance(600)
    for path in ("dice", "seeds.json", f"receipts/{receipt}", f"receipts/{receipt}.json"):
        page = visitor.get(f"/r/main/{path}").html
        assert pledged in page
        assert seed not in page
    service.clock.advance(1)
    assert day()["seed"] == seed
    assert hashlib.sha256(bytes.fromhex(seed)).hexdigest() == pledged


@pytest.mark.parametrize("day", ["yesterday", "2027-02-30", "9999-12-31"])
def test_a_day_that_is_none_is_refused(visitor, day):
    reply = visitor.client.get(f"/r/main/seeds/{day}.json")
    assert (reply.status_code, reply.json["error"]["code"]) == (404, "not_found")


def test_the_recipe_in_the_docs_gives_the_faces_and_the_receipt(
    service, visitor, receipt, tmp_path
):
    service.clock.advance(DAY)
    docs = (Path(__file__).parents[2] / "docs/recomputing.md").read_text()
    recipe = {}
    exec(re.search(r"```python\n(.*?)```", docs, re.DOTALL)[1], recipe)
    proof = proof_of(visitor, receipt)
    recipe["check"](proof)
    proof["entry"]["line"] += "!"
    with pytest.raises(AssertionError):
        recipe["check"](proof)


def test_a_receipt_waits_and_then_verifies(service, visitor, receipt, tmp_path):
    assert "In the log." in visitor.get(f"/r/main/receipts/{receipt.lower()}").text
    early = proof_of(visitor, receipt)
    assert verify(tmp_path, early).exit_code == 3
    service.clock.advance(DAY)
    assert "Verified." in visitor.get(f"/r/main/receipts/{receipt}").text
    result = verify(tmp_path, proof_of(visitor, receipt), "--hash", early["seed"]["sha256"])
    assert result.exit_code == 0
    assert "the receipt and 5 faces follow from the seed of 2027-01-15" in result.output
    assert verify(tmp_path, proof_of(visitor, receipt), "--hash", "0" * 64).exit_code == 1


@pytest.mark.parametrize(("late", "says"), [(599, "Not yet"), (600, "is due by now")])
def test_verify_notices_a_seed_that_is_held_back(
    service, visitor, receipt, tmp_path, monkeypatch, late, says
):
    proof = proof_of(visitor, receipt)
    proof["seed"]["published"] = "2099-01-01T00:00:00Z"
    monkeypatch.setattr("time.time", lambda: service.now + UNTIL_MIDNIGHT + late)
    result = verify(tmp_path, proof)
    assert (result.exit_code, says in result.output) == (3, True)


def test_verify_does_not_pass_a_practice_roll_off_as_a_real_one(
    service, visitor, receipt, tmp_path
):
    visitor.post("/practice", {"system": "rptools"})
    link = visitor.press("Say", {"typed": "roll"}, where="/seats/0").link("/receipts/")
    assert (
        "public before the roll" in verify(tmp_path, visitor.client.get(f"{link}.json").json).output
    )
    service.clock.advance(DAY)
    assert "public before the roll" not in verify(tmp_path, proof_of(visitor, receipt)).output


def another_face(proof):
    roll = proof["entry"]["events"][0]["rolls"][1]
    roll["dice"][0] = roll["dice"][0] % 20 + 1


def drop_a_face_never_rolled(proof):
    roll = proof["entry"]["events"][0]["rolls"][1]
    roll.update(dropped=[-50], total=roll["total"] + 50)


def resealed(change):
    """What a host could do, having the seed, to a result that nobody kept the receipt of."""

    def alter(proof):
        change(proof)
        proof["receipt"] = receipt_for(bytes.fromhex(proof["seed"]["seed"]), proof["entry"])

    return alter


@pytest.mark.parametrize(
    ("alter", "complaint"),
    [
        (another_face, "has been altered"),
        (resealed(another_face), "but the seed gives"),
        (resealed(lambda p: p["entry"]["events"][0]["rolls"][1].update(total=99)), "add up"),
        (resealed(drop_a_face_never_rolled), "did not roll"),
        (lambda p: p["entry"].update(line="Zoë wins."), "has been altered"),
        (lambda p: p["entry"].update(count=7), "has been altered"),
        (lambda p: p["entry"].update(time=1), "another day"),
        (lambda p: p["entry"].pop("avatar"), "malformed"),
        (lambda p: p["entry"]["events"][0]["rolls"][1].update(sides=0), "but the seed gives"),
        (lambda p: p["seed"].update(seed="0" * 64), "does not match the day's hash"),
        (lambda p: p.update(redacted=True), "cannot be checked"),
    ],
)
def test_an_altered_proof_fails(service, visitor, receipt, tmp_path, alter, complaint):
    service.clock.advance(DAY)
    proof = proof_of(visitor, receipt)
    alter(proof)
    result = verify(tmp_path, proof)
    assert result.exit_code == 1
    assert complaint in result.output


def test_an_entry_altered_in_the_store_fails_on_its_page(service, visitor, receipt):
    number = service.redis.hget("kb:{main}:receipts", receipt)
    stored = service.redis.hget("kb:{main}:entries", number)
    service.redis.hset("kb:{main}:entries", number, stored.replace(b"a lock", b"a safe"))
    service.clock.advance(DAY)
    assert "This entry fails the check." in visitor.get(f"/r/main/receipts/{receipt}").text


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["nonsense"], "is not a receipt (10 characters)"),
        (["http://127.0.0.1/r/main/dice"], "is not a receipt's page"),
        (["0123456789", "--url", "dice.example.org"], "must start with http"),
        (["0123456789", "--hash", "abc"], "64 hex digits"),
        ([__file__], "is not a receipt's JSON"),
    ],
)
def test_verify_says_what_it_could_not_read(arguments, complaint):
    result = CliRunner().invoke(main, ["verify", *arguments])
    assert result.exit_code == 2
    assert complaint in result.output


def test_a_reused_id_does_not_repeat_a_roll(service):
    susan = service.player("Susan Smith")
    first = susan.do("roll 20d1000", id="lucky").said
    service.redis.delete(*service.redis.keys("kb:{main}:reply:*"))
    assert susan.do("roll 20d1000", id="lucky").said.split("#")[0] != first.split("#")[0]


def entry_with(*events):
    fields = {"time": 0, "system": None, "fight": None, "region": "", "avatar": "", "request": ""}
    return Entry(**fields, count=0, events=list(events), line="")


def test_faces_are_counted_against_what_is_expected():
    d4, d100 = Roll("a", 4, [1, 1, 2, 4] * 3, 0, 24, 0), Roll("a", 100, [1, 10, 11, 100], 0, 122, 0)
    secret = Event("part", 0, rolls=[msgspec.structs.replace(d4, dice=[3])], audience=["a"])
    small, large = faces.plots([entry_with(Event("roll", 0, rolls=[d100, d4]), secret)])
    # 12 throws at 1 in 4: a mean of 3, and a standard deviation of 1.5.
    assert small.bars == [("1", 6, 3, 3), ("2", 3, 3, 3), ("3", 0, 3, 3), ("4", 3, 3, 3)]
    assert [bar.rolled for bar in large.bars] == [2, 1, 0, 0, 0, 0, 0, 0, 0, 1]
    assert large.bars[-1][:3] == ("91–100", 1, 0.4)


def test_the_dice_page_plots_the_realms_rolls(service, visitor):
    service.dice.load(6, 6, 2)
    service.player("Susan Smith").do("roll 3d6")
    assert "6 came up 2 times against 0.5 expected" in visitor.get("/r/main/dice").html
