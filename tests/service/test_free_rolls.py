"""Every example in docs/rolling.md, typed into a HUD."""

import re
from pathlib import Path

import pytest

from engine import notation
from service.hud.commands.rolling import SPELLINGS
from service.realm import fairness
from service.store import log
from service.text import clean

PAGE = (Path(__file__).parents[2] / "docs/rolling.md").read_text()
EXAMPLES = re.findall(r"^\| `(.+)` \| ([0-9 ]+) \| `(.+)` \|$", PAGE, re.MULTILINE)


def rows(heading):
    section = PAGE.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    found = re.findall(r"^\| (`.+`) \| (.+) \|$", section, re.MULTILINE)
    assert found
    return [(typed, right) for left, right in found for typed in re.findall("`(.+?)`", left)]


@pytest.fixture
def bob(service):
    return service.player("Bob Smith")


def test_the_worked_examples_say_what_the_docs_say(service, bob):
    assert len(EXAMPLES) == PAGE.count("`Bob rolls")
    for typed, faces, line in EXAMPLES:
        service.clock.advance(5)
        service.dice.load(*map(int, faces.split()))
        assert bob.do(f"roll {typed}").said.rpartition(" #")[0] == line
        rolled = [face for roll in service.events()[-1]["rolls"] for face in roll["dice"]]
        assert rolled == list(map(int, faces.split()))


@pytest.mark.parametrize(("typed", "ours"), rows("Other spellings"))
def test_other_spellings(typed, ours):
    assert str(notation.parse(clean(typed))) == ours.strip("`")


def test_what_the_docs_say_is_refused_rolls_nothing(service, bob):
    for typed, _ in rows("What is refused"):
        assert bob(f"roll {typed}").denied == "bad_dice", typed
    assert service.events("roll") == []


def test_every_kind_of_roll_verifies_by_its_receipt(service, bob):
    for typed in [*SPELLINGS, *(typed for typed, _, _ in EXAMPLES), "20d2!!"]:
        service.clock.advance(5)
        receipt = bob.do(f"roll {typed}").receipt
        tx = service.referee.open("main")
        proof = fairness.proof_of(tx.realm, log.by_receipt(tx, receipt).entry, tx.now + 2 * 86400)
        assert fairness.check(proof)[:2] == ("verified", []), typed


def test_help_lists_the_spellings(bob):
    assert "/7 roll 3d6!: each 6 adds another die" in bob.do("roll help").told
    assert bob.do("help roll").told == bob.do("roll ?").told
    bob.do("dice")
    assert "Fate dice" in bob.press("Examples").told
    assert bob.do("dice 3d6").said.startswith("Bob rolls 3d6: ")


def test_a_strict_test_is_explained_to_the_roller(bob):
    assert bob.do("roll 5d10>7").told == "Here >7 leaves out 7 itself. >=7 takes it in."
    assert bob.do("roll 2d6ro<3").told == "Here ‹3 leaves out 3 itself. ≤3 takes it in."
    assert bob.do("roll 5d10>=7").told == ""


def test_endless_luck_stops_at_the_limit_and_the_total_still_fits(service):
    service.dice.load(*[1000] * 300)
    said = service.player("Bob Smith", name="語" * 31).do(f"roll 100d1000! {'語' * 100}").said
    assert ": 300000. It stopped at the limit of 200 extra dice. Too many faces to show. #" in said
